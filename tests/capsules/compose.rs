//! Bundling capsules.

use serde_json::{Value, json};

use crate::support::{assert_holds, text};
use crate::{Agent, TEXT, assert_has, with};

#[test]
fn parts_come_in_order_under_title_name_or_id() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a", "title": "First"}));
    agent.store(json!({"name": "b", "title": ""}));
    let id = agent.store(json!({}));
    let items = json!([{"id": id}, {"name": "a"}, {"name": "b"}, {"name": "a"}]);
    let expected =
        [text(&id), "First", "b", "First"].map(|name| format!("## {name}\n\n{TEXT}")).join("\n\n---\n\n");
    assert_eq!(
        agent.ok("compose", json!({"items": items})),
        json!({"bundle_text": expected, "bundle_chars": expected.len(), "parts_count": 4})
    );

    let bundle = agent.ok("compose", json!({"items": [{"id": id}], "format": "json"}));
    let part =
        json!({"id": id, "workspace": "default", "display_name": id, "text": TEXT, "chars": TEXT.len()});
    assert_eq!(
        serde_json::from_str::<Value>(text(&bundle["bundle_text"])).unwrap(),
        json!({"parts": [part]})
    );
}

#[test]
fn sections_are_picked_and_empty_parts_dropped() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    agent.store(json!({"name": "empty", "capsule_text": "## Decisions\nTBD", "allow_thin": true}));
    agent.store(json!({"name": "plain", "capsule_text": "A note.", "allow_thin": true}));
    let items = json!([{"name": "a"}, {"name": "empty"}, {"name": "plain"}]);
    let bundle = agent
        .ok("compose", json!({"items": items, "sections": ["DECISIONS", "open questions", "Objective"]}));
    let expected =
        "## a\n\n## Decisions\nUse JWT.\n\n\n## Objective\nShip sign-in.\n\n\n\n---\n\n## plain\n\nA note.";
    assert_has(&bundle, json!({"bundle_text": expected, "parts_count": 2}));
}

#[test]
fn compose_is_all_or_nothing() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a", "capsule_text": format!("{TEXT}{}", "x".repeat(7000))}));
    let one = json!({"items": [{"name": "a"}]});
    for bad in [
        json!({"items": []}),
        json!({"items": vec![json!({"name": "a"}); 51]}),
        json!({"format": "xml"}),
        json!({"sections": ["Status", " "]}),
        json!({"format": "json", "store_as": {"name": "b"}}),
        json!({"store_as": {}}),
        json!({"sections": ["Nope"], "store_as": {"name": "b"}}),
    ] {
        agent.fails("INVALID_REQUEST", "compose", with(one.clone(), bad));
    }
    let missing = agent.fails("NOT_FOUND", "compose", json!({"items": [{"name": "a"}, {"name": "x"}]}));
    assert!(text(&missing["message"]).starts_with("items[1]: "));
    agent.fails("AMBIGUOUS_ADDRESSING", "compose", json!({"items": [{"id": "x", "name": "a"}]}));

    let twice = json!({"items": [{"name": "a"}, {"name": "a"}]});
    assert_eq!(agent.fails("COMPOSE_TOO_LARGE", "compose", twice.clone())["details"]["max_chars"], 12_000);
    agent.ok("compose", with(twice, json!({"sections": ["Status"]})));
    assert_eq!(agent.names("list", json!({})), "a");
}

#[test]
fn a_bundle_is_stored_as_any_capsule_is() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    agent.store(json!({"name": "thin", "capsule_text": "note", "allow_thin": true}));
    let request = json!({"items": [{"name": "a"}], "store_as": {"name": "all"}});
    let first = agent.ok("compose", request.clone());
    assert_eq!(first["bundle_text"], agent.text_of("all"));
    agent.fails("NAME_ALREADY_EXISTS", "compose", request.clone());
    agent.fails(
        "CAPSULE_TOO_THIN",
        "compose",
        json!({"items": [{"name": "thin"}], "store_as": {"name": "b"}}),
    );

    let again = agent.ok(
        "compose",
        with(request, json!({"sections": ["Status"], "store_as": {"name": "all", "mode": "replace"}})),
    );
    assert_has(&again["stored"], json!({"id": first["stored"]["id"], "revision": 2}));
    assert_holds(&agent.text_of("all"), "## a\n\n## Status");
}
