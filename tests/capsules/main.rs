//! Capsules, through the real MCP server and command line.

#[path = "../support/mod.rs"]
mod support;

mod append;
mod bulk;
mod cli;
mod compose;
mod history;
mod import;
mod lists;
mod moss;
mod paths;
mod search;
mod store;

use serde_json::{Value, json};
use support::mcp::Client;
use support::{Scratch, text};

const TEXT: &str = "## Objective\nShip sign-in.\n\n## Status\nHalf done.\n\n## Decisions\nUse JWT.\n\n\
    ## Next actions\n- Write tests\n\n## Key locations\nsrc/auth.ts\n\n## Open questions\n(none)\n";

/// An MCP client on a fresh home.
struct Agent {
    client: Client,
    scratch: Scratch,
}

impl Agent {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { client: scratch.mcp(), scratch }
    }

    #[track_caller]
    fn ok(&mut self, verb: &str, args: Value) -> Value {
        self.client.call_json(&format!("capsule_{verb}"), args)
    }

    /// Expects this error code, and gives the error.
    #[track_caller]
    fn fails(&mut self, code: &str, verb: &str, args: Value) -> Value {
        let answer = self.client.call(&format!("capsule_{verb}"), args.clone()).expect_err(&args.to_string());
        let error = serde_json::from_str::<Value>(&answer).unwrap()["error"].take();
        assert_eq!(error["code"], code, "{verb} {args}: {answer}");
        error
    }

    /// Stores a complete capsule with these fields, and gives its id.
    #[track_caller]
    fn store(&mut self, fields: Value) -> Value {
        self.ok("store", with(json!({"capsule_text": TEXT}), fields))["id"].take()
    }

    #[track_caller]
    fn text_of(&mut self, name: &str) -> String {
        text(&self.ok("fetch", json!({"name": name}))["capsule_text"]).to_owned()
    }

    /// The names that a listing gives, in order and joined by spaces.
    #[track_caller]
    fn names(&mut self, verb: &str, args: Value) -> String {
        column(&self.ok(verb, args)["items"], "name").join(" ")
    }

    /// Writes records where an agent may read them, and gives the path.
    fn export_file(&self, records: &[Value]) -> String {
        let lines: Vec<String> = records.iter().map(Value::to_string).collect();
        self.scratch.write(self.scratch.deck.join("exports/in.jsonl"), lines.join("\n")).display().to_string()
    }

    #[track_caller]
    fn import(&mut self, records: &[Value], options: Value) -> Value {
        let path = self.export_file(records);
        self.ok("import", with(json!({"path": path}), options))
    }

    fn configure(&self, settings: &str) {
        self.scratch.write(self.scratch.deck.join("config.toml"), format!("[capsules]\n{settings}\n"));
    }
}

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn record(id: &str, fields: Value) -> Value {
    let base = json!({"id": id, "workspace_raw": "default", "capsule_text": TEXT, "created_at": 1000, "updated_at": 2000});
    with(base, fields)
}

fn column(items: &Value, key: &str) -> Vec<String> {
    let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    items.as_array().unwrap().iter().map(|item| show(&item[key])).collect()
}

/// Checks the fields that `expected` has. Null stands for a field that is left out.
#[track_caller]
fn assert_has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value).filter(|value| !value.is_null()), "{key} in {actual:#}");
    }
}
