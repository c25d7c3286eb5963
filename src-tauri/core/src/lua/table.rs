//! Reads a plugin's table. That runs its code, so it is done confined, with no grants, once per content.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use capdeck_formats::{Definition, Problem, lua};
use capdeck_runner::lua::{Request, SOURCE, Source};
use capdeck_runner::{Call, Destination, Host, Policy, RunError, Runtime, WorkerSpec};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::versions::{self, Hash};
use crate::{Deck, files};

/// For a plugin that waits; the worker stops one that computes much sooner.
const LOAD_TIME: Duration = Duration::from_secs(5);
const REMEMBERED: usize = 1024;
const GOOD: &str = "good";
const FAILED: &str = "failed";

/// The table, or Lua's error.
type Reading = Result<Value, String>;

/// Readings by the hash of the source. Only those of the library's files reach the disk.
#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<Hash, Reading>>);

fn file(deck: &Deck, outcome: &str, hash: &str) -> PathBuf {
    // Another release may read the same source differently.
    deck.home.cache().join(concat!("lua-", env!("CARGO_PKG_VERSION"))).join(outcome).join(hash)
}

pub(crate) fn parse(deck: &Deck, text: &str) -> Result<Definition, Problem> {
    let hash = versions::hash(text.as_bytes());
    let stored = |outcome| serde_json::from_slice(&fs_err::read(file(deck, outcome, &hash)).ok()?).ok();
    let known = deck.lua_tables.0.lock().get(&hash).filter(|reading| reading.is_ok()).cloned();
    let reading = match known.or_else(|| stored(GOOD)).or_else(|| stored(FAILED)) {
        Some(reading) => reading,
        None => {
            let reading = read(deck, text).map_err(|error| {
                Problem::new(
                    format!("it could not be read: {error}"),
                    "Repair that, then run `capdeck resync`.",
                )
            })?;
            let mut known = deck.lua_tables.0.lock();
            if known.len() >= REMEMBERED {
                known.clear();
            }
            known.insert(hash, reading.clone());
            reading
        }
    };
    lua::definition(&reading.map_err(|error| lua::load_problem(&error))?)
}

/// Saves what [`parse`] found for a file of the library, so that no process runs it again to list it.
pub(crate) fn keep(deck: &Deck, source: &[u8]) {
    let hash = versions::hash(source);
    let Some(reading) = deck.lua_tables.0.lock().remove(&hash) else { return };
    let path = file(deck, if reading.is_ok() { GOOD } else { FAILED }, &hash);
    // A torn file does not parse, and so counts as missing.
    let saved = fs_err::create_dir_all(files::parent(&path));
    if let Err(error) = saved.and_then(|()| fs_err::write(&path, json!(reading).to_string())) {
        tracing::warn!("a plugin will be loaded again to be listed: {error}");
    }
}

/// A failure may have been the machine's, so a resync tries again.
pub(crate) fn forget_failures(deck: &Deck) -> std::io::Result<()> {
    files::remove_tree(&file(deck, FAILED, ""))
}

/// `Err` is for what says nothing about the source.
fn read(deck: &Deck, text: &str) -> Result<Reading, RunError> {
    fs_err::create_dir_all(deck.home.cache())?;
    let scratch = tempfile::tempdir_in(deck.home.cache())?;
    let spec = WorkerSpec {
        owner: scratch.path().to_string_lossy().into_owned(),
        runtime: Runtime::Lua,
        code_dir: scratch.path().into(),
        data_dir: scratch.path().into(),
        working_dir: scratch.path().into(),
        policy: Policy::default(),
        env: Default::default(),
        access_key: String::new(),
    };
    let args = json!(Request::Describe);
    let call = Call { tool: String::new(), args, timeout: LOAD_TIME, cancel: Default::default() };
    let host = OnlySource(Source { file: lua::FILE.into(), text: text.into() });
    let answer = deck.runner.consult(&spec, call, Arc::new(host));
    deck.runner.retire(&spec.owner);
    files::remove_tree(scratch.path())?;
    Ok(match answer {
        Ok(answer) => super::value_of(answer),
        Err(error @ (RunError::Unenforceable(_) | RunError::Start(_) | RunError::Cancelled)) => {
            return Err(error);
        }
        Err(RunError::TimeLimit(_)) => {
            Err(format!("it passed the time limit of {} s for loading", LOAD_TIME.as_secs()))
        }
        Err(RunError::Crashed { how, .. }) => Err(format!("it ended its process while loading ({how})")),
        Err(error) => Err(error.to_string()),
    })
}

struct OnlySource(Source);

impl Host for OnlySource {
    fn may_connect(&self, _: &Destination) -> bool {
        false
    }

    fn connection_refused(&self, _: &Destination, _: &str) {}

    fn request(&self, method: &str, _: Value) -> Result<Value, String> {
        Ok(if method == SOURCE { json!(self.0) } else { Value::Null })
    }

    fn log(&self, _: &str) {}
}
