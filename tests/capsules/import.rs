//! Export and import in Moss's JSONL.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::text;
use crate::{Agent, TEXT, assert_has, column, record};

fn exported(agent: &mut Agent, options: Value) -> Vec<Value> {
    let result = agent.ok("export", options);
    let path = text(&result["path"]);
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    let mut lines: Vec<Value> =
        fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines.remove(0),
        json!({"_moss_export": true, "schema_version": "1.0", "exported_at": result["exported_at"]})
    );
    assert_eq!(result["count"], lines.len());
    lines
}

fn named(id: &str, name: &str) -> Value {
    record(id, json!({"name_raw": name}))
}

#[test]
fn export_then_import_reproduces_every_field() {
    let full = json!({
        "id": "B", "workspace_raw": " Mixed  Case", "workspace_norm": "mixed case", "name_raw": "Ünï", "name_norm": "ünï",
        "title": "\"T\" <&>", "capsule_text": "\u{feff}a\r\nb\0 认\u{2028}", "capsule_chars": 9, "tokens_estimate": 4,
        "tags": ["b", " a", "b"], "source": "", "run_id": "r", "phase": "p", "role": "o",
        "created_at": 10, "updated_at": 30, "deleted_at": 20,
    });
    let bare = json!({
        "id": "A", "workspace_raw": "w", "workspace_norm": "w", "name_raw": null, "name_norm": null, "title": null,
        "capsule_text": "x", "capsule_chars": 1, "tokens_estimate": 2, "tags": null, "source": null, "run_id": null,
        "phase": null, "role": null, "created_at": 10, "updated_at": 10, "deleted_at": null,
    });
    let mut first = Agent::new();
    first.store(json!({"name": "made here", "tags": ["t"]}));
    first.import(&[full.clone(), bare.clone()], json!({}));
    let records = exported(&mut first, json!({"include_deleted": true}));
    assert_eq!(records[..2], [bare.clone(), full]);
    assert_eq!(exported(&mut first, json!({})).len(), 2);
    assert_eq!(exported(&mut first, json!({"workspace": "W"})), [bare]);

    for mode in ["error", "replace", "rename"] {
        let mut second = Agent::new();
        let result = second.import(&records, json!({"mode": mode}));
        assert_has(&result, json!({"imported": 3, "skipped": 0, "kept_deleted": 1, "errors": []}));
        assert_eq!(exported(&mut second, json!({"include_deleted": true})), records);
    }
}

#[test]
fn derived_fields_are_recomputed_however_the_file_was_saved() {
    let line = record(
        "one",
        json!({"name_raw": "A  B", "name_norm": "wrong", "capsule_chars": 1, "phase": " ", "extra": 1}),
    );
    let content = format!("\u{feff}\r\n{line}\r\n  \r\n");
    let utf16: Vec<u8> = content.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [content.as_bytes(), &utf16] {
        let mut agent = Agent::new();
        let path = agent.scratch.write(agent.export_file(&[]), bytes);
        assert_eq!(agent.ok("import", json!({"path": path}))["imported"], 1);
        assert_has(
            &agent.ok("fetch", json!({"name": "a b"})),
            json!({"capsule_chars": TEXT.len(), "phase": null}),
        );
    }
}

