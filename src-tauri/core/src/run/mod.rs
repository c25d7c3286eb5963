//! The one path for a run: resolve, run hooks, check the arguments, match patterns, ask, run confined, log.

mod arguments;
pub(crate) mod catalog;
mod code;
mod dependencies;
mod gate;
mod hints;
pub(crate) mod host;
pub(crate) mod launch;
mod manage;
mod skills_tools;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use arguments::Parsed;
pub use catalog::OfferedTool;
pub(crate) use code::{Cache, Code, forget, readable_folder};
use serde::Deserialize;
use serde_json::{Map, Value};
pub(crate) use skills_tools::hint as skills_tool_hint;
use ts_rs::TS;

use self::host::CallHost;
use crate::access::mask::Mask;
use crate::access::review;
use crate::activity::{Event, Record};
use crate::commands::Named;
use crate::library::{Entry, official};
use crate::{Error, Outcome, Result, Session, hooks};

/// Tools may run other tools; this bounds a cycle of them.
const MAX_DEPTH: u8 = 8;

commands! {
    /// Every failure, a refusal too, comes back as an outcome.
    run(Run) -> Outcome = run, Anyone;
    /// Installs what a capability's tools need, without running one.
    install_dependencies(Named) -> () = dependencies::install, Person;
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Run {
    /// The name it is offered under or, with `capability`, its own.
    pub tool: String,
    #[serde(default)]
    pub args: Map<String, Value>,
    #[ts(optional)]
    pub capability: Option<String>,
    /// Agrees to confirmations and installs. It counts only from the person, and grants nothing.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub yes: bool,
}

fn run(session: &Session, args: Run) -> Result<Outcome> {
    let (session, started) = (session.clone().agreeing(args.yes), Instant::now());
    let values = Value::Object(args.args);
    Ok(match catalog::resolve(&session, &args.tool, args.capability.as_deref()) {
        Ok((entry, tool)) => run_tool(&session, entry, &tool, &values),
        // A hook may yet give the call the name of a tool that exists.
        Err(error) => hooks::around_tool(&session, &args.tool, &values, |_, _| {
            // Whose secrets the arguments might hold is unknown, so they are left out.
            let record = Record::new(
                event_of(&error),
                &session,
                args.capability.as_deref().unwrap_or_default(),
                started,
            );
            session.deck.activity.add(Record {
                tool: args.tool.clone(),
                error: Some(error.message.clone()),
                ..record
            });
            failure(error.message)
        }),
    })
}

/// Runs and records one of an entry's tools, by its own name.
pub(crate) fn run_tool(session: &Session, entry: Entry, tool: &str, args: &Value) -> Outcome {
    hooks::around(session, Some(&entry), tool, args, |session, args| {
        run_without_hooks(session, entry.clone(), tool, args)
    })
}

/// The same, for a caller that files the record itself.
pub(crate) fn unrecorded(session: &Session, entry: Entry, tool: &str, args: &Value) -> (Outcome, Record) {
    let (started, mut ran) = (Instant::now(), None);
    let outcome = hooks::around(session, Some(&entry), tool, args, |session, args| {
        let (outcome, record) = perform(session, entry.clone(), tool, args);
        ran = Some(record);
        outcome
    });
    // A hook blocked the call, or sent it to another tool.
    let record = ran.unwrap_or_else(|| Record {
        tool: tool.into(),
        success: outcome.success,
        error: outcome.error.clone(),
        ..Record::new(if outcome.success { Event::Run } else { Event::Denial }, session, &entry.name, started)
    });
    (outcome, record)
}

/// Also for a slash command, which is no tool call.
pub(crate) fn run_without_hooks(session: &Session, entry: Entry, tool: &str, args: &Value) -> Outcome {
    let (outcome, record) = perform(session, entry, tool, args);
    session.deck.activity.add(record);
    outcome
}

fn perform(session: &Session, entry: Entry, tool: &str, args: &Value) -> (Outcome, Record) {
    let (started, path) =
        (Instant::now(), entry.spot.path(&session.deck.home).to_string_lossy().into_owned());
    let (name, draft) = (entry.name.clone(), entry.draft.clone());
    if draft.is_none() {
        session.deck.activity.count_use(&entry.id);
    }
    let is_sibling = session.within.as_ref() == Some(&entry.id);
    let mut inner = session.clone().deeper();
    inner.within = Some(entry.id.clone());
    let host = Code::of(&session.deck, entry).and_then(|code| CallHost::new(inner, code));
    let attempt = host.clone().and_then(|host| attempt(&host, tool, args));
    let (mask, private_mask, mut report) = match &host {
        Ok(host) => (host.mask.clone(), host.private_mask(), host.report()),
        Err(_) => (Mask::default(), Mask::default(), host::Report::default()),
    };
    let mut outcome = attempt.unwrap_or_else(|error| {
        if event_of(&error) == Event::Denial {
            report.denials.push(error.clone());
        }
        failure(error.message)
    });
    hints::explain(&mut outcome, &report.denials);
    // What an agent gets goes into a model's prompt, while a sibling's result stays inside its capability.
    if !is_sibling {
        outcome.output =
            if session.caller.is_person() { &mask } else { &private_mask }.result(&outcome.output);
    }
    outcome.message = outcome.message.map(|message| private_mask.text(&message));
    outcome.error = outcome.error.map(|error| private_mask.text(&error));

    let event = if report.denials.is_empty() { Event::Run } else { Event::Denial };
    let record = Record {
        path: draft.is_none().then_some(path),
        draft,
        tool: tool.into(),
        args: if host.is_ok() { private_mask.value(args) } else { Value::Null },
        success: outcome.success,
        output: private_mask.text(&outcome.output),
        error: outcome.error.clone(),
        log: private_mask.text(&report.log),
        wanted: report.wanted(),
        ..Record::new(event, session, &name, started)
    };
    (outcome, record)
}

fn attempt(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<Outcome> {
    let (session, code) = (&host.session, &host.code);
    if session.depth > MAX_DEPTH {
        return Err(Error::invalid(format!(
            "Tools call each other beyond the limit of {MAX_DEPTH} levels, at {tool}."
        )));
    }
    code.parsed.check_arguments(tool, args)?;
    let confirmation = gate::judge(session, code, tool, args)?;
    if official::is_built_in(&code.entry.spot) {
        gate::confirm(host, tool, args, confirmation, None)?;
        return skills_tools::call(session, tool, args);
    }
    review::require(session, code)?;
    let launch = launch::prepare(host, tool, args)?;
    gate::confirm(host, tool, args, confirmation, Some(&launch))?;
    let outcome = launch.call(host)?;
    if !outcome.success && !launch.spec.policy.unconfined {
        crate::caps::temp_folder_hint(host, &outcome)
            .or_else(|| hints::denied_file(session, code, &launch.spec, &outcome))
            .into_iter()
            .for_each(|denial| host.deny(denial));
    }
    Ok(outcome)
}

fn event_of(error: &Error) -> Event {
    if matches!(error.code, Error::DENIED | Error::NEEDS_CONSENT) { Event::Denial } else { Event::Run }
}

pub(crate) fn failure(error: String) -> Outcome {
    Outcome { error: Some(error), ..Outcome::default() }
}

pub(crate) fn success(output: String) -> Outcome {
    Outcome { success: true, output, ..Outcome::default() }
}
