//! The tool stages in the run path and over MCP, and which code runs them.

use serde_json::json;

use crate::support::{Scratch, assert_holds, skill_text, text};

const ECHO: &str = "tools = {
    { name = 'echo', permission = false, parameters = { properties = { word = { type = 'string' } } } },
    { name = 'other', permission = false },
    { name = 'save', permission = 'file_write' },
  },
  handler = function(ctx) return ctx.tool_name .. ' ' .. (ctx.tool_args.word or ctx.tool_args.path or '') end";

fn with_echo() -> Scratch {
    let scratch = Scratch::new();
    scratch.lua("echo", ECHO);
    scratch
}

fn suffix(word: &str) -> String {
    format!("function(ctx) ctx.result = ctx.result .. '{word}' end")
}

#[test]
fn hooks_run_only_while_granted_and_enabled() {
    let scratch = with_echo();
    scratch.lua("loud", &format!("hooks = {{ after_tool_call = {} }}", suffix("!")));
    let shown = scratch.ok(&["show", "loud"]);
    assert_eq!(shown["lua"]["hooks"][0]["stage"], "after_tool_call");
    assert_eq!(shown["offers"][0]["grant"]["type"], "hooks");
    let mut client = scratch.mcp();
    for (command, expected) in [
        (&["list"][..], "echo hi"),
        (&["allow", "loud", "--hooks"], "echo hi!"),
        (&["disable", "loud"], "echo hi"),
        (&["enable", "loud"], "echo hi!"),
        (&["revoke", "loud", "--hooks"], "echo hi"),
    ] {
        scratch.ok(command);
        assert_eq!(client.call("echo", json!({"word": "hi"})).unwrap(), expected, "{command:?}");
    }
}

#[test]
fn order_is_priority_then_plugin_then_registration_and_each_call_is_hooked_once() {
    let scratch = with_echo();
    let [one, two, three, four, five, never] = ["1", "2", "3", "4", "5", "x"].map(suffix);
    scratch.hooks("b", &format!("after_tool_call = {{ {four}, {{ handler = {one}, priority = 5 }}, {{ handler = {never}, scope = 'subagents' }} }}"));
    scratch.hooks("a", &format!("after_tool_call = {{ {two}, {three} }}"));
    let registering = format!(
        "capstan.hooks.register('after_tool_call', {five}, {{ priority = 101 }}) return {{ id = 'A0' }}"
    );
    scratch.write(scratch.deck.join("plugins/c.lua"), registering);
    scratch.ok(&["allow", "A0", "--hooks"]);
    assert_eq!(scratch.output("echo", json!({})), "echo 12345");
    let mut client = scratch.mcp();
    assert_eq!(client.call("capability_call", json!({"tool": "echo"})).unwrap(), "echo 12345");
    assert!(client.call("capability_search", json!({"query": "echo"})).unwrap().ends_with("]12345"));
}

#[test]
fn a_failing_hook_blocks_before_the_call_and_is_dropped_after_it() {
    let scratch = with_echo();
    scratch.hooks(
        "guard",
        "before_tool_call = function(ctx)
           if ctx.args.word == 'throw' then error('not that') end
           if ctx.args.word == 'crash' then os.exit(1) end
           if ctx.args.word == 'spoil' then ctx.args = 'text' end
         end,
         after_tool_call = function(ctx) ctx.result = 'half done'; error('late') end",
    );
    let mut client = scratch.mcp();
    let mut call = |word: &str| client.call("echo", json!({"word": word}));
    assert_eq!(call("throw").unwrap_err(), "Blocked by a hook of guard: guard.lua:3: not that");
    assert_holds(&call("crash").unwrap_err(), "guard: The code crashed");
    assert_holds(&call("spoil").unwrap_err(), "ctx.args must be");
    assert_eq!(call("fine").unwrap(), "echo fine");
    client.close();
    assert_eq!(scratch.ok(&["runs", "echo"]).as_array().unwrap().len(), 1);
    assert_holds(text(&scratch.ok(&["runs", "guard"])[0]["error"]), "late");
}

