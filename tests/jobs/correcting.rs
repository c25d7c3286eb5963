//! Auto-correct against a scripted model server.

use std::fs::read_to_string;

use serde_json::{Value, json};

use crate::server::{Server, completion};
use crate::support::{Scratch, assert_holds, text};
use crate::{handler, with_work};

fn use_model_at(scratch: &Scratch, address: &str) {
    scratch.write(
        scratch.deck.join("config.toml"),
        format!("[model]\nurl = \"http://{address}/v1\"\nname = \"mock\"\n"),
    );
}

fn model(scratch: &Scratch, answer: &str) -> Server {
    let server = Server::start(vec![completion(answer)]);
    use_model_at(scratch, &server.address);
    server
}

#[track_caller]
fn correction(scratch: &Scratch, job: &str) -> Value {
    let (status, run) = scratch.call(&["job", "run", job]);
    assert_eq!(status, 1, "{run:#}");
    run["correction"].clone()
}

/// Moves the earlier attempts into the past.
fn age_attempts(scratch: &Scratch, seconds: i64) {
    let records = rusqlite::Connection::open(scratch.deck.join("capdeck.db")).unwrap();
    records.execute("UPDATE corrections SET at = at - ?", [seconds]).unwrap();
}

#[test]
fn a_failing_job_yields_a_proposal_that_changes_one_script() {
    let scratch = Scratch::new();
    let file = scratch.chores(&(handler("work", "bash", "ehco done") + &handler("other", "js", "() => 2")));
    let before = read_to_string(&file).unwrap();
    let server = model(&scratch, "A typo.\n\n```bash\necho done\n```\n");
    let job = scratch.hourly("work");

    let id = correction(&scratch, &job)["proposal"].to_string();
    assert_eq!(read_to_string(&file).unwrap(), before);
    assert_holds(&server.requests()[0], "ehco done\\n\\nExit code: 127");
    let review = scratch.ok(&["proposal", "show", &id]);
    assert_eq!((&review["status"], &review["tested"]), (&json!("pending"), &json!(true)));
    assert_eq!(review["runs"][0]["output"], "done\n");
    let listed = scratch.mcp().call_json("list_cap_proposals", json!({}));
    assert_eq!(listed["proposals"][0]["script"], "work");
    assert_holds(text(&listed["proposals"][0]["original_error"]), "ehco: command not found");

    assert_eq!(correction(&scratch, &job)["proposal"].to_string(), id);
    assert_eq!(server.requests().len(), 1, "a fix that waits is not asked for again");
    scratch.ok(&["proposal", "accept", &id]);
    assert_eq!(
        read_to_string(&file).unwrap(),
        before.replace("ehco", "echo").replace("version: 1", "version: 2")
    );
    assert_eq!(scratch.ok(&["job", "run", &job])["output"], "done\n");
}

#[test]
fn javascript_is_mended_too_and_each_script_keeps_its_own_fix() {
    let scratch = Scratch::new();
    scratch.chores(&(handler("one", "js", "() => missing") + &handler("two", "js", "() => absent")));
    let _server = model(&scratch, "() => 'mended'");
    let first = correction(&scratch, &scratch.hourly("one"))["proposal"].to_string();
    age_attempts(&scratch, 300);
    let second = correction(&scratch, &scratch.hourly("two"))["proposal"].to_string();
    scratch.ok(&["proposal", "accept", &first]);
    scratch.ok(&["proposal", "refresh", &second]);
    scratch.ok(&["proposal", "accept", &second]);
    assert_eq!(read_to_string(scratch.deck.join("caps/chores/CAP.md")).unwrap().matches("mended").count(), 2);
}

#[test]
fn attempts_are_five_minutes_apart_and_fixes_three_a_day() {
    let scratch = with_work("exit 3");
    let server = model(&scratch, "echo mended");
    let job = scratch.hourly("work");
    for fixes in 1..=3 {
        scratch.ok(&["proposal", "reject", &correction(&scratch, &job)["proposal"].to_string()]);
        let limit = if fixes < 3 { "5 minutes apart" } else { "3 fixes in 24 hours" };
        assert_holds(text(&correction(&scratch, &job)["message"]), limit);
        assert_eq!(server.requests().len(), fixes);
        age_attempts(&scratch, 300);
    }
    assert_holds(text(&correction(&scratch, &job)["message"]), "3 fixes in 24 hours");
    age_attempts(&scratch, 24 * 3600);
    assert!(correction(&scratch, &job)["proposal"].is_i64());
}

