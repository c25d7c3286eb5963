//! Appending, and writes from many processes at once.

use std::sync::Barrier;
use std::thread;

use serde_json::json;

use crate::support::{Scratch, assert_holds, text};
use crate::{Agent, TEXT, assert_has};

#[test]
fn append_adds_to_a_section_or_replaces_its_placeholder() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    let added =
        agent.ok("append", json!({"name": "a", "section": "current status", "content": "Tests pass."}));
    let key = json!({"moss_capsule": "a", "moss_workspace": "default"});
    assert_has(
        &added,
        json!({"section_hit": "## Status", "replaced": false, "revision": 2, "fetch_key": key}),
    );
    let replaced =
        agent.ok("append", json!({"name": "a", "section": "Open questions", "content": "Expiry?"}));
    assert_eq!(replaced["replaced"], true);
    assert_eq!(
        agent.text_of("a"),
        TEXT.replace("done.", "done.\n\nTests pass.").replace("(none)", "Expiry?")
    );

    let id = agent.store(json!({}));
    assert_has(
        &agent.ok("append", json!({"id": id, "section": "Status", "content": "x"})),
        json!({"fetch_key": null}),
    );
}

#[test]
fn a_refused_append_changes_nothing() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    agent.store(json!({"name": "plain", "capsule_text": "no headings", "allow_thin": true}));
    agent.fails("INVALID_REQUEST", "append", json!({"name": "plain", "section": "Status", "content": "x"}));
    agent.fails("INVALID_REQUEST", "append", json!({"name": "a", "section": " ", "content": "x"}));
    agent.fails("INVALID_REQUEST", "append", json!({"name": "a", "section": "Status", "content": " \n"}));
    let unknown =
        agent.fails("INVALID_REQUEST", "append", json!({"name": "a", "section": "Notes", "content": "x"}));
    assert_holds(text(&unknown["message"]), "Objective, Status, Decisions");
    agent.fails(
        "CAPSULE_TOO_LARGE",
        "append",
        json!({"name": "a", "section": "Status", "content": "x".repeat(11_900)}),
    );
    assert_has(&agent.ok("fetch", json!({"name": "a"})), json!({"capsule_text": TEXT, "revision": 1}));
}

#[test]
fn eight_processes_appending_to_one_capsule_lose_nothing() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "shared"}));
    let ready = Barrier::new(8);
    thread::scope(|scope| {
        for writer in 0..8 {
            let (mut client, ready) = (agent.scratch.mcp(), &ready);
            scope.spawn(move || {
                ready.wait();
                for round in 0..20 {
                    let content = format!("<{writer}.{round}>");
                    client.call_json(
                        "capsule_append",
                        json!({"name": "shared", "section": "Decisions", "content": content}),
                    );
                }
            });
        }
    });
    let capsule = agent.text_of("shared");
    for writer in 0..8 {
        let places: Vec<usize> =
            (0..20).map(|round| capsule.find(&format!("<{writer}.{round}>")).unwrap()).collect();
        assert!(places.is_sorted());
    }
    assert_eq!(capsule.matches('<').count(), 160);
    assert_eq!(agent.ok("history", json!({"name": "shared"}))["pagination"]["total"], 161);
}

#[test]
fn racing_stores_on_a_new_home_make_one_capsule() {
    let scratch = Scratch::new();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let (status, stored) = scratch
                    .call_with_input(&["capsule", "store", "-n", "a", "-m", "replace"], TEXT.as_bytes());
                assert_eq!(status, 0, "{stored}");
            });
        }
    });
    let list = scratch.ok(&["capsule", "list"]);
    assert_eq!((&list["pagination"]["total"], &list["items"][0]["revision"]), (&json!(1), &json!(8)));
}
