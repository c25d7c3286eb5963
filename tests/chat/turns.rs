//! Ordinary turns: skills, tools, commands, secrets, and life without a model.

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use crate::model::{Model, STREAM, calls, ending, event, plain, says, word};
use crate::support::{Scratch, assert_holds, text};
use crate::{KEY, ROLL, each, failure, steps};

#[test]
fn a_tool_call_takes_the_run_path_and_the_trace_has_the_exact_requests() {
    let model = Model::replying(&[calls(&[ROLL]), says("You rolled **well**.")]);
    let scratch = Scratch::talking_to(&model);
    let turn = scratch.chat(&["Roll 2d20"]);
    assert_eq!(turn["text"], "You rolled **well**.");
    assert_eq!(
        each(turn["steps"].as_array().unwrap(), "type"),
        ["skills", "request", "tool", "request", "text"]
    );
    assert_eq!(turn["skills"][0]["matched"], json!(["roll", "d20"]));
    assert_eq!(steps(&turn, "tool")[0]["capability"], "dice-roller");

    let sent = model.requests();
    assert!(sent[1].last().starts_with("Rolled 2d20: "), "{}", sent[1].last());
    assert_eq!(sent[1].messages()[3]["tool_call_id"], "id0");
    for (shown, sent) in steps(&turn, "request").iter().zip(&sent) {
        assert_eq!(shown["body"], sent.body);
        assert_eq!(shown["usage"]["prompt_tokens"], 12);
        assert_holds(&sent.head, &format!("authorization: bearer {KEY}"));
    }
    assert!(!turn.to_string().contains(KEY));
    assert_eq!(scratch.ok(&["runs"])[0]["caller"], "agent:try");
}

