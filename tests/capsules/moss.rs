//! Adopting a Moss database.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{assert_holds, text};
use crate::{Agent, assert_has, column};

/// Stays open, as a running Moss would, so that its rows are only in the write-ahead log.
fn moss(agent: &Agent) -> Connection {
    let path = agent.scratch.write(agent.scratch.home.join(".moss/moss.db"), "");
    let db = Connection::open(path).unwrap();
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA user_version = 2;
         CREATE TABLE capsules (id TEXT PRIMARY KEY, workspace_raw, workspace_norm, name_raw, name_norm, title,
           capsule_text, capsule_chars, tokens_estimate, tags_json, source, run_id, phase, role, created_at,
           updated_at, deleted_at);
         INSERT INTO capsules VALUES
           ('A', 'Work', 'work', 'Auth', 'auth', 'T', 'first', 5, 2, '[\"x\"]', 's', 'r', 'p', 'o', 10, 20, NULL),
           ('B', 'Work', 'work', 'Auth', 'auth', NULL, 'gone', 4, 2, NULL, NULL, NULL, NULL, NULL, 1, 5, 5),
           ('C', 'default', 'default', NULL, NULL, NULL, '', 0, 0, NULL, NULL, NULL, NULL, NULL, 2, 3, NULL)",
    )
    .unwrap();
    db
}

fn adopt(agent: &Agent) -> Value {
    agent.scratch.ok(&["capsule", "adopt"])
}

#[test]
fn rows_come_over_whole_and_moss_is_left_untouched() {
    let mut agent = Agent::new();
    let _running = moss(&agent);
    let folder = agent.scratch.home.join(".moss");
    let files = || ["moss.db", "moss.db-wal"].map(|name| fs::read(folder.join(name)).unwrap());
    let before = files();
    assert_holds(
        text(&agent.fails("NOT_FOUND", "fetch", json!({"id": "A"}))["message"]),
        "capdeck capsule adopt",
    );

    assert_has(&adopt(&agent), json!({"adopted": 3, "updated": 0, "skipped": 0}));
    assert_has(
        &agent.ok("fetch", json!({"workspace": "work", "name": "auth"})),
        json!({"id": "A", "workspace": "Work", "title": "T", "capsule_text": "first", "tags": ["x"], "source": "s",
               "run_id": "r", "phase": "p", "role": "o", "created_at": 10, "updated_at": 20}),
    );
    assert_eq!(agent.ok("fetch", json!({"id": "B", "include_deleted": true}))["deleted_at"], 5);
    assert!(files() == before);
    assert!(!text(&agent.fails("NOT_FOUND", "fetch", json!({"id": "Z"}))["message"]).contains("adopt"));
}

#[test]
fn adopting_again_brings_only_changes_and_loses_neither_side() {
    let mut agent = Agent::new();
    let moss = moss(&agent);
    adopt(&agent);
    agent.ok("purge", json!({}));
    assert_has(&adopt(&agent), json!({"adopted": 0, "updated": 0, "skipped": 3}));

    agent.ok("update", json!({"id": "C", "capsule_text": "changed here", "allow_thin": true}));
    moss.execute("UPDATE capsules SET capsule_text = 'changed in Moss', updated_at = 20 WHERE id != 'B'", [])
        .unwrap();
    assert_has(&adopt(&agent), json!({"adopted": 0, "updated": 2, "skipped": 1}));
    assert_has(
        &agent.ok("fetch", json!({"id": "A"})),
        json!({"capsule_text": "changed in Moss", "revision": 2}),
    );
    assert_eq!(agent.ok("fetch", json!({"id": "C"}))["capsule_text"], "changed here");
    assert_eq!(agent.ok("fetch", json!({"id": "C", "revision": 3}))["capsule_text"], "changed in Moss");
}

#[test]
fn a_taken_name_gets_a_suffix_and_settings_come_along() {
    let mut agent = Agent::new();
    moss(&agent);
    agent
        .scratch
        .write(agent.scratch.home.join(".moss/config.json"), r#"{"capsule_max_chars": 20000, "ui_port": 1}"#);
    agent.store(json!({"workspace": "work", "name": "auth"}));
    assert_has(&adopt(&agent), json!({"renamed": ["Work/auth-1"], "settings": ["max_chars"]}));
    assert_eq!(agent.names("list", json!({"workspace": "work"})), "auth auth-1");
    agent.store(json!({"capsule_text": "x".repeat(20_000), "allow_thin": true}));
}

#[test]
fn what_is_not_a_known_moss_database_is_refused() {
    let mut agent = Agent::new();
    assert_holds(&agent.scratch.fails(&["capsule", "adopt"]), "no Moss database");
    moss(&agent).pragma_update(None, "user_version", 3).unwrap();
    assert_holds(&agent.scratch.fails(&["capsule", "adopt"]), "version 3");
    agent.scratch.write("project/notes.db", "This is no database, only a long enough line of text.");
    assert_holds(&agent.scratch.fails(&["capsule", "adopt", "notes.db"]), "as a Moss database");
    assert!(column(&agent.ok("inventory", json!({}))["items"], "id").is_empty());
}
