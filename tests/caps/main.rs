//! Caps, through the real binary: importing, running, their tables, the model and MCP.

#[path = "../support/mod.rs"]
mod support;

mod agents;
mod bash;
mod bundled;
mod files;
mod javascript;
mod json;
mod reach;
mod server;
mod tables;

use serde_json::Value;
use support::{Scratch, text};

/// A CAP.md whose `## Scripts` is on line 5 when `header` is empty.
fn cap_text(name: &str, header: &str, scripts: &str) -> String {
    format!("---\nname: {name}\ndescription: Does one job.\n{header}---\n## Scripts\n{scripts}\n")
}

fn js(name: &str, settings: &str, body: &str) -> String {
    format!("### {name}\n{settings}\n```js\n{body}\n```\n")
}

/// A tool whose schema names the argument `text`.
fn sh(name: &str, settings: &str, body: &str) -> String {
    format!("### {name}\nschema: {{\"properties\":{{\"text\":{{}}}}}}\n{settings}\n```bash\n{body}\n```\n")
}

fn database(sql: &str) -> String {
    format!("## Database\n```sql\n{sql}\n```\n")
}

fn with_cap(name: &str, scripts: &str) -> Scratch {
    let scratch = Scratch::new();
    add_cap(&scratch, name, "", scripts);
    scratch
}

fn add_cap(scratch: &Scratch, name: &str, header: &str, scripts: &str) {
    let file = scratch.write(format!("drop/{name}/CAP.md"), cap_text(name, header, scripts));
    scratch.ok(&["import", file.parent().unwrap().to_str().unwrap()]);
}

#[track_caller]
fn output(scratch: &Scratch, tool: &str, args: Value) -> String {
    let (status, outcome) = scratch.call_with_input(&["run", tool, "-"], args.to_string().as_bytes());
    assert_eq!(status, 0, "{outcome:#}");
    text(&outcome["output"]).to_owned()
}

#[track_caller]
fn result(scratch: &Scratch, tool: &str, args: Value) -> Value {
    serde_json::from_str(&output(scratch, tool, args)).unwrap()
}

#[track_caller]
fn store(scratch: &Scratch, request: Value) -> Value {
    scratch.ok(&["store", &request.to_string()])
}
