//! Bringing in what other tools hold.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::repository::{cap, field, plugin, skill, tree};
use crate::support::{Scratch, assert_holds, text};

fn lived_in() -> Scratch {
    let mut scratch = Scratch::new();
    scratch.deck = scratch.root.join("deck");
    let write = |path: &str, content: &str| scratch.write(scratch.home.join(path), content);
    write(".agents/skills/pdf/SKILL.md", &skill("pdf", "One.", "Two."));
    write(".claude/skills/own/SKILL.md", &skill("own", "a", "b"));
    symlink("../../.agents/skills/pdf", scratch.home.join(".claude/skills/pdf")).unwrap();
    write(".config/capstan/plugins/say.lua", &plugin("say", "hi"));
    write(".claude/caps/notes/CAP.md", &cap("notes", "hi"));
    write(".wolffish/workspace/brain/cerebellum/.quiet/SKILL.md", &skill("quiet", "a", "b"));
    let greeter = scratch.plugin_source("greeter", "", "return String(process.env.API_KEY?.length);");
    std::fs::rename(greeter, scratch.home.join(".wolffish/workspace/brain/cerebellum/greeter")).unwrap();
    let variables = json!([{"name": "API KEY", "value": "hunter2", "sensitive": true}]);
    write(
        ".wolffish/workspace/config.json",
        &json!({"disabledCapabilities": ["quiet"], "variables": variables}).to_string(),
    );
    let tables = rusqlite::Connection::open(write(".claude/yesmem/caps.db", "")).unwrap();
    tables
        .execute_batch(
            "CREATE TABLE cap_notes__notes (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT UNIQUE,
               created_at DATETIME DEFAULT CURRENT_TIMESTAMP, updated_at DATETIME DEFAULT CURRENT_TIMESTAMP);
             CREATE INDEX by_time ON cap_notes__notes (created_at);
             INSERT INTO cap_notes__notes (id, body, created_at) VALUES (7, 'größer', '2020-01-02 03:04:05');
             CREATE TABLE cap_other__notes (body TEXT);",
        )
        .unwrap();
    scratch
}

#[test]
fn watching_or_copying_brings_everything_along_and_leaves_every_original_byte() {
    for how in ["--watch", "--copy"] {
        let scratch = lived_in();
        let before = tree(&scratch.home);
        let found = scratch.ok(&["adopt"]);
        let mut names: Vec<_> = found
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|one| one["names"].as_array().unwrap())
            .map(text)
            .collect();
        names.sort_unstable();
        assert_eq!(names, [".quiet", "greeter", "notes", "own", "pdf", "say.lua"]);
        assert!(scratch.names().is_empty());

        let report = scratch.ok(&["adopt", how]);
        assert!(!report.to_string().contains("hunter2"));
        assert_eq!(scratch.names(), ["greeter", "notes", "own", "pdf", "quiet", "say"], "{how}");
        assert_eq!(scratch.deck.join("cerebellum/pdf").exists(), how == "--copy");
        assert_eq!(scratch.listed("quiet").unwrap()["enabled"], false);
        let rows = scratch.ok(&["query", "SELECT id, body, created_at FROM cap_notes__notes"]);
        assert_eq!(rows["rows"], json!([[7, "größer", "2020-01-02 03:04:05"]]), "{report:#}");

        assert_eq!(scratch.ok(&["variable", "list"]), json!(["API_KEY"]));
        assert_eq!(scratch.output("greeter", json!({})), "undefined");
        scratch.ok(&["variable", "assign", "greeter", "API_KEY"]);
        assert_eq!(scratch.output("greeter", json!({})), "7");

        assert_eq!(scratch.ok(&["adopt"]), json!([]));
        assert_eq!(tree(&scratch.home), before, "{how}");
    }
}

#[test]
fn rows_that_are_already_here_are_never_overwritten() {
    let scratch = lived_in();
    scratch.ok(&["folder", "add", "../home/.claude/caps"]);
    scratch.ok(&[
        "store",
        r#"{"capability":"notes","action":"upsert","table":"notes","data":{"id":7,"body":"newer"}}"#,
    ]);
    scratch.ok(&["folder", "remove", "../home/.claude/caps"]);
    assert_holds(
        text(&scratch.ok(&["folder", "add", "../home/.claude/caps"])["notes"][0]),
        "has rows here already",
    );
    assert_eq!(scratch.ok(&["query", "SELECT body FROM cap_notes__notes"])["rows"], json!([["newer"]]));
}

#[test]
fn a_damaged_settings_file_is_reported_and_stops_nothing() {
    let scratch = lived_in();
    scratch.write(scratch.home.join(".wolffish/workspace/config.json"), "{\n\"variables\": \"hunter2\"}");
    let report = scratch.ok(&["adopt", "--watch"]).to_string();
    assert_holds(&report, "damaged at line 2");
    assert!(!report.contains("hunter2") && scratch.listed("greeter").is_some());
}

#[test]
fn a_skill_from_the_skills_cli_updates_and_keeps_edits_made_before_adoption() {
    for (knows_base, state) in [(true, "updated"), (false, "conflict")] {
        let scratch = Scratch::new();
        let repository =
            scratch.repository("me/kit", &[("skills/pdf/SKILL.md", &skill("pdf", "One.", "Two."))]);
        let hash = if knows_base { repository.git(&["rev-parse", "HEAD:skills/pdf"]) } else { String::new() };
        let locked = json!({"sourceType": "github", "sourceUrl": "https://github.com/me/kit",
            "skillPath": "skills/pdf/SKILL.md", "skillFolderHash": hash});
        scratch.write(
            scratch.home.join(".agents/.skill-lock.json"),
            json!({"version": 3, "skills": {"pdf": locked}}).to_string(),
        );
        scratch.write(scratch.home.join(".agents/skills/pdf/SKILL.md"), skill("pdf", "Mine.", "Two."));
        repository.commit(&[("skills/pdf/SKILL.md", &skill("pdf", "One.", "Newer."))]);

        scratch.ok(&["adopt", "--copy"]);
        assert_eq!(field(&scratch.call(&["update", "--yes"]).1, "state"), [state]);
        assert_eq!(
            scratch.read("cerebellum/pdf/SKILL.md"),
            skill("pdf", "Mine.", if knows_base { "Newer." } else { "Two." })
        );
    }
}

#[test]
fn copying_brings_only_what_was_offered_and_names_what_it_leaves() {
    let scratch = Scratch::new();
    for folder in [".claude/skills/pdf", ".codex/skills/pdf", ".codex/skills/.system/inner"] {
        let name = folder.rsplit('/').next().unwrap();
        scratch.write(scratch.home.join(folder).join("SKILL.md"), skill(name, folder, "b"));
    }
    scratch.call(&["adopt", "--copy"]);
    assert_eq!(scratch.names(), ["pdf"]);

    scratch.write(scratch.home.join(".codex/skills/more/SKILL.md"), skill("more", "a", "b"));
    assert_holds(&scratch.ok(&["adopt", "--copy"]).to_string(), ".codex/skills/pdf was not copied");
}
