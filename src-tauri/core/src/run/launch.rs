//! Turns a checked call into a worker and what to send it. This is where the kinds differ.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use capdeck_runner::{Call, Policy, RunError, Runtime, WorkerSpec};
use serde_json::Value;

use super::dependencies;
use super::host::CallHost;
use crate::access::{Grant, Grants};
use crate::config::Config;
use crate::library::Kind;
use crate::versions::Tree;
use crate::{Error, Outcome, Result, Session, ask};

/// What a kind asks of a run.
pub(crate) struct Plan {
    pub runtime: Runtime,
    pub profile: Profile,
    /// What the worker is sent.
    pub args: Value,
    pub timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Profile {
    Strict,
    Standard,
    None,
}

pub(crate) struct Launch {
    pub spec: WorkerSpec,
    call: Call,
}

fn plan(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<Plan> {
    match host.code.entry.spot.kind {
        Kind::Cap => crate::caps::plan(host, tool, args),
        Kind::Lua => crate::lua::plan(host, tool, args),
        Kind::Skill => {
            let declared = host.code.parsed.definition.notes.get("sandbox").cloned();
            let profile =
                declared.and_then(|word| serde_json::from_value(word).ok()).unwrap_or(Profile::Standard);
            let seconds = Config::load(&host.session.deck.home)?.run.timeout_seconds;
            Ok(Plan {
                runtime: Runtime::Node,
                profile,
                args: args.clone(),
                timeout: Duration::from_secs(seconds.into()),
            })
        }
    }
}

pub(crate) fn prepare(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<Launch> {
    let (session, code) = (&host.session, &host.code);
    let deck = &session.deck;
    let Plan { runtime, profile, args, timeout } = plan(host, tool, args)?;
    if profile == Profile::None {
        host.permit(&Grant::Unconfined)?;
    }
    let code_dir = code.runnable_copy(deck)?;
    let dependencies = dependencies::ensure(host, &code_dir)?;

    let mut grants = Grants::of(session, code)?;
    // Strict code leaves the sandbox only where there is none to be in.
    let unconfined =
        grants.has(&Grant::Unconfined) && (profile != Profile::Strict || !deck.runner.enforcement().confined);
    if profile == Profile::Strict {
        host.strict.store(true, Ordering::Relaxed);
        grants = Grants::default();
    }
    let mut policy = Policy { unconfined, ..grants.policy(session) };
    policy.read.extend(dependencies);
    let data_dir = deck.home.files_dir(&code.entry.id);
    if !data_dir.is_dir() {
        fs_err::create_dir_all(&data_dir)?;
    }
    let project = if unconfined { session.project() } else { grants.project(session) };
    let spec = WorkerSpec {
        owner: code.entry.id.as_str().into(),
        runtime,
        code_dir,
        working_dir: project.unwrap_or(&data_dir).into(),
        data_dir,
        policy,
        env: host.secrets.clone(),
        // With its arrival in the key, a capability imported anew never meets its namesake's worker.
        access_key: serde_json::to_string(&(code.entry.arrival, &grants.0))?,
    };
    host.launched_with.get_or_init(|| grants);
    Ok(Launch { spec, call: Call { tool: tool.into(), args, timeout, cancel: session.cancel.clone() } })
}

impl Launch {
    pub(super) fn call(&self, host: &Arc<CallHost>) -> Result<Outcome> {
        host.session
            .deck
            .runner
            .call(&self.spec, self.call.clone(), host.clone())
            .map_err(|error| translate(host, error))
    }

    /// Another kind of call to the same worker.
    pub(crate) fn consult(&self, host: &Arc<CallHost>, args: Value, timeout: Duration) -> Result<Value> {
        let call = Call { args, timeout, ..self.call.clone() };
        host.session
            .deck
            .runner
            .consult(&self.spec, call, host.clone())
            .map_err(|error| translate(host, error))
    }

    pub(super) fn describe(&self, host: &Arc<CallHost>) -> Option<Value> {
        host.session.deck.runner.describe_action(&self.spec, self.call.clone(), host.clone())
    }
}

pub(super) fn translate(host: &CallHost, error: RunError) -> Error {
    match error {
        RunError::Cancelled => Error::cancelled(),
        RunError::Unenforceable(_) => {
            let advice = ask::advice(&host.session, &Grant::Unconfined.command(&host.code.entry));
            Error::denied(format!(
                "{error} It could run unconfined, with all of the person's authority. {advice}"
            ))
            .with_details(serde_json::json!({ "grant": Grant::Unconfined }))
        }
        _ => Error::new("RUN_FAILED", error.to_string()),
    }
}

/// Loads a plugin with no access at all, and gives the tools that it exports.
pub(crate) fn test_load(session: &Session, files: &Tree) -> Result<Value> {
    let deck = &session.deck;
    fs_err::create_dir_all(deck.home.cache())?;
    let scratch = tempfile::tempdir_in(deck.home.cache())?;
    let (code_dir, data_dir) = (scratch.path().join("code"), scratch.path().join("data"));
    deck.records.read(|db| files.clone().without_secrets().write_to(db, &code_dir))?;
    fs_err::create_dir(&data_dir)?;
    let spec = WorkerSpec {
        owner: scratch.path().to_string_lossy().into_owned(),
        runtime: Runtime::Node,
        working_dir: data_dir.clone(),
        code_dir: code_dir.clone(),
        data_dir,
        policy: Policy::default(),
        env: Default::default(),
        access_key: String::new(),
    };
    deck.runner.exported_tools(&spec, Arc::new(super::host::NoAccess)).map_err(|error| {
        Error::invalid(format!("Nothing was saved. {error}").replace(&format!("{}/", code_dir.display()), ""))
    })
}
