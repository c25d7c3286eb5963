//! What a running script can ask of the core.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use capdeck_runner::Destination;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tables::{BlobKey, OpenStores, Tables};
use super::{Installed, TOOLS};
use crate::access::Grant;
use crate::activity::{Event, Record};
use crate::commands::arguments;
use crate::library::Kind;
use crate::model::{Client, Completed, Completion};
use crate::run::host::CallHost;
use crate::store::Store;
use crate::store::select::caps_named_in;
use crate::{Error, Result};

/// A model's time does not count against the script's, so this bounds what one run can cost.
const MOST_MODEL_CALLS: usize = 50;
/// Past this many waits the clock runs on, so that no loop of them outlasts the time limit for ever.
const MOST_WAITS: usize = 200;
const MOST_BROADCASTS: usize = 5;
/// Masking a shorter one would garble every message, and give it away by where the masks fall.
const SHORTEST_SECRET: usize = 4;

/// What one run of a cap holds.
#[derive(Default)]
pub(crate) struct RunState {
    pub(super) allowed_hosts: OnceLock<Vec<String>>,
    pub(super) stores: OpenStores,
    pub(super) earlier_secrets: Mutex<Vec<String>>,
    model_calls: AtomicUsize,
    broadcasts: AtomicUsize,
    waits: AtomicUsize,
}

#[derive(Deserialize)]
struct Haiku {
    prompt: String,
    schema: Option<Value>,
}

#[derive(Deserialize)]
struct Sibling {
    script: String,
    args: Value,
}

pub(crate) fn serve(host: &CallHost, method: &str, params: Value) -> Result<Value> {
    let tables = Tables::of_run(host);
    let ok = |()| json!({ "status": "ok" });
    match method {
        "cap_store" => tables.perform(&arguments(params)?),
        "query_tables" => Ok(json!(tables.query(&arguments(params)?)?)),
        "put_blob" => tables.put_encoded_blob(arguments(params)?).map(ok),
        "get_blob" => tables.get_encoded_blob(arguments(params)?).map(Value::from),
        "cap_blob_put" => {
            let data = as_text(&params["data"]);
            tables.put_blob(&arguments(params)?, data.as_bytes()).map(ok)
        }
        "cap_blob_get" => {
            let BlobKey { capability, key } = arguments(params)?;
            tables.perform(&arguments(json!({
                "capability": capability, "action": "query", "table": "blobs",
                "where": "key = ?", "args": [key], "order": "chunk_idx", "limit": 1000,
            }))?)
        }
        "haiku" => {
            let Haiku { prompt, schema } = arguments(params)?;
            let (client, prompt) = (model(host)?, host.private_mask().text(&prompt));
            match crate::store::structured::<Value>("schema", &schema, r#"{"type":"object"}"#)? {
                Some(schema) => client.ask_for(&prompt, &host.private_mask().value(&schema)),
                None => client.ask("", &prompt).map(Value::from),
            }
        }
        "llm_complete" => {
            let Completion { system, prompt } = arguments(params)?;
            let mask = host.private_mask();
            let result = model(host)?.ask(&mask.text(&system.unwrap_or_default()), &mask.text(&prompt))?;
            Ok(json!(Completed { result }))
        }
        "sibling" => sibling(host, arguments(params)?),
        "broadcast" => broadcast(host, &as_text(&params["content"])).map(ok),
        _ => agent_tool(host, method, params),
    }
}

/// Whether a request may wait for the person, the model or another run. Its own tables are the script's time.
pub(crate) fn stops_clock(host: &CallHost, method: &str, params: &Value) -> bool {
    let is_another = |cap: &str| cap != host.code.entry.name;
    let may_wait = match method {
        "query_tables" => {
            caps_named_in(params["sql"].as_str().unwrap_or_default()).iter().any(|cap| is_another(cap))
        }
        _ if method == "cap_store" || method.contains("blob") => {
            params["capability"].as_str().is_some_and(is_another)
        }
        _ => true,
    };
    may_wait && host.cap.waits.fetch_add(1, Ordering::Relaxed) < MOST_WAITS
}

/// The secrets in a running cap's `config` table, now and when the run first opened it.
pub(crate) fn config_secrets(host: &CallHost) -> Vec<String> {
    if host.code.entry.spot.kind != Kind::Cap {
        return Vec::new();
    }
    let mut secrets = Tables::of_run(host).with(None, false, Store::secrets).unwrap_or_default();
    secrets.extend(host.cap.earlier_secrets.lock().iter().cloned());
    secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
    secrets
}