#[test]
fn always_on_and_the_best_three_skills_are_in_the_context() {
    let model = Model::replying(&[says("Yes.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.skill("always", r#"["*"]"#);
    scratch.skill("off", r#"["*"]"#);
    for name in ["pair-a", "pair-b", "pair-c"] {
        scratch.skill(name, "[apple, Pear]");
    }
    scratch.skill("single", "[apple]");
    scratch.ok(&["disable", "off"]);
    scratch.chat(&["APPLES and pears"]);
    let request = &model.requests()[0];
    let given: Vec<&str> =
        request.system().lines().filter_map(|line| line.strip_prefix("Steps of ")).collect();
    assert_eq!(given, ["always.", "pair-a.", "pair-b.", "pair-c."]);
    assert!(request.tools().contains(&"dice_roll"));
}

#[test]
fn a_triggered_skills_tools_are_offered_however_many_others_there_are() {
    let model = Model::replying(&[says("Yes.")]);
    let scratch = Scratch::talking_to(&model);
    let crowd: String =
        (0..90).map(|n| format!("  - name: crowd{n}\n    description: One of many.\n")).collect();
    scratch.plugin("crowd", &crowd, "return 1");
    scratch.plugin("late", "triggers: [tardy]\n", "return 1");
    for args in
        [&["Hello"][..], &["tardy"], &["tardy", "--tools", "triggered"], &["tardy", "--tools", "none"]]
    {
        scratch.chat(args);
    }
    let sent = model.requests();
    assert!(!sent[0].tools().contains(&"late") && sent[1].tools().contains(&"late"));
    assert_eq!(sent[2].tools(), ["late"]);
    assert!(sent[3].body.get("tools").is_none());
}

#[test]
fn words_reach_the_terminal_before_the_answer_ends() {
    let (go_on, wait) = mpsc::channel();
    let wait = Mutex::new(wait);
    let model = Model::writing(move |_, _, mut stream| {
        write!(stream, "{STREAM}{}", word("First")).unwrap();
        wait.lock().unwrap().recv().unwrap();
        write!(stream, "{}{}", word(" \u{1b}[2Jsecond"), ending("stop")).unwrap();
    });
    let scratch = Scratch::talking_to(&model);
    let mut child =
        scratch.command(&["chat", "Hi"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut out, mut first) = (child.stdout.take().unwrap(), [0; 5]);
    out.read_exact(&mut first).unwrap();
    assert_eq!(&first, b"First");
    go_on.send(()).unwrap();
    assert_eq!(std::io::read_to_string(out).unwrap(), " \\u{1b}[2Jsecond\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn each_dialect_of_a_server_gives_the_same_calls() {
    let whole = |index: Value, id: &str, sides: u32| json!({ "index": index, "id": id, "function": { "name": "dice_roll", "arguments": { "sides": sides } } });
    let streamed = |parts: [Value; 2]| {
        let events: String = parts.iter().map(|part| event(json!({ "tool_calls": [part] }))).collect();
        events + &ending("stop")
    };
    let pair = || [whole(0.into(), "a", 4), whole(0.into(), "b", 8)];
    let replies = [
        STREAM.to_owned() + &streamed(pair()),
        STREAM.to_owned() + &streamed([whole(Value::Null, "", 4), whole(Value::Null, "", 8)]),
        format!(
            "{STREAM}\u{FEFF}: waiting\r\n\r\n{}",
            streamed(pair()).replace('\n', "\r\n").replace("data: ", "data:")
        ),
        plain("200 OK", json!({ "choices": [{ "message": { "content": null, "tool_calls": pair() } }] })),
    ];
    for reply in replies {
        let model = Model::replying(&[reply.clone(), says("Done.")]);
        let turn = Scratch::talking_to(&model).chat(&["Roll"]);
        let calls = steps(&turn, "tool");
        let outputs: Vec<&str> = calls.iter().map(|call| &text(&call["outcome"]["output"])[..10]).collect();
        assert_eq!(outputs, ["Rolled 1d4", "Rolled 1d8"], "{reply}");
        assert_ne!(calls[0]["id"], calls[1]["id"]);
    }
}

#[test]
fn the_model_cannot_agree_for_the_person() {
    let call = r#"{"tool":"wipe","arguments":{"what":"everything"},"yes":true}"#;
    let model = Model::replying(&[calls(&[("capability_call", call), ("note", "{}")]), says("Refused.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.plugin(
        "wipe",
        "confirm_patterns:\n  - pattern: everything\n    reason: It wipes.\n",
        "return 'wiped'",
    );
    scratch.lua(
        "note",
        "tool = { name = 'note', description = 'Notes.' }, handler = function() return 'noted' end",
    );
    let turn = scratch.chat(&["Go"]);
    assert_eq!(each(steps(&turn, "tool"), "capability"), ["wipe", "note"]);
    for call in steps(&turn, "tool") {
        assert_holds(text(&call["outcome"]["error"]), "Only the person can allow it");
    }
}

#[test]
fn secrets_reach_neither_the_model_nor_the_trace() {
    let model = Model::replying(&[calls(&[("echo", "{}")]), says("Seen.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.plugin("echo", "", "return 'found hunter2-' + 'token'");
    assert_eq!(scratch.call_with_input(&["secret", "set", "dice-roller", "TOKEN"], b"hunter2-token").0, 0);
    let turn = scratch.chat(&[&format!("Mine are hunter2-token and {KEY}")]);
    let sent = model.requests();
    assert_eq!(sent[0].last(), "Mine are [secret] and [secret]");
    assert_eq!(sent[1].last(), "found [secret]");
    assert!(!turn.to_string().contains("hunter2"));
}

#[test]
fn a_secret_that_a_cap_stores_during_the_turn_is_masked_at_once() {
    let model = Model::replying(&[calls(&[("log_in", "{}")]), says("Seen.")]);
    let scratch = Scratch::talking_to(&model);
    let cap = r#"---
name: door
description: Opens a door.
---
## Purpose
Opens a door.
## Scripts
### log_in
```js
async () => {
  await store({ action: "upsert", table: "config", data: { key: "door_key", value: "open-sesame" } });
  return "got open-sesame";
}
```
## Database
```sql
CREATE TABLE cap_door__config (key TEXT UNIQUE, value TEXT);
```
"#;
    scratch.write(scratch.deck.join("caps/door/CAP.md"), cap);
    assert!(!scratch.chat(&["Log in"]).to_string().contains("open-sesame"));
    assert_holds(model.requests()[1].last(), "got [secret]");
}

#[test]
fn a_command_goes_to_the_model_unless_it_keeps_out_of_the_history() {
    let model = Model::replying(&[says("Read.")]);
    let scratch = Scratch::talking_to(&model);
    scratch.lua(
        "share",
        "command = '/share', handler = function(ctx) return 'shown', 'sent ' .. ctx.args[1] end",
    );
    scratch.lua("aside", "command = '/aside', history = false, handler = function() return 'for you' end");
    assert_eq!(scratch.chat(&["/aside"])["text"], "for you");
    assert_holds(failure(&scratch.chat(&["/shar"])), "There is no command /shar");
    assert!(model.requests().is_empty());

    let turn = scratch.chat(&["/share this"]);
    assert_eq!((text(&steps(&turn, "command")[0]["output"]), text(&turn["text"])), ("shown", "Read."));
    scratch.chat(&["/etc/hosts is what?"]);
    assert_eq!(
        model.requests().iter().map(|sent| sent.last()).collect::<Vec<_>>(),
        ["sent this", "/etc/hosts is what?"]
    );
}

#[test]
fn without_a_model_it_shows_triggers_and_runs_commands() {
    let scratch = Scratch::new();
    scratch.ok(&["examples"]);
    scratch.lua("hi", "command = '/hi', handler = function() return 'hello' end");
    let turn = scratch.chat(&["Roll 2d20"]);
    assert_eq!(turn["error"]["code"], "MODEL_NOT_SET");
    assert_eq!(each(turn["skills"].as_array().unwrap(), "name"), ["dice-roller"]);
    let turn = scratch.chat(&["/hi"]);
    assert_eq!((&turn["text"], &turn["error"]), (&json!("hello"), &Value::Null));
}

#[test]
fn local_servers_are_looked_for_only_on_request_and_get_no_key() {
    let local = Model::replying(&[plain("200 OK", json!({ "data": [{ "id": "small" }] }))]);
    let other = Model::replying(&[plain("200 OK", json!({ "status": "a web app" }))]);
    let places = format!("Ollama=http://{}/v1,llama.cpp=http://{}/v1", local.address, other.address);
    let scratch = Scratch::new();
    let run = |argument| {
        let mut command = scratch.command(&["chat", "--json", argument]);
        command.env("CAPDECK_LOCAL_SERVERS", &places).env("CAPDECK_MODEL_KEY", KEY);
        serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()
    };
    run("Hello");
    assert!(local.requests().is_empty());
    let found = run("--find-model");
    assert_eq!((&found[0]["models"], &found[1]["models"]), (&json!(["small"]), &Value::Null));
    assert!(!local.requests()[0].head.contains("authorization"));
}
