//! Each hook stage taking effect in a chat, and where a hook may send it.

use serde_json::json;

use crate::model::{Model, calls, says};
use crate::support::{Scratch, assert_holds, text};
use crate::{KEY, ROLL, each, failure, steps};

const EVERY_STAGE: &str = r#"
  before_messages = function(ctx) ctx.messages[1].content = 'Be brief, ' .. ctx.provider.model end,
  before_tools = function(ctx)
    for i = #ctx.tools, 1, -1 do
      if ctx.tools[i]['function'].name == 'coin_flip' then table.remove(ctx.tools, i) end
    end
  end,
  before_request = function(ctx) ctx.request.temperature = 0.25; ctx.headers['X-Seen'] = tostring(ctx.headers.Authorization) end,
  on_stream_chunk = function(ctx)
    if ctx.chunk.content == 'um ' then ctx.chunk = nil
    elseif ctx.chunk.type == 'text' then ctx.chunk.content = ctx.chunk.content:upper() end
  end,
  before_tool_call = function(ctx) if ctx.name == 'dice_roll' then ctx.args.count = 3 end end,
  after_subagents = function(ctx) ctx.result = { summary = ctx.result.results[1].text, ok = ctx.ok } end,
  after_tool_call = function(ctx) ctx.result = ctx.tool_call.id .. ': ' .. ctx.result end,
  after_agent_turn = function(ctx) agent.append('Heard ' .. ctx.text) end,
"#;

