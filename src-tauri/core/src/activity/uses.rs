//! How often each capability was run or read through Capdeck. Unlike the records, this is never pruned.

use std::collections::HashMap;

use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use crate::database::Query;
use crate::library::Id;
use crate::{Deck, Result, clock};

#[derive(Clone, Copy, Debug, Default, Serialize, TS)]
pub struct Usage {
    pub uses: u32,
    /// Unix seconds.
    pub last_used: Option<i64>,
}

pub(super) fn add(db: &Connection, capability: &Id) -> Result<()> {
    let sql = "INSERT INTO uses VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = ?2";
    db.run(sql, (capability, clock::seconds())).map(drop)
}

pub fn all(deck: &Deck) -> Result<HashMap<Id, Usage>> {
    let read =
        |row: &rusqlite::Row<'_>| Ok((row.get(0)?, Usage { uses: row.get(1)?, last_used: row.get(2)? }));
    Ok(deck
        .activity
        .read(|db| db.all("SELECT capability, count, last FROM uses", [], read))?
        .into_iter()
        .collect())
}
