//! Revisions, conflicts, restoring and renaming.

use serde_json::json;

use crate::{Agent, TEXT, assert_has, column, with};

#[test]
fn every_change_keeps_a_revision() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a", "tags": ["first"]}));
    agent.ok("append", json!({"id": id, "section": "Status", "content": "More."}));
    agent.ok("bulk_update", json!({"tag": "first", "set_tags": ["second"]}));
    agent.ok("delete", json!({"id": id}));

    let history = agent.ok("history", json!({"name": "a"}));
    assert_eq!(column(&history["items"], "change"), ["deleted", "edited", "appended to Status", "created"]);
    assert_has(&history["items"][3], json!({"revision": 1, "author": "agent:tester", "capsule_text": null}));
    let page = agent.ok("history", json!({"id": id, "limit": 2, "offset": 1}));
    assert_eq!(column(&page["items"], "revision"), ["3", "2"]);
    assert_eq!(page["pagination"]["has_more"], true);

    let first = agent.ok("fetch", json!({"id": id, "revision": 1, "include_deleted": true}));
    assert_has(&first, json!({"capsule_text": TEXT, "tags": ["first"], "revision": 1, "deleted_at": null}));
    agent.fails("NOT_FOUND", "fetch", json!({"id": id, "revision": 5, "include_deleted": true}));
}

#[test]
fn a_stale_revision_is_a_conflict() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    agent.ok("update", json!({"name": "a", "title": "t", "expected_revision": 1}));
    for (verb, args) in [
        ("store", json!({"capsule_text": TEXT, "mode": "replace"})),
        ("update", json!({"title": "u"})),
        ("append", json!({"section": "Status", "content": "x"})),
        ("delete", json!({})),
        ("restore", json!({"revision": 1})),
        ("rename", json!({"new_name": "b"})),
    ] {
        let error = agent.fails("CONFLICT", verb, with(args, json!({"name": "a", "expected_revision": 1})));
        assert_has(
            &error,
            json!({"status": 409, "details": {"expected_revision": 1, "current_revision": 2}}),
        );
    }
    assert_eq!(agent.ok("fetch", json!({"name": "a"}))["revision"], 2);
}

#[test]
fn a_rollback_is_a_new_revision_under_the_current_name() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a", "title": "T", "tags": ["x"]}));
    agent.ok("update", json!({"id": id, "capsule_text": "ruined", "allow_thin": true, "tags": []}));
    agent.ok("rename", json!({"id": id, "new_name": "b"}));
    agent.fails("INVALID_REQUEST", "restore", json!({"id": id}));
    assert_eq!(agent.ok("restore", json!({"name": "b", "revision": 1}))["revision"], 4);
    assert_has(
        &agent.ok("fetch", json!({"name": "b"})),
        json!({"capsule_text": TEXT, "tags": ["x"], "title": "T"}),
    );
    assert_eq!(agent.ok("fetch", json!({"id": id, "revision": 2}))["capsule_text"], "ruined");
    assert_eq!(agent.names("search", json!({"query": "JWT NOT ruined"})), "b");
}

#[test]
fn undeleting_respects_a_reused_name() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a"}));
    agent.ok("delete", json!({"id": id}));
    assert_eq!(agent.ok("restore", json!({"name": "a"}))["id"], id);
    agent.ok("delete", json!({"id": id}));
    agent.store(json!({"name": "A"}));
    agent.fails("NAME_ALREADY_EXISTS", "restore", json!({"id": id}));
    agent.fails("NAME_ALREADY_EXISTS", "restore", json!({"name": "a"}));
    assert_eq!(agent.ok("restore", json!({"name": "a", "new_name": "older"}))["id"], id);
    assert_eq!(agent.names("list", json!({})), "older A");
}

#[test]
fn rename_keeps_the_id_and_the_history() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a"}));
    agent.store(json!({"name": "a", "workspace": "w"}));
    agent.fails("INVALID_REQUEST", "rename", json!({"id": id}));
    agent.fails("INVALID_REQUEST", "rename", json!({"id": id, "new_name": " "}));
    agent.fails("NAME_ALREADY_EXISTS", "rename", json!({"id": id, "new_workspace": "W"}));
    agent.ok("rename", json!({"id": id, "new_name": "A"}));
    agent.ok("rename", json!({"id": id, "new_workspace": "W", "new_name": "zebra"}));
    assert_has(
        &agent.ok("fetch", json!({"workspace": "w", "name": "zebra"})),
        json!({"id": id, "title": "zebra"}),
    );
    agent.fails("NOT_FOUND", "fetch", json!({"name": "a"}));
    assert_eq!(agent.names("history", json!({"id": id})), "zebra A a");
    assert_eq!(agent.names("search", json!({"query": "zebra"})), "zebra");
}
