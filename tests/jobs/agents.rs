//! The `schedule` tool: an agent proposes, and the person decides.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, eventually, text};
use crate::with_work;

fn create() -> Value {
    json!({"action": "create", "name": "Nightly", "cap_name": "chores", "cron": "0 3 * * *"})
}

fn act(action: &str, id: impl serde::Serialize) -> Value {
    json!({"action": action, "id": id})
}

#[test]
fn an_agents_job_waits_and_cannot_be_run_until_it_is_accepted_once() {
    let scratch = with_work("echo ran");
    let mut agent = scratch.mcp();
    let created = agent.call_json("schedule", create());
    let (id, proposal) = (&created["id"], created["proposal_id"].to_string());
    assert!(text(id).starts_with("sched-nightly-"));
    assert_eq!((&created["status"], &created["script_name"]), (&json!("pending"), &json!("work")));
    assert!(scratch.jobs().is_empty());
    assert_holds(&agent.call("schedule", act("run", id)).unwrap_err(), "until the person accepts");
    let decide = json!({"id": created["proposal_id"], "decision": "accept"});
    assert_eq!(agent.call_json("cap_proposal_decide", decide)["status"], "pending");

    assert_eq!(scratch.ok(&["proposal", "show", &proposal])["scheduled"]["body"], "echo ran");
    let accept = || scratch.call(&["proposal", "accept", &proposal]).0;
    let statuses =
        std::thread::scope(|scope| [scope.spawn(accept), scope.spawn(accept)].map(|one| one.join().unwrap()));
    assert_eq!((statuses.iter().sum::<i32>(), scratch.jobs().len()), (1, 1));
    assert_eq!(scratch.ok(&["history", "chores"]).as_array().unwrap().len(), 1);

    assert_eq!(
        agent.call_json("schedule", act("run", id)),
        json!({"status": "running", "id": id, "mode": "bash"})
    );
    eventually("the result", || {
        agent.call_json("schedule", json!({"action": "list"}))["jobs"][0]["last_result"]["output"] == "ran\n"
    });
}

#[test]
fn a_prompt_is_no_job() {
    let scratch = with_work("true");
    let mut agent = scratch.mcp();
    for request in [
        json!({"action": "create", "name": "x", "cron": "* * * * *", "mode": "bash", "prompt": "echo hi"}),
        json!({"action": "create", "name": "x", "cron": "* * * * *", "mode": "agent", "cap_name": "chores"}),
        json!({"action": "run", "mode": "bash", "prompt": "echo hi"}),
    ] {
        assert_holds(&agent.call("schedule", request).unwrap_err(), "unconfined agent or shell");
    }
    assert_eq!(scratch.ok(&["proposal", "list"]), json!([]));
}

#[test]
fn the_persons_job_is_neither_deleted_nor_run_while_paused_whatever_the_setting() {
    let scratch = with_work("true");
    scratch.write(scratch.deck.join("config.toml"), "review_agent_changes = false\n");
    let (id, mut agent) = (scratch.hourly("work"), scratch.mcp());
    scratch.ok(&["job", "pause", &id]);
    assert_holds(&agent.call("schedule", act("run", &id)).unwrap_err(), "is paused");
    let asked = agent.call_json("schedule", act("delete", &id));
    assert_eq!((&asked["status"], scratch.jobs().len()), (&json!("pending"), 1));
    assert_eq!(agent.call_json("schedule", act("delete", &id)), asked);
    scratch.ok(&["proposal", "accept", &asked["proposal_id"].to_string()]);
    assert!(scratch.jobs().is_empty());

    let own = agent.call_json("schedule", create());
    assert_eq!((&own["status"], scratch.jobs().len()), (&json!("created"), 1));
    assert_eq!(agent.call_json("schedule", act("delete", &own["id"]))["status"], "deleted");
    assert!(scratch.jobs().is_empty());
}

#[test]
fn a_job_that_waits_can_be_withdrawn() {
    let scratch = with_work("true");
    let mut agent = scratch.mcp();
    let created = agent.call_json("schedule", create());
    assert_eq!(agent.call_json("schedule", json!({"action": "list"}))["pending"][0]["id"], created["id"]);
    assert_eq!(agent.call_json("schedule", act("delete", &created["id"]))["status"], "deleted");
    assert_eq!(scratch.ok(&["proposal", "list"])[0]["status"], "rejected");
}

#[test]
fn the_script_that_was_reviewed_is_the_one_scheduled() {
    let scratch = with_work("echo old");
    let proposal = scratch.mcp().call_json("schedule", create())["proposal_id"].to_string();
    let file = scratch.deck.join("caps/chores/CAP.md");
    scratch.write(&file, std::fs::read_to_string(&file).unwrap().replace("echo old", "echo newer"));
    assert_holds(&scratch.fails(&["proposal", "accept", &proposal]), "changed on disk");
    assert_eq!(scratch.ok(&["proposal", "refresh", &proposal])["scheduled"]["body"], "echo newer");
    scratch.ok(&["proposal", "accept", &proposal]);
    assert_eq!(scratch.jobs().len(), 1);
}

#[test]
fn a_draft_can_be_scheduled_and_its_job_waits_for_it() {
    let scratch = Scratch::new();
    let mut agent = scratch.mcp();
    let scripts = json!([{"name": "work", "kind": "handler", "runtime": "bash", "body": "echo ran"}]);
    let cap = agent.call_json("save_cap", json!({"name": "chores", "description": "D", "scripts": scripts}));
    let job = agent.call_json("schedule", create());
    let accept = |receipt: &Value| scratch.call(&["proposal", "accept", &receipt["proposal_id"].to_string()]);
    assert_holds(&accept(&job).1.to_string(), "accept that first");
    assert_eq!((accept(&cap).0, accept(&job).0), (0, 0));
    assert_eq!(scratch.ok(&["job", "run", text(&job["id"])])["output"], "ran\n");
}
