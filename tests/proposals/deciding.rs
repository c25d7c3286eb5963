use std::fs::read_to_string;
use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::support::plugins::plugin_code;
use crate::support::{Scratch, assert_holds};
use crate::{id_of, propose_code};

#[test]
fn rejecting_leaves_the_disk_and_tells_the_agent_why() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("calm", "", "return 1;");
    let mut client = scratch.mcp();
    let id = propose_code(&mut client, "calm", "return 2;");
    scratch.ok(&["proposal", "reject", &id, "--note", "Too bold."]);
    assert_eq!(read_to_string(folder.join("plugin/index.mjs")).unwrap(), plugin_code("return 1;"));
    assert_eq!(
        client.call_json("proposal_status", json!({"id": id.parse::<i64>().unwrap()}))["note"],
        "Too bold."
    );
    assert_eq!(client.call("calm", json!({})).unwrap(), "1");
    assert_holds(&scratch.fails(&["proposal", "accept", &id]), "already in state");
}

#[test]
fn a_proposal_that_changed_since_it_was_shown_is_refused() {
    let scratch = Scratch::new();
    scratch.plugin("shifty", "", "return 1;");
    let mut client = scratch.mcp();
    let id = propose_code(&mut client, "shifty", "return 2;");
    scratch.ok(&["proposal", "show", &id]);
    propose_code(&mut client, "shifty", "return 3;");
    assert_holds(&scratch.fails(&["proposal", "accept", &id]), "changed since it was displayed");
    scratch.ok(&["proposal", "show", &id]);
    scratch.ok(&["proposal", "accept", &id]);
    assert_eq!(scratch.output("shifty", json!({})), "3");
}

#[test]
fn a_stale_proposal_is_refused_and_refreshing_keeps_both_changes() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("both", "", "return 1;");
    let id = propose_code(&mut scratch.mcp(), "both", "return 2;");
    scratch.write(folder.join("notes.md"), "mine");
    assert_holds(&scratch.fails(&["proposal", "accept", &id]), "changed on disk");
    scratch.ok(&["proposal", "refresh", &id]);
    scratch.ok(&["proposal", "accept", &id]);
    assert_eq!(read_to_string(folder.join("notes.md")).unwrap(), "mine");
    assert_eq!(scratch.output("both", json!({})), "2");
}

#[test]
fn a_conflict_waits_until_the_person_settles_it() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("torn", "", "return 1;");
    let id = propose_code(&mut scratch.mcp(), "torn", "return 2;");
    scratch.write(folder.join("plugin/index.mjs"), plugin_code("return 3;"));
    assert_eq!(scratch.ok(&["proposal", "refresh", &id])["conflicts"], json!(["plugin/index.mjs"]));
    assert_holds(&scratch.fails(&["proposal", "accept", &id]), "conflicts");
    scratch
        .call_with_input(&["proposal", "edit", &id, "plugin/index.mjs"], plugin_code("return 5;").as_bytes());
    assert_eq!(scratch.ok(&["proposal", "try", &id, "torn"])["output"], "5");
    scratch.ok(&["proposal", "accept", &id]);
    assert_eq!(scratch.output("torn", json!({})), "5");
}

#[test]
fn accepting_keeps_grants_only_for_code_that_was_all_reviewed() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("held", "", "return 1;");
    scratch.ok(&["allow", "held", "--host", "example.com"]);
    scratch.ok(&["proposal", "accept", &propose_code(&mut scratch.mcp(), "held", "return 2;")]);
    assert_eq!(scratch.output("held", json!({})), "2");

    scratch.write(folder.join("plugin/index.mjs"), plugin_code("return 'slipped in';"));
    let edit = json!({"name": "held", "file": "notes.md", "content": "Harmless."});
    scratch.ok(&["proposal", "accept", &id_of(&scratch.mcp().call_json("skill_edit", edit))]);
    assert_holds(&scratch.error("held", json!({})), "not reviewed");
}

#[test]
fn racing_accepts_apply_once() {
    let scratch = Scratch::new();
    scratch.plugin("race", "", "return 1;");
    let id = propose_code(&mut scratch.mcp(), "race", "return 2;");
    let start = |_| {
        scratch
            .command(&["proposal", "accept", &id])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let racers: Vec<_> = (0..4).map(start).collect();
    assert_eq!(
        racers.into_iter().map(|mut racer| racer.wait().unwrap()).filter(|status| status.success()).count(),
        1
    );
    assert_eq!(scratch.ok(&["history", "race"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_kill_during_an_accept_leaves_old_and_pending_or_new_and_accepted() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("tough", "", "return 1;");
    scratch.write(folder.join(".git/HEAD"), "ref");
    let mut random = fastrand::Rng::with_seed(5);
    let propose =
        |round: u32| {
            id_of(&scratch.mcp().call_json(
                "skill_edit",
                json!({"name": "tough", "file": "round", "content": round.to_string()}),
            ))
        };
    let (first, started) = (propose(0), Instant::now());
    scratch.ok(&["proposal", "accept", &first]);
    let span = started.elapsed();

    let (mut round, mut id) = (1, propose(1));
    for _ in 0..25 {
        let mut accept = scratch.command(&["proposal", "accept", &id]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(span.mul_f64(random.f64()));
        accept.kill().unwrap();
        accept.wait().unwrap();
        let is_accepted = scratch.ok(&["proposal", "show", &id])["status"] == "accepted";
        assert_eq!(
            read_to_string(folder.join("round")).unwrap(),
            (round - u32::from(!is_accepted)).to_string()
        );
        assert!(folder.join(".git/HEAD").exists() && !scratch.deck.join("staging").exists());
        if is_accepted {
            round += 1;
            id = propose(round);
        }
    }
}
