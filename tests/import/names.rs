//! Taken names never overwrite, and free names always find a folder.

use crate::drops::*;
use crate::support::{Scratch, assert_holds, skill_text};

#[test]
fn a_taken_name_is_refused_in_any_case_or_composition() {
    let scratch = Scratch::new();
    let first = scratch.drop_in(&scratch.write("a.md", skill_text("Café", "")));
    for name in ["Café", "CAFÉ", "cafe\u{301}", "skills", "Capdeck-Shell"] {
        scratch.refuses(&scratch.write("b.md", skill_text(name, "new: true\n")), "already");
    }
    assert_eq!(first.files()["SKILL.md"], skill("Café"));
}

#[test]
fn a_skill_put_there_by_hand_holds_its_name() {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("cerebellum/by-hand/SKILL.md"), skill_text("a", ""));
    assert_holds(&scratch.refuses(&scratch.write("a.md", skill_text("a", "")), "already"), "by-hand");
}

#[test]
fn the_first_sound_skill_of_a_bundle_gets_the_name() {
    let items = [
        ("1/SKILL.md", file("---\nname: twin\n---\n")),
        ("2/SKILL.md", skill("Twin")),
        ("3/SKILL.md", skill("twin")),
    ];
    both_ways(&items, |scratch, drop| {
        let report = scratch.drop_with(drop, &["--replace"]);
        assert_eq!(report.names(), ["Twin"]);
        assert_holds(&report.0["refused"][1]["cause"].to_string(), "already");
    });
}

#[test]
fn folders_are_slugs_that_step_around_what_exists() {
    let scratch = Scratch::new();
    let mine = scratch.write(scratch.deck.join("cerebellum/notes/mine.txt"), "mine");
    let names = ["C++ Tips", "'C# Tips'", "C Tips", "周报", "'../..'", "CON", "notes"];
    for (number, name) in names.iter().enumerate() {
        scratch.write(format!("drop/{number}/SKILL.md"), skill_text(name, ""));
    }
    let report = scratch.drop_in(&scratch.root.join("drop"));
    assert_eq!(report.folders(), ["c-tips", "c-tips-2", "c-tips-3", "周报", "skill", "con-2", "notes-2"]);
    assert_eq!(snapshot(mine.parent().unwrap()), tree(&[("mine.txt", file("mine"))]));
}

#[test]
fn replace_swaps_the_whole_folder_and_can_be_undone() {
    let scratch = Scratch::new();
    let old = [("SKILL.md", skill("a")), ("old.txt", file("old"))];
    let new = [("SKILL.md", file(skill_text("a", "version: 2\n"))), ("new.txt", file("new"))];
    scratch.drop_in(&scratch.folder("old", &old));
    let report = scratch.drop_with(&scratch.folder("new", &new), &["--replace"]);
    assert_eq!((report.files(), &report.only()["replaces"]), (tree(&new), &true.into()));
    scratch.ok(&["restore", "a"]);
    assert_eq!(report.files(), tree(&old));
}

#[test]
fn an_official_capability_is_never_replaced() {
    let scratch = Scratch::new();
    let report = scratch.drop_with(&scratch.write("a.md", skill_text("skills", "")), &["--replace"]);
    assert_holds(report.cause(), "already taken by an official");
    assert_eq!(report.0["refused"][0]["replaceable"], false);
}

#[test]
fn a_tool_name_in_use_is_reported() {
    let scratch = Scratch::new();
    let with_tool = |name| [("SKILL.md", file(skill_text(name, TOOL))), ("plugin/index.mjs", file(PLUGIN))];
    let first = scratch.folder("first", &with_tool("first"));
    scratch.drop_in(&first);
    assert_eq!(scratch.drop_with(&first, &["--replace"]).only()["warnings"], serde_json::json!([]));
    let second = scratch.drop_in(&scratch.folder("second", &with_tool("second")));
    assert_holds(&second.only()["warnings"].to_string(), "first has a tool named go");
}
