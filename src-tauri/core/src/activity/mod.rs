//! The record of every run, denial and question.

mod log;
pub(crate) mod uses;

use std::time::Instant;

pub(crate) use log::Log;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::access::Grant;
use crate::database::{Json, Query};
use crate::{Result, Session, clock};

const DEFAULT_LIMIT: u32 = 100;

commands! {
    /// Newest first.
    runs(Runs) -> Vec<Record> = runs, Person;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ActivityEvent")]
pub enum Event {
    Run,
    /// A run that was refused, or was refused something.
    Denial,
    Question,
    /// A cap's message for the person.
    Broadcast,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ActivityRecord")]
pub struct Record {
    pub id: i64,
    /// Unix seconds.
    pub at: i64,
    pub event: Event,
    pub capability: String,
    /// The capability's path, which `allow` accepts as its name.
    pub path: Option<String>,
    pub draft: Option<crate::library::Draft>,
    pub tool: String,
    pub caller: String,
    pub args: Value,
    pub success: bool,
    pub output: String,
    pub error: Option<String>,
    /// What the code printed.
    pub log: String,
    pub duration_ms: f64,
    /// The grants that it lacked.
    pub wanted: Vec<Grant>,
}

impl Record {
    pub(crate) fn new(event: Event, session: &Session, capability: &str, started: Instant) -> Self {
        Self {
            id: 0,
            at: clock::seconds(),
            event,
            capability: capability.into(),
            path: None,
            draft: None,
            tool: String::new(),
            caller: session.caller.label(),
            args: Value::Null,
            success: false,
            output: String::new(),
            error: None,
            log: String::new(),
            duration_ms: started.elapsed().as_micros() as f64 / 1000.0,
            wanted: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Runs {
    /// A capability's name.
    pub name: Option<String>,
    pub event: Option<Event>,
    pub success: Option<bool>,
    /// Text anywhere in the record.
    pub query: Option<String>,
    /// Only records older than the one with this id.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

fn runs(session: &Session, args: Runs) -> Result<Vec<Record>> {
    let name = args.name.map(|name| capdeck_formats::slug::name_key(crate::library::split_kind(&name).1));
    let sql = format!(
        "SELECT id, record FROM activity
         WHERE {} AND id < ?2 AND (?3 IS NULL OR event = ?3) AND (?4 IS NULL OR success = ?4)
           AND (?5 IS NULL OR EXISTS (SELECT 1 FROM json_each(record) WHERE instr(lower(value), lower(?5))))
         ORDER BY id DESC LIMIT ?6",
        if name.is_some() { "name_key = ?1" } else { "?1 IS NULL" }
    );
    let query = args.query.filter(|query| !query.is_empty());
    let params = (
        name,
        args.before.unwrap_or(i64::MAX),
        args.event.map(Json),
        args.success,
        query,
        args.limit.unwrap_or(DEFAULT_LIMIT),
    );
    session.deck.activity.read(|db| db.all(&sql, params, record))
}

pub(crate) fn of_proposal(deck: &crate::Deck, id: i64) -> Result<Vec<Record>> {
    let sql = "SELECT id, record FROM activity WHERE proposal = ? ORDER BY id DESC LIMIT ?";
    deck.activity.read(|db| db.all(sql, (id, DEFAULT_LIMIT), record))
}

fn record(row: &rusqlite::Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record { id: row.get(0)?, ..row.get::<_, Json<Record>>(1)?.0 })
}
