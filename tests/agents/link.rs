use std::fs;
use std::os::unix::fs::symlink;

use crate::read;
use crate::support::{Scratch, assert_holds, eventually, skill_text, text};

#[test]
fn a_link_is_to_the_whole_folder_and_unlinking_one_agent_leaves_the_others() {
    let scratch = Scratch::new();
    let source = scratch.skill("notes");
    let at = |folder: &str| scratch.home.join(folder).join("skills/notes");
    for agent in ["claude-code", "codex", "cline", "warp"] {
        scratch.ok(&["agent", "link", agent, "notes"]);
    }
    scratch.ok(&["agent", "link", "codex", "notes", "--project", "."]);
    let in_project = scratch.project.join(".codex/skills/notes");
    assert_eq!(at(".claude").read_link().unwrap(), source);
    assert_eq!(in_project.read_link().unwrap(), source);

    scratch.ok(&["agent", "unlink", "codex", "notes"]);
    assert!(!at(".codex").is_symlink() && !in_project.is_symlink() && at(".claude").exists());
    assert_holds(
        text(&scratch.ok(&["agent", "unlink", "cline", "notes"])["done"][0]["warnings"][0]),
        "another agent",
    );
    assert!(at(".agents").exists());
    scratch.ok(&["agent", "unlink", "warp", "notes"]);
    assert!(!at(".agents").is_symlink() && source.join("SKILL.md").exists());
}

#[test]
fn what_capdeck_did_not_put_there_is_never_touched() {
    let scratch = Scratch::new();
    let names = ["folder", "dangling", "by-hand", "swapped"];
    let sources = names.map(|name| scratch.skill(name));
    let skills = scratch.home.join(".claude/skills");
    let theirs = scratch.write(skills.join("folder/SKILL.md"), "theirs");
    symlink("/nowhere", skills.join("dangling")).unwrap();
    symlink(&sources[2], skills.join("by-hand")).unwrap();

    let (status, report) = scratch.call(&[&["agent", "link", "claude-code"], &names[..]].concat());
    assert_eq!((status, report["done"].as_array().unwrap().len()), (1, 2));
    assert_holds(text(&report["refused"][0]["cause"]), "did not put it there");
    fs::remove_file(skills.join("swapped")).unwrap();
    symlink("/elsewhere", skills.join("swapped")).unwrap();

    scratch.call(&[&["agent", "unlink", "claude-code"], &names[..]].concat());
    scratch.ok(&[&["remove"], &names[..]].concat());
    assert_eq!(read(theirs), "theirs");
    assert!(names[1..].iter().all(|name| skills.join(name).is_symlink()));
}

#[test]
fn links_and_copies_follow_disabling_removing_restoring_and_replacing() {
    let scratch = Scratch::new();
    scratch.write(scratch.skill("notes").join("scripts/old.sh"), "old");
    scratch.ok(&["agent", "link", "claude-code", "notes"]);
    scratch.ok(&["agent", "link", "cursor", "notes", "--copy"]);
    let places = [".claude", ".cursor"].map(|agent| scratch.home.join(agent).join("skills/notes"));
    assert!(!places[1].is_symlink());
    for (away, back) in [("disable", "enable"), ("remove", "restore")] {
        scratch.ok(&[away, "notes"]);
        assert!(places.iter().all(|place| place.symlink_metadata().is_err()), "{away}");
        scratch.ok(&[back, "notes"]);
        assert!(places.iter().all(|place| read(place.join("scripts/old.sh")) == "old"), "{back}");
    }
    let newer = scratch.write("newer/SKILL.md", skill_text("notes", "license: MIT\n"));
    scratch.ok(&["import", newer.to_str().unwrap(), "--replace"]);
    assert!(
        places
            .iter()
            .all(|place| read(place.join("SKILL.md")).contains("MIT") && !place.join("scripts").exists())
    );

    scratch.ok(&["remove", "notes"]);
    scratch.ok(&["import", newer.to_str().unwrap()]);
    assert!(!places.iter().any(|place| place.exists()), "a namesake inherits no links");
}

#[test]
fn a_copy_keeps_secrets_out_and_edits_in() {
    let scratch = Scratch::new();
    let source = scratch.skill("notes");
    scratch.write(source.join(".env"), "TOKEN=1");
    let (link, copy) = (["agent", "link", "roo", "notes", "--copy"], scratch.home.join(".roo/skills/notes"));
    scratch.ok(&link);
    assert!(!copy.join(".env").exists());

    let cache = scratch.write(copy.join("__pycache__/a.pyc"), "made by the agent");
    scratch.ok(&["disable", "notes"]);
    assert!(cache.exists() && !copy.join("SKILL.md").exists());
    scratch.ok(&["enable", "notes"]);

    let _watching = scratch.mcp();
    scratch.write(source.join("SKILL.md"), skill_text("notes", "license: MIT\n"));
    eventually("the copy follows a hand edit", || read(copy.join("SKILL.md")).contains("MIT"));

    scratch.write(copy.join("SKILL.md"), "my edit");
    assert_holds(&scratch.fails(&link), "was edited");
    assert_holds(&scratch.ok(&["agent", "unlink", "roo", "notes"]).to_string(), "was edited");
    assert_eq!(read(copy.join("SKILL.md")), "my edit");
}

#[test]
fn links_survive_a_lost_cache_and_follow_a_moved_home() {
    let mut scratch = Scratch::new();
    for name in ["notes", "other", "deleted"] {
        scratch.skill(name);
    }
    scratch.ok(&["agent", "link", "claude-code", "--all"]);
    let skills = scratch.home.join(".claude/skills");
    fs::remove_file(skills.join("deleted")).unwrap();
    fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    scratch.ok(&["disable", "other"]);
    assert_eq!(
        fs::read_dir(&skills).unwrap().map(|child| child.unwrap().file_name()).collect::<Vec<_>>(),
        ["notes"]
    );

    fs::rename(&scratch.deck, scratch.root.join("moved")).unwrap();
    scratch.deck = scratch.root.join("moved");
    scratch.ok(&["resync"]);
    assert_eq!(skills.join("notes").read_link().unwrap(), scratch.deck.join("cerebellum/notes"));
}

#[test]
fn a_bad_request_links_nothing_and_says_why() {
    let scratch = Scratch::new();
    scratch.skill("notes");
    assert_holds(
        &scratch.fails(&["agent", "link", "codex", "notes", "typo"]),
        "No capability is named \"typo\"",
    );
    assert_holds(
        &scratch.fails(&["agent", "link", "codex", "notes", "--project", "missing"]),
        "not a folder",
    );
    assert_holds(&scratch.fails(&["agent", "link", "claude-desktop", "notes"]), "no skill folder");
    assert!(!scratch.home.join(".codex").exists());
}

#[test]
fn unlinking_a_disabled_skills_edited_copy_gives_the_true_reason() {
    let scratch = Scratch::new();
    scratch.skill("notes");
    scratch.ok(&["agent", "link", "roo", "notes", "--copy"]);
    scratch.write(scratch.home.join(".roo/skills/notes/SKILL.md"), "my edit");
    scratch.ok(&["disable", "notes"]);
    assert_holds(&scratch.ok(&["agent", "unlink", "roo", "notes"]).to_string(), "was edited");
}
