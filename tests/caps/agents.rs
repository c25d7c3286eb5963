//! Caps over MCP: listing, activation, execution and setup.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::{Scratch, assert_holds, text};
use crate::{add_cap, database, js, sh, with_cap};

fn offers(agent: &mut Client, tool: &str) -> bool {
    agent.tool_names().iter().any(|name| name == tool)
}

#[test]
fn activation_is_per_connection_and_announced() {
    let scratch = with_cap("demo", &js("add", "", "({a, b = 2}) => a + b"));
    add_cap(&scratch, "always", "auto_active: true\n", &js("ever", "", "() => 1"));
    let (mut agent, mut other) = (scratch.mcp(), scratch.mcp());
    assert!(offers(&mut agent, "ever") && !offers(&mut agent, "add"));

    let activated = agent.call_json("activate_cap", json!({"name": "demo"}));
    assert!(
        text(&activated["code"]).starts_with("registerTool(\"add\", \"Does one job.\", {"),
        "{activated}"
    );
    agent.wait_for(|message| message["method"] == "notifications/tools/list_changed");
    let tool = agent.tools().into_iter().find(|tool| tool["name"] == "add").unwrap();
    assert_eq!(tool["inputSchema"], json!({"type": "object", "properties": {"a": {}, "b": {"default": 2}}}));
    assert_eq!(agent.call_json("add", json!({"a": 1})), 3);
    assert!(!offers(&mut other, "add"));

    for (name, was_active) in [("demo", true), ("demo", false), ("always", true), ("unknown", false)] {
        assert_eq!(
            agent.call_json("deactivate_cap", json!({"name": name})),
            json!({"name": name, "deactivated": was_active})
        );
    }
    assert!(!offers(&mut agent, "add") && !offers(&mut agent, "ever") && offers(&mut other, "ever"));
}

#[test]
fn caps_are_listed_and_registered_by_tag() {
    let scratch = Scratch::new();
    add_cap(&scratch, "first", "tags: [Chores]\nversion: 4\n", &js("same", "sandbox: strict", "() => 1"));
    add_cap(&scratch, "second", "tags: [chores, x]\n", &js("same", "", "() => 2"));
    add_cap(&scratch, "jobs", "tags: [chores]\n", "### job\nkind: handler\n```sh\ntrue\n```");
    let mut agent = scratch.mcp();
    let script = json!({
        "name": "same", "kind": "tool", "runtime": "repl", "lang": "js", "body": "() => 1",
        "schema": r#"{"type":"object","properties":{}}"#, "sandbox": "strict",
    });
    let meta = json!({
        "cap_name": "first", "cap_description": "Does one job.", "cap_scripts": [script], "cap_tags": ["Chores"],
        "cap_version": 4, "cap_tested": false, "cap_auto_active": false,
    });
    assert_eq!(agent.call_json("get_caps", json!({"name": "first"}))[0]["meta"], meta);
    for (filter, count) in
        [(json!({"tag": "CHORES"}), 3), (json!({"tag": "chore"}), 0), (json!({"limit": 2}), 2)]
    {
        assert_eq!(agent.call_json("get_caps", filter).as_array().unwrap().len(), count);
    }
    assert_eq!(agent.call_json("register_caps", json!({"tag": "chores"}))["count"], 2);
    assert_eq!(agent.call_json("second__same", json!({})), 2);
    assert!(offers(&mut agent, "second__same"));
    assert_holds(&agent.call("activate_cap", json!({"name": "jobs"})).unwrap_err(), "only handlers");

    scratch.ok(&["disable", "first"]);
    for (tool, args) in [
        ("execute_cap", json!({"name": "first"})),
        ("cap_store", json!({"capability": "first", "action": "list_tables"})),
    ] {
        assert_holds(&agent.call(tool, args).unwrap_err(), "Error: first is disabled");
    }
}

#[test]
fn execute_cap_trims_and_cuts() {
    let scratch =
        with_cap("demo", &(sh("say", "", r#"echo " $text""#) + &js("long", "", "() => 'é'.repeat(40000)")));
    let mut agent = scratch.mcp();
    for args in [json!({"text": "hi"}), json!(r#"{"text":"hi"}"#)] {
        let expected = json!({"output": "hi", "cap_name": "demo", "fn": "say", "runtime": "bash"});
        assert_eq!(agent.call_json("execute_cap", json!({"name": "demo", "args": args})), expected);
    }
    let long = agent.call_json("execute_cap", json!({"name": "demo", "fn": "long"}));
    assert_eq!(text(&long["output"]).find("\n[truncated: 80002 bytes"), Some(65_535));
    assert_holds(
        &agent.call("execute_cap", json!({"name": "demo", "fn": "nope"})).unwrap_err(),
        "It has: say, long",
    );
}

#[test]
fn setup_is_shown_until_it_is_marked_done() {
    let rest = database("CREATE TABLE cap_demo__config (key TEXT UNIQUE, value TEXT)")
        + "## Actions\n### Setup\nAsk for a token.";
    for mark in ["_setup_complete", "demo_setup_complete"] {
        let scratch = with_cap("demo", &(js("go", "", "() => 1") + &rest));
        let mut agent = scratch.mcp();
        assert_eq!(agent.call_json("activate_cap", json!({"name": "demo"}))["setup"], "Ask for a token.");
        assert_holds(&json!(agent.tools()).to_string(), "Not set up yet");
        agent.call_json(
            "cap_store",
            json!({"capability": "demo", "action": "upsert", "table": "config", "data": {"key": mark}}),
        );
        assert_eq!(agent.call_json("activate_cap", json!({"name": "demo"})).get("setup"), None);
    }
}
