//! Tools over MCP: their results, limits and permissions.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::{Scratch, assert_holds, text};
use crate::{EVALUATOR, code};

fn guarded(permission: &str, more: &str) -> String {
    format!(
        "tool = {{ name = 'touch', permission = '{permission}', {more} }},
         handler = function(ctx) return 'ran ' .. tostring(ctx.permission.allow_outside_workspace) end"
    )
}

#[test]
fn a_tool_gets_its_context_and_keeps_its_schema() {
    let scratch = Scratch::new();
    scratch.lua(
        "pair",
        "command = '/pair', tool = { name = 'ignored' },
         tools = {
           { name = 'bare', permission = false, parameters = { type = 'object', properties = {}, required = {} } },
           { name = 'typed', permission = false, parameters = {
             properties = { required = {}, count = { type = 'integer' } }, required = { 'count' } } },
         },
         handler = function(ctx)
           return 'for the person', table.concat({ ctx.input, ctx.command, #ctx.args, ctx.tool_name, ctx.tool.name, ctx.tool_args.count }, ' ')
         end",
    );
    let schemas = scratch.ok(&["show", "pair"])["schemas"].clone();
    assert_eq!(schemas[0]["schema"], json!({"type": "object", "properties": {}, "required": []}));
    assert_eq!(schemas[1]["schema"]["properties"]["required"], json!({}));
    let mut client = scratch.mcp();
    assert!(!client.tool_names().contains(&"ignored".into()));
    assert_eq!(client.call("typed", json!({"count": 2})).unwrap(), "/typed /pair 0 typed typed 2");
    assert_holds(&client.call("typed", json!({"count": "two"})).unwrap_err(), "\"count\"");
}

#[test]
fn long_output_is_cut_between_characters_and_images_come_along() {
    let scratch = Scratch::new();
    scratch.lua("eval", EVALUATOR);
    let mut client = scratch.mcp();
    let mut kept = |source: &str| {
        let output = client.call("eval", code(source)).unwrap();
        output.split_once("\n[Output truncated").map(|(kept, _)| kept.to_owned())
    };
    assert_eq!(kept("return ('€'):rep(20000)"), Some("€".repeat(50 * 1024 / 3)));
    assert_eq!(kept("return ('a\\n'):rep(2001)"), Some("a\n".repeat(2000)));
    assert_eq!(kept("return ('a\\n'):rep(2000)"), None);

    let source = "return 'ui', { text = 'look', images = { require('agent.images').from_bytes('GIF89a') } }";
    let result = client.request("tools/call", json!({"name": "eval", "arguments": code(source)}));
    assert_eq!(
        result["result"]["content"][1],
        json!({"type": "image", "data": "R0lGODlh", "mimeType": "image/gif"})
    );
}

#[test]
fn globals_are_private_and_one_set_serves_calls_that_overlap() {
    let scratch = Scratch::new();
    scratch.lua("eval", EVALUATOR);
    scratch.lua("other", &EVALUATOR.replace("'eval'", "'other'"));
    let mut client = scratch.mcp();
    let calls: Vec<u64> =
        (0..8).map(|_| client.begin_call("eval", code("n = (n or 0) + 1; return n"))).collect();
    let mut counts: Vec<String> = calls.into_iter().map(|id| client.finish_call(id).unwrap()).collect();
    counts.sort();
    assert_eq!(counts, ["1", "2", "3", "4", "5", "6", "7", "8"]);
    assert_eq!(client.call("other", code("return tostring(n)")).unwrap(), "nil");
}

#[test]
fn a_loop_a_memory_hog_or_an_exit_fails_only_its_own_call() {
    let scratch = Scratch::new();
    scratch.lua("eval", EVALUATOR);
    let mut client = scratch.mcp();
    for (source, cause, seconds) in [
        ("local all = {} for n = 1, 1e6 do all[n] = ('x'):rep(1 << 26) .. n end", "memory limit", 120),
        ("os.exit(3)", "crashed", 120),
        ("while true do end", "time limit", 1),
    ] {
        scratch.write(scratch.deck.join("config.toml"), format!("run.timeout_seconds = {seconds}"));
        assert_holds(&client.call("eval", code(source)).unwrap_err(), cause);
        scratch.write(scratch.deck.join("config.toml"), "");
        assert_eq!(client.call("eval", code("return 'well'")).unwrap(), "well");
    }
}

#[test]
fn an_agent_needs_the_permission_and_the_person_does_not() {
    let scratch = Scratch::new();
    scratch.lua("toucher", &guarded("poke", ""));
    assert_eq!(scratch.output("touch", json!({})), "ran true");
    let mut client = scratch.mcp();
    let refusal = client.call("touch", json!({})).unwrap_err();
    assert_holds(&refusal, "capdeck allow toucher --permission poke");
    scratch.follow_advice(&refusal);
    assert_eq!(client.call("touch", json!({})).unwrap(), "ran true");
    scratch.ok(&["revoke", "toucher", "--permission", "poke"]);
    assert!(client.call("touch", json!({})).is_err());
}

#[test]
fn the_question_shows_the_target_and_may_allow_just_that_call() {
    let scratch = Scratch::new();
    scratch.lua(
        "toucher",
        &guarded("poke", "permission_target = function(args) return 'ticket ' .. args.id end"),
    );
    let mut client = Client::connect(scratch.command(&["mcp"]), json!({"elicitation": {}}));
    for (answer, is_allowed) in [("call", true), ("no", false)] {
        let call = client.begin_call("touch", json!({"id": 7}));
        let question = client.wait_for(|message| message["method"] == "elicitation/create");
        assert_holds(text(&question["params"]["message"]), "touch on ticket 7");
        client.send(
            json!({"id": question["id"], "result": {"action": "accept", "content": {"answer": answer}}}),
        );
        assert_eq!(client.finish_call(call).is_ok(), is_allowed);
    }
}

#[test]
fn reading_ordinary_files_of_the_project_needs_no_permission() {
    let scratch = Scratch::new();
    scratch.lua("toucher", &guarded("file_read", ""));
    std::os::unix::fs::symlink(scratch.write("project/.env", ""), scratch.project.join("harmless")).unwrap();
    let mut client = scratch.mcp();
    assert_eq!(client.call("touch", json!({"path": "./src/../a.txt"})).unwrap(), "ran false");
    for path in ["../a.txt", "~/a.txt", ".env", "a/.env.local", "My-Token.txt", "harmless"] {
        assert_holds(&client.call("touch", json!({"path": path})).unwrap_err(), "--permission file_read");
    }
}

#[test]
fn the_last_rule_that_matches_decides() {
    let scratch = Scratch::new();
    scratch.lua("toucher", &guarded("file_write", ""));
    let rule = |folder: &str, allow: bool| {
        format!(
            "[[permissions]]\ntool = 'file_write'\npattern = '{}/{folder}/*'\nallow = {allow}\n",
            scratch.project.display()
        )
    };
    scratch.write(scratch.deck.join("config.toml"), rule("out", true) + &rule("out/kept", false));
    let mut client = scratch.mcp();
    assert!(client.call("touch", json!({"path": "out/a"})).is_ok());
    assert_holds(&client.call("touch", json!({"path": "out/../a"})).unwrap_err(), "--permission file_write");
    scratch.ok(&["allow", "toucher", "--permission", "file_write"]);
    assert_holds(&client.call("touch", json!({"path": "out/kept"})).unwrap_err(), "denied");
}
