//! Bulk changes, and purging the trash.

use serde_json::json;

use crate::lists::assorted;
use crate::{Agent, assert_has, record};

#[test]
fn bulk_tools_need_a_real_filter() {
    let mut agent = assorted();
    for filter in
        [json!({}), json!({"workspace": " ", "tag": ""}), json!({"workspace": "default", "tags": "api"})]
    {
        agent.fails("INVALID_REQUEST", "bulk_delete", filter.clone());
        agent.fails("INVALID_REQUEST", "bulk_update", crate::with(filter, json!({"set_phase": "x"})));
    }
    agent.fails("INVALID_REQUEST", "bulk_update", json!({"tag": "api"}));
    assert_eq!(crate::column(&agent.ok("inventory", json!({}))["items"], "revision"), ["1"; 4]);
}

#[test]
fn bulk_delete_takes_active_matches() {
    let mut agent = assorted();
    let deleted = agent.ok("bulk_delete", json!({"run_id": "r1", "tag": "api"}));
    assert_eq!(
        deleted,
        json!({"deleted": 2, "message": "Soft-deleted 2 capsules matching tag=\"api\", run_id=\"r1\""})
    );
    assert_eq!(agent.names("inventory", json!({})), "100% auth-2");
    assert_eq!(agent.ok("bulk_delete", json!({"tag": "api"}))["deleted"], 0);
}

#[test]
fn bulk_update_sets_and_clears() {
    let mut agent = assorted();
    agent.ok("delete", json!({"workspace": "side", "name": "other"}));
    let updated = agent.ok(
        "bulk_update",
        json!({"run_id": "r1", "set_phase": " done ", "set_role": "", "set_tags": ["new"]}),
    );
    assert_eq!(updated["updated"], 2);
    assert_eq!(agent.names("inventory", json!({"tag": "new", "include_deleted": true})), "auth-2 Auth_1");
    assert_eq!(agent.names("inventory", json!({"tag": "api"})), "");
    agent.ok("bulk_update", json!({"name_prefix": "auth_", "set_tags": []}));
    assert_has(
        &agent.ok("fetch", json!({"name": "auth_1"})),
        json!({"phase": "done", "role": null, "tags": null}),
    );
}

#[test]
fn purge_removes_only_the_deleted_capsules_asked_for() {
    let mut agent = Agent::new();
    let old = |id: &str, workspace: &str| {
        record(id, json!({"name_raw": id, "workspace_raw": workspace, "deleted_at": 2000}))
    };
    agent.import(&[old("ancient", "default"), old("side", "Side")], json!({}));
    agent.store(json!({"name": "active"}));
    let recent =
        agent.store(json!({"name": "recent", "tags": ["t"], "capsule_text": "secret", "allow_thin": true}));
    agent.ok("delete", json!({"id": recent}));

    agent.fails("INVALID_REQUEST", "purge", json!({"older_than_days": -1}));
    agent.fails("INVALID_REQUEST", "purge", json!({"older_than": 7}));
    assert_eq!(agent.ok("purge", json!({"older_than_days": i64::MAX}))["purged"], 0);
    assert_eq!(agent.ok("purge", json!({"workspace": " ", "older_than_days": 7}))["purged"], 1);
    assert_eq!(agent.names("inventory", json!({"include_deleted": true})), "recent active side");
    assert_eq!(agent.ok("purge", json!({"older_than_days": 0}))["purged"], 2);
    assert_eq!(agent.ok("purge", json!({}))["message"], "No deleted capsules to purge");

    agent.fails("NOT_FOUND", "history", json!({"id": recent}));
    // The next capsule may reuse the purged one's row, and must inherit nothing.
    agent.store(json!({"name": "next"}));
    assert_eq!(agent.names("search", json!({"query": "secret OR ancient", "include_deleted": true})), "");
    assert_eq!(agent.names("inventory", json!({"tag": "t"})), "");
    let db = rusqlite::Connection::open(agent.scratch.deck.join("capdeck.db")).unwrap();
    assert_eq!(db.query_row("SELECT count(*) FROM capsule_texts", [], |row| row.get(0)), Ok(2));
}
