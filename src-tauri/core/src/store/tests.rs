//! The store's rules, on real files in a scratch home.

use serde_json::{Value, json};

use super::browse::{Sheet, TableView};
use super::*;

struct Scratch {
    home: Home,
    _folder: tempfile::TempDir,
}

fn scratch() -> Scratch {
    let folder = tempfile::tempdir().unwrap();
    Scratch { home: Home::at(folder.path()).unwrap(), _folder: folder }
}

fn statements(cap: &str, sql: &str) -> Vec<Statement> {
    let text = format!(
        "---\nname: {cap}\ndescription: x\n---\n## Scripts\n### a\n```js\n() => 1\n```\n## Database\n```sql\n{sql}\n```\n"
    );
    capdeck_formats::cap::parse(&text, None).unwrap().cap.unwrap().database
}

impl Scratch {
    fn at(&self, cap: &str, sql: &str) -> Location {
        let file = self.home.path().join(cap).join(Location::FILE_NAME);
        Location { cap: cap.into(), file, declared: Some(statements(cap, sql)), is_guest: false }
    }

    fn store(&self, sql: &str) -> Store {
        Store::open(&self.home, self.at("demo", sql)).unwrap()
    }
}

fn attempt(store: &Store, action: &str, mut params: Value) -> Result<Value> {
    params["action"] = action.into();
    params.as_object_mut().unwrap().entry("table").or_insert("t".into());
    store.perform(&serde_json::from_value(params).unwrap())
}

#[track_caller]
fn done(store: &Store, action: &str, params: Value) -> Value {
    attempt(store, action, params).unwrap()
}

#[track_caller]
fn assert_fails(store: &Store, action: &str, params: Value, cause: &str) {
    let message = attempt(store, action, params).unwrap_err().message;
    assert!(message.contains(cause), "{message}");
}

