use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, skill_text, text};

fn place(scratch: &Scratch, folder: &str, content: impl AsRef<[u8]>) {
    scratch.write(scratch.deck.join("cerebellum").join(folder).join("SKILL.md"), content);
}

fn names(found: &Value) -> Vec<&str> {
    found.as_array().unwrap().iter().map(|entry| text(&entry["name"])).collect()
}

#[test]
fn a_new_home_is_private_and_has_the_official_skills() {
    let scratch = Scratch::new();
    assert_eq!(scratch.listed("skills").unwrap()["origin"], "official");
    assert_eq!(scratch.listed("capdeck-shell").unwrap()["enabled"], false);
    assert_eq!(scratch.deck.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_holds(&scratch.fails(&["remove", "capdeck-shell"]), "official");
    assert_holds(&scratch.fails(&["disable", "skills"]), "cannot be disabled");
}

#[test]
fn a_hand_placed_skill_is_unknown_and_its_switch_outlives_the_cache() {
    let scratch = Scratch::new();
    place(&scratch, ".notes", skill_text("Notes", ""));
    assert_eq!(scratch.listed("Notes").unwrap()["origin"], "unknown");
    scratch.ok(&["disable", "skill:notes"]);
    std::fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    assert_eq!(scratch.listed("Notes").unwrap()["enabled"], false);
    scratch.write(scratch.deck.join("cache/index.db"), "not a database, though long enough to pass for one");
    assert_eq!(scratch.listed("Notes").unwrap()["enabled"], false);
}

#[test]
fn one_unknown_name_changes_no_switch() {
    let scratch = Scratch::new();
    place(&scratch, "a", skill_text("a", ""));
    assert_holds(&scratch.fails(&["disable", "a", "missing"]), "missing");
    assert_eq!(scratch.listed("a").unwrap()["enabled"], true);
}

#[test]
fn a_broken_skill_shows_its_line_and_serves_its_last_good_version() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("greet", "", "return 'hello';");
    scratch.write(folder.join("SKILL.md"), "---\nname: greet\ndescription: x\ntools: [\n---\nBody\n");
    std::fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    let problem = scratch.listed("greet").unwrap()["problem"].clone();
    assert_holds(text(&problem), "SKILL.md, line ");
    assert_holds(text(&problem), "YAML");
    assert_eq!(scratch.output("greet", json!({})), "hello");

    place(&scratch, "never-good", "No frontmatter.");
    assert_holds(text(&scratch.listed("never-good").unwrap()["problem"]), "frontmatter");
}

#[test]
fn a_later_namesake_is_hidden_until_the_first_goes() {
    let scratch = Scratch::new();
    place(&scratch, "z-first", skill_text("twin", ""));
    scratch.ok(&["list"]);
    place(&scratch, "a-second", skill_text("TWIN", ""));
    std::fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    assert_holds(text(&scratch.listed("TWIN").unwrap()["hidden_by"]), "z-first");
    scratch.ok(&["remove", "twin"]);
    assert_eq!(scratch.listed("TWIN").unwrap()["hidden_by"], Value::Null);
}

#[test]
fn search_takes_whatever_is_typed_and_puts_bodies_last() {
    let scratch = Scratch::new();
    place(&scratch, "a", "---\nname: mentions\ndescription: Other.\n---\nZebrafish zebrafish zebrafish.\n");
    place(&scratch, "b", "---\nname: about\ndescription: Feeding zebrafish.\n---\nBody.\n");
    place(&scratch, "c", "---\nname: 周报\ndescription: 整理每周工作。\n---\nBody.\n");
    assert_eq!(names(&scratch.ok(&["search", "zebrafish"])), ["about", "mentions"]);
    assert_eq!(names(&scratch.ok(&["search", "\"zebraf"])), ["about", "mentions"]);
    assert_eq!(names(&scratch.ok(&["search", "每周"])), ["周报"]);
    place(&scratch, "b", skill_text("about", ""));
    assert_eq!(names(&scratch.ok(&["search", "zebrafish"])), ["mentions"]);
}

#[test]
fn a_message_triggers_always_on_skills_and_the_best_three() {
    let scratch = Scratch::new();
    let triggers = [
        ("always", "'*'"),
        ("one", "kiwi"),
        ("two", "kiwi, MANGO"),
        ("three", "kiwi, mango, fig"),
        ("weak", "fig"),
        ("off", "'*'"),
    ];
    for (name, list) in triggers {
        place(&scratch, name, skill_text(name, &format!("triggers: [{list}]\n")));
    }
    scratch.ok(&["disable", "off"]);
    assert_eq!(names(&scratch.ok(&["match", "Kiwi, mango and FIGS"])), ["always", "three", "two", "one"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let scratch = Scratch::new();
    place(&scratch, "a", "---\nname: \"a\\e[2Jb\"\ndescription: \"\\u202Ex\"\n---\nBell \u{7}\n");
    for args in [&["list"][..], &["show", "a\u{1b}[2Jb"]] {
        let printed = String::from_utf8(scratch.command(args).output().unwrap().stdout).unwrap();
        assert_holds(&printed, r"a\u{1b}[2Jb");
        assert!(!printed.contains(['\u{1b}', '\u{7}', '\u{202E}']), "{printed:?}");
    }
}

#[test]
fn wrong_usage_is_status_2_with_a_json_error() {
    let (status, answer) = Scratch::new().call(&["list", "--kind", "fish"]);
    assert_eq!((status, text(&answer["error"]["code"])), (2, "USAGE"));
}

#[test]
fn records_that_cannot_be_read_are_left_untouched() {
    let scratch = Scratch::new();
    scratch.ok(&["list"]);
    let file = scratch.deck.join("capdeck.db");
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let newer = std::fs::read(&file).unwrap();
    assert_holds(&scratch.fails(&["list"]), "newer Capdeck");
    assert_eq!(std::fs::read(&file).unwrap(), newer);

    let garbage = "garbage ".repeat(1000);
    scratch.write(&file, &garbage);
    assert_holds(&scratch.fails(&["list"]), "left untouched");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), garbage);
}

#[test]
fn the_command_line_does_not_link_the_web_view() {
    let output =
        std::process::Command::new("readelf").args(["-d", env!("CARGO_BIN_EXE_capdeck")]).output().unwrap();
    let libraries = String::from_utf8(output.stdout).unwrap();
    assert_holds(&libraries, "libc.so");
    assert!(!libraries.contains("webkit") && !libraries.contains("gtk"), "{libraries}");
}
