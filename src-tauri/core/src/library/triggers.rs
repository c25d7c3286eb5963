//! Which skills a message calls for.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Summary, index, listing, scan};
use crate::database::{Json, Query};
use crate::{Result, Session};

const ALWAYS: &str = "*";
const MOST: usize = 3;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Match {
    pub message: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Triggered {
    #[serde(flatten)]
    pub skill: Summary,
    pub always_on: bool,
    /// The triggers found in the message.
    pub matched: Vec<String>,
}

/// The skills that apply to every message.
pub(crate) fn always_on(session: &Session) -> Result<Vec<super::Entry>> {
    let condition = "instr(triggers, '\"*\"')";
    super::skim(&session.deck, condition)?;
    let mut found = Vec::new();
    for one in listing::listed(session, condition, [])? {
        let triggers = session.deck.library.index.read(|db| index::texts(db, &one.entry.spot, "triggers"))?;
        if one.serves() && one.entry.problem.is_none() && triggers.iter().any(|trigger| trigger == ALWAYS) {
            found.push(one.entry);
        }
    }
    Ok(found)
}

pub fn match_message(session: &Session, args: Match) -> Result<Vec<Triggered>> {
    scan::refresh(&session.deck)?;
    let message = args.message.to_lowercase();
    let occurs = |trigger: &String| !trigger.is_empty() && message.contains(&trigger.to_lowercase());
    // One pass over the triggers alone, so that only the few skills that match are looked up.
    let serials: Vec<i64> = session.deck.library.index.read(|db| {
        let rows = db.all("SELECT serial, triggers FROM entries WHERE triggers != '[]'", [], |row| {
            let Json::<Vec<String>>(triggers) = row.get(1)?;
            triggers
                .iter()
                .any(|trigger| trigger == ALWAYS || occurs(trigger))
                .then(|| row.get::<_, i64>(0))
                .transpose()
        })?;
        Ok(rows.into_iter().flatten().collect())
    })?;
    let mut found = Vec::new();
    for one in listing::listed(session, "serial IN (SELECT value FROM json_each(?))", [Json(serials)])? {
        let mut matched =
            session.deck.library.index.read(|db| index::texts(db, &one.entry.spot, "triggers"))?;
        let always_on = matched.iter().any(|trigger| trigger == ALWAYS);
        matched.retain(|trigger| !always_on && occurs(trigger));
        if one.serves() && one.entry.problem.is_none() && (always_on || !matched.is_empty()) {
            found.push(Triggered { skill: one.summary(session), always_on, matched });
        }
    }
    found.sort_by_key(|one| (!one.always_on, Reverse(one.matched.len())));
    found.truncate(found.iter().filter(|one| one.always_on).count() + MOST);
    Ok(found)
}
