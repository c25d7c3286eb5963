//! Content too large for a cell, kept in numbered chunks in the cap's `blobs` table.

use rusqlite::types;

use super::guard::Stage;
use super::request::NewColumn;
use super::{MAX_ROWS, Store};
use crate::{Error, Result};

const CHUNK_BYTES: usize = 20_000;

/// More than this cannot fit in a table.
pub const MAX_BLOB_BYTES: usize = CHUNK_BYTES * MAX_ROWS;

impl Store {
    /// Replaces what `key` held, whole or not at all.
    pub fn put_blob(&self, key: &str, content: &[u8]) -> Result<()> {
        let columns = [("key", "TEXT"), ("chunk_idx", "INTEGER"), ("data", "TEXT")]
            .map(|(name, kind)| NewColumn { name: name.into(), r#type: kind.into(), ..NewColumn::default() });
        let key = types::Value::from(key.to_owned());
        self.write(|| {
            self.create_table("blobs", &columns)?;
            let table = self.table("blobs")?;
            self.execute(&format!("DELETE FROM {} WHERE key = ?", table.sql), std::slice::from_ref(&key))?;
            let chunks = chunks(content);
            self.require_room(&table, chunks.len())?;
            let insert = format!("INSERT INTO {} (key, chunk_idx, data) VALUES (?, ?, ?)", table.sql);
            for (chunk, index) in chunks.into_iter().zip(0_i64..) {
                let data = String::from_utf8(chunk.into()).map_or_else(|_| chunk.to_vec().into(), Into::into);
                self.execute(&insert, &[key.clone(), index.into(), data])?;
            }
            Ok(())
        })
    }

    pub fn get_blob(&self, key: &str) -> Result<Vec<u8>> {
        let select =
            format!("SELECT data FROM {} WHERE key = ? ORDER BY chunk_idx", self.table("blobs")?.sql);
        let content = self.db.run(Stage::Read, |db| {
            let mut statement = db.prepare(&select)?;
            let mut chunks = statement.query([key])?;
            let mut content: Option<Vec<u8>> = None;
            while let Some(chunk) = chunks.next()? {
                content.get_or_insert_default().extend(chunk.get_ref(0)?.as_bytes().unwrap_or_default());
            }
            Ok(content)
        })?;
        content.ok_or_else(|| Error::not_found(format!("blob \"{key}\" does not exist in `{}`", self.at.cap)))
    }
}

/// At least one chunk, so that an empty blob exists too. None ends inside a UTF-8 character.
fn chunks(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while rest.len() > CHUNK_BYTES {
        let starts_character = |at: &usize| rest[*at] & 0b1100_0000 != 0b1000_0000;
        let end = (CHUNK_BYTES - 3..=CHUNK_BYTES).rev().find(starts_character).unwrap_or(CHUNK_BYTES);
        chunks.push(&rest[..end]);
        rest = &rest[end..];
    }
    chunks.push(rest);
    chunks
}
