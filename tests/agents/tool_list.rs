use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::{Scratch, assert_holds, skill_text, text};

fn with_tools(scratch: &Scratch, name: &str, tools: Value) {
    let folder = scratch.skill_with(name, &skill_text(name, &format!("tools: {tools}\n")));
    scratch.write(
        folder.join("plugin/index.mjs"),
        "export default { execute: (tool) => ({ success: true, output: tool }) }",
    );
}

#[test]
fn built_in_tools_are_small_plain_and_hinted() {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("config.toml"), "self_improvement = true\n");
    let tools =
        Client::connect(scratch.command(&["mcp", "--tools", "skills,caps,capsules,lua"]), json!({})).tools();
    let size = json!(tools).to_string().len();
    assert!(size < 24_000, "{size} bytes");
    let hints = |name: &str| {
        let hints = &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
        [hints["readOnlyHint"] == true, hints["destructiveHint"] == true]
    };
    assert_eq!(
        ["capability_search", "skill_enable", "skill_delete"].map(hints),
        [[true, false], [false, false], [false, true]]
    );
    for tool in &tools {
        let (name, hints) = (text(&tool["name"]), &tool["annotations"]);
        assert!(
            name.len() <= 48 && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')),
            "{name}"
        );
        assert!(hints["readOnlyHint"].is_boolean() && hints["destructiveHint"].is_boolean(), "{name}");
        assert!(tool["inputSchema"]["type"] == "object" && !tool.to_string().contains("$ref"), "{name}");
    }
}

#[test]
fn the_list_is_one_short_page_and_search_reaches_the_rest() {
    let scratch = Scratch::new();
    let tool =
        |number| json!({"name": format!("step_{number}"), "description": "Takes one step. ".repeat(10)});
    with_tools(&scratch, "many", (0..150).map(tool).collect());
    let mut client = scratch.mcp();
    let page = client.request("tools/list", json!({}))["result"].clone();
    assert!(page["tools"].as_array().unwrap().len() == 80 && page["nextCursor"].is_null());

    let found = client.call("capability_search", json!({"query": "step_149", "limit": 1})).unwrap();
    assert!(found.len() < 10_000);
    let first = &serde_json::from_str::<Value>(&found).unwrap()[0]["tools"][0];
    assert!(first["name"] == "step_149" && first["inputSchema"].is_object());
    assert_eq!(client.call("capability_call", json!({"tool": "step_149"})).unwrap(), "step_149");
}

#[test]
fn groups_choose_what_is_listed() {
    let scratch = Scratch::new();
    with_tools(&scratch, "one", json!([{"name": "only", "description": "The one."}]));
    let listed =
        |groups| Client::connect(scratch.command(&["mcp", "--tools", groups]), json!({})).tool_names();
    assert_eq!(listed("search"), ["capability_search", "capability_read", "capability_call"]);
    assert!(listed("capsules")[3..].iter().all(|name| name.starts_with("capsule_")));
    let both = listed("library,skills");
    assert!(
        both.contains(&"only".into())
            && both.contains(&"skill_list".into())
            && !both.contains(&"get_caps".into())
    );
    assert_holds(&scratch.fails(&["mcp", "--tools", "capsule"]), "The groups are");
}

#[test]
fn a_bad_schema_is_listed_in_a_form_that_clients_take() {
    let scratch = Scratch::new();
    let schemas = [
        json!({"type": "object", "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#/nowhere"}, "list": {"type": "array"}}}),
        json!({"type": "object", "properties": {"a": {"type": "text", "minLength": -1, "pattern": "("}}, "required": ["a", "ghost", 3]}),
        json!({"type": "object", "properties": {}, "anyOf": [{"properties": {"a": {"type": ["string", "null"]}}}]}),
        json!({"type": "object", "properties": {"größe in m": {"type": "number"}}}),
    ];
    for (number, schema) in schemas.iter().enumerate() {
        with_tools(
            &scratch,
            &format!("odd-{number}"),
            json!([{"name": format!("odd_{number}"), "description": "Odd.", "parameters": schema}]),
        );
    }
    let tools = scratch.mcp().tools();
    let listed = |name: &str| {
        &tools.iter().find(|tool| tool["name"] == name).unwrap_or_else(|| panic!("{name}"))["inputSchema"]
    };
    assert!(
        !listed("odd_0").to_string().contains("$ref")
            && listed("odd_0")["properties"]["list"]["items"].is_object()
    );
    assert_eq!(listed("odd_1")["required"], json!(["a"]));
    assert!(
        !listed("odd_1").to_string().contains("minLength")
            && !listed("odd_1").to_string().contains("pattern")
    );
    assert_eq!(*listed("odd_2"), json!({"type": "object", "properties": {"a": {"type": "string"}}}));
    assert_eq!(listed("odd_3")["properties"], json!({}));
}

#[test]
fn unknown_methods_are_not_found_before_and_after_initialize() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(scratch.command(&["mcp"]));
    for method in ["server/discover", "made/up"] {
        assert_eq!(client.request(method, json!({}))["error"]["code"], -32601);
    }
    assert_eq!(client.request("ping", json!({}))["result"], json!({}));
    client.initialize(json!({}));
    assert_eq!(client.request("made/up", json!({}))["error"]["code"], -32601);
    assert!(!client.tools().is_empty());
}

#[test]
fn only_gemini_gets_structured_content_beside_a_json_list() {
    let scratch = Scratch::new();
    for (name, is_structured) in [("gemini-cli-mcp-client", true), ("claude-code", false)] {
        let mut client = Client::spawn(scratch.command(&["mcp"]));
        let info = json!({"name": name, "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}),
        );
        client.send(json!({"method": "notifications/initialized"}));
        let id = client.begin_call("capability_search", json!({"query": "skills"}));
        let result = &client.answer_to(id)["result"];
        assert!(text(&result["content"][0]["text"]).starts_with('['));
        assert_eq!(result["structuredContent"].is_object(), is_structured);
    }
}

#[test]
fn a_large_librarys_first_list_has_what_changed_while_no_server_ran() {
    let scratch = Scratch::new();
    (0..1000).for_each(|number| drop(scratch.skill(&format!("bulk-{number}"))));
    for (skill, tool) in [("one", "first"), ("one", "edited"), ("two", "added")] {
        with_tools(&scratch, skill, json!([{"name": tool, "description": "A tool."}]));
        for _ in 0..2 {
            assert!(scratch.mcp().tool_names().contains(&tool.into()), "{tool}");
        }
    }
}
