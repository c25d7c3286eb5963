//! The numbered versions of each capability.

use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Hash;
use crate::database::{Json, Query};
use crate::library::{Id, Spot};
use crate::{Result, clock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Import,
    /// It appeared in a watched folder.
    Found,
    /// It changed on disk.
    Edit,
    /// The person accepted a proposal.
    Accept,
    /// An agent changed it, with reviews switched off.
    Agent,
    Restore,
    Remove,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Content {
    pub definition: Hash,
    /// `None` where only the defining file was stored.
    pub tree: Option<Hash>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Version {
    pub version: u32,
    pub cause: Cause,
    /// Unix seconds.
    pub at: i64,
    #[serde(skip)]
    pub(crate) id: Id,
    #[serde(skip)]
    pub(crate) spot: Spot,
    #[serde(skip)]
    pub(crate) content: Content,
}

const SELECT: &str =
    "SELECT version, cause, at, capability, root, kind, folder, definition, tree FROM history";

fn version(row: &Row<'_>) -> rusqlite::Result<Version> {
    Ok(Version {
        version: row.get(0)?,
        cause: row.get::<_, Json<_>>(1)?.0,
        at: row.get(2)?,
        id: row.get(3)?,
        spot: Spot { root: row.get(4)?, kind: row.get(5)?, folder: row.get(6)? },
        content: Content { definition: row.get(7)?, tree: row.get(8)? },
    })
}

/// Newest first.
pub(crate) fn of(db: &Connection, id: &Id) -> Result<Vec<Version>> {
    db.all(&format!("{SELECT} WHERE capability = ? ORDER BY version DESC"), [id], version)
}

pub(crate) fn latest(db: &Connection, id: &Id) -> Result<Option<Version>> {
    db.first(&format!("{SELECT} WHERE capability = ? ORDER BY version DESC LIMIT 1"), [id], version)
}

/// What last lived in a folder and was not removed; a broken file cannot tell its own name.
pub(crate) fn last_good(db: &Connection, spot: &Spot) -> Result<Option<Version>> {
    let sql = format!("{SELECT} WHERE root = ? AND kind = ? AND folder = ? ORDER BY serial DESC LIMIT 1");
    let last = db.first(&sql, (&spot.root, spot.kind, &spot.folder), version)?;
    Ok(last.filter(|version| version.cause != Cause::Remove))
}

/// Orders capabilities by when they last arrived, and survives the index.
pub(crate) fn arrival(db: &Connection, id: &Id) -> Result<i64> {
    let sql = "SELECT min(serial) FROM history WHERE capability = ?1
               AND serial > (SELECT ifnull(max(serial), 0) FROM history WHERE capability = ?1 AND cause = ?2)";
    Ok(db
        .first(sql, (id, Json(Cause::Remove)), |row| row.get::<_, Option<i64>>(0))?
        .flatten()
        .unwrap_or(i64::MAX))
}

pub(crate) fn add(db: &Connection, id: &Id, spot: &Spot, content: &Content, cause: Cause) -> Result<()> {
    db.run(
        "INSERT INTO history (capability, version, root, kind, folder, definition, tree, cause, at)
         VALUES (?1, (SELECT ifnull(max(version), 0) + 1 FROM history WHERE capability = ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        (id, &spot.root, spot.kind, &spot.folder, &content.definition, &content.tree, Json(cause), clock::seconds()),
    )?;
    Ok(())
}

/// Records what is on disk, unless the newest version already says so.
pub(crate) fn observe(db: &Connection, id: &Id, spot: &Spot, content: &Content) -> Result<()> {
    let Some(last) = latest(db, id)?.filter(|last| last.cause != Cause::Remove) else {
        return add(db, id, spot, content, Cause::Found);
    };
    let other_files = matches!((&last.content.tree, &content.tree), (Some(old), Some(new)) if old != new);
    if other_files || last.content.definition != content.definition {
        return add(db, id, spot, content, Cause::Edit);
    }
    if last.spot != *spot || (last.content.tree.is_none() && content.tree.is_some()) {
        let sql =
            "UPDATE history SET folder = ?, tree = ifnull(tree, ?) WHERE capability = ? AND version = ?";
        db.run(sql, (&spot.folder, &content.tree, id, last.version))?;
    }
    Ok(())
}
