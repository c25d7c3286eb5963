use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::plugins::{EVALUATE, Site, code};
use crate::support::{Scratch, assert_holds, text};

fn attended(scratch: &Scratch) -> Client {
    Client::connect(scratch.command(&["mcp"]), json!({"elicitation": {}}))
}

fn call_answering(client: &mut Client, tool: &str, args: Value, reply: Value) -> Result<String, String> {
    let call = client.begin_call(tool, args);
    let question = client.wait_for(|message| message["method"] == "elicitation/create");
    assert_holds(text(&question["params"]["message"]), tool);
    client.send(json!({"id": question["id"], "result": reply}));
    client.finish_call(call)
}

fn choosing(answer: &str) -> Value {
    json!({"action": "accept", "content": {"answer": answer}})
}

#[test]
fn an_answer_lasts_for_the_call_the_connection_or_for_good() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin("net", "", EVALUATE);
    let mut client = attended(&scratch);
    assert_holds(&call_answering(&mut client, "net", site.fetch(), choosing("no")).unwrap_err(), "said no");
    assert_eq!(call_answering(&mut client, "net", site.fetch(), choosing("once")).unwrap(), "hello");
    assert_eq!(client.call("net", site.fetch()).unwrap(), "hello");
    scratch.error("net", site.fetch());

    assert_eq!(
        call_answering(&mut attended(&scratch), "net", site.fetch(), choosing("always")).unwrap(),
        "hello"
    );
    assert_eq!(scratch.output("net", site.fetch()), "hello");
    client.close();
    let runs = scratch.ok(&["runs"]);
    assert_eq!(runs.as_array().unwrap().iter().filter(|run| run["event"] == "question").count(), 3);
}

#[test]
fn a_clients_own_cancel_decline_or_nonsense_is_no_answer() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin("net", "", EVALUATE);
    let mut client = attended(&scratch);
    for reply in [
        json!({"action": "cancel"}),
        json!({"action": "decline"}),
        json!({"action": "accept", "content": {}}),
        choosing("always-7"),
    ] {
        assert_holds(
            &call_answering(&mut client, "net", site.fetch(), reply).unwrap_err(),
            "capdeck allow net --host",
        );
    }
    assert_eq!(site.hits(), 0);
}

#[test]
fn a_confirmation_is_asked_for_each_call() {
    let scratch = Scratch::new();
    scratch.plugin("risky", "confirm_patterns: [wipe]\n", "return 'ran';");
    let mut client = attended(&scratch);
    assert_eq!(call_answering(&mut client, "risky", json!({"x": "wipe"}), choosing("yes")).unwrap(), "ran");
    assert!(call_answering(&mut client, "risky", json!({"x": "wipe"}), choosing("no")).is_err());
}

#[test]
fn a_terminal_is_asked() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin("net", "", EVALUATE);
    let mut script = scratch.beside("script", &["-qec", r#""$CAPDECK" run net "$ARGS""#, "/dev/null"]);
    script.env("ARGS", site.fetch().to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut script = script.spawn().unwrap();
    let mut keyboard = script.stdin.take().unwrap();
    keyboard.write_all(b"2\n").unwrap();
    let shown = String::from_utf8(script.wait_with_output().unwrap().stdout).unwrap();
    assert_holds(&shown, &format!("Let net connect to {}?", site.address));
    assert_holds(&shown, "hello");
    assert_eq!(scratch.ok(&["show", "net"])["grants"][0]["grant"]["host"], site.address);
}

#[test]
fn a_worker_that_was_granted_a_host_during_a_call_does_not_outlast_the_revocation() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin("net", "", EVALUATE);
    let mut client = attended(&scratch);
    let marking =
        code(&format!("globalThis.connected = await fetch('http://{}/'); return 'ok'", site.address));
    call_answering(&mut client, "net", marking, choosing("always")).unwrap();
    scratch.ok(&["revoke", "net", "--host", &site.address]);
    assert_eq!(client.call("net", code("return typeof globalThis.connected")).unwrap(), "undefined");
}
