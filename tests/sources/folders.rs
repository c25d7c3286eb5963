//! Folders that are watched in place.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::repository::{cap, path, plugin, skill, tree};
use crate::support::{Scratch, assert_holds, eventually, text};

#[test]
fn an_attached_folder_serves_every_kind_and_is_never_changed() {
    let scratch = Scratch::new();
    scratch.write("drive/pdf/SKILL.md", skill("pdf", "a", "b"));
    let drive = scratch.root.join("drive");
    assert_eq!(scratch.ok(&["folder", "add", "../drive"])["count"], 1);
    scratch.write("drive/notes/CAP.md", cap("notes", "hi"));
    scratch.write("drive/say.lua", plugin("say", "hi"));
    let before = tree(&drive);

    assert_eq!(scratch.output("notes_say", json!({})), "hi");
    scratch.ok(&["disable", path(&drive.join("notes"))]);
    assert_eq!(scratch.ok(&["folder", "list"]), json!([{"path": drive, "count": 3, "problem": null}]));
    scratch.ok(&["folder", "remove", "../drive/"]);
    assert!(scratch.names().is_empty());
    assert_eq!(tree(&drive), before);
    scratch.ok(&["folder", "add", path(&drive)]);
    assert_eq!(scratch.listed("notes").unwrap()["enabled"], false);
}

#[test]
fn the_wrong_folder_is_refused_with_the_right_one() {
    let scratch = Scratch::new();
    scratch.write("kit/skills/pdf/SKILL.md", skill("pdf", "a", "b"));
    for wrong in ["../kit", "../kit/skills/pdf"] {
        assert_holds(&scratch.fails(&["folder", "add", wrong]), "kit/skills instead");
    }
    assert_holds(
        &scratch.fails(&["folder", "add", path(&scratch.deck.join("cerebellum"))]),
        "watched already",
    );
    assert_holds(&scratch.fails(&["folder", "add", "../typo"]), "Check the path");
}

#[test]
fn one_skill_behind_several_links_is_listed_once() {
    let scratch = Scratch::new();
    scratch.write("real/pdf/SKILL.md", skill("pdf", "a", "b"));
    scratch.write("other/pdf/SKILL.md", skill("pdf", "another", "skill"));
    scratch.write(scratch.deck.join("cerebellum/own/SKILL.md"), skill("own", "a", "b"));
    std::fs::create_dir(scratch.root.join("links")).unwrap();
    for (link, target) in
        [("pdf", "../real/pdf"), ("again", "pdf"), ("own", "../home/.capdeck/cerebellum/own")]
    {
        symlink(target, scratch.root.join("links").join(link)).unwrap();
    }
    scratch.ok(&["folder", "add", "../links"]);
    assert_eq!(scratch.names(), ["own", "pdf"]);
    scratch.ok(&["folder", "add", "../real"]);
    assert_eq!(scratch.names(), ["own", "pdf"]);
    assert_eq!(scratch.listed("pdf").unwrap()["path"], path(&scratch.root.join("real/pdf")));
    scratch.ok(&["agent", "link", "claude-code", "own", "--copy"]);
    scratch.ok(&["folder", "add", "../home/.claude/skills"]);
    assert_eq!(scratch.names(), ["own", "pdf"]);
    scratch.ok(&["folder", "add", "../other"]);
    assert_eq!(scratch.names(), ["own", "pdf", "pdf"]);
}

#[test]
fn a_folder_that_vanishes_is_reported_and_nothing_is_forgotten() {
    let scratch = Scratch::new();
    scratch.plugin_source("greeter", "", "return 'hi';");
    scratch.write("sources/old/SKILL.md", skill("old", "a", "b"));
    let (drive, away) = (scratch.root.join("sources"), scratch.root.join("away"));
    scratch.ok(&["folder", "add", path(&drive)]);
    scratch.ok(&["allow", "greeter", "--host", "example.com"]);
    scratch.ok(&["tag", "add", "work", "greeter"]);
    scratch.ok(&["remove", "old"]);
    let before = scratch.ok(&["show", "greeter"]);
    let mut agent = scratch.mcp();
    let mut is_offered = || agent.tool_names().contains(&"greeter".to_owned());
    assert!(is_offered());

    std::fs::rename(&drive, &away).unwrap();
    eventually("the tool goes", || !is_offered());
    assert_holds(text(&scratch.ok(&["folder", "list"])[0]["problem"]), "missing");
    assert_holds(&String::from_utf8(scratch.command(&["list"]).output().unwrap().stderr).unwrap(), "missing");
    assert_holds(&scratch.fails(&["restore", "old"]), "missing");
    scratch.ok(&["resync"]);
    assert!(!drive.exists());

    std::fs::rename(&away, &drive).unwrap();
    eventually("the tool returns", is_offered);
    assert_eq!(scratch.ok(&["show", "greeter"]), before);
    assert_eq!(scratch.ok(&["list", "--tag", "work"])[0]["name"], "greeter");
    scratch.ok(&["restore", "old"]);
}
