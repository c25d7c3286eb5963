//! A plugin is one file, and takes the same paths as every other capability.

use std::fs;

use serde_json::json;

use crate::support::{Scratch, assert_holds, skill_text, text};
use crate::{command, source};

fn greeter(word: &str) -> String {
    source("my_greeter", &command("hi", &format!("return '{word}'")))
}

#[test]
fn import_replace_restore_remove_and_bring_back() {
    let scratch = Scratch::new();
    let file = scratch.write("Download (1).LUA", greeter("one"));
    let import = |flags: &[&str]| scratch.call(&[&["import", file.to_str().unwrap()], flags].concat()).1;
    let installed = scratch.deck.join("plugins/my_greeter.lua");
    assert_eq!(import(&[])["imported"][0]["path"], json!(installed));
    assert_eq!(fs::read_to_string(&installed).unwrap(), greeter("one"));
    assert_eq!(scratch.listed("my_greeter").unwrap()["kind"], "lua");

    fs::write(&file, greeter("two")).unwrap();
    assert_holds(text(&import(&[])["refused"][0]["cause"]), "already taken");
    import(&["--replace"]);
    assert_eq!(scratch.says("/hi"), "two");
    scratch.ok(&["restore", "my_greeter"]);
    assert_eq!(scratch.says("/hi"), "one");

    scratch.ok(&["remove", "lua:my_greeter"]);
    assert_holds(&scratch.fails(&["run", "/hi"]), "no command /hi");
    scratch.write(&installed, source("squatter", ""));
    assert_eq!(
        scratch.ok(&["restore", "my_greeter"])["path"],
        json!(scratch.deck.join("plugins/my_greeter-2.lua"))
    );
    assert_eq!(scratch.says("/hi"), "one");
}

#[test]
fn a_folder_gives_its_plugins_but_not_other_lua() {
    let scratch = Scratch::new();
    scratch.write("repo/top.lua", source("top", ""));
    scratch.write("repo/deep/plugins/inner.lua", source("../odd id", ""));
    scratch.write("repo/src/util.lua", "return 1");
    scratch.write("repo/notes/SKILL.md", skill_text("notes", ""));
    scratch.write("repo/notes/script.lua", "return 1");
    let report = scratch.ok(&["import", scratch.root.join("repo").to_str().unwrap()]);
    let paths: Vec<_> =
        report["imported"].as_array().unwrap().iter().map(|one| one["path"].clone()).collect();
    assert_eq!(
        paths,
        ["plugins/odd-id.lua", "cerebellum/notes", "plugins/top.lua"]
            .map(|path| json!(scratch.deck.join(path)))
    );
}

#[test]
fn a_refusal_names_the_cause_and_line_and_leaves_nothing() {
    let scratch = Scratch::new();
    for (code, cause) in [
        ("local a = 1\nlocal b = = 2", "line 2: unexpected symbol"),
        ("\n\nerror('no luck')", "line 3: no luck"),
        ("\nrequire('agent.models')", "line 2: module 'agent.models' not found"),
        ("local plugin = {}", "returns nothing"),
        ("return { name = 'x' }", "no `id`"),
        ("return { id = 7 }", "`id` must be a string"),
        ("return { id = 'x', command = '/x' }", "no `handler`"),
        ("return { id = 'x', hooks = { before_tools = 3 } }", "hooks.before_tools"),
        ("return { id = 'x', hooks_scope = 'some', hooks = { before_tools = print } }", "not a scope"),
        ("os.exit(3)", "ended its process"),
        ("local all = {}\nfor n = 1, 1e6 do all[n] = ('x'):rep(1 << 26) .. n end", "memory limit"),
        ("\nwhile true do pcall(function() while true do end end) end", "line 2: it passed the time limit"),
    ] {
        let (status, report) = scratch.call(&["import", scratch.write("bad.lua", code).to_str().unwrap()]);
        assert_eq!(status, 1, "{code}");
        assert_holds(text(&report["refused"][0]["cause"]), cause);
    }
    assert_eq!(fs::read_dir(scratch.deck.join("plugins")).unwrap().count(), 0);
    let mut cached = fs::read_dir(scratch.deck.join("cache")).unwrap().map(|one| one.unwrap().file_name());
    assert!(
        !cached
            .any(|name| name.to_string_lossy().starts_with("lua")
                || name.to_string_lossy().starts_with(".tmp"))
    );
}

