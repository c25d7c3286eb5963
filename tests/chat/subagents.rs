//! The `subagents` tool.

use std::sync::Barrier;

use serde_json::{Value, json};

use crate::model::{Model, Request, STREAM, calls, says, word};
use crate::support::{Scratch, assert_holds, text};
use crate::{ROLL, each, steps};

/// A model that delegates with these arguments, and answers for its subagents with `script`.
fn delegating(args: Value, script: impl Fn(&Request, usize) -> String + Send + Sync + 'static) -> Model {
    Model::answering(move |request, earlier| match earlier {
        0 => calls(&[("subagents", &args.to_string())]),
        _ if request.messages()[1]["content"] == "Delegate" => says("Gathered."),
        _ => script(request, earlier),
    })
}

fn result(model: &Model) -> Value {
    serde_json::from_str(model.requests().last().unwrap().last()).unwrap()
}

#[test]
fn tasks_run_at_once_and_come_back_in_order() {
    let tasks = json!([
        { "id": "a", "task": "Roll", "instructions": "Mine.", "model": "bigger" },
        { "id": "b", "task": "Two" },
        { "id": "c", "task": "Three" },
    ]);
    let all_asked = Barrier::new(3);
    let model = delegating(json!({ "tasks": tasks, "instructions": "Shared." }), move |request, earlier| {
        if earlier <= 3 {
            all_asked.wait();
        }
        if request.last() == "Roll" { calls(&[ROLL]) } else { says(&request.last()[..3]) }
    });
    let turn = Scratch::talking_to(&model).chat(&["Delegate"]);
    assert_eq!(turn["text"], "Gathered.");
    let result = result(&model);
    assert_eq!((&result["ok"], &result["total_turns"]), (&json!(true), &json!(4)));
    assert_eq!(each(result["results"].as_array().unwrap(), "text"), ["Rol", "Two", "Thr"]);
    assert_eq!(steps(&turn, "tool")[1]["task"], "a");

    let first = model.requests().into_iter().find(|request| request.last() == "Roll").unwrap();
    assert!(first.system().contains("dice-roller") && first.system().ends_with("Shared.\n\nMine."));
    assert!(first.body["model"] == "bigger" && !first.tools().contains(&"subagents"));
}

#[test]
fn a_subagent_keeps_to_its_tools_and_turns_and_starts_no_others() {
    let tasks = json!([
        { "id": "narrow", "task": "Narrow", "tools": ["coin_flip", "subagents", "invented"], "max_turns": 2 },
        { "id": "nested", "task": "Nested", "max_turns": 1 },
    ]);
    let model = delegating(json!({ "tasks": tasks, "max_concurrent": 1 }), |_, earlier| match earlier {
        1 | 2 => calls(&[ROLL]),
        _ => calls(&[("subagents", r#"{"tasks":[{"id":"x","task":"Deeper"}]}"#)]),
    });
    let turn = Scratch::talking_to(&model).chat(&["Delegate"]);
    let sent = model.requests();
    assert_eq!(sent[1].tools(), ["coin_flip"]);
    assert_holds(sent[2].last(), "dice_roll is not among the tools offered");
    assert_holds(text(&steps(&turn, "tool")[3]["outcome"]["error"]), "cannot start subagents");
    assert_eq!(result(&model)["ok"], false);
    assert_holds(text(&result(&model)["results"][0]["error"]), "after 2 requests");
}

#[test]
fn a_dropped_stream_is_asked_for_once_more() {
    let model = delegating(json!({ "tasks": [{ "id": "a", "task": "One" }] }), |_, earlier| match earlier {
        1 => STREAM.to_owned() + &word("Wh"),
        _ => says("Whole"),
    });
    Scratch::talking_to(&model).chat(&["Delegate"]);
    let done = &result(&model)["results"][0];
    assert_eq!((&done["text"], &done["attempts"], &done["turns"]), (&json!("Whole"), &json!(2), &json!(1)));
}

#[test]
fn too_many_tasks_are_refused_before_any_starts() {
    let tasks: Value = (0..9).map(|n| json!({ "id": n.to_string(), "task": "One" })).collect();
    let model = delegating(json!({ "tasks": tasks }), |_, _| says("Started"));
    Scratch::talking_to(&model).chat(&["Delegate"]);
    assert_eq!(model.requests().len(), 2);
    assert_holds(model.requests()[1].last(), "Give 1 to 8 tasks, not 9");
}
