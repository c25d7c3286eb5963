//! Which files an agent may export to and import from, and that the person may name any.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use crate::Agent;
use crate::support::text;

#[test]
fn the_default_file_stays_in_the_exports_folder_and_replaces_nothing() {
    let mut agent = Agent::new();
    let exports = agent.scratch.deck.join("exports");
    for (workspace, stem) in [("", "all-2"), ("", "all-2"), ("../../My App", "my-app-2"), ("..", "unnamed-2")]
    {
        let result = agent.ok("export", json!({"workspace": workspace}));
        let path = Path::new(text(&result["path"]));
        assert_eq!(path.parent().unwrap(), exports);
        assert!(path.file_name().unwrap().to_str().unwrap().starts_with(stem), "{path:?}");
    }
    assert_eq!(fs::read_dir(exports).unwrap().count(), 4);
}

#[test]
fn an_agent_is_held_to_the_path_rules() {
    let mut agent = Agent::new();
    let exports = agent.scratch.deck.join("exports");
    let outside = agent.scratch.write("project/data.jsonl", "mine");
    agent.scratch.write("project/.moss/config.json", r#"{"allow_unsafe_paths": true}"#);
    agent.scratch.write(exports.join("sub/a.jsonl"), "");
    agent.scratch.write(exports.join("a.txt"), "");
    symlink(&outside, exports.join("link.jsonl")).unwrap();

    let mut refuses = |settings: &str, paths: &[&Path]| {
        agent.configure(settings);
        for path in paths {
            agent.fails("INVALID_REQUEST", "export", json!({"path": path}));
            agent.fails("INVALID_REQUEST", "import", json!({"path": path}));
        }
    };
    refuses("", &[&outside, Path::new("data.jsonl"), &exports.join("sub/a.jsonl")]);
    refuses(
        "allow_unsafe_paths = true",
        &[&exports.join("a.txt"), &exports.join("sub/../a.jsonl"), &exports.join("link.jsonl")],
    );
    agent.fails("INVALID_REQUEST", "export", json!({"path": outside}));
    assert_eq!(fs::read_to_string(&outside).unwrap(), "mine");

    agent.fails("INVALID_REQUEST", "import", json!({"path": ""}));
    let absent = exports.join("absent.jsonl");
    assert_eq!(
        agent.fails("NOT_FOUND", "import", json!({"path": absent}))["details"],
        json!({"path": absent})
    );
}

#[test]
fn the_persons_settings_open_more_folders() {
    let mut agent = Agent::new();
    let folder = agent.scratch.root.join("backups");
    for settings in [format!("allowed_paths = [{folder:?}]"), "allow_unsafe_paths = true".into()] {
        agent.configure(&settings);
        agent.ok("export", json!({"path": folder.join("a.jsonl")}));
        assert_eq!(agent.ok("import", json!({"path": folder.join("a.jsonl")}))["errors"], json!([]));
    }
}

#[test]
fn the_person_may_name_any_path() {
    let mut agent = Agent::new();
    agent.store(json!({"name": "a"}));
    agent.scratch.ok(&["capsule", "export", "-p", "../new/backup.txt"]);
    symlink(agent.scratch.root.join("new/backup.txt"), agent.scratch.project.join("link")).unwrap();
    assert_eq!(agent.scratch.ok(&["capsule", "import", "-p", "link", "-m", "rename"])["imported"], 1);
    agent.scratch.fails(&["capsule", "export", "-p", "."]);
    agent.scratch.fails(&["capsule", "import", "-p", "."]);
}
