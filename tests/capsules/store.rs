//! Storing, fetching, updating and deleting one capsule.

use serde_json::json;

use crate::support::{assert_holds, text};
use crate::{Agent, TEXT, assert_has, column, with};

#[test]
fn the_tools_keep_moss_names_hints_and_a_small_size() {
    let mut agent = Agent::new();
    let mut tools = agent.client.tools();
    tools.retain(|tool| text(&tool["name"]).starts_with("capsule_"));
    let hinted = |hint: &str| {
        let hinted = tools.iter().filter(|tool| tool["annotations"][hint] == true);
        let mut names: Vec<&str> = hinted.map(|tool| &text(&tool["name"])[8..]).collect();
        names.sort_unstable();
        names.join(" ")
    };
    assert_eq!(tools.len(), 19);
    assert_eq!(hinted("readOnlyHint"), "fetch fetch_many history inventory latest list search");
    assert_eq!(hinted("destructiveHint"), "bulk_delete bulk_update delete purge");
    assert!(json!(tools).to_string().len() < 12 << 10);
}

#[test]
fn disabled_tools_are_neither_listed_nor_callable() {
    let mut agent = Agent::new();
    agent.configure("disabled_tools = ['capsule_purge']");
    let names = agent.client.tool_names();
    assert!(names.contains(&"capsule_store".into()) && !names.contains(&"capsule_purge".into()));
    let answer = agent.client.request("tools/call", json!({"name": "capsule_purge", "arguments": {}}));
    assert!(answer["error"].is_object() || answer["result"]["isError"] == true, "{answer}");
}

#[test]
fn a_stored_capsule_comes_back_with_every_field() {
    let mut agent = Agent::new();
    let fields = json!({"workspace": " My  App", "name": "Auth Flow", "tags": ["a", "B"], "source": "cli", "run_id": " r1 ", "phase": "design", "role": " "});
    let request = json!({"name": "capsule_store", "arguments": with(json!({"capsule_text": TEXT}), fields)});
    let result = agent.client.request("tools/call", request)["result"].take();
    let stored = &result["structuredContent"];
    assert_eq!(text(&result["content"][0]["text"]), stored.to_string());
    assert_eq!(text(&stored["id"]).len(), 26);

    let fetched = agent.ok("fetch", json!({"workspace": "my app", "name": " AUTH\tflow "}));
    let key = json!({"moss_capsule": "Auth Flow", "moss_workspace": " My  App"});
    assert_eq!(stored["fetch_key"], key);
    assert_eq!(
        fetched,
        json!({
            "id": stored["id"], "workspace": " My  App", "workspace_norm": "my app", "name": "Auth Flow",
            "name_norm": "auth flow", "title": "Auth Flow", "capsule_text": TEXT, "capsule_chars": TEXT.len(),
            "tokens_estimate": 34, "tags": ["a", "B"], "source": "cli", "run_id": "r1", "phase": "design",
            "created_at": fetched["created_at"], "updated_at": fetched["created_at"], "revision": 1, "fetch_key": key,
        })
    );
    assert_has(
        &agent.ok("fetch", json!({"id": stored["id"], "include_text": false})),
        json!({"capsule_text": null}),
    );
}

#[test]
fn an_unnamed_capsule_is_keyed_by_id() {
    let mut agent = Agent::new();
    let id =
        agent.store(json!({"workspace": " ", "tags": [], "mode": "", "title": null, "allow_thin": null}));
    assert_ne!(agent.store(json!({"mode": "replace"})), id);
    let expected = json!({"workspace": "default", "name": null, "title": null, "tags": null, "fetch_key": {"moss_id": id}});
    assert_has(&agent.ok("fetch", json!({"id": id})), expected);
}

#[test]
fn bad_input_gets_its_code_and_stores_nothing() {
    let mut agent = Agent::new();
    for args in [
        json!({}),
        json!({"capsule_text": " \n", "allow_thin": true}),
        json!({"capsule_text": TEXT, "name": " "}),
        json!({"capsule_text": TEXT, "mode": "merge"}),
        json!({"capsule_text": TEXT, "tags": "a,b"}),
        json!({"capsule_text": TEXT, "title": "t".repeat(70_000)}),
    ] {
        assert_eq!(agent.fails("INVALID_REQUEST", "store", args)["status"], 400);
    }
    let thin =
        agent.fails("CAPSULE_TOO_THIN", "store", json!({"capsule_text": "Risks: none\n# Goal\n# Files"}));
    assert_has(
        &thin,
        json!({"status": 422, "details": {"missing_sections": ["Current status", "Decisions", "Next actions"]}}),
    );
    let large = agent.fails("CAPSULE_TOO_LARGE", "store", json!({"capsule_text": "é".repeat(12_001)}));
    assert_has(&large, json!({"status": 413, "details": {"max_chars": 12_000, "actual_chars": 12_001}}));
    assert_eq!(agent.ok("inventory", json!({"include_deleted": true}))["items"], json!([]));

    agent.store(json!({"capsule_text": "🦀".repeat(12_000), "allow_thin": true}));
    agent.configure("max_chars = 100");
    agent.fails("CAPSULE_TOO_LARGE", "store", json!({"capsule_text": TEXT}));
}

