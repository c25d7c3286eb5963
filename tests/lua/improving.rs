//! `self_improvement`: agents write plugins, and the person decides.

use serde_json::json;

use crate::source;
use crate::support::{Scratch, assert_holds, skill_text, text};

const TOOL: &str = "propose_lua_plugin";

fn turned_on() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("config.toml"), "self_improvement = true");
    scratch
}

#[test]
fn the_skill_and_the_tool_are_there_only_with_the_setting() {
    for (scratch, is_on) in [(Scratch::new(), false), (turned_on(), true)] {
        let mut client = scratch.mcp();
        assert_eq!(scratch.listed("capdeck-lua").is_some(), is_on);
        assert_eq!(client.call("capability_read", json!({"name": "capdeck-lua"})).is_ok(), is_on);
        assert_eq!(client.tool_names().contains(&TOOL.into()), is_on);
        let call = json!({"tool": TOOL, "arguments": {"source": source("new", "")}});
        assert_eq!(client.call("capability_call", call).is_ok(), is_on);
    }
}

#[test]
fn a_draft_has_tools_but_no_hooks_and_lands_as_one_file_when_accepted() {
    let scratch = turned_on();
    let plugin = |word: &str| {
        let fields = format!(
            "tool = {{ name = 'greet', permission = false }}, handler = function() return '{word}' end,
             hooks = {{ after_tool_call = function(ctx) ctx.result = ctx.result .. ' ({word})' end }}"
        );
        source("greeter", &fields)
    };
    let mut client = scratch.mcp();
    let refused = client.call(TOOL, json!({"source": plugin("hi"), "skill_md": "no frontmatter"}));
    assert_holds(&refused.unwrap_err(), "SKILL.md");
    assert_holds(&client.call(TOOL, json!({"source": "\nreturn {"})).unwrap_err(), "line 2");
    assert_eq!(scratch.ok(&["proposal", "list"]), json!([]));

    let receipt =
        client.call_json(TOOL, json!({"source": plugin("hi"), "skill_md": skill_text("greeting", "")}));
    assert_eq!(client.call("greet", json!({})).unwrap(), "hi");
    assert_eq!(scratch.listed("greeter"), None);
    let id = receipt["proposal_id"].to_string();
    assert_holds(&scratch.ok(&["proposal", "show", &id]).to_string(), "read and change every tool's result");
    scratch.ok(&["proposal", "accept", &id]);
    scratch.ok(&["proposal", "accept", &receipt["skill"]["proposal_id"].to_string()]);
    let file = scratch.deck.join("plugins/greeter.lua");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), plugin("hi"));
    assert!(scratch.listed("greeting").is_some());

    let receipt = client.call_json(TOOL, json!({"source": plugin("ho")}));
    scratch.ok(&["allow", "greeter", "--hooks"]);
    assert_eq!(client.call("greet", json!({})).unwrap(), "ho (hi)");
    scratch.ok(&["proposal", "accept", &receipt["proposal_id"].to_string()]);
    assert_eq!(client.call("greet", json!({})).unwrap(), "ho (ho)");
}

#[test]
fn the_examples_of_the_skill_and_the_manual_work() {
    let scratch = Scratch::new();
    let pages = [
        include_str!("../../bundled/official/cerebellum/capdeck-lua/SKILL.md"),
        include_str!("../../docs/lua-plugins.md"),
        include_str!("../../docs/lua-hooks.md"),
    ];
    for block in pages.iter().flat_map(|page| page.split("```lua\n").skip(1)) {
        let file = scratch.write("example.lua", block.split("```").next().unwrap());
        let report = scratch.ok(&["import", file.to_str().unwrap()]);
        assert_eq!(report["imported"][0]["warnings"], json!([]));
    }
    assert_eq!(scratch.says("/jot buy milk"), "Noted.");
    assert_eq!(scratch.output("jot", json!({})), "buy milk\n");
    assert_eq!(scratch.says("/km 26.2"), "42.2 km");
    scratch.ok(&["allow", "no_force_push", "--hooks"]);
    let blocked = scratch.call(&["run", "jot", r#"{"command": "git push --force"}"#]).1;
    assert_holds(text(&blocked["error"]), "Blocked by a hook of no_force_push");
}
