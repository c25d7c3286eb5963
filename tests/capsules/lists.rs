//! Latest, list and inventory: order, filters and pages.

use serde_json::json;

use crate::{Agent, TEXT, assert_has, record};

/// Four capsules that differ in every filter.
pub fn assorted() -> Agent {
    let mut agent = Agent::new();
    agent.store(
        json!({"name": "Auth_1", "tags": ["api", "x"], "run_id": "r1", "phase": "design", "role": "lead"}),
    );
    agent
        .store(json!({"name": "auth-2", "tags": ["API"], "run_id": "r1", "phase": "review", "role": "lead"}));
    agent.store(json!({"name": "100%", "run_id": "r2", "phase": "review", "role": "qa"}));
    agent.store(json!({"name": "other", "workspace": "Side", "tags": ["api"], "run_id": "r1"}));
    agent
}

#[test]
fn latest_is_the_last_write_even_within_a_second() {
    let mut agent = Agent::new();
    assert_eq!(agent.ok("latest", json!({})), json!({"item": null}));
    for name in ["a", "b", "c"] {
        agent.store(json!({"name": name}));
    }
    for name in ["a", "c", "b", "a"] {
        agent.ok("update", json!({"name": name, "source": "s"}));
        assert_has(&agent.ok("latest", json!({}))["item"], json!({"name": name, "capsule_text": null}));
    }
    agent.ok("delete", json!({"name": "a"}));
    assert_has(
        &agent.ok("latest", json!({"include_text": true}))["item"],
        json!({"name": "b", "capsule_text": TEXT}),
    );
    assert_eq!(agent.ok("latest", json!({"include_deleted": true}))["item"]["name"], "a");
    assert_eq!(agent.names("list", json!({})), "b c");
    assert_eq!(agent.names("list", json!({"include_deleted": true})), "a b c");
}

#[test]
fn imported_capsules_are_placed_by_their_time_and_never_hide_a_later_write() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "now"}));
    let dated = |name: &str, time: i64| record(name, json!({"name_raw": name, "updated_at": time}));
    agent.import(&[dated("future", i64::MAX), dated("older", 5000), dated("oldest", -1)], json!({}));
    agent.store(json!({"name": "last"}));
    assert_eq!(agent.names("list", json!({})), "last future now older oldest");
}

#[test]
fn list_and_latest_read_one_workspace() {
    let mut agent = assorted();
    assert_eq!(agent.names("list", json!({"run_id": "r1"})), "auth-2 Auth_1");
    assert_eq!(agent.names("list", json!({"workspace": " SIDE "})), "other");
    assert_eq!(agent.names("list", json!({"phase": "review", "role": "qa"})), "100%");
    assert_eq!(agent.ok("latest", json!({"run_id": "r1"}))["item"]["name"], "auth-2");
    assert_eq!(agent.ok("latest", json!({"run_id": "r1", "phase": "design"}))["item"]["name"], "Auth_1");
}

#[test]
fn inventory_joins_its_filters() {
    let mut agent = assorted();
    for (filter, expected) in [
        (json!({"workspace": " ", "tag": "", "name_prefix": " ", "role": ""}), "other 100% auth-2 Auth_1"),
        (json!({"tag": "api"}), "other Auth_1"),
        (json!({"tag": "api", "workspace": "default"}), "Auth_1"),
        (json!({"name_prefix": "AUTH"}), "auth-2 Auth_1"),
        (json!({"name_prefix": "auth_"}), "Auth_1"),
        (json!({"name_prefix": "%"}), ""),
        (json!({"run_id": " r1 ", "role": "lead", "phase": "review"}), "auth-2"),
        (json!({"run_id": "R1"}), ""),
    ] {
        assert_eq!(agent.names("inventory", filter.clone()), expected, "{filter}");
    }
}

#[test]
fn pages_have_defaults_and_limits() {
    let mut agent = assorted();
    let page = agent.ok("list", json!({"limit": 2, "offset": -3}));
    assert_has(
        &page,
        json!({"pagination": {"limit": 2, "offset": 0, "has_more": true, "total": 3}, "sort": "updated_at_desc"}),
    );
    assert_has(&page["items"][0], json!({"capsule_text": null, "capsule_chars": TEXT.len()}));
    assert_eq!(agent.names("list", json!({"limit": 2, "offset": 2})), "Auth_1");
    assert_eq!(agent.ok("list", json!({"limit": 2, "offset": 1}))["pagination"]["has_more"], false);
    assert_eq!(agent.names("list", json!({"offset": i64::MAX})), "");
    for (verb, default, most) in [("list", 20, 100), ("inventory", 100, 500), ("search", 20, 100)] {
        for (asked, given) in [(0, default), (-1, default), (9999, most)] {
            assert_eq!(agent.ok(verb, json!({"limit": asked, "query": "jwt"}))["pagination"]["limit"], given);
        }
    }
}