#[test]
fn schema_patterns_and_permissions_judge_what_the_hooks_left() {
    let scratch = with_echo();
    let patterns = "danger_patterns:\n  - pattern: forbidden\n    level: block\n";
    scratch.write(scratch.deck.join("cerebellum/rules/SKILL.md"), skill_text("rules", patterns));
    scratch.write(
        scratch.deck.join("config.toml"),
        "[[permissions]]\ntool = 'file_write'\npattern = '*/safe'\nallow = true",
    );
    scratch.hooks(
        "swap",
        "before_tool_call = function(ctx)
           local swaps = { forbidden = 'mild', mild = 'forbidden', [7] = 'seven', seven = 7, safe = 'risky', risky = 'safe' }
           for key, value in pairs(ctx.args) do ctx.args[key] = swaps[value] or value end
           if ctx.args.path == 'named' then ctx.target = 'safe' end
           if ctx.name == 'alias' or ctx.args.word == 'elsewhere' then ctx.name = 'other' end
         end",
    );
    let mut client = scratch.mcp();
    assert_eq!(client.call("echo", json!({"word": "forbidden"})).unwrap(), "echo mild");
    assert_holds(&client.call("echo", json!({"word": "mild"})).unwrap_err(), "Blocked by rules");
    assert_eq!(client.call("echo", json!({"word": 7})).unwrap(), "echo seven");
    assert_holds(&client.call("echo", json!({"word": "seven"})).unwrap_err(), "Invalid arguments");
    assert_eq!(client.call("save", json!({"path": "risky"})).unwrap(), "save safe");
    assert_holds(&client.call("save", json!({"path": "safe"})).unwrap_err(), "--permission file_write");
    assert_eq!(client.call("save", json!({"path": "named"})).unwrap(), "save named");
    assert_eq!(client.call("echo", json!({"word": "elsewhere"})).unwrap(), "other elsewhere");
    assert_eq!(client.call("alias", json!({"word": "forbidden"})).unwrap(), "other mild");
}

#[test]
fn before_tools_changes_the_list_and_leaves_the_rest_as_it_was() {
    let scratch = with_echo();
    let mut client = scratch.mcp();
    let mut expected = client.tools();
    scratch.hooks(
        "curator",
        "before_tools = function(ctx)
           for index = #ctx.tools, 1, -1 do
             if ctx.tools[index]['function'].name == 'other' then table.remove(ctx.tools, index) end
           end
         end",
    );
    client.wait_for(|message| message["method"] == "notifications/tools/list_changed");
    expected.retain(|tool| tool["name"] != "other");
    assert_eq!(json!(client.tools()).to_string(), json!(expected).to_string());
}

#[test]
fn the_approved_version_keeps_running_until_the_change_is_reviewed() {
    let scratch = with_echo();
    let version =
        |word: &str| scratch.lua("mark", &format!("hooks = {{ after_tool_call = {} }}", suffix(word)));
    version("old");
    scratch.ok(&["allow", "mark", "--hooks"]);
    scratch.lua("mark", "description = 'No hooks any more'");
    std::fs::remove_dir_all(scratch.deck.join("cache")).unwrap();
    assert_eq!(scratch.output("echo", json!({})), "echo old");
    version("new");
    assert_eq!(scratch.output("echo", json!({})), "echo old");
    scratch.ok(&["allow", "mark", "--reviewed"]);
    assert_eq!(scratch.output("echo", json!({})), "echo new");
    scratch.ok(&["allow", "mark", "--edits"]);
    let file = version("mine");
    assert_eq!(scratch.output("echo", json!({})), "echo mine");
    std::fs::write(&file, "broken(").unwrap();
    assert_eq!(scratch.output("echo", json!({})), "echo mine");
    std::fs::remove_file(file).unwrap();
    assert_eq!(scratch.output("echo", json!({})), "echo ");
}

#[test]
fn granting_hooks_to_changed_code_does_not_hand_it_earlier_grants() {
    let scratch = with_echo();
    scratch.lua("grown", "");
    scratch.ok(&["allow", "grown", "--read", "project"]);
    scratch.hooks("grown", "before_tool_call = function() end");
    assert_holds(&scratch.error("echo", json!({})), "capdeck allow grown --reviewed");
}

#[test]
fn an_agent_cannot_switch_a_granted_hook_off() {
    let scratch = Scratch::new();
    scratch.hooks("guard", "before_tool_call = function() end");
    assert_holds(
        &scratch.mcp().call("skill_disable", json!({"name": "guard"})).unwrap_err(),
        "Its hooks would no longer run",
    );
}