#[test]
fn every_bad_line_is_reported_and_nothing_stored() {
    let mut agent = Agent::new();
    agent.import(&[named("held", "held")], json!({}));
    let lines = [
        named("good", "good").to_string(),
        "{not json".into(),
        String::new(),
        record("", json!({})).to_string(),
        record("x", json!({"workspace_raw": null})).to_string(),
        record("x", json!({"capsule_text": ""})).to_string(),
        named("held", "new").to_string(),
        named("new", "HELD").to_string(),
        named("good", "twice").to_string(),
        record("x", json!({"capsule_text": "x".repeat(1 << 20)})).to_string(),
    ];
    let content = [lines.join("\n").as_bytes(), b"\n{\"id\": \"caf\xe9\"}"].concat();
    let path = agent.scratch.write(agent.export_file(&[]), content);
    let result = agent.ok("import", json!({"path": path}));
    assert_eq!(column(&result["errors"], "line").join(" "), "2 4 5 6 7 8 9 10 11");
    assert_eq!(
        column(&result["errors"], "code").join(" "),
        "PARSE_ERROR INVALID_RECORD INVALID_RECORD INVALID_RECORD ID_COLLISION NAME_COLLISION ID_COLLISION READ_ERROR PARSE_ERROR"
    );
    assert_has(&result["errors"][5], json!({"id": "new", "name": "HELD"}));
    for mode in ["error", "replace", "rename"] {
        assert_eq!(agent.ok("import", json!({"path": path, "mode": mode}))["imported"], 0);
        assert_eq!(agent.names("inventory", json!({})), "held");
    }
    agent.fails("INVALID_REQUEST", "import", json!({"path": path, "mode": "merge"}));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let mut agent = Agent::new();
    let path = agent.export_file(&[]);
    fs::File::create(&path).unwrap().set_len((25 << 20) + 1).unwrap();
    let error = agent.fails("FILE_TOO_LARGE", "import", json!({"path": path}));
    assert_eq!(error["details"], json!({"max_bytes": 25 << 20, "actual_bytes": (25 << 20) + 1}));
}

#[test]
fn replace_overwrites_by_id_or_name_and_keeps_history() {
    let mut agent = Agent::new();
    let gone = record("3", json!({"name_raw": "c", "deleted_at": 5}));
    agent.import(&[named("1", "a"), named("2", "b"), gone], json!({}));
    let ambiguous = agent.import(&[named("9", "fine"), named("1", "b")], json!({"mode": "replace"}));
    assert_has(&ambiguous["errors"][0], json!({"line": 2, "code": "AMBIGUOUS_COLLISION"}));

    let by_name = record("other", json!({"name_raw": "B", "capsule_text": "new"}));
    assert_eq!(
        agent.import(&[named("1", "z"), by_name, named("4", "c")], json!({"mode": "replace"}))["imported"],
        3
    );
    assert_eq!(column(&agent.ok("inventory", json!({}))["items"], "id"), ["4", "2", "1"]);
    assert_eq!(agent.text_of("b"), "new");
    assert_eq!(agent.names("history", json!({"id": "1"})), "z a");
}

#[test]
fn rename_finds_a_free_id_and_name() {
    let mut agent = Agent::new();
    agent.import(&[named("1", "Auth"), named("2", "auth-2")], json!({}));
    let deleted = record("4", json!({"name_raw": "Auth", "deleted_at": 5}));
    agent.import(&[named("1", "Auth"), named("3", "AUTH"), deleted], json!({"mode": "rename"}));
    assert_eq!(agent.names("inventory", json!({"include_deleted": true})), "Auth auth-3 auth-1 auth-2 Auth");
    assert_eq!(text(&agent.ok("fetch", json!({"name": "auth-1"}))["id"]).len(), 26);
}

#[test]
fn deleted_capsules_come_back_by_rename_or_restore_deleted() {
    for (options, names) in
        [(json!({"mode": "rename"}), "gone kept kept-1"), (json!({"restore_deleted": true}), "gone kept")]
    {
        let mut agent = Agent::new();
        agent.store(json!({"name": "kept"}));
        agent.store(json!({"name": "gone"}));
        agent.ok("delete", json!({"name": "gone"}));
        let path = agent.ok("export", json!({"include_deleted": true}))["path"].take();
        assert_has(
            &agent.ok("import", crate::with(json!({"path": path}), options)),
            json!({"restored": 1, "kept_deleted": 0}),
        );
        let mut active = column(&agent.ok("list", json!({}))["items"], "name");
        active.sort();
        assert_eq!(active.join(" "), names);
    }
}
