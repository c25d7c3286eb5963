//! Where a capability came from. It is tied to a version, so restoring one restores its source too.

use std::collections::HashMap;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::Address;
use crate::Result;
use crate::database::{Json, Query};
use crate::library::Id;
use crate::versions::Hash;
use crate::versions::history::{self, Cause, Version};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Upstream {
    pub url: String,
    pub reference: Option<String>,
    /// Of its folder or file in the repository.
    pub path: String,
    /// `None` for an adopted one, until its first check.
    pub commit: Option<String>,
    /// Its name in the repository, which differs if it was kept beside a namesake.
    pub name: String,
    /// The stored files as the repository had them, from which both sides' changes are measured.
    pub base: Option<Hash>,
    /// For an adopted one, git's id of the tree that another tool installed.
    pub git_tree: Option<String>,
}

impl Upstream {
    pub(super) fn address(&self) -> Result<Address> {
        let (url, reference, path) = (self.url.clone(), self.reference.clone(), self.path.clone());
        Address { url, reference, path, reference_in_path: false }.checked()
    }

    /// Ties it to the capability's newest version.
    pub fn record(&self, db: &Connection, id: &Id) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO upstreams
                   SELECT serial, ?2, ?3 FROM history WHERE capability = ?1 ORDER BY version DESC LIMIT 1";
        db.run(sql, (id, Json(self), &self.base)).map(drop)
    }

    /// Keeps it until the update is accepted.
    pub(super) fn offer(&self, db: &Connection, id: &Id) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO offered_upstreams VALUES (?, ?, ?, ?)";
        db.run(sql, (id, &self.commit, Json(self), &self.base)).map(drop)
    }

    pub(super) fn offered(db: &Connection, id: &Id, commit: &str) -> Result<Option<Self>> {
        let sql = "SELECT upstream FROM offered_upstreams WHERE capability = ? AND commit_id = ?";
        db.first(sql, (id, commit), |row| Ok(row.get::<_, Json<Self>>(0)?.0))
    }

    /// Runs in the transaction that records an update's version.
    pub fn accept(db: &Connection, id: &Id, commit: &str) -> Result<()> {
        Self::offered(db, id, commit)?.map_or(Ok(()), |upstream| upstream.record(db, id))?;
        db.run("DELETE FROM offered_upstreams WHERE capability = ?", [id]).map(drop)
    }

    /// Edits keep the source of the version before them. A new import has only its own.
    pub fn of(db: &Connection, id: &Id) -> Result<Option<Self>> {
        let sql = "SELECT version, upstream FROM history JOIN upstreams USING (serial) WHERE capability = ?";
        let rows = db.all(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut recorded: HashMap<u32, Json<Self>> = rows.into_iter().collect();
        let versions = if recorded.is_empty() { Vec::new() } else { history::of(db, id)? };
        let mut rest = &versions[..];
        while let [version, earlier @ ..] = rest {
            if let Some(Json(upstream)) = recorded.remove(&version.version) {
                return Ok(Some(upstream));
            }
            rest = match version.cause {
                Cause::Import | Cause::Found => break,
                Cause::Restore => &earlier[restored(version, earlier).unwrap_or(0)..],
                _ => earlier,
            };
        }
        Ok(None)
    }
}

/// Which of the earlier versions came back.
fn restored(version: &Version, earlier: &[Version]) -> Option<usize> {
    let content = &version.content;
    let same_files =
        earlier.iter().position(|old| old.content.tree.is_some() && old.content.tree == content.tree);
    same_files.or_else(|| earlier.iter().position(|old| old.content.definition == content.definition))
}
