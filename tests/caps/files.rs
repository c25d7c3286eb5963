//! CAP.md on its way in: import, the checks, edits in place, and a project's own caps.

use std::io::Write;

use serde_json::json;

use crate::support::{Scratch, assert_holds, text};
use crate::{cap_text, database, js, result, sh};

fn check(scratch: &Scratch, content: &str) -> (i32, serde_json::Value) {
    let file = scratch.write("checked/demo/CAP.md", content);
    scratch.call(&["check", file.parent().unwrap().to_str().unwrap()])
}

#[test]
fn a_file_a_folder_and_a_zip_all_import() {
    let scratch = Scratch::new();
    let cap = |name: &str| cap_text(name, "", &sh(name, "", "echo one\necho two"));
    let windows = format!("\u{feff}{}", cap("lone_file").replace('\n', "\r\n"));
    let lone = scratch.write("Downloads/CAP.md", &windows);
    let folder = scratch.write("in_folder/CAP.md", cap("in_folder")).parent().unwrap().to_owned();
    let archive = scratch.root.join("caps.zip");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(&archive).unwrap());
    for name in ["zipped", "aux"] {
        zip.start_file(format!("{name}/CAP.md"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(cap(name).as_bytes()).unwrap();
    }
    zip.finish().unwrap();

    scratch.ok(&["import", lone.to_str().unwrap(), folder.to_str().unwrap(), archive.to_str().unwrap()]);
    for name in ["lone_file", "in_folder", "zipped", "aux"] {
        assert_eq!(scratch.ok(&["run", name])["output"], "one\ntwo\n");
    }
    scratch.ok(&["import", scratch.write("Downloads/renamed.md", cap("renamed")).to_str().unwrap()]);
    for name in ["lone_file", "renamed"] {
        assert!(scratch.deck.join("caps").join(name).join("CAP.md").is_file());
    }
}

#[test]
fn what_does_not_parse_is_refused_at_its_line_and_never_run() {
    let scratch = Scratch::new();
    let marker = scratch.root.join("ran");
    let touch = format!("touch {}\n", marker.display());
    for (scripts, line) in [
        (js("a", "", "async () => {\n  return (;\n}"), 10),
        (sh("a", "", &format!("{touch}if true; then\n  echo )\nfi")), 12),
        (sh("a", "", &format!("{touch}[[ a b c ]]")), 11),
        (js("a", "", "() => 1") + &database("CREATE TABLE cap_demo__t (a TEXT,);"), 13),
    ] {
        let (status, report) = check(&scratch, &cap_text("demo", "", &scripts));
        assert_eq!(status, 1, "{report}");
        assert_holds(text(&report["refused"][0]["cause"]), &format!("CAP.md, line {line}:"));
        assert_holds(text(&report["refused"][0]["cause"]), "Fix: ");
    }
    assert_eq!(
        check(&scratch, &cap_text("demo", "", &sh("a", "", &format!("shopt -s extglob\n{touch}ls !(a)")))).0,
        0
    );
    assert!(!marker.exists());
    assert_holds(
        text(&check(&scratch, &cap_text("other", "", &js("a", "", "() => 1"))).1["refused"][0]["cause"]),
        "folder",
    );
}

#[test]
fn missing_globals_and_columns_only_warn() {
    let scripts = js("a", "", "() => [fetch('u'), store({action: 'upsert', table: 't', data: {b: 1}})]");
    let (status, report) =
        check(&Scratch::new(), &cap_text("demo", "", &(scripts + &database("CREATE TABLE cap_demo__t (a)"))));
    assert_eq!(status, 0);
    assert_holds(text(&report["imported"][0]["warnings"][0]), "web({action: 'fetch'");
    assert_holds(text(&report["imported"][0]["warnings"][1]), "no column `b`");
}

#[test]
fn an_edit_in_place_takes_effect_and_a_broken_one_keeps_the_last_good() {
    let scratch = Scratch::new();
    let write = |body: &str| {
        scratch.write(scratch.deck.join("caps/demo/CAP.md"), cap_text("demo", "", &js("go", "", body)))
    };
    for number in [1, 22] {
        write(&format!("() => {number}"));
        assert_eq!(result(&scratch, "go", json!({})), number);
    }
    write("() => {");
    assert_holds(text(&scratch.listed("demo").unwrap()["problem"]), "does not parse");
    assert_eq!(result(&scratch, "go", json!({})), 22);
}

#[test]
fn a_projects_caps_need_trust_and_stay_in_the_project() {
    let scratch = Scratch::new();
    let scripts = js("here", "", "() => 'yes'") + &js("loose", "sandbox: none", "() => 1");
    scratch.write("project/.claude/caps/local/CAP.md", cap_text("local", "auto_active: true\n", &scripts));
    let mut inside = scratch.mcp();
    assert!(inside.call("here", json!({})).is_err());

    assert_eq!(scratch.ok(&["project", "trust", "."])[0]["name"], "local");
    assert_eq!(inside.call_json("here", json!({})), "yes");
    assert_holds(
        &inside.call("activate_cap", json!({"name": "local", "project": "other"})).unwrap_err(),
        "another project",
    );
    scratch.ok(&["allow", "local", "--unconfined"]);
    assert_holds(&inside.call("loose", json!({})).unwrap_err(), "cannot have `sandbox: none`");

    let mut elsewhere = scratch.command(&["mcp"]);
    elsewhere.current_dir(scratch.write("other/file", "").parent().unwrap());
    let mut elsewhere = crate::support::mcp::Client::connect(elsewhere, json!({}));
    assert!(!elsewhere.tool_names().contains(&"here".into()));
    assert_holds(&elsewhere.call("execute_cap", json!({"name": "local"})).unwrap_err(), "not found");

    assert_holds(
        &scratch.fails(&["project", "trust", scratch.home.to_str().unwrap()]),
        "cannot be a project",
    );
    scratch.ok(&["project", "distrust", "."]);
    assert!(scratch.listed("local").is_none());
}