/// A script that lists its hosts reaches no others, whatever its siblings were granted.
pub(crate) fn require_listed_host(host: &CallHost, destination: &Destination) -> Result<()> {
    let listed = host.cap.allowed_hosts.get().map_or(&[][..], Vec::as_slice);
    let is_it =
        |name: &String| Destination::new(name, destination.port).is_some_and(|named| named == *destination);
    if listed.is_empty() || listed.iter().any(is_it) {
        return Ok(());
    }
    Err(Error::denied(format!(
        "This script of {} may connect only to {}. For {}, add it to the script's `allowed_hosts`.",
        host.code.entry.name,
        listed.join(", "),
        destination.host
    )))
}

fn model(host: &CallHost) -> Result<Client> {
    // Nobody should be asked to allow a model that is not there.
    let client = Client::configured(&host.session.deck)?;
    host.permit(&Grant::Model)?;
    host.session.check_cancelled()?;
    if host.cap.model_calls.fetch_add(1, Ordering::Relaxed) >= MOST_MODEL_CALLS {
        return Err(Error::invalid(format!(
            "One run may call the model {MOST_MODEL_CALLS} times. Ask for more at once."
        )));
    }
    Ok(client)
}

/// Takes the whole path of a run, so that the sibling's own sandbox, hosts and schema apply.
fn sibling(host: &CallHost, call: Sibling) -> Result<Value> {
    let installed = Installed::of(&host.session.deck, host.code.entry.clone())?;
    require_not_strict(host, &installed, Some(&call.script))?;
    let (script, outcome) = installed.run(&host.session, Some(&call.script), Some(call.args))?;
    match (outcome.error, script.runtime) {
        (Some(error), _) => Err(Error::new("RUN_FAILED", format!("{}: {error}", script.name))),
        (None, capdeck_formats::cap::ScriptRuntime::Repl) => Ok(serde_json::from_str(&outcome.output)?),
        (None, _) => Ok(outcome.output.into()),
    }
}

/// Strict code would otherwise get its cap's grants by way of a sibling.
fn require_not_strict(host: &CallHost, installed: &Installed, script: Option<&str>) -> Result<()> {
    let script = installed.script(script)?;
    if host.strict.load(Ordering::Relaxed) && script.sandbox != Some(capdeck_formats::cap::Sandbox::Strict) {
        return Err(Error::denied(format!(
            "A strict script can call only strict ones, and {} is not.",
            script.name
        )));
    }
    Ok(())
}

fn broadcast(host: &CallHost, content: &str) -> Result<()> {
    if host.cap.broadcasts.fetch_add(1, Ordering::Relaxed) >= MOST_BROADCASTS {
        return Err(Error::invalid(format!("One run may broadcast {MOST_BROADCASTS} times.")));
    }
    let record = Record::new(Event::Broadcast, &host.session, &host.code.entry.name, Instant::now());
    host.session.deck.activity.add(Record {
        success: true,
        output: host.private_mask().text(content),
        ..record
    });
    Ok(())
}

/// The tools that agents have for caps. Other caps are not a script's to run, and to see them takes a grant.
fn agent_tool(host: &CallHost, name: &str, params: Value) -> Result<Value> {
    let tool = TOOLS.iter().find(|tool| tool.name == name);
    let tool = tool.ok_or_else(|| Error::not_found(format!("Capdeck has no service named {name}.")))?;
    let is_own = params["name"] == host.code.entry.name && name != "register_caps";
    match (name, is_own) {
        ("execute_cap", false) => {
            return Err(Error::denied(
                "A cap can run only its own scripts, since another's grants are not its to use.",
            ));
        }
        ("execute_cap", true) => {
            let installed = Installed::of(&host.session.deck, host.code.entry.clone())?;
            require_not_strict(host, &installed, params["fn"].as_str())?;
        }
        (_, false) => host.permit(&Grant::Manage)?,
        (_, true) => {}
    }
    let outcome = (tool.call)(&host.session, params)?;
    match outcome.error {
        Some(error) => Err(Error::invalid(error.strip_prefix("Error: ").unwrap_or(&error))),
        None => Ok(serde_json::from_str(&outcome.output)?),
    }
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
