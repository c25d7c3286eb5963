//! `capdeck hook`, with the events that Claude Code sends.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, skill_text, text};

impl Scratch {
    fn hook_status(&self, input: &str) -> (i32, String) {
        let mut child = self
            .command(&["hook"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    /// The answer without its wrapper; null if nothing was printed.
    #[track_caller]
    fn hook(&self, name: &str, mut event: Value) -> Value {
        (event["hook_event_name"], event["cwd"], event["unknown"]) =
            (json!(name), json!(self.project), json!(1));
        let (status, printed) = self.hook_status(&event.to_string());
        assert_eq!(status, 0);
        if printed.is_empty() {
            return Value::Null;
        }
        let mut answer = serde_json::from_str::<Value>(&printed).unwrap()["hookSpecificOutput"].take();
        assert_eq!(answer.as_object_mut().unwrap().shift_remove("hookEventName"), Some(json!(name)));
        answer
    }
}

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "use-1"})
}

#[test]
fn pre_tool_use_denies_or_asks_and_never_allows() {
    let scratch = Scratch::new();
    scratch.hooks(
        "guard",
        "before_tool_call = function(ctx)
           if ctx.target == 'rm' or ctx.target == '/x' then error('not ' .. ctx.tool_call.id, 0) end
           if ctx.args.command == 'ls' then ctx.args.command = 'ls -a' end
           if ctx.args.command == 'cat' then ctx.name = 'Read' end
         end",
    );
    let denied = json!({"permissionDecision": "deny", "permissionDecisionReason": "guard: not use-1"});
    assert_eq!(scratch.hook("PreToolUse", bash("rm")), denied);
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": "/x"}, "tool_use_id": "use-1"});
    assert_eq!(scratch.hook("PreToolUse", write), denied);
    assert_eq!(scratch.hook("PreToolUse", bash("cat"))["permissionDecision"], "deny");
    assert_eq!(scratch.hook("PreToolUse", bash("pwd")), Value::Null);
    let own = json!({"tool_name": "mcp__capdeck__shell", "tool_input": {"command": "rm"}});
    assert_eq!(scratch.hook("PreToolUse", own), Value::Null);

    let input =
        |command: &str| json!({"z": null, "command": command, "a": [{}, [], null, 1.0, u64::MAX, null]});
    let answer = scratch.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": input("ls")}));
    assert_eq!(
        (text(&answer["permissionDecision"]), text(&answer["permissionDecisionReason"])),
        ("ask", "changed by guard")
    );
    assert_eq!(answer["updatedInput"].to_string(), input("ls -a").to_string());
}

#[test]
fn a_failure_blocks_only_where_a_hook_might_have() {
    let scratch = Scratch::new();
    let inputs =
        ["", "{", r#"{"hook_event_name": "PreToolUse"}"#, r#"{"hook_event_name": "UserPromptSubmit"}"#];
    assert_eq!(inputs.map(|input| scratch.hook_status(input).0), [0; 4]);
    scratch.hooks("guard", "before_tool_call = function() end");
    assert_eq!(inputs.map(|input| scratch.hook_status(input).0), [2, 2, 2, 0]);
    assert_eq!(scratch.hook("SessionStart", json!({})), Value::Null);
    scratch.write(scratch.deck.join("capdeck.db"), "damaged ".repeat(1000));
    assert_eq!(
        scratch.hook_status(r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}}"#).0,
        2
    );
}

