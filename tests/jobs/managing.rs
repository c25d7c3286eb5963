//! Adding, running by hand, and what a job belongs to.

use serde_json::json;

use crate::support::{Scratch, assert_holds, text};
use crate::{handler, with_work};

#[test]
fn both_languages_run_and_a_bash_tool_runs_without_stopping_at_errors() {
    let scratch = Scratch::new();
    let tool = "### lax\nschema: {\"type\":\"object\"}\n\n```bash\nfalse\necho went on\n```\n\n";
    scratch.chores(&(handler("sum", "js", "async () => 1 + 2") + tool));
    assert_eq!(scratch.ok(&["job", "run", &scratch.hourly("sum")])["output"], "3");
    assert_eq!(scratch.ok(&["job", "run", &scratch.hourly("lax")])["output"], "went on\n");
    assert_holds(&scratch.fails(&["run", "lax"]), "status 1");
    assert_eq!(scratch.jobs()[0]["last_run"]["output"], "3");
    assert_eq!(scratch.ok(&["runs"])[1]["caller"], "job:lax");
}

#[test]
fn a_silent_success_is_the_last_result_but_no_activity() {
    let scratch = with_work("true");
    scratch.ok(&["job", "run", &scratch.hourly("work")]);
    assert_eq!(scratch.jobs()[0]["last_run"]["success"], true);
    assert_eq!(scratch.ok(&["runs"]), json!([]));
}

#[test]
fn long_output_is_cut_and_says_so() {
    let scratch = with_work("printf 'é%.0s' {1..20000}");
    let run = scratch.ok(&["job", "run", &scratch.hourly("work")]);
    assert_eq!(run["output"], "é".repeat(5000) + "\n[cut: 40000 bytes in all]");
}

#[test]
fn a_job_that_could_never_run_is_refused() {
    let scratch = Scratch::new();
    let needy = "### needy\nschema: {\"required\":[\"url\"]}\n\n```bash\necho $url\n```\n\n";
    scratch.chores(&(handler("work", "bash", "true") + needy));
    let refused = |script, options: &[&str]| {
        scratch.fails(&[&["job", "add", "chores", "--script", script], options].concat())
    };
    assert_holds(&refused("work", &["--cron", "61 * * * *"]), "not a cron pattern");
    assert_holds(&refused("work", &["--cron", "* * * * * *"]), "not a cron pattern");
    assert_holds(&refused("work", &["--cron", "0 0 30 2 *"]), "never comes");
    assert_holds(&refused("work", &["--every", "0"]), "at least 1 second");
    assert_holds(&refused("wrok", &["--every", "5"]), "It has: work, needy");
    assert_holds(&refused("needy", &["--every", "5"]), "needs the argument `url`");
    assert_holds(
        &refused("work", &["--every", "5", "--project", scratch.home.to_str().unwrap()]),
        "cannot be a project",
    );
    assert_eq!(scratch.call(&["job", "add", "chores"]).0, 2);
    assert!(scratch.jobs().is_empty());
}

#[test]
fn jobs_follow_their_cap_into_the_trash_and_back_and_a_namesake_gets_none() {
    let scratch = with_work("echo first");
    let id = scratch.hourly("work");
    scratch.ok(&["remove", "chores"]);
    assert!(scratch.jobs().is_empty());
    scratch.ok(&["restore", "chores"]);
    assert_eq!(scratch.ok(&["job", "run", &id])["output"], "first\n");

    scratch.ok(&["remove", "chores"]);
    scratch.chores(&handler("work", "bash", "echo second"));
    assert!(scratch.jobs().is_empty());
    assert_holds(&scratch.fails(&["job", "run", &id]), "There is no job");
}

#[test]
fn a_cap_deleted_by_hand_leaves_no_job_to_the_next_import() {
    let scratch = with_work("echo first");
    scratch.hourly("work");
    std::fs::remove_dir_all(scratch.deck.join("caps/chores")).unwrap();
    assert_holds(text(&scratch.jobs()[0]["problem"]), "is gone");
    scratch.chores(&handler("work", "bash", "echo second"));
    assert!(scratch.jobs().is_empty());
}

#[test]
fn a_disabled_cap_does_not_run_and_the_job_says_why() {
    let scratch = with_work("echo ran");
    let id = scratch.hourly("work");
    scratch.ok(&["disable", "chores"]);
    assert_holds(&scratch.fails(&["job", "run", &id]), "chores is disabled");
    assert_holds(text(&scratch.jobs()[0]["problem"]), "capdeck enable");
}

#[test]
fn a_job_has_only_the_project_that_was_picked_and_its_sandbox_applies() {
    let scratch = with_work("cat note.txt");
    scratch.write("project/note.txt", "from the project");
    scratch.ok(&["allow", "chores", "--read", "project"]);
    let picked = ["--every", "3600", "--project", "."];
    scratch.fails(&["job", "run", &scratch.hourly("work")]);
    assert_eq!(scratch.ok(&["job", "run", &scratch.job("work", &picked)])["output"], "from the project");
    scratch.fails(&["job", "run", &scratch.job("work", &[&picked[..], &["--sandbox", "strict"]].concat())]);
    let unconfined = scratch.job("work", &["--every", "3600", "--sandbox", "none"]);
    assert_holds(&scratch.fails(&["job", "run", &unconfined]), "--unconfined");
}

#[test]
fn a_trusted_projects_cap_runs_from_anywhere() {
    let scratch = Scratch::new();
    let scripts = handler("work", "bash", "echo ran");
    scratch.write(
        "other/.claude/caps/chores/CAP.md",
        format!("---\nname: chores\ndescription: D\n---\n## Scripts\n{scripts}"),
    );
    scratch.ok(&["project", "trust", scratch.root.join("other").to_str().unwrap()]);
    assert_eq!(scratch.ok(&["job", "run", &scratch.hourly("work")])["output"], "ran\n");
    assert_eq!(scratch.mcp().call_json("schedule", json!({"action": "list"}))["count"], 0);
}
