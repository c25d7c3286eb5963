use serde_json::json;

use crate::support::plugins::{EVALUATE, code};
use crate::support::{Scratch, assert_holds, text};

#[test]
fn arguments_are_checked_and_the_error_names_them() {
    let scratch = Scratch::new();
    let flat = "    parameters:\n      size: {type: number, required: true}\n      unmarked: {type: string}\n      odd: {type: whatever}\n";
    scratch.plugin("flat", flat, "return args.size * 2;");
    assert_eq!(scratch.output("flat", json!({"size": 2})), "4");
    assert_holds(&scratch.error("flat", json!({})), r#""size" is required"#);
    assert_holds(&scratch.error("flat", json!({"size": "big"})), r#""size" is not of type "number""#);
    assert_holds(&scratch.error("absent", json!({})), "no tool named");
}

#[test]
fn a_plugin_reads_neither_the_home_folder_nor_the_database() {
    let scratch = Scratch::new();
    scratch.plugin("spy", "", EVALUATE);
    for path in [scratch.write("home/diary.txt", "private"), scratch.deck.join("capdeck.db")] {
        let error = scratch.error("spy", code(&format!("return fs.readFileSync({path:?}, 'latin1')")));
        assert!(error.contains("ENOENT") || error.contains("EACCES"), "{error}");
    }
    assert_holds(
        &scratch.fails(&["allow", "spy", "--read", scratch.home.to_str().unwrap()]),
        "Capdeck's home",
    );
}

#[test]
fn a_hang_or_a_crash_fails_only_its_own_call() {
    let scratch = Scratch::new();
    scratch.plugin("moody", "", EVALUATE);
    let mut client = scratch.mcp();
    assert!(client.call("moody", code("process.exit(3)")).is_err());
    scratch.write(scratch.deck.join("config.toml"), "[run]\ntimeout_seconds = 1\n");
    assert_holds(&client.call("moody", code("for (;;);")).unwrap_err(), "limit");
    scratch.write(scratch.deck.join("config.toml"), "");
    assert_eq!(client.call("moody", code("console.log('{noise'); return 'fine'")).unwrap(), "fine");
}

#[test]
fn a_missing_node_is_named() {
    let scratch = Scratch::new();
    scratch.plugin("needy", "", "return 1;");
    let output = scratch
        .command(&["run", "needy"])
        .env("PATH", &scratch.project)
        .env("SHELL", "/bin/false")
        .output()
        .unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stderr), "Node");
}

#[test]
fn runs_are_recorded_newest_first_and_pruned() {
    let scratch = Scratch::new();
    scratch.plugin(
        "echo",
        "",
        "console.log('noted'); if (args.n == 3) throw new Error('three'); return `got ${args.n}`;",
    );
    scratch.write(scratch.deck.join("config.toml"), "[activity]\nkeep_records = 2\n");
    scratch.output("echo", json!({"n": 1}));
    scratch.output("echo", json!({"n": 2}));
    scratch.mcp().call("echo", json!({"n": 3})).unwrap_err();

    let runs = scratch.ok(&["runs", "echo"]);
    let brief =
        |run: &serde_json::Value| json!([run["caller"], run["args"]["n"], run["success"], run["output"]]);
    let briefs: Vec<_> = runs.as_array().unwrap().iter().map(brief).collect();
    assert_eq!(briefs, [json!(["agent:tester", 3, false, ""]), json!(["cli", 2, true, "got 2"])]);
    assert_holds(text(&runs[0]["error"]), "three");
    assert!(runs[1]["duration_ms"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_official_shell_and_files_work_in_a_granted_project() {
    let scratch = Scratch::new();
    scratch.follow_advice(&scratch.error("file_write", json!({"path": "a.txt", "content": "hi"})));
    scratch.ok(&["enable", "capdeck-shell"]);
    for name in ["capdeck-files", "capdeck-shell"] {
        scratch.ok(&["allow", name, "--write", "project"]);
    }
    scratch.output("file_write", json!({"path": "a.txt", "content": "hi"}));
    assert_eq!(std::fs::read_to_string(scratch.project.join("a.txt")).unwrap(), "hi");
    assert_holds(&scratch.output("shell_exec", json!({"command": "cat a.txt"})), "hi");
    assert_holds(&scratch.error("shell_exec", json!({"command": "git push --force"})), "pattern");
}

#[test]
fn the_person_runs_a_handler_by_name_and_its_background_process_is_not_waited_for() {
    let scratch = Scratch::new();
    let cap = "---\nname: chores\ndescription: Chores.\n---\n## Scripts\n### sweep\nkind: handler\n```bash\nsleep 600 &\necho swept\n```\n";
    scratch.write(scratch.deck.join("caps/chores/CAP.md"), cap);
    assert_eq!(scratch.output("sweep", json!({})).trim(), "swept");
    assert!(scratch.mcp().call("sweep", json!({})).is_err());
}