fn column(result: &Value, name: &str) -> Value {
    result["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn upsert_matches_on_id_then_on_a_unique_column() {
    let scratch = scratch();
    let store = scratch.store("");
    let columns = r#"[{"name":"key","type":"text","primary_key":true},{"name":"a","type":"TEXT"},{"name":"order","type":"REAL"}]"#;
    assert_eq!(
        done(&store, "create_table", json!({"columns": columns})),
        json!({"status": "created", "table": "demo.t"})
    );
    done(&store, "create_table", json!({"columns": [{"name": "other", "type": "TEXT"}]}));
    let upsert = |data: Value| done(&store, "upsert", json!({"data": data}))["id"].clone();
    assert_eq!(upsert(json!({"key": "x", "a": [1], "created_at": "2020-01-01"})), 1);
    assert_eq!(upsert(json!(r#"{"key":"x","order":1.5}"#)), 1);
    assert_eq!(upsert(json!({"id": 12, "key": "y"})), 12);
    assert_eq!(upsert(json!({"id": 12, "a": "only this"})), 12);
    assert_eq!(upsert(json!({"id": 99, "key": "y"})), 12);
    let found = done(&store, "query", json!({}));
    assert_eq!(
        (column(&found, "key"), column(&found, "a")),
        (json!(["y", "x"]), json!(["only this", "[1]"]))
    );
    assert_eq!(
        (&found["rows"][1]["order"], &found["rows"][1]["created_at"]),
        (&json!(1.5), &json!("2020-01-01"))
    );
    assert_fails(&store, "upsert", json!({"data": {"other": 1}}), "no column named \"other\"");
    assert_fails(
        &store,
        "create_table",
        json!({"columns": [{"name": "id", "type": "TEXT"}]}),
        "duplicate column name",
    );
    assert_fails(&store, "query", json!({"table": "missing"}), "does not exist");
}

#[test]
fn queries_page_order_claim_and_delete() {
    let scratch = scratch();
    let store = scratch.store("CREATE TABLE cap_demo__t (n INTEGER, taken INTEGER DEFAULT 0)");
    for n in [3, 1, 2] {
        done(&store, "upsert", json!({"data": {"n": n}}));
    }
    let page = done(&store, "query", json!({"limit": "2", "where": "", "args": "[]"}));
    assert_eq!(column(&page, "id"), json!([3, 2]));
    assert_eq!(
        (&page["total"], &page["has_more"], &page["next_offset"]),
        (&json!(3), &json!(true), &json!(2))
    );
    let listed = "n IN (SELECT value FROM json_each(?)) -- note";
    let ordered = done(&store, "query", json!({"where": listed, "args": [[1, 3]], "order": "n ASC"}));
    assert_eq!(column(&ordered, "n"), json!([1, 3]));
    let claim = json!({"where": "taken = 0 AND n > 2", "set": {"taken": 1}, "returning": ["n", "taken"]});
    assert_eq!(
        done(&store, "claim_and_read", claim.clone()),
        json!({"claimed": true, "row": {"n": 3, "taken": 1}})
    );
    assert_eq!(done(&store, "claim_and_read", claim), json!({"claimed": false}));
    assert_fails(&store, "delete", json!({"where": " /* */ "}), "`where` is required");
    assert_eq!(done(&store, "delete", json!({"where": "1=1"})), json!({"affected": 3, "status": "ok"}));
}

#[test]
fn quotas_stop_growth_but_not_updates() {
    let scratch = scratch();
    let full = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 10000) SELECT n, '' AS text FROM c";
    let store = scratch.store(&format!("CREATE TABLE cap_demo__t AS {full}"));
    assert_fails(&store, "upsert", json!({"data": {"n": 0}}), "quota exceeded");
    done(&store, "upsert", json!({"data": {"id": 1, "text": "é".repeat(32_768)}}));
    let long = json!({"data": {"id": 1, "text": "x".repeat(65_537)}});
    assert_fails(&store, "upsert", long, "cell \"text\" exceeds 65536 byte limit");
    assert_eq!(done(&store, "query", json!({"limit": 5000}))["count"], 1000);
    let create = |n: u32| json!({"table": format!("t{n}"), "columns": [{"name": "a", "type": "TEXT"}]});
    for n in (1..10).chain([1]) {
        done(&store, "create_table", create(n));
    }
    assert_fails(&store, "create_table", create(10), "quota exceeded");
    assert_eq!(done(&store, "list_tables", json!({}))["tables"][0]["row_count"], 10_000);
}

#[test]
fn a_changed_database_section_adds_and_keeps() {
    let scratch = scratch();
    let first = "CREATE TABLE cap_demo__t (key TEXT PRIMARY KEY, old TEXT) WITHOUT ROWID; CREATE TABLE cap_demo__log (key);
        CREATE TRIGGER note AFTER INSERT ON cap_demo__t BEGIN INSERT INTO cap_demo__log (key) VALUES (new.key); END;";
    assert_eq!(done(&scratch.store(first), "upsert", json!({"data": {"key": "a", "old": "kept"}}))["id"], 1);
    let store = scratch.store(
        "CREATE TABLE cap_demo__t (key TEXT PRIMARY KEY, mail TEXT NOT NULL UNIQUE, n INTEGER DEFAULT 7);
         CREATE INDEX by_n ON cap_demo__t (n); CREATE VIEW cap_demo__keys AS SELECT key FROM cap_demo__t",
    );
    done(&store, "upsert", json!({"data": {"key": "b", "mail": "m"}}));
    assert_eq!(done(&store, "upsert", json!({"data": {"mail": "m", "n": 8}}))["id"], 2);
    let found = done(&store, "query", json!({}));
    assert_eq!((column(&found, "old"), column(&found, "n")), (json!([null, "kept"]), json!([8, 7])));
    assert!(found["rows"][1]["created_at"].is_string());
    assert_eq!(column(&done(&store, "query", json!({"table": "log"})), "key"), json!(["a"]));
    assert_eq!(done(&store, "query", json!({"table": "keys"}))["total"], 2);
}

#[test]
fn bad_sql_is_reported_at_its_line() {
    let sql = "CREATE TABLE cap_demo__t (a);\nCREATE INDEX i ON cap_demo__t (b);";
    let problem = check_statements("demo", &statements("demo", sql)).unwrap_err();
    assert_eq!(problem.line, Some(13));
    assert!(problem.cause.contains("no such column"), "{problem:?}");
    let on_catalogue = "CREATE TRIGGER x AFTER INSERT ON capdeck_tables BEGIN SELECT 1; END";
    assert!(check_statements("demo", &statements("demo", on_catalogue)).is_err());
}

#[test]
fn a_guest_never_reaches_config() {
    let scratch = scratch();
    let sql = "CREATE TABLE cap_demo__config (key, value); CREATE TABLE cap_demo__t (a);
        CREATE VIEW cap_demo__v AS SELECT value FROM cap_demo__config";
    let owner = scratch.store(sql);
    done(&owner, "upsert", json!({"table": "config", "data": {"key": "bot_token", "value": "hush"}}));
    let mut shown = json!(["hush", "hushed", 12345678, {"url": "/bot12345678/send"}]);
    done(&owner, "upsert", json!({"table": "config", "data": {"key": "apiKey", "value": 12345678}}));
    assert_eq!(owner.mask([&mut shown]).unwrap(), 3);
    assert_eq!(shown, json!([MASK, "hushed", MASK, {"url": "/bot[secret]/send"}]));
    let at = Location { is_guest: true, ..scratch.at("demo", sql) };
    let guest = Store::open(&scratch.home, at.clone()).unwrap();
    done(&guest, "upsert", json!({"data": {"a": 1}}));
    assert_eq!(done(&guest, "list_tables", json!({}))["count"], 1);
    assert_fails(&guest, "query", json!({"table": "config"}), "no other cap");
    assert_fails(&guest, "query", json!({"table": "v"}), "in reach");
    assert_fails(&guest, "query", json!({"where": "(SELECT value FROM CAP_DEMO__CONFIG) > 'a'"}), "in reach");
    assert_fails(&guest, "query", json!({"where": "(SELECT sql FROM sqlite_master) > 'a'"}), "in reach");
    assert_fails(&guest, "delete", json!({"where": "1); DROP TABLE cap_demo__t; --"}), "one condition");
    let select = |sql| select::select(&scratch.home, std::slice::from_ref(&at), sql, &None, 10);
    assert_eq!(
        select("WITH c AS (SELECT a FROM cap_demo__t) SELECT count(*) FROM c").unwrap().rows,
        [[json!(1)]]
    );
    for refused in [
        "SELECT count(*) FROM cap_demo__config",
        "SELECT file FROM pragma_database_list",
        "WITH c AS (SELECT 1) DELETE FROM cap_demo__t",
        "SELECT 1; DELETE FROM cap_demo__t",
        "VACUUM",
    ] {
        assert!(select(refused).is_err(), "{refused}");
    }
}

#[test]
fn endless_sql_is_stopped() {
    let scratch = scratch();
    let endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c";
    assert!(
        select::select(&scratch.home, &[], endless, &None, 1).unwrap_err().message.contains("time limit")
    );
}

#[test]
fn secrets_are_known_by_their_key() {
    for key in ["bot_token", "apiKey", "rc_pass", "DB_PASSWORD", "client-secret"] {
        assert!(config::names_a_secret(key), "{key}");
    }
    for key in ["chat_id", "max_tokens", "keyword", "passenger"] {
        assert!(!config::names_a_secret(key), "{key}");
    }
}

#[test]
fn blobs_come_back_whole() {
    let scratch = scratch();
    let store = scratch.store("");
    let text = format!("a{}", "😀".repeat(12_000));
    for content in [&[0x80, 0, 0xff].repeat(9_000)[..], b"", text.as_bytes()] {
        store.put_blob("k", content).unwrap();
        assert_eq!(store.get_blob("k").unwrap(), content);
    }
    let chunks = done(&store, "query", json!({"table": "blobs", "order": "chunk_idx"}));
    let joined: String =
        column(&chunks, "data").as_array().unwrap().iter().filter_map(Value::as_str).collect();
    assert_eq!((column(&chunks, "chunk_idx"), joined), (json!([0, 1, 2]), text));
}

#[test]
fn browsing_filters_sorts_and_exports_text_as_text() {
    let scratch = scratch();
    let store = scratch.store("CREATE TABLE cap_demo__t (a TEXT, n INTEGER)");
    for (a, n) in [("=Ärger*", -1), ("ärger*, \"x\"", 2), ("ärgern", 3)] {
        done(&store, "upsert", json!({"data": {"a": a, "n": n}}));
    }
    let view = TableView {
        table: "t".into(),
        filter: "ÄRGER*".into(),
        sort_by: Some("n".into()),
        descending: false,
    };
    let (found, total) = store.page(&view, 1, 50).unwrap();
    assert_eq!((&found.rows[0][1], total), (&json!(2), 2));
    let mut csv = Vec::new();
    let mut sheet = Sheet::new(&mut csv).unwrap();
    store.each_page(&view, |rows| sheet.add(&rows)).unwrap();
    drop(sheet);
    let csv = String::from_utf8(csv).unwrap();
    let starts = ["\u{feff}a,n,", "'=Ärger*,-1,", "\"ärger*, \"\"x\"\"\",2,"];
    assert!(
        csv.lines().count() == 3 && csv.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{csv}"
    );
}
