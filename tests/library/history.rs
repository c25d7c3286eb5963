use std::fs::read_to_string;

use serde_json::json;

use crate::support::plugins::plugin_code;
use crate::support::{Scratch, assert_holds, skill_text, text};

fn causes(scratch: &Scratch, name: &str) -> Vec<String> {
    scratch
        .ok(&["history", name])
        .as_array()
        .unwrap()
        .iter()
        .map(|version| text(&version["cause"]).into())
        .collect()
}

#[test]
fn each_version_is_listed_compared_and_restored() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("count", "", "return 1;");
    scratch.output("count", json!({}));
    scratch.write(folder.join("plugin/index.mjs"), plugin_code("return 2;"));
    scratch.write(folder.join(".git/HEAD"), "ref");
    scratch.ok(&["import", "--replace", scratch.plugin_source("count", "", "return 3;").to_str().unwrap()]);
    assert_eq!(causes(&scratch, "count"), ["import", "edit", "import"]);
    assert_holds(&scratch.ok(&["history", "count", "--diff", "1", "2"]).to_string(), "return 2;");

    for (version, output) in [("2", "2"), ("1", "1"), ("3", "3")] {
        scratch.ok(&["restore", "count", "--version", version]);
        assert_eq!(scratch.output("count", json!({})), output);
    }
    scratch.ok(&["restore", "count"]);
    assert_eq!(scratch.output("count", json!({})), "1");
    assert_eq!(read_to_string(folder.join(".git/HEAD")).unwrap(), "ref");
    assert_holds(&scratch.fails(&["restore", "count", "--version", "99"]), "no version 99");
}

#[test]
fn restoring_over_a_broken_edit_keeps_that_edit_too() {
    let scratch = Scratch::new();
    let file = scratch.write(scratch.deck.join("cerebellum/a/SKILL.md"), skill_text("a", ""));
    scratch.write(file.with_file_name("notes.md"), "mine");
    scratch.ok(&["list"]);
    scratch.write(&file, "half-typed");
    scratch.ok(&["restore", "a"]);
    assert_eq!(read_to_string(&file).unwrap(), skill_text("a", ""));
    assert_eq!(read_to_string(file.with_file_name("notes.md")).unwrap(), "mine");
    scratch.ok(&["restore", "a"]);
    assert_eq!(read_to_string(&file).unwrap(), "half-typed");
}

#[test]
fn listing_again_adds_no_version() {
    let scratch = Scratch::new();
    scratch.plugin("same", "", "return 1;");
    scratch.output("same", json!({}));
    scratch.ok(&["resync"]);
    std::fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    scratch.output("same", json!({}));
    assert_eq!(causes(&scratch, "same"), ["import"]);
}

#[test]
fn an_imported_version_comes_back_whole_though_it_never_ran() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("fresh", "", "return 1;");
    scratch.write(folder.join("plugin/index.mjs"), plugin_code("return 2;"));
    scratch.ok(&["restore", "fresh", "--version", "1"]);
    assert_eq!(scratch.output("fresh", json!({})), "1");
}

#[test]
fn a_folder_deleted_by_hand_can_be_restored() {
    let scratch = Scratch::new();
    std::fs::remove_dir_all(scratch.plugin("lost", "", "return 1;")).unwrap();
    assert_eq!(causes(&scratch, "lost"), ["remove", "import"]);
    scratch.ok(&["restore", "lost"]);
    assert_eq!(scratch.output("lost", json!({})), "1");
}

#[test]
fn a_new_name_does_not_switch_a_skill_on() {
    let scratch = Scratch::new();
    let file = scratch.write(scratch.deck.join("cerebellum/a/SKILL.md"), skill_text("before", ""));
    scratch.ok(&["disable", "before"]);
    scratch.write(file, skill_text("after", ""));
    assert_eq!(scratch.listed("after").unwrap()["enabled"], false);
}