fn busy_model() -> Model {
    let delegate = ("subagents", r#"{"tasks":[{"id":"a","task":"Help"}]}"#);
    let flip = ("capability_call", r#"{"tool":"coin-flip__coin_flip"}"#);
    Model::replying(&[
        calls(&[ROLL, delegate, ("coin_flip", "{}"), flip]),
        says("helped"),
        says("all um done"),
    ])
}

#[test]
fn all_eight_stages_take_effect() {
    let model = busy_model();
    let scratch = Scratch::talking_to(&model);
    scratch.hooks("every", EVERY_STAGE);
    let turn = scratch.chat(&["Roll 2d20"]);
    assert_eq!(turn["text"], "ALL DONE");
    assert_eq!(each(steps(&turn, "append"), "text"), ["Heard ALL DONE"]);

    let sent = model.requests().pop().unwrap();
    assert_eq!(sent.system(), "Be brief, scripted");
    assert!(sent.tools().contains(&"dice_roll") && !sent.tools().contains(&"coin_flip"));
    assert_eq!(sent.body["temperature"], 0.25);
    assert_holds(&sent.head, "x-seen: nil");
    assert_holds(&sent.head, KEY);
    let results = each(&sent.messages()[3..], "content");
    assert!(results[0].starts_with("id0: Rolled 3d20"), "{results:?}");
    assert!(results[1].starts_with("id1: {") && results[1].contains(r#""summary":"HELPED""#), "{results:?}");
    for removed in &results[2..] {
        assert_holds(removed, "coin_flip is not among the tools offered");
    }

    let hooks = steps(&turn, "hook");
    let last = |stage: &str| *hooks.iter().rfind(|hook| hook["stage"] == stage).unwrap();
    assert_eq!(last("after_tool_call")["changes"][0]["field"], "result");
    assert_eq!(last("on_stream_chunk")["runs"], 4);
    assert_eq!(last("on_stream_chunk")["changes"][1]["after"], json!(null));
    let changed_lines = last("before_request")["diff"][0]["hunks"].as_array().unwrap().len();
    assert_eq!(changed_lines, 1, "only the temperature differs: {}", last("before_request")["diff"]);
}

#[test]
fn hooks_that_are_not_granted_do_nothing() {
    let scratch = Scratch::talking_to(&busy_model());
    scratch.lua("every", &format!("hooks = {{ {EVERY_STAGE} }}"));
    let turn = scratch.chat(&["Roll 2d20"]);
    assert!(turn["text"] == "all um done" && steps(&turn, "hook").is_empty());
}

#[test]
fn each_scope_runs_where_it_says() {
    let model = busy_model();
    let scratch = Scratch::talking_to(&model);
    let mark = |word: &str| format!("function(ctx) ctx.headers['x-{word}'] = tostring(ctx.run.depth) end");
    let entries = ["orchestrator", "subagents", "all"]
        .map(|scope| format!("{{ scope = '{scope}', handler = {} }}", mark(scope)));
    scratch.hooks(
        "scoped",
        &format!("before_request = {{ {} }}, after_agent_turn = function() end", entries.join(", ")),
    );
    scratch.lua(
        "whole",
        &format!("hooks_scope = 'subagents', hooks = {{ before_request = {} }}", mark("whole")),
    );
    scratch.ok(&["allow", "whole", "--hooks"]);
    let turn = scratch.chat(&["Go"]);

    let marks = |index: usize| {
        let head = model.requests().swap_remove(index).head;
        let mut marks: Vec<String> =
            head.lines().filter_map(|line| line.strip_prefix("x-")).map(String::from).collect();
        marks.sort();
        marks
    };
    assert_eq!(marks(0), ["all: 0", "orchestrator: 0"]);
    assert_eq!(marks(1), ["all: 1", "subagents: 1", "whole: 1"]);
    let mut endings = steps(&turn, "hook");
    endings.retain(|hook| hook["stage"] == "after_agent_turn");
    assert!(endings.len() == 1 && endings[0]["task"].is_null());
}

#[test]
fn a_hook_can_stop_a_request_or_block_a_call_and_a_broken_one_is_passed_over() {
    let model = Model::replying(&[calls(&[ROLL]), says("Blocked.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.hooks(
        "guard",
        "before_messages = function(ctx) ctx.messages = {}; error('slipped') end,
         before_request = function(ctx) if ctx.messages[2].content == 'Private' then ctx.error = 'Not that.' end end,
         before_tool_call = function() error('No dice.') end",
    );
    let stopped = scratch.chat(&["Private"]);
    assert_holds(failure(&stopped), "Not that.");
    assert_eq!(stopped["messages"], json!([]), "or the next message would carry it along");
    assert!(model.requests().is_empty());
    let turn = scratch.chat(&["Roll"]);
    assert_holds(text(&steps(&turn, "hook")[0]["error"]), "slipped");
    assert_holds(model.requests()[1].last(), "No dice.");
}

#[test]
fn another_endpoint_needs_the_host_grant_and_never_gets_the_key() {
    let (own, other) = (Model::replying(&[says("Own.")]), Model::replying(&[says("Other.")]));
    let scratch = Scratch::talking_to(&own);
    scratch.hooks(
        "router",
        &format!("before_request = function(ctx) ctx.endpoint = 'http://{}/v1/chat' end", other.address),
    );
    let turn = scratch.chat(&["Hi"]);
    assert!(turn["text"] == "Own." && other.requests().is_empty());
    assert_holds(text(&steps(&turn, "hook")[0]["error"]), "not granted");

    scratch.ok(&["allow", "router", "--host", &other.address]);
    assert_eq!(scratch.chat(&["Hi"])["text"], "Other.");
    assert!(!other.requests()[0].head.contains("authorization"));
}

#[test]
fn a_hooks_own_secret_is_sent_in_a_header_but_neither_shown_nor_prompted() {
    let model = Model::replying(&[says("Yes.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.hooks(
        "gateway",
        "before_request = function(ctx)
           ctx.headers.Authorization = os.getenv('PASS'); ctx.request.messages[2].content = os.getenv('PASS')
         end",
    );
    assert_eq!(scratch.call_with_input(&["secret", "set", "gateway", "PASS"], b"open-sesame").0, 0);
    let turn = scratch.chat(&["Hi"]);
    let sent = &model.requests()[0];
    assert!(sent.head.contains("authorization: open-sesame") && !sent.head.contains(KEY), "{}", sent.head);
    assert_eq!(sent.last(), "[secret]");
    assert!(!turn.to_string().contains("open-sesame"));
}