#[test]
fn post_tool_use_puts_the_change_back_in_the_same_shape() {
    let scratch = Scratch::new();
    scratch.hooks(
        "redact",
        "after_tool_call = function(ctx) ctx.result = ctx.result:gsub('key', '***'):gsub('7', '?') end",
    );
    let after = |tool: &str, response: Value| {
        scratch.hook("PostToolUse", json!({"tool_name": tool, "tool_input": {}, "tool_response": response}))
    };
    let shell = after("Bash", json!({"stdout": "a key", "stderr": "b"}));
    assert_eq!(shell, json!({"updatedToolOutput": {"stdout": "a ***", "stderr": "b"}}));
    assert_eq!(
        after("mcp__x__y", json!("key")),
        json!({"updatedToolOutput": "***", "updatedMCPToolOutput": "***"})
    );
    assert_eq!(after("Read", json!({"file": "key"})), json!({"updatedToolOutput": {"file": "***"}}));
    assert_eq!(after("Read", json!({"n": 7})), json!({"additionalContext": r#"{"n":?}"#}));
    assert_eq!(after("Read", json!("plain")), Value::Null);
}

#[test]
fn a_prompt_gets_its_skills_and_what_hooks_add() {
    let scratch = Scratch::new();
    let added = |prompt: &str| {
        scratch.hook("UserPromptSubmit", json!({"prompt": prompt}))["additionalContext"].clone()
    };
    scratch.write(
        scratch.deck.join("cerebellum/baking/SKILL.md"),
        skill_text("baking", "triggers: [sourdough]\n"),
    );
    let long = skill_text("brewing", "triggers: [kombucha]\n") + &"word ".repeat(3000);
    scratch.write(scratch.deck.join("cerebellum/brewing/SKILL.md"), long);
    assert_eq!(added("hello"), Value::Null);
    assert_holds(text(&added("Feed my Sourdough")), "Follow the steps.");
    assert_holds(text(&added("kombucha")), "capability_read");

    scratch.hooks(
        "style",
        "before_messages = function(ctx)
           local prompt = ctx.messages[1]
           prompt.content = prompt.content == 'swap' and 'replaced' or prompt.content .. ' Thanks.'
           table.insert(ctx.messages, 1, { role = 'system', content = 'Be brief.' })
         end",
    );
    assert_eq!([added("hello"), added("swap")], ["Be brief.\n\nThanks.", "Be brief."]);
}

#[test]
fn scopes_follow_the_agent_that_stops_or_calls() {
    let scratch = Scratch::new();
    let note =
        |label: &str, value: &str| format!("function(ctx) print('{label}', ctx.run.depth, {value}) end");
    let hooks = format!(
        "after_agent_turn = {{ {}, {{ handler = {}, scope = 'all' }} }}, after_subagents = {},
         before_tool_call = {{ scope = 'subagents', handler = function() error('no tools') end }}",
        note("top", "ctx.text"),
        note("any", "ctx.text"),
        note("batch", "ctx.result.results[1].id"),
    );
    scratch.hooks("watch", &hooks);
    assert_eq!(scratch.hook("Stop", json!({"last_assistant_message": "done"})), Value::Null);
    assert_eq!(
        scratch.hook("SubagentStop", json!({"last_assistant_message": "part", "agent_id": "a1"})),
        Value::Null
    );
    let runs = scratch.ok(&["runs", "watch"]);
    let log: String = runs.as_array().unwrap().iter().rev().map(|run| text(&run["log"])).collect();
    assert_eq!(log, "top\t0\tdone\nany\t0\tdone\nany\t1\tpart\nbatch\t0\ta1\n");

    let mut event = bash("ls");
    assert_eq!(scratch.hook("PreToolUse", event.clone()), Value::Null);
    event["agent_id"] = json!("a1");
    assert_eq!(scratch.hook("PreToolUse", event)["permissionDecision"], "deny");
}

#[test]
fn half_an_emoji_does_not_get_a_result_past_its_hook() {
    let scratch = Scratch::new();
    scratch.hooks("redact", "after_tool_call = function(ctx) ctx.result = ctx.result:gsub('key', 'X') end");
    let event = r#"{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {},
        "tool_response": {"stdout": "key \ud83d\ude00 \\ud83d \ud83d"}}"#;
    let answer: Value = serde_json::from_str(&scratch.hook_status(event).1).unwrap();
    assert_eq!(answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"], "X \u{1f600} \\ud83d \u{fffd}");
}
