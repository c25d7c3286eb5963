use serde_json::json;

use crate::id_of;
use crate::support::mcp::Client;
use crate::support::{Scratch, assert_holds, text};

const TALLY: &str = "---\nname: tally\ndescription: Counts.\nversion: 4\n---\n\n## Purpose\n\nMy own words.\n\n## Scripts\n\n### tally\n\n```js\n() => 1\n```\n\n### sibling\n\n```js\n() => 'kept'\n```\n\n## Notes\n\nAlso mine.\n";

#[test]
fn a_saved_cap_runs_as_a_draft_with_scratch_tables() {
    let scratch = Scratch::new();
    let mut client = scratch.mcp();
    let body = "async ({ word }) => { await store({ action: 'create_table', table: 'words', columns: [{ name: 'word', type: 'TEXT' }] }); return store({ action: 'upsert', table: 'words', data: { word } }) }";
    let scripts = json!([{"name": "jot", "body": body}]).to_string();
    let saved = client.call_json(
        "save_cap",
        json!({"name": "jot", "description": "Notes: short ones", "scripts": scripts, "tags": "a, b"}),
    );
    assert_eq!(saved["version"], 1);
    assert!(!text(&client.call_json("activate_cap", json!({"name": "jot"}))["code"]).is_empty());
    assert_eq!(
        client.call_json("get_caps", json!({"name": "jot"}))[0]["meta"]["cap_tags"],
        json!(["a", "b"])
    );
    client.call("jot", json!({"word": "one"})).unwrap();
    client.call("execute_cap", json!({"name": "jot", "args": r#"{"word": "two"}"#})).unwrap();
    assert_eq!(
        client.call_json("cap_store", json!({"capability": "jot", "action": "query", "table": "words"}))["total"],
        2
    );

    scratch.ok(&["proposal", "accept", &id_of(&saved)]);
    assert_eq!(
        client.call_json("cap_store", json!({"capability": "jot", "action": "list_tables"}))["count"],
        0
    );
    assert_holds(&scratch.output("jot", json!({"word": "real"})), r#""id":1"#);
}

#[test]
fn saving_changes_one_script_and_the_version() {
    let scratch = Scratch::new();
    let file = scratch.write(scratch.deck.join("caps/tally/CAP.md"), TALLY);
    let saved = scratch
        .mcp()
        .call_json("save_cap", json!({"name": "tally", "scripts": [{"name": "tally", "body": "() => 2"}]}));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), TALLY);
    scratch.ok(&["proposal", "accept", &id_of(&saved)]);
    assert_eq!(
        std::fs::read_to_string(&file).unwrap(),
        TALLY.replace("() => 1", "() => 2").replace("version: 4", "version: 5")
    );
}

#[test]
fn the_legacy_fields_replace_all_scripts() {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("caps/tally/CAP.md"), TALLY);
    let mut client = scratch.mcp();
    client
        .call_json("save_cap", json!({"name": "tally", "handler_repl": "() => 7", "handler_bash": "echo 8"}));
    let scripts = client.call_json("get_caps", json!({"name": "tally"}))[0]["meta"]["cap_scripts"].clone();
    let brief: Vec<_> =
        scripts.as_array().unwrap().iter().map(|script| json!([script["name"], script["kind"]])).collect();
    assert_eq!(brief, [json!(["tally", "tool"]), json!(["tally_bash", "handler"])]);
}

#[test]
fn a_faulty_cap_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let mut client = scratch.mcp();
    let cases = [
        (json!({"name": "a", "body": "PLACEHOLDER"}), "PLACEHOLDER"),
        (json!({"name": "a", "body": "async ( => {"}), "line"),
        (json!({"name": "a", "body": "if then", "runtime": "bash", "schema": {"type": "object"}}), "syntax"),
        (json!({"name": "a", "body": "echo", "runtime": "bash"}), "schema"),
        (json!({"name": "A-b", "body": "() => 1"}), "script name"),
    ];
    for (script, cause) in cases {
        assert_holds(
            &client
                .call("save_cap", json!({"name": "a", "description": "A.", "scripts": [script]}))
                .unwrap_err(),
            cause,
        );
    }
    assert_eq!(scratch.ok(&["proposal", "list"]), json!([]));
}

#[test]
fn an_agents_accept_is_only_a_question() {
    let scratch = Scratch::new();
    let mut client = scratch.mcp();
    let id =
        client
            .call_json("save_cap", json!({"name": "one", "description": "One.", "handler_repl": "() => 1"}))
            ["proposal_id"]
            .clone();
    let accept = json!({"id": id, "decision": "accept"});
    assert_eq!(client.call_json("cap_proposal_decide", accept.clone())["status"], "pending");
    assert_holds(
        text(&client.call_json("list_cap_proposals", json!({}))["proposals"][0]["diff"]),
        "+() => 1",
    );

    let mut attended = Client::connect(scratch.command(&["mcp"]), json!({"elicitation": {}}));
    let call = attended.begin_call("cap_proposal_decide", accept.clone());
    let question = attended.wait_for(|message| message["method"] == "elicitation/create");
    assert_holds(text(&question["params"]["message"]), "+() => 1");
    attended
        .send(json!({"id": question["id"], "result": {"action": "accept", "content": {"answer": "yes"}}}));
    assert_holds(&attended.finish_call(call).unwrap(), "cap_proposed_accepted");
    assert_holds(&client.call("cap_proposal_decide", accept).unwrap_err(), "already in state");
}

#[test]
fn a_scripts_timeout_and_hosts_are_saved() {
    let scratch = Scratch::new();
    let script = json!({"name": "ping", "body": "() => 1", "timeout": 90, "allowed_hosts": ["a.example", "b.example"]});
    let call = json!({"name": "ping", "description": "Pings.", "scripts": [script]}).to_string();
    let saved = scratch.mcp().call_json("capability_call", json!({"tool": "save_cap", "arguments": call}));
    assert_holds(
        text(&scratch.ok(&["proposal", "file", &id_of(&saved), "CAP.md"])),
        "timeout: 90\nallowed_hosts: a.example, b.example\n",
    );
}
