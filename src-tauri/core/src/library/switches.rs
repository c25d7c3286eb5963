//! Enabling and disabling.

use std::collections::HashMap;

use serde::Deserialize;
use ts_rs::TS;

use super::{Entry, Id, Listed, Summary, find, official};
use crate::access::{Grant, held};
use crate::ask::{self, Question};
use crate::database::Query;
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session};

const FEW: usize = 4;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct SetEnabled {
    pub names: Vec<String>,
    pub enabled: bool,
}

pub struct Switches(HashMap<Id, bool>);

impl Switches {
    pub fn load(deck: &Deck) -> Result<Self> {
        let sql = "SELECT capability, enabled FROM switches";
        let rows = deck.records.read(|db| db.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?;
        Ok(Self(rows.into_iter().collect()))
    }

    /// For a few entries it reads only their rows, so that looking up many names one by one stays linear.
    pub fn of(deck: &Deck, entries: &[Entry]) -> Result<Self> {
        if entries.len() > FEW {
            return Self::load(deck);
        }
        let sql = "SELECT capability, enabled FROM switches WHERE capability = ?";
        let row = |entry: &Entry| {
            deck.records.read(|db| db.first(sql, [&entry.id], |row| Ok((row.get(0)?, row.get(1)?))))
        };
        entries.iter().filter_map(|entry| row(entry).transpose()).collect::<Result<_>>().map(Self)
    }

    pub fn is_enabled(&self, entry: &Entry) -> bool {
        self.0.get(&entry.id).copied().unwrap_or_else(|| !official::starts_disabled(&entry.spot))
    }
}

/// Those of `ids` that are installed and enabled, as the index has them.
pub(crate) fn enabled_among<'a>(
    deck: &Deck,
    ids: impl Iterator<Item = &'a Id>,
) -> Result<HashMap<Id, Entry>> {
    if !deck.library.index.read(super::index::is_complete)? {
        super::scan::everything(deck)?;
    }
    let (switches, ids) = (Switches::load(deck)?, crate::database::Json(ids.collect::<Vec<_>>()));
    let condition = "NOT duplicate AND id IN (SELECT value FROM json_each(?))";
    let entries = deck.library.index.read(|db| super::index::select(db, condition, [ids]))?.into_iter();
    Ok(entries.filter(|entry| switches.is_enabled(entry)).map(|entry| (entry.id.clone(), entry)).collect())
}

/// All or nothing.
pub fn set_enabled(session: &Session, args: SetEnabled) -> Result<Vec<Summary>> {
    let found: Vec<Listed> = args.names.iter().map(|name| find(session, name)).collect::<Result<_>>()?;
    if let Some(fixed) = found.iter().find(|one| !args.enabled && official::is_built_in(&one.entry.spot)) {
        return Err(Error::denied(format!("{} is built in and cannot be disabled.", fixed.entry.name)));
    }
    let mut by_person = vec![session.caller.is_person(); found.len()];
    for (one, by_person) in found.iter().zip(&mut by_person) {
        *by_person = *by_person || ask_if_needed(session, one, args.enabled)?;
    }
    session.deck.records.write(|db| {
        // An agent that repeats the person's choice must not make it its own to undo.
        for (one, by_person) in
            found.iter().zip(by_person).filter(|(one, by_person)| *by_person || one.enabled != args.enabled)
        {
            db.run(
                "INSERT OR REPLACE INTO switches VALUES (?, ?, ?)",
                (&one.entry.id, args.enabled, by_person),
            )?;
        }
        Ok(())
    })?;
    crate::agents::follow(&session.deck);
    session.deck.announce(Topic::Library);
    Ok(found.into_iter().map(|one| Listed { enabled: args.enabled, ..one }.summary(session)).collect())
}

/// Says whether the person was asked, and agreed.
fn ask_if_needed(session: &Session, one: &Listed, enabled: bool) -> Result<bool> {
    let Listed { entry, .. } = one;
    let sql = "SELECT by_person FROM switches WHERE capability = ?";
    let by_person = session.deck.records.read(|db| db.first(sql, [&entry.id], |row| row.get(0)))?;
    let (verb, need) = match (one.enabled, enabled) {
        (false, true) if by_person.unwrap_or(true) => ("enable", "It is off by the person's choice."),
        (true, false) if entry.has_patterns => ("disable", "Its safety patterns would no longer apply."),
        (true, false) if held(&session.deck, &entry.id)?.contains(&Grant::Hooks) => {
            ("disable", "Its hooks would no longer run.")
        }
        _ => return Ok(false),
    };
    let question = Question::new(session, entry, format!("Let this agent {verb} {}?", entry.name));
    let question = question.detail(need.into()).choice("yes", "Allow");
    let command = format!("capdeck {verb} {}", entry.command_name());
    ask::require(session, question, &format!("{} was not {verb}d. {need}", entry.name), &command)
        .map(|_| true)
}

pub fn keep_off(db: &rusqlite::Connection, old: &Id, new: &Id) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO switches SELECT ?, enabled, by_person FROM switches WHERE capability = ? AND NOT enabled";
    db.run(sql, (new, old)).map(drop)
}
