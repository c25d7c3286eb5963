//! Which caps' tools a connection is offered.

use std::collections::HashMap;
use std::path::Path;

use capdeck_formats::cap::{Script, ScriptKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::describe::{self, CapFilter};
use super::{CapDetail, Installed};
use crate::commands::Named;
use crate::database::Query;
use crate::library::{self, Entry, Id, Kind};
use crate::run::catalog;
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session};

/// A connection's own choices, which come before `auto_active`.
pub(crate) type Choices = HashMap<Id, bool>;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct SetAutoActive {
    pub name: String,
    pub auto_active: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ActivateCap {
    name: String,
    /// The project that the cap must be usable in, by path or folder name.
    project: Option<String>,
}

impl Installed {
    pub(super) fn is_auto_active(&self, deck: &Deck) -> Result<bool> {
        let sql = "SELECT is_on FROM auto_active WHERE capability = ?";
        let switched = deck.records.read(|db| db.first(sql, [&self.entry.id], |row| row.get(0)))?;
        Ok(switched.unwrap_or(self.cap().auto_active || self.entry.draft.is_some()))
    }

    fn is_active(&self, session: &Session) -> Result<bool> {
        let chosen = session.connection.active_caps.lock().get(&self.entry.id).copied();
        chosen.map_or_else(|| self.is_auto_active(&session.deck), Ok)
    }

    /// A cap of the library is usable everywhere.
    pub(super) fn is_usable_in(&self, deck: &Deck, project: Option<&str>) -> Result<bool> {
        let Some((own, wanted)) = self.project(deck)?.zip(project.filter(|wanted| !wanted.is_empty())) else {
            return Ok(true);
        };
        Ok(own.ends_with(wanted)
            || Path::new(wanted).canonicalize().is_ok_and(|wanted| wanted.starts_with(own)))
    }

    fn tools(&self) -> impl Iterator<Item = &Script> {
        self.cap().scripts.iter().filter(|script| script.kind == ScriptKind::Tool)
    }

    /// For a client's REPL. Each function calls back, so that the script stays confined.
    fn registrations(&self) -> Vec<String> {
        let cap = json!(self.entry.name);
        let register = |tool: &capdeck_formats::Tool| {
            let (name, description, schema) = (json!(tool.name), json!(tool.description), &tool.schema);
            format!(
                "registerTool({name}, {description}, {schema}, async (args = {{}}) => {{ \
                 const run = await mcp__capdeck__execute_cap({{name: {cap}, fn: {name}, args: JSON.stringify(args)}}); \
                 return run.runtime === \"repl\" ? JSON.parse(run.output) : (run.output ?? run); }});"
            )
        };
        self.parsed.definition.tools.iter().map(register).collect()
    }
}

/// Where a capability's tools come in a list that may be cut short: those that the agent asked for come
/// first, and an inactive cap's not at all.
pub(crate) fn rank(session: &Session, entry: &Entry) -> Option<u8> {
    if entry.spot.kind != Kind::Cap {
        return Some(1);
    }
    let chosen = session.connection.active_caps.lock().get(&entry.id).copied();
    match chosen {
        Some(is_active) => is_active.then_some(0),
        None => {
            Installed::of(&session.deck, entry.clone()).ok()?.is_auto_active(&session.deck).ok()?.then_some(1)
        }
    }
}

fn choose<'a>(session: &Session, caps: impl IntoIterator<Item = &'a Installed>, is_active: bool) {
    session
        .connection
        .active_caps
        .lock()
        .extend(caps.into_iter().map(|cap| (cap.entry.id.clone(), is_active)));
    // This is what makes a server compare its tool list and tell its client.
    session.deck.announce(Topic::Library);
}

pub(super) fn activate(session: &Session, args: ActivateCap) -> Result<Value> {
    let installed = Installed::serving(session, &args.name)?;
    let Entry { name, description, .. } = &installed.entry;
    if !installed.is_usable_in(&session.deck, args.project.as_deref())? {
        return Err(Error::invalid(format!("Cap \"{name}\" belongs to another project.")));
    }
    if installed.tools().next().is_none() {
        return Err(Error::invalid(format!("Cap \"{name}\" has only handlers, and no tool to activate.")));
    }
    let offered =
        catalog::current(session)?.offered(&installed.entry, installed.parsed.definition.tools.clone());
    let tools: Vec<String> = offered.into_iter().map(|one| one.offered_as.unwrap_or(one.tool.name)).collect();
    let mut result = json!({
        "code": installed.registrations().join("\n"),
        "name": name,
        "version": installed.cap().version,
        "description": description,
        "tools": tools,
    });
    if let Some(setup) = installed.pending_setup(&session.deck) {
        result["setup"] = setup.into();
    }
    choose(session, [&installed], true);
    Ok(result)
}

pub(super) fn deactivate(session: &Session, args: Named) -> Result<Value> {
    let found =
        super::find(session, &args.name)?.and_then(|found| Installed::of(&session.deck, found.entry).ok());
    let was_active = found.as_ref().map(|cap| cap.is_active(session)).transpose()?.unwrap_or(false);
    choose(session, &found, false);
    Ok(json!({ "name": args.name, "deactivated": was_active }))
}

pub(super) fn register(session: &Session, filter: CapFilter) -> Result<Value> {
    let mut caps = describe::matching(session, &filter, None, usize::MAX)?;
    caps.retain(|cap| cap.tools().next().is_some());
    choose(session, &caps, true);
    let code: Vec<String> = caps.iter().flat_map(Installed::registrations).collect();
    Ok(json!({ "code": code.join("\n"), "count": caps.len() }))
}

pub(super) fn set_auto_active(session: &Session, args: SetAutoActive) -> Result<CapDetail> {
    let installed = Installed::of(&session.deck, library::find(session, &args.name)?.entry)?;
    let id = &installed.entry.id;
    // Back at the file's value, the file decides again.
    session.deck.records.write(|db| match args.auto_active == installed.cap().auto_active {
        true => db.run("DELETE FROM auto_active WHERE capability = ?", [id]),
        false => db.run("INSERT OR REPLACE INTO auto_active VALUES (?, ?)", (id, args.auto_active)),
    })?;
    session.deck.announce(Topic::Library);
    describe::detail(session, Named { name: args.name })
}
