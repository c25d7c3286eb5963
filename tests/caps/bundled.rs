//! The caps that come with Capdeck, and the examples in its skill and manual.

use std::process::Command;

use serde_json::json;

use crate::server::Server;
use crate::support::{Scratch, assert_holds};
use crate::{output, result};

#[test]
fn they_are_official_and_pass_every_check() {
    let scratch = Scratch::new();
    for cap in scratch.ok(&["list", "--kind", "cap"]).as_array().unwrap() {
        assert_eq!(cap["origin"], "official");
        let report = scratch.ok(&["check", cap["path"].as_str().unwrap()]);
        assert_eq!(report["imported"][0]["warnings"], json!([]));
    }
}

#[test]
fn the_queue_hands_out_the_most_urgent_task_once() {
    let scratch = Scratch::new();
    let call = |tool, args| result(&scratch, tool, args);
    call("queue_add", json!({"task": "later"}));
    let urgent = call("queue_add", json!({"task": "now", "priority": 5}));
    let taken = [(); 3].map(|()| call("queue_take", json!({"worker": "me"}))["task"].clone());
    assert_eq!(taken, [json!("now"), json!("later"), json!(null)]);
    assert_eq!(call("queue_finish", urgent.clone())["status"], "done");
    assert_holds(&scratch.fails(&["run", "queue_finish", &urgent.to_string()]), "is not taken");
    assert_eq!(call("queue_clear", json!({})), json!({"deleted": 1}));
    assert_eq!(call("queue_list", json!({}))["tasks"][0]["task"], "later");
}

#[test]
fn page_changes_reports_lines() {
    let page = |price: &str| {
        ("200 OK", format!("<h1>Shop</h1><script>let t = '{price}'</script><p>Tea &amp; <b>{price}</b></p>"))
    };
    let server = Server::start(vec![page("3"), page("4"), ("500 Oops", String::new()), page("4")]);
    let scratch = Scratch::new();
    scratch.ok(&["allow", "page_changes", "--host", &server.address]);
    let args = json!({"url": format!("http://{}/", server.address)});
    assert_eq!(result(&scratch, "page_changes", args.clone()), json!({"first_look": true, "lines": 2}));
    let changes = result(&scratch, "page_changes", args.clone());
    assert_eq!((&changes["added"], &changes["removed"]), (&json!(["Tea & 4"]), &json!(["Tea & 3"])));
    assert_holds(&scratch.fails(&["run", "page_changes", &args.to_string()]), "did not load");
    assert_eq!(result(&scratch, "page_changes", args)["changed"], false);
}

#[test]
fn repo_pulse_reads_the_project_once_allowed() {
    let scratch = Scratch::new();
    scratch.write("project/notes.txt", "x");
    let commit = "git init -q && git add . && git -c user.name=Tester -c user.email=t@example.com commit -qm 'Add notes'";
    assert!(
        Command::new("sh")
            .args(["-c", commit])
            .current_dir(&scratch.project)
            .env("HOME", &scratch.home)
            .status()
            .unwrap()
            .success()
    );
    assert_holds(&scratch.fails(&["run", "repo_pulse"]), "capdeck allow repo_pulse --read project");
    scratch.ok(&["allow", "repo_pulse", "--read", "project"]);
    let pulse = output(&scratch, "repo_pulse", json!({"days": 3}));
    for part in ["last 3 days: 1", "Add notes", "1 Tester", "1 notes.txt"] {
        assert_holds(&pulse, part);
    }
}

#[test]
fn the_examples_in_the_skill_and_the_manual_run() {
    let scratch = Scratch::new();
    for page in [
        include_str!("../../bundled/official/cerebellum/capdeck-caps/SKILL.md"),
        include_str!("../../docs/caps.md"),
    ] {
        let example = page.split("````").nth(1).unwrap().strip_prefix("markdown\n").unwrap();
        let report = scratch.ok(&["import", scratch.write("CAP.md", example).to_str().unwrap()]);
        assert_eq!(report["imported"][0]["warnings"], json!([]));
    }
    result(&scratch, "shelve_link", json!({"url": "u", "note": "it's good"}));
    assert_eq!(result(&scratch, "count_links", json!({"word": "it's"})), json!([{"links": 1}]));
    assert_eq!(result(&scratch, "count_words", json!({"text": "one two three"})), json!({"words": 3}));
}