#[test]
fn every_addressed_tool_checks_its_address() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a"}));
    let extra = json!({"title": "t", "section": "Status", "content": "x", "new_name": "b"});
    for verb in ["fetch", "update", "append", "delete", "history", "restore", "rename"] {
        let args = |address| if verb == "delete" { address } else { with(address, extra.clone()) };
        agent.fails("AMBIGUOUS_ADDRESSING", verb, args(json!({"id": id, "name": "a"})));
        agent.fails("AMBIGUOUS_ADDRESSING", verb, args(json!({"id": id, "workspace": "default"})));
        agent.fails("INVALID_REQUEST", verb, args(json!({"workspace": "default", "name": " "})));
        let by_id = agent.fails("NOT_FOUND", verb, args(json!({"id": "nope"})));
        assert_has(&by_id, json!({"status": 404, "details": {"identifier": "nope"}}));
        let by_name = agent.fails("NOT_FOUND", verb, args(json!({"workspace": "W", "name": "A"})));
        assert_eq!(by_name["details"]["identifier"], "w/a");
    }
}

#[test]
fn replace_keeps_identity_and_clears_what_is_omitted() {
    let mut agent = Agent::new();
    agent.import(
        &[crate::record("one", json!({"name_raw": "Auth", "tags": ["x"], "source": "s", "phase": "p"}))],
        json!({}),
    );
    let taken = agent.fails("NAME_ALREADY_EXISTS", "store", json!({"capsule_text": TEXT, "name": "auth"}));
    assert_has(&taken, json!({"status": 409, "details": {"workspace": "default", "name": "auth"}}));
    assert_ne!(agent.store(json!({"name": "auth", "workspace": "other"})), "one");

    let replacement = json!({"name": "AUTH", "mode": "replace", "capsule_text": "new", "allow_thin": true});
    assert_eq!(agent.store(replacement), "one");
    let expected = json!({"name": "Auth", "created_at": 1000, "capsule_text": "new", "tags": null, "source": null, "phase": null, "revision": 2});
    assert_has(&agent.ok("fetch", json!({"id": "one"})), expected);
}

#[test]
fn update_changes_only_what_is_given() {
    let mut agent = Agent::new();
    let fields = json!({"name_raw": "a", "capsule_text": "thin", "tags": ["x"], "source": "s", "run_id": "r", "role": "dev"});
    agent.import(&[crate::record("one", fields)], json!({}));
    agent.fails("INVALID_REQUEST", "update", json!({"name": "a"}));
    agent.fails("INVALID_REQUEST", "update", json!({"name": "a", "capsule_text": "", "allow_thin": true}));
    agent.fails("CAPSULE_TOO_THIN", "update", json!({"name": "a", "capsule_text": "still thin"}));
    agent.fails("CAPSULE_TOO_LARGE", "update", json!({"name": "a", "capsule_text": TEXT.repeat(100)}));

    agent.ok("update", json!({"name": "a", "title": "T", "tags": [], "run_id": "", "source": ""}));
    let fetched = agent.ok("fetch", json!({"id": "one"}));
    assert_has(
        &fetched,
        json!({"title": "T", "tags": null, "run_id": null, "source": "", "role": "dev", "capsule_text": "thin", "created_at": 1000}),
    );
    assert!(fetched["updated_at"].as_i64().unwrap() > 2000);

    assert_eq!(agent.ok("update", json!({"id": "one", "capsule_text": TEXT}))["revision"], 3);
    assert_has(&agent.ok("fetch", json!({"id": "one"})), json!({"title": "T", "capsule_chars": TEXT.len()}));
}

#[test]
fn delete_is_soft_and_frees_the_name() {
    let mut agent = Agent::new();
    let first = agent.store(json!({"name": "a"}));
    assert_has(&agent.ok("delete", json!({"name": "a"})), json!({"deleted": true, "id": first}));
    assert_holds(text(&agent.fails("NOT_FOUND", "fetch", json!({"name": "a"}))["message"]), "in the trash");
    agent.fails("NOT_FOUND", "delete", json!({"id": first}));
    agent.fails("NOT_FOUND", "update", json!({"id": first, "title": "t"}));
    let deleted = agent.ok("fetch", json!({"name": "a", "include_deleted": true}));
    assert_eq!(deleted["deleted_at"], deleted["updated_at"]);

    let second = agent.store(json!({"name": "a", "mode": "replace"}));
    assert_ne!(second, first);
    for _ in ["while it is active", "as the last one deleted"] {
        assert_eq!(agent.ok("fetch", json!({"name": "a", "include_deleted": true}))["id"], second);
        agent.ok("bulk_delete", json!({"workspace": "default"}));
    }
}

#[test]
fn fetch_many_succeeds_in_part() {
    let mut agent = Agent::new();
    let id = agent.store(json!({"name": "a"}));
    agent.store(json!({"name": "gone"}));
    agent.ok("delete", json!({"name": "gone"}));
    let items = json!([{"name": "A"}, {"name": "gone"}, {"id": id}, {"id": id, "name": "a"}, {}]);
    let fetched = agent.ok("fetch_many", json!({"items": items}));
    assert_eq!(column(&fetched["items"], "capsule_text"), [TEXT, TEXT]);
    assert_eq!(column(&fetched["errors"], "code"), ["NOT_FOUND", "AMBIGUOUS_ADDRESSING", "INVALID_REQUEST"]);
    assert_eq!(fetched["errors"][0]["ref"], json!({"name": "gone"}));

    let all = agent.ok("fetch_many", json!({"items": items, "include_text": false, "include_deleted": true}));
    assert_eq!(column(&all["items"], "capsule_text"), ["null"; 3]);
    assert_eq!(agent.ok("fetch_many", json!({"items": []})), json!({"items": [], "errors": []}));
    agent.fails("INVALID_REQUEST", "fetch_many", json!({"items": vec![json!({"id": id}); 51]}));
}
