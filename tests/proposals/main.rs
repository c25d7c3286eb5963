//! Authoring over MCP, drafts and deciding, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod caps;
mod deciding;
mod skills;

use serde_json::{Value, json};
use support::mcp::Client;

/// Replaces a plugin's code, and gives the proposal's id.
fn propose_code(client: &mut Client, name: &str, body: &str) -> String {
    let edit =
        json!({"name": name, "file": "plugin/index.mjs", "content": support::plugins::plugin_code(body)});
    id_of(&client.call_json("skill_edit", edit))
}

fn id_of(receipt: &Value) -> String {
    assert_eq!(receipt["status"], "pending", "{receipt}");
    receipt["proposal_id"].to_string()
}
