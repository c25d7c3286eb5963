//! JavaScript's globals, results and limits.

use serde_json::{Value, json};

use crate::support::assert_holds;
use crate::{cap_text, database, js, result, sh, store, with_cap};

fn evaluate(body: &str) -> Value {
    result(&with_cap("demo", &js("go", "", &format!("async () => {{ {body} }}"))), "go", json!({}))
}

#[test]
fn ten_megabytes_from_sh_arrive_whole_and_more_than_the_limit_fails_loudly() {
    let body = r#"async ({bytes}) => sh(`head -c ${bytes - 3} /dev/zero | tr '\\0' x; printf end`)"#;
    let scratch = with_cap("demo", &js("go", "", body));
    assert!(result(&scratch, "go", json!({"bytes": 10_000_000})) == format!("{}end", "x".repeat(9_999_997)));
    assert_holds(&scratch.fails(&["run", "go", r#"{"bytes": 17000000}"#]), "over the limit of 16 MiB");
}

#[test]
fn sh_gives_both_streams_and_never_throws() {
    let found = evaluate(
        r#"return [
            await sh("echo out; echo err >&2; exit 3"),
            await sh("sleep 600", 50),
            await sh(`printf %s ${shQuote("it's $(x) `y`")}`),
            await Bash({command: "echo out; echo err >&2; exit 3"}),
        ]"#,
    );
    let apart = json!({"stdout": "out\n", "stderr": "err\n", "exit_code": 3});
    assert_eq!(
        found,
        json!(["out\nerr\n", "Error: the command timed out after 50 ms", "it's $(x) `y`", apart])
    );
}

#[test]
fn operations_overlap() {
    // Each command waits for the other, so neither would end if they took turns.
    let meet = r#"await sh("mkfifo pipe"); return Promise.all([sh("cat pipe"), sh("echo met > pipe")])"#;
    assert_eq!(evaluate(meet), json!(["met\n", ""]));
    assert_eq!(evaluate("return new Promise((resolve) => setTimeout(resolve, 5, 'later'))"), "later");
}

#[test]
fn files_are_read_written_edited_and_searched() {
    let found = evaluate(
        r#"await put("notes/a.txt", "one\ntwo\nthree\nfour\n");
        await file({action: "write", file_path: "notes/b.json", content: {Two: 2}});
        const failure = (promise) => promise.then(() => "no error", (error) => error.message);
        return {
            range: await cat("notes/a.txt", 2, 2),
            json: await file({action: "read", path: "notes/b.json"}),
            missing: (await cat("nothing")).startsWith("Error:"),
            lines: await rg("two", "notes", {i: true, B: 1}),
            typed: await rg("wo", ".", {type: "json", head: 1}),
            files: [await rgf("thr.e"), await gl("**/*.json"), await gl("*", "nowhere")],
            edit: [await Edit({file_path: "notes/a.txt", old_string: "one", new_string: "$1"}), await Read({file_path: "notes/a.txt", limit: 1})],
            ambiguous: (await failure(Edit({file_path: "notes/a.txt", old_string: "o", new_string: ""}))).includes("2 times"),
            unknown: (await failure(file({action: "move"}))).includes("unknown action"),
            text: str({a: [1]}),
        }"#,
    );
    let expected = json!({
        "range": "two\nthree\n",
        "json": r#"{"Two":2}"#,
        "missing": true,
        "lines": "notes/a.txt-1-one\nnotes/a.txt:2:two\nnotes/b.json:1:{\"Two\":2}\n",
        "typed": "notes/b.json:1:{\"Two\":2}\n",
        "files": [["notes/a.txt"], ["notes/b.json"], []],
        "edit": [{"ok": true}, "$1\n"],
        "ambiguous": true,
        "unknown": true,
        "text": r#"{"a":[1]}"#,
    });
    assert_eq!(found, expected);
}

#[test]
fn gh_is_aimed_at_the_repository() {
    let found = evaluate(
        r#"await sh("git init -q . && git remote add origin git@example.com:owner/name.git");
        await put("bin/gh", '#!/bin/sh\necho "$GH_REPO: $*"');
        await sh('chmod +x bin/gh; ln -s "$PWD/bin/gh" "${PATH%%:*}/gh"');
        return [REPO, await gh("pr list | cat"), await gh("api user")]"#,
    );
    assert_eq!(found, json!(["owner/name", "owner/name: pr -R owner/name list\n", "owner/name: api user\n"]));
}

#[test]
fn the_checks_accept_every_global_that_exists() {
    let names = evaluate("return Object.getOwnPropertyNames(globalThis)");
    let names: Vec<&str> = names.as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let text = cap_text("demo", "", &js("go", "", &format!("() => [{}]", names.join(", "))));
    assert_eq!(capdeck_core::formats::cap::parse(&text, None).unwrap().warnings, [""; 0]);
    assert!(["process", "require", "fetch", "std", "os"].iter().all(|name| !names.contains(name)));
}

#[test]
fn failures_say_what_and_where() {
    let scripts = [
        js("throws", "", "async () => {\n  log('so far', {a: 1});\n  null.x;\n}"),
        js("waits", "", "() => new Promise(() => {})"),
        js("spins", "timeout: 1", "() => { for (;;) {} }"),
        js(
            "polls",
            "timeout: 1",
            "() => Promise.all([...Array(16)].map(async () => { for (;;) await store({action: 'list_tables'}) }))",
        ),
        js("recurses", "", "function again() { return again() + 1 }"),
        js("loops", "", "() => loops()"),
    ];
    let scratch = with_cap("demo", &scripts.concat());
    assert_holds(&scratch.fails(&["run", "throws"]), "(CAP.md, line 11)");
    assert_eq!(scratch.ok(&["runs", "demo"])[0]["log"], "so far {\"a\":1}\n");
    assert_holds(&scratch.fails(&["run", "waits"]), "nothing will settle");
    assert_holds(&scratch.fails(&["run", "spins"]), "time limit of 1 s");
    assert_holds(&scratch.fails(&["run", "polls"]), "time limit of 1 s");
    assert_holds(&scratch.fails(&["run", "recurses"]), "stack");
    assert_holds(&scratch.fails(&["run", "loops"]), "levels");
}

#[test]
fn siblings_are_functions_and_nothing_stays_between_calls() {
    let scripts = [
        js(
            "outer",
            "",
            "async () => [await double({n: 4}), await shout({text: 'hi'}), globalThis.seen = (globalThis.seen ?? 0) + 1]",
        ),
        js("double", "", "({n}) => ({n: n * 2})"),
        sh("shout", "", r#"printf %s "${text^^}""#),
    ];
    let scratch = with_cap("demo", &scripts.concat());
    let mut agent = scratch.mcp();
    for _ in 0..2 {
        assert_eq!(agent.call_json("outer", json!({})), json!([{"n": 8}, "HI", 1]));
    }
}

#[test]
fn the_store_answers_with_objects_or_an_error_text() {
    let body = r#"async () => {
        const missing = await mcp__yesmem__cap_store({capability: "demo", action: "query", table: "none"});
        await mcp__capdeck__cap_blob_put({key: "k", data: "é".repeat(15000)});
        const blob = await mcp__yesmem__cap_blob_get({capability: "demo", key: "k"});
        await mcp__yesmem__broadcast({content: "all done"});
        store({action: "upsert", table: "t", data: JSON.stringify({a: "😀".slice(0, 1)})});
        return [/^Error: .*does not exist/.test(missing), blob.rows.map((row) => row.data.length)];
    }"#;
    let scratch = with_cap("demo", &(js("go", "", body) + &database("CREATE TABLE cap_demo__t (a TEXT)")));
    assert_eq!(result(&scratch, "go", json!({})), json!([true, [10_000, 5_000]]));
    assert_eq!(store(&scratch, json!({"capability": "demo", "action": "query", "table": "t"}))["total"], 1);
    let said = &scratch.ok(&["runs", "demo"])[1];
    assert_eq!((&said["event"], &said["output"]), (&json!("broadcast"), &json!("all done")));
}
