//! Enabling and disabling.

use std::collections::HashMap;

use serde::Deserialize;
use ts_rs::TS;

use super::{Entry, Id, Listed, Summary, find, official};
use crate::database::Query;
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session};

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

    pub fn is_enabled(&self, entry: &Entry) -> bool {
        self.0.get(&entry.id).copied().unwrap_or_else(|| !official::starts_disabled(&entry.spot))
    }
}

/// All or nothing.
pub fn set_enabled(session: &Session, args: SetEnabled) -> Result<Vec<Summary>> {
    let found: Vec<Listed> = args.names.iter().map(|name| find(session, name)).collect::<Result<_>>()?;
    if let Some(fixed) = found.iter().find(|one| !args.enabled && official::is_built_in(&one.entry.spot)) {
        return Err(Error::denied(format!("{} is built in and cannot be disabled.", fixed.entry.name)));
    }
    session.deck.records.write(|db| {
        let set = |one: &Listed| {
            db.run("INSERT OR REPLACE INTO switches VALUES (?, ?)", (&one.entry.id, args.enabled))
        };
        found.iter().try_for_each(|one| set(one).map(drop))
    })?;
    session.deck.announce(Topic::Library);
    Ok(found.into_iter().map(|one| Listed { enabled: args.enabled, ..one }.summary(session)).collect())
}