#[test]
fn no_model_a_bad_answer_or_no_server_leaves_the_cap_as_it_was_and_says_why() {
    let scratch = with_work("exit 3");
    let file = scratch.deck.join("caps/chores/CAP.md");
    let (before, job) = (read_to_string(&file).unwrap(), scratch.hourly("work"));
    let says = |why: &str| {
        assert_holds(text(&correction(&scratch, &job)["message"]), why);
        assert_holds(text(&scratch.jobs()[0]["last_run"]["correction"]["message"]), why);
        age_attempts(&scratch, 300);
    };
    says("No model is set");
    for (answer, why) in [
        ("UNFIXABLE: the disk is full", "found no fix: the disk is full"),
        ("", "is empty"),
        ("exit 3", "changes nothing"),
        ("if then fi (", "does not parse"),
        ("Sorry, that is beyond me.", "command not found"),
        ("```\na\n```\nor\n```\nb\n```", "several code blocks"),
    ] {
        let _server = model(&scratch, answer);
        says(why);
    }
    // Bound but not listening: it refuses connections, and no other test can take the port.
    let socket =
        rustix::net::socket(rustix::net::AddressFamily::INET, rustix::net::SocketType::STREAM, None).unwrap();
    rustix::net::bind(&socket, &"127.0.0.1:0".parse::<std::net::SocketAddr>().unwrap()).unwrap();
    let address =
        std::net::SocketAddr::try_from(rustix::net::getsockname(&socket).unwrap()).unwrap().to_string();
    use_model_at(&scratch, &address);
    says(&address);
    assert_eq!((read_to_string(&file).unwrap(), scratch.ok(&["proposal", "list"])), (before, json!([])));
}

#[test]
fn secrets_reach_neither_the_model_nor_the_records() {
    let scratch = with_work("echo $API_TOKEN stored-password >&2; exit 1");
    assert_eq!(scratch.call_with_input(&["secret", "set", "chores", "API_TOKEN"], b"token-in-keychain").0, 0);
    let columns = json!([{"name": "key", "type": "TEXT"}, {"name": "value", "type": "TEXT"}]);
    for request in [
        json!({"capability": "chores", "action": "create_table", "table": "config", "columns": columns}),
        json!({"capability": "chores", "action": "upsert", "table": "config", "data": {"key": "password", "value": "stored-password"}}),
    ] {
        scratch.ok(&["store", &request.to_string()]);
    }
    let server = model(&scratch, "echo [secret]");
    assert_holds(text(&correction(&scratch, &scratch.hourly("work"))["message"]), "would put a mask");
    for seen in
        [server.requests().concat(), json!(scratch.jobs()).to_string(), scratch.ok(&["runs"]).to_string()]
    {
        assert_holds(&seen, "[secret] [secret]");
        assert!(!seen.contains("token-in-keychain") && !seen.contains("stored-password"), "{seen}");
    }
}

#[test]
fn the_trial_has_no_network_and_none_of_the_caps_data() {
    let scratch = Scratch::new();
    scratch.chores(&handler(
        "work",
        "js",
        "async () => { await put('kept', 'x'); throw new Error('broken') }",
    ));
    let site = Server::start(vec![("200 OK", "hello".into())]);
    scratch.ok(&["allow", "chores", "--host", &site.address]);
    let fix = format!(
        "async () => {{ log('sees', (await gl('kept')).length); return web({{action: 'fetch', url: 'http://{}/'}}) }}",
        site.address
    );
    let _server = model(&scratch, &fix);
    let job = scratch.hourly("work");
    let id = correction(&scratch, &job)["proposal"].to_string();
    let trial = scratch.ok(&["proposal", "show", &id])["runs"][0].clone();
    assert_eq!(
        (&trial["event"], &trial["log"], site.requests().len()),
        (&json!("denial"), &json!("sees 0\n"), 0)
    );
    scratch.ok(&["proposal", "accept", &id]);
    assert_holds(text(&scratch.ok(&["job", "run", &job])["output"]), "hello");
}

#[test]
fn the_model_is_not_asked_when_it_is_turned_off_or_a_grant_is_missing() {
    let scratch = Scratch::new();
    scratch.chores(&(handler("work", "bash", "exit 3") + &handler("ask", "js", "() => haiku('hi')")));
    let server = model(&scratch, "true");
    assert!(correction(&scratch, &scratch.job("work", &["--every", "9", "--no-auto-correct"])).is_null());
    assert_holds(text(&correction(&scratch, &scratch.hourly("ask"))["message"]), "refused access");
    assert!(server.requests().is_empty());
}

#[test]
fn a_reasoning_models_thoughts_are_not_its_answer() {
    let scratch = with_work("exit 3");
    let _server =
        model(&scratch, "<think>\nMaybe:\n```bash\necho a\n```\n</think>\n```bash\necho mended\n```");
    let id = correction(&scratch, &scratch.hourly("work"))["proposal"].to_string();
    assert_eq!(scratch.ok(&["proposal", "show", &id])["runs"][0]["output"], "mended\n");
}
