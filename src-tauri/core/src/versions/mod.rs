//! The one store of immutable content. History, the last good version and reviews all point into it.

mod edit;
pub mod history;
mod merge;
mod tree;

use rusqlite::Connection;
pub(crate) use tree::compare;
pub use tree::{Mode, Node, Survey, Tree};

use crate::database::Query;
use crate::{Error, Result};

/// A BLAKE3 hash in hexadecimal.
pub type Hash = String;

pub fn hash(content: &[u8]) -> Hash {
    blake3::hash(content).to_hex().to_string()
}

pub(crate) fn put(db: &Connection, content: &[u8]) -> Result<Hash> {
    let hash = hash(content);
    db.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (&hash, content))?;
    Ok(hash)
}

pub(crate) fn get(db: &Connection, hash: &str) -> Result<Vec<u8>> {
    db.first("SELECT content FROM blobs WHERE hash = ?", [hash], |row| row.get(0))?.ok_or_else(|| {
        Error::not_found("That version is no longer stored. Run `capdeck resync` and try again.")
    })
}

pub(crate) fn get_text(db: &Connection, hash: &str) -> Result<String> {
    capdeck_formats::text::decode(&get(db, hash)?).map_err(|problem| Error::internal(problem.cause))
}

/// Deletes content that nothing points to.
pub(crate) fn collect_garbage(db: &Connection) -> Result<()> {
    db.execute_batch(
        "WITH trees (hash) AS (
           SELECT tree FROM history WHERE tree IS NOT NULL
           UNION SELECT tree FROM grants
           UNION SELECT base FROM upstreams WHERE base IS NOT NULL
           UNION SELECT base FROM offered_upstreams WHERE base IS NOT NULL
           UNION SELECT base FROM proposals WHERE base IS NOT NULL
           UNION SELECT tree FROM proposals WHERE tree IS NOT NULL
           UNION SELECT tree FROM secrets WHERE tree IS NOT NULL
         )
         DELETE FROM blobs WHERE hash NOT IN (
           SELECT definition FROM history
           UNION SELECT hash FROM trees
           UNION SELECT file.value ->> 'hash'
             FROM trees JOIN blobs USING (hash), json_each(CAST(content AS TEXT)) AS file
         )",
    )?;
    db.all("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
    Ok(())
}
