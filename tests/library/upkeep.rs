use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::plugins::{EVALUATE, code};
use crate::support::{Scratch, assert_holds, skill_text, text};

fn store(action: serde_json::Value) -> String {
    let mut request = json!({"capability": "notes", "table": "lines"});
    request.as_object_mut().unwrap().extend(action.as_object().unwrap().clone());
    request.to_string()
}

#[test]
fn a_backup_taken_while_an_agent_works_restores_all_but_consent() {
    let (old, new) = (Scratch::new(), Scratch::new());
    let folder = old.plugin("keeper", "", EVALUATE);
    symlink("/nowhere", folder.join("dangling")).unwrap();
    old.output("keeper", code("fs.writeFileSync('state', 'kept'); return 'ok'"));
    old.ok(&["allow", "keeper", "--host", "private.example"]);
    old.call_with_input(&["secret", "set", "keeper", "TOKEN"], b"a-secret");
    symlink(
        old.write("far/SKILL.md", skill_text("linked", "")).parent().unwrap(),
        old.deck.join("cerebellum/linked"),
    )
    .unwrap();
    old.plugin("binned", "", "return 1;");
    old.ok(&["remove", "binned"]);
    old.ok(&[
        "store",
        &store(json!({"action": "create_table", "columns": [{"name": "line", "type": "TEXT"}]})),
    ]);
    old.ok(&["store", &store(json!({"action": "upsert", "data": {"line": "first"}}))]);
    let mut agent = old.mcp();
    agent
        .call_json("capsule_store", json!({"name": "plan", "capsule_text": "The plan.", "allow_thin": true}));
    agent.call_json("skill_create", json!({"skill_md": skill_text("idea", "")}));

    let file = old.root.join("deck.zip");
    let path = file.to_str().unwrap();
    assert_holds(text(&old.ok(&["backup", path])["note"]), "may hold secrets");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_holds(&old.fails(&["backup", path]), "already exists");
    agent.close();
    assert_holds(&old.fails(&["backup", "--restore", path]), "not empty");

    new.ok(&["list"]);
    new.ok(&["backup", "--restore", path]);
    assert_eq!(
        new.output("keeper", code("return fs.readFileSync('state') + process.env.TOKEN")),
        "keptundefined"
    );
    assert_eq!(new.ok(&["show", "keeper"])["grants"], json!([]));
    assert_eq!(new.ok(&["history", "keeper"]), old.ok(&["history", "keeper"]));
    assert!(new.listed("linked").is_some() && new.deck.join("cerebellum/keeper/dangling").is_symlink());
    new.ok(&["restore", "binned"]);
    assert_eq!(new.ok(&["store", &store(json!({"action": "query"}))])["rows"][0]["line"], "first");
    assert_eq!(new.ok(&["capsule", "fetch", "--name", "plan"])["capsule_text"], "The plan.");
    new.ok(&["proposal", "accept", "1"]);
}

#[test]
fn a_damaged_backup_changes_nothing() {
    let (old, new) = (Scratch::new(), Scratch::new());
    let file = old.root.join("deck.zip");
    old.ok(&["backup", file.to_str().unwrap()]);
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[2000..2100].fill(0);
    std::fs::write(&file, bytes).unwrap();
    assert_holds(&new.fails(&["backup", "--restore", file.to_str().unwrap()]), "Nothing was changed");
    assert_eq!(new.home.read_dir().unwrap().count(), 1);
    new.ok(&["list"]);
}

#[test]
fn the_doctor_names_what_is_wrong_and_the_fix() {
    let scratch = Scratch::new();
    assert_eq!(scratch.ok(&["doctor"])["sandbox"]["confined"], true);
    scratch.write(scratch.deck.join("config.toml"), "[run\n");
    scratch.write(scratch.deck.join("capdeck.db"), "garbage ".repeat(1000));
    let (status, report) = scratch.call(&["doctor"]);
    let about = |subject| {
        report["checks"].as_array().unwrap().iter().find(|check| check["subject"] == subject).unwrap()["text"]
            .clone()
    };
    assert_eq!(status, 1);
    assert_holds(text(&about("settings")), "line 1");
    assert_holds(text(&about("database")), "capdeck backup --restore");
}

#[test]
fn a_damaged_index_rebuilds_itself() {
    let scratch = Scratch::new();
    scratch.plugin("sturdy", "", "return 1;");
    let file = scratch.deck.join("cache/index.db");
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[4096..].fill(0xAB);
    std::fs::write(&file, bytes).unwrap();
    assert!(scratch.listed("sturdy").is_some());
}
