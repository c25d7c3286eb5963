//! Slash commands, on the command line and as MCP prompts.

use serde_json::json;

use crate::command;
use crate::support::{Scratch, assert_holds, text};

const ECHO: &str = "return ctx:replace(ctx.input, ctx.command .. '|' .. table.concat(ctx.args, '|'))";

#[test]
fn the_person_sees_one_text_and_the_model_gets_the_other() {
    let scratch = Scratch::new();
    scratch.lua("echo", &command("echo", ECHO));
    let result = scratch.ok(&["run", "/echo", "-1", "b c", r#"{"d":1}"#]);
    assert_eq!(result["output"], r#"/echo -1 "b c" {"d":1}"#);
    assert_eq!(result["message"], r#"/echo|-1|b c|{"d":1}"#);

    let mut client = scratch.mcp();
    let prompts = client.request("prompts/list", json!({}))["result"]["prompts"].clone();
    assert_eq!((&prompts[0]["name"], &prompts[0]["arguments"][0]["name"]), (&json!("echo"), &json!("args")));
    let prompt =
        client.request("prompts/get", json!({"name": "echo", "arguments": {"args": r#"a  "b c" "" "open"#}}));
    let content = json!({"type": "text", "text": "/echo|a|b c||open"});
    assert_eq!(prompt["result"]["messages"], json!([{"role": "user", "content": content}]));
}

#[test]
fn without_history_nothing_goes_to_the_model() {
    let scratch = Scratch::new();
    scratch.lua("quiet", &format!("history = false, {}", command("quiet", "return 'shown', 'sent'")));
    assert_eq!(scratch.ok(&["run", "/quiet"]).get("message"), None);
    let prompt = scratch.mcp().request("prompts/get", json!({"name": "quiet"}));
    assert_eq!(prompt["result"]["messages"][0]["content"]["text"], "shown");
}

#[test]
fn failures_say_where_and_disabled_commands_say_how() {
    let scratch = Scratch::new();
    scratch.lua("throws", &command("throws", "local missing; return missing.field"));
    scratch.lua("refuses", &command("refuses", "return ctx:error('not today')"));
    let error = scratch.fails(&["run", "/throws"]);
    assert_holds(&error, "throws.lua:2: attempt to index");
    assert_holds(&error, "stack traceback:");
    assert_eq!(scratch.fails(&["run", "/refuses"]), "not today");
    assert_holds(
        text(&scratch.mcp().request("prompts/get", json!({"name": "refuses"}))["error"]["message"]),
        "not today",
    );
    scratch.ok(&["disable", "refuses"]);
    assert_holds(&scratch.fails(&["run", "/refuses"]), "capdeck enable refuses");
}

#[test]
fn a_later_plugin_does_not_take_a_command() {
    let scratch = Scratch::new();
    scratch.lua("zebra", &command("go", "return 'first'"));
    scratch.ok(&["list"]);
    scratch.lua("aardvark", &command("go", ECHO));
    assert_eq!([scratch.says("/go"), scratch.says("/aardvark__go now")], ["first", "/go now"]);
}

#[test]
fn completion_gives_at_most_a_hundred_values_and_none_after_an_error() {
    let scratch = Scratch::new();
    let fetch = "autocomplete = { fetch = function(args)
      if args[1] == 'throw' then error('no') end
      local items = { { text = 'Label', value = table.concat(args, '+') } }
      for n = 2, 150 do items[n] = 'item' .. n end
      return items
    end },";
    scratch.lua("pick", &format!("{fetch} {}", command("pick", "")));
    let mut client = scratch.mcp();
    let mut complete = |value: &str| {
        let params = json!({"ref": {"type": "ref/prompt", "name": "pick"}, "argument": {"name": "args", "value": value}});
        client.request("completion/complete", params)["result"]["completion"].clone()
    };
    let found = complete("a \"b c");
    let values = found["values"].as_array().unwrap();
    assert_eq!((values.len(), text(&values[0]), text(&values[1])), (100, "a+b c", "item2"));
    assert_eq!(found["hasMore"], true);
    assert_eq!(complete("throw")["values"], json!([]));
}