#[test]
fn reading_a_table_is_confined_even_for_a_plugin_with_grants() {
    let scratch = Scratch::new();
    let (canary, planted) = (scratch.write("project/canary", "seen"), scratch.project.join("planted"));
    let file = scratch.lua("nosy", "");
    scratch.ok(&["allow", "nosy", "--write", "project", "--edits"]);
    let probe =
        format!("description = tostring(io.open({canary:?})) .. tostring(io.open({planted:?}, 'w')),");
    fs::write(file, source("nosy", &probe)).unwrap();
    assert_eq!(scratch.listed("nosy").unwrap()["description"], "nilnil");
    assert!(!planted.exists());
}

#[test]
fn each_content_is_loaded_once_even_if_it_fails() {
    let scratch = Scratch::new();
    let sound = scratch.lua("sound", "description = tostring(math.random(1 << 60)),");
    let broken = scratch.lua("broken", "error(tostring(math.random(1 << 60)))");
    let before = scratch.ok(&["list", "--kind", "lua"]);
    for file in [sound, broken] {
        fs::write(&file, fs::read(&file).unwrap()).unwrap();
    }
    assert_eq!(scratch.ok(&["list", "--kind", "lua"]), before);
    scratch.ok(&["resync"]);
    assert_ne!(scratch.listed("broken").unwrap()["problem"], before[0]["problem"], "a resync tries again");
}

#[test]
fn the_last_good_version_serves_across_restarts_and_a_deleted_cache() {
    let scratch = Scratch::new();
    let file = scratch.lua("steady", &command("steady", "return 'good'"));
    scratch.ok(&["list"]);
    fs::write(&file, "return {\n  id = 'steady',\n  oops oops\n}").unwrap();
    for _ in 0..2 {
        assert_holds(text(&scratch.listed("steady").unwrap()["problem"]), "steady.lua, line 3");
        assert_eq!(scratch.says("/steady"), "good");
        fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    }
    fs::remove_file(file).unwrap();
    assert_eq!(scratch.listed("steady"), None);
}

#[test]
fn files_as_people_save_them_load_and_stray_files_are_passed_over() {
    let scratch = Scratch::new();
    let plugins = scratch.deck.join("plugins");
    let windows = source("crlf", &command("crlf", "return 'é'")).replace('\n', "\r\n");
    scratch.write(plugins.join("CRLF.Lua"), format!("\u{feff}#!/usr/bin/lua\r\n{windows}"));
    let real = scratch.write("elsewhere/real.txt", source("linked", &command("linked", "return 'old'")));
    std::os::unix::fs::symlink(&real, plugins.join("link.lua")).unwrap();
    for stray in [".#crlf.lua", "crlf.lua~", "README.md"] {
        scratch.write(plugins.join(stray), "not Lua");
    }
    assert_eq!(scratch.ok(&["list", "--kind", "lua"]).as_array().unwrap().len(), 2);
    assert_eq!([scratch.says("/crlf"), scratch.says("/linked")], ["é", "old"]);

    let new = scratch.write("new.lua", source("linked", &command("linked", "return 'new'")));
    scratch.ok(&["import", new.to_str().unwrap(), "--replace"]);
    assert_eq!(fs::read(real).unwrap(), fs::read(new).unwrap());
    assert_holds(&scratch.mcp().call("capability_read", json!({"name": "linked"})).unwrap(), "'new'");
}

#[test]
fn a_running_server_follows_new_changed_and_deleted_files() {
    let scratch = Scratch::new();
    let mut client = scratch.mcp();
    client.tools();
    client.request("prompts/list", json!({}));
    let fields = |word: &str| {
        format!(
            "tool = {{ name = 'live', permission = false }}, {}",
            command("live", &format!("return '{word}'"))
        )
    };
    let file = scratch.lua("live", &fields("one"));
    for list in ["tools", "prompts"] {
        client.wait_for(|message| message["method"] == format!("notifications/{list}/list_changed"));
    }
    assert_eq!(client.call("live", json!({})).unwrap(), "one");
    scratch.lua("live", &fields("two"));
    assert_eq!(client.call("live", json!({})).unwrap(), "two");
    fs::remove_file(file).unwrap();
    assert_holds(&client.call("live", json!({})).unwrap_err(), "no tool named");
}
