//! The store from outside: many processes, the trash, and the query and blob commands.

use serde_json::json;

use crate::support::{Scratch, assert_holds, text};
use crate::{add_cap, database, js, store, with_cap};

fn with_rows(count: u32) -> Scratch {
    let numbers = format!("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT {count})");
    let table = format!("CREATE TABLE cap_demo__t AS {numbers} SELECT n, 0 AS taken FROM c");
    with_cap("demo", &(js("go", "", "() => 1") + &database(&table)))
}

#[test]
fn eight_processes_claim_each_row_exactly_once() {
    let scratch = with_rows(400);
    let claim = json!({"capability": "demo", "action": "claim_and_read", "table": "t", "where": "taken = 0", "set": {"taken": 1}});
    let all_ready = std::sync::Barrier::new(8);
    let claim_all = |mut agent: crate::support::mcp::Client| {
        all_ready.wait();
        std::iter::from_fn(|| agent.call_json("cap_store", claim.clone())["row"]["n"].as_u64())
            .collect::<Vec<_>>()
    };
    let mut claimed: Vec<u64> = std::thread::scope(|scope| {
        let threads = [(); 8].map(|()| scratch.mcp()).map(|agent| scope.spawn(|| claim_all(agent)));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    claimed.sort();
    assert_eq!(claimed, (1..=400).collect::<Vec<_>>());
}

#[test]
fn data_goes_to_the_trash_with_its_cap_and_comes_back() {
    let scratch = with_rows(1);
    let query = json!({"capability": "demo", "action": "query", "table": "t"});
    store(&scratch, json!({"capability": "demo", "action": "upsert", "table": "t", "data": {"n": 2}}));
    scratch.ok(&["remove", "demo"]);
    assert_holds(&scratch.fails(&["store", &query.to_string()]), "does not exist");
    scratch.call_with_input(&["cap-blob-put", "--cap", "demo", "--key", "stored meanwhile"], b"x");
    scratch.ok(&["restore", "demo"]);
    assert_eq!(store(&scratch, query)["total"], 2);
    let mut folders = scratch.deck.join("data").read_dir().unwrap().map(|folder| folder.unwrap().path());
    assert!(
        folders
            .any(|folder| folder.to_str().unwrap().contains("set-aside") && folder.join("store.db").exists())
    );
}

#[test]
fn tables_made_before_their_cap_become_its_own() {
    let scratch = Scratch::new();
    let columns = json!([{"name": "a", "type": "TEXT"}]);
    store(
        &scratch,
        json!({"capability": "late", "action": "create_table", "table": "t", "columns": columns}),
    );
    scratch.ok(&["cap-store", "late", "upsert", "t", r#"{"a": "early"}"#]);
    add_cap(
        &scratch,
        "late",
        "",
        &js("go", "", "async () => (await store({action: 'query', table: 't'})).rows[0].a"),
    );
    assert_eq!(crate::result(&scratch, "go", json!({})), "early");
}

#[test]
fn query_joins_caps_and_only_reads() {
    let scratch = with_rows(3);
    let (status, stored) = scratch.call_with_input(&["cap-blob-put", "--cap", "other", "--key", "2"], b"two");
    assert_eq!((status, stored), (0, json!({"status": "ok"})));
    assert_eq!(
        scratch.command(&["cap-blob-get", "--cap", "other", "--key", "2"]).output().unwrap().stdout,
        b"two"
    );

    let join = "SELECT n, data FROM cap_demo__t JOIN cap_other__blobs ON key = CAST(n AS TEXT)";
    assert_eq!(scratch.ok(&["query", join]), json!({"columns": ["n", "data"], "rows": [[2, "two"]]}));
    let limited = scratch.ok(&[
        "query",
        "SELECT n FROM cap_demo__t",
        "--format",
        "objects",
        "--limit",
        "1",
        "--db",
        "caps",
    ]);
    assert_eq!(limited, json!([{"n": 1}]));
    assert_holds(&scratch.fails(&["query", "DELETE FROM cap_demo__t"]), "read-only");
    assert_holds(&scratch.fails(&["query", "SELECT * FROM grants"]), "does not exist");
    assert_holds(
        text(
            &scratch.call(&["store", r#"{"capability":"../x","action":"list_tables"}"#]).1["error"]["message"],
        ),
        "invalid",
    );
}
