//! Servers and models that misbehave: each failure is named, and the conversation goes on.

use serde_json::json;

use crate::model::{Model, STREAM, calls, ending, event, plain, says, word};
use crate::support::{Scratch, assert_holds, text};
use crate::{KEY, ROLL, each, failure, steps};

#[test]
fn a_short_rate_limit_is_waited_out() {
    let model = Model::replying(&[plain("429 Too Many\r\nRetry-After: 0", ""), says("Now.")]);
    assert_eq!(Scratch::talking_to(&model).chat(&["Hi"])["text"], "Now.");
}

#[test]
fn each_failure_is_named_and_keeps_the_conversation() {
    let cut = STREAM.replace("Connection: close", "Transfer-Encoding: chunked") + "ff\r\ndata: {";
    let cases = [
        (
            plain("429 Too Many\r\nRetry-After: 90", json!({ "error": "Slow down" })),
            "try again in 90 seconds",
        ),
        (plain("401 No", json!({ "error": { "message": format!("Bad key {KEY}") } })), "Bad key [secret]"),
        (plain("307 Moved\r\nLocation: /elsewhere", ""), "It redirects"),
        (plain("200 OK", "<html>A web page</html>"), "usually ends in /v1"),
        (STREAM.to_owned() + &word("Half a"), "broke off its answer"),
        (cut, "broke off its answer"),
        (
            STREAM.to_owned() + &event(json!({ "tool_calls": [{ "function": { "name": "coin_flip" } }] })),
            "broke off",
        ),
        (STREAM.to_owned() + "data: {\"error\":{\"message\":\"Out of memory\"}}\n\n", "Out of memory"),
        (STREAM.to_owned() + "data: nonsense\n\n", "not JSON"),
    ];
    for (reply, cause) in cases {
        let model = Model::replying(&[says("Hello."), reply, says("Back.")]);
        let scratch = Scratch::talking_to(&model);
        let say = |message| scratch.chat(&[message, "--conversation", "talk.json"]);
        say("One");
        let failed = say("Two");
        assert_holds(failure(&failed), cause);
        assert!(failed["can_resume"] == true && steps(&failed, "tool").is_empty());
        assert_eq!(say("Three")["text"], "Back.");
        assert_eq!(each(&model.requests()[2].messages()[1..], "content"), ["One", "Hello.", "Two\n\nThree"]);
    }
}

#[test]
fn what_came_before_a_dropped_stream_stays() {
    let model = Model::replying(&[calls(&[ROLL]), STREAM.to_owned() + &word("You rolled")]);
    let turn = Scratch::talking_to(&model).chat(&["Roll"]);
    assert_eq!((text(&turn["error"]["code"]), text(&turn["text"])), ("MODEL_STREAM_DROPPED", "You rolled"));
    assert_eq!(each(turn["messages"].as_array().unwrap(), "role"), ["user", "assistant", "tool"]);
}

#[test]
fn malformed_calls_are_answered_so_that_the_model_can_correct_them() {
    let bad = [
        ("dice_roll", "{\"count\": 2"),
        ("dice_roll", "[2]"),
        ("", "{}"),
        ("no_such", "{}"),
        ("dice_roll", r#"{"count":"many"}"#),
    ];
    let model = Model::replying(&[calls(&bad), calls(&[ROLL]), says("There.")]);
    let turn = Scratch::talking_to(&model).chat(&["Roll"]);
    assert_eq!(turn["text"], "There.");
    assert_eq!(steps(&turn, "tool")[0]["arguments"], bad[0].1);
    let sent = &model.requests()[1];
    let causes = ["not one JSON object", "not one JSON object", "names no tool", "no_such", "count"];
    for (result, cause) in each(&sent.messages()[3..], "content").iter().zip(causes) {
        assert!(result.starts_with("Error: ") && result.contains(cause), "{result}");
    }
    assert_eq!(sent.messages()[2]["tool_calls"][0]["function"]["arguments"], "{}");
    assert_eq!(steps(&turn, "tool")[5]["outcome"]["success"], true);
}

#[test]
fn a_model_that_never_stops_calling_is_stopped() {
    let model = Model::replying(&[calls(&[("no_such", "{}")])]);
    assert_holds(failure(&Scratch::talking_to(&model).chat(&["Go"])), "after 25 requests");
    assert_eq!(model.requests().len(), 25);
}

#[test]
fn an_answer_or_a_result_that_is_cut_says_so() {
    let model =
        Model::replying(&[calls(&[("flood", "{}")]), STREAM.to_owned() + &word("So") + &ending("length")]);
    let scratch = Scratch::talking_to(&model);
    scratch.plugin("flood", "", "return 'x' + 'é'.repeat(50000)");
    let turn = scratch.chat(&["Go"]);
    assert!(model.requests()[1].last().ends_with("é\n[Cut here; the result has 100001 bytes.]"));
    assert_holds(text(&steps(&turn, "notice")[0]["body"]), "token limit");
}

#[test]
fn an_answer_is_given_even_if_its_conversation_cannot_be_saved() {
    let turn = Scratch::talking_to(&Model::replying(&[says("Hello.")])).chat(&[
        "Hi",
        "--conversation",
        "gone/talk.json",
    ]);
    assert_holds(failure(&turn), "Cannot save the conversation in gone/talk.json");
    assert_eq!(turn["text"], "Hello.");
}

#[test]
fn a_file_that_holds_no_conversation_is_left_alone() {
    let scratch = Scratch::new();
    for content in ["my notes", "[1, 2]"] {
        let file = scratch.write("project/notes.json", content);
        assert_holds(&scratch.fails(&["chat", "Hi", "--conversation", "notes.json"]), "conversation");
        assert_eq!(std::fs::read_to_string(file).unwrap(), content);
    }
}
