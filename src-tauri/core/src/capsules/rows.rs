//! Reads capsule rows, and holds the one function that writes them.

use capdeck_formats::capsule::{Capsule, estimate_tokens};
use capdeck_formats::search::index_text;
use rusqlite::{Connection, Row, params};

use crate::database::{Json, Query};
use crate::signals::Topic;
use crate::{Error, Result, Session, clock};

/// What `capsules` and `capsule_revisions` have in common, in the order that [`Stored::read`] expects.
pub(super) const COLUMNS: &str = "key, id, revision, workspace, name, title, text_key, chars, tokens, tags, \
    source, run_id, phase, role, created_at, updated_at, deleted_at";
/// Follows [`COLUMNS`]; `''` stands in for it where the text is not needed.
pub(super) const TEXT: &str = "(SELECT text FROM capsule_texts WHERE capsule_texts.key = text_key)";

const COUNTER_BITS: u32 = 24;
const LAST_SECOND: i64 = 1 << 38;
const RENAME_ATTEMPTS: u32 = 1000;

#[derive(Clone, Debug)]
pub(super) struct Stored {
    pub key: i64,
    pub revision: u32,
    pub chars: u32,
    pub tokens: u32,
    text_key: i64,
    pub capsule: Capsule,
}

impl Stored {
    pub fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let capsule = Capsule {
            id: row.get(1)?,
            workspace: row.get(3)?,
            name: row.get(4)?,
            title: row.get(5)?,
            tags: row.get::<_, Json<_>>(9)?.0,
            source: row.get(10)?,
            run_id: row.get(11)?,
            phase: row.get(12)?,
            role: row.get(13)?,
            created_at: row.get(14)?,
            updated_at: row.get(15)?,
            deleted_at: row.get(16)?,
            text: row.get(17)?,
        };
        let (key, revision, text_key) = (row.get(0)?, row.get(2)?, row.get(6)?);
        Ok(Self { key, revision, text_key, chars: row.get(7)?, tokens: row.get(8)?, capsule })
    }
}

/// Several reads that see the store at one moment.
pub(super) fn snapshot<T>(session: &Session, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    session.deck.records.read(|db| {
        let _transaction = db.is_autocommit().then(|| db.unchecked_transaction()).transpose()?;
        work(db)
    })
}

/// One transaction, on disk and announced before it returns.
pub(super) fn transact<T>(session: &Session, work: impl FnOnce(&Writer<'_>) -> Result<T>) -> Result<T> {
    let author = session.caller.label();
    // The time is taken inside the lock, so that it follows the order of writes.
    let value = session.deck.records.write(|db| work(&Writer { db, author, now: clock::seconds() }))?;
    session.deck.announce(Topic::Capsules);
    Ok(value)
}

fn one(db: &Connection, condition: &str, params: impl rusqlite::Params) -> Result<Option<Stored>> {
    db.first(&format!("SELECT {COLUMNS}, {TEXT} FROM capsules WHERE {condition}"), params, Stored::read)
}

pub(super) fn by_key(db: &Connection, key: i64) -> Result<Stored> {
    one(db, "key = ?", [key])?.ok_or_else(|| Error::internal("a listed capsule is missing from the database"))
}

pub(super) fn by_id(db: &Connection, id: &str) -> Result<Option<Stored>> {
    one(db, "id = ?", [id])
}

pub(super) fn active_by_name(db: &Connection, workspace: &str, name: &str) -> Result<Option<Stored>> {
    one(db, "workspace_norm = ? AND name_norm = ? AND deleted_at IS NULL", [workspace, name])
}

pub(super) fn deleted_by_name(db: &Connection, workspace: &str, name: &str) -> Result<Option<Stored>> {
    let named =
        "workspace_norm = ? AND name_norm = ? AND deleted_at IS NOT NULL ORDER BY position DESC LIMIT 1";
    one(db, named, [workspace, name])
}

/// The other capsule that holds the name which this one would take. Deleted capsules take no name.
pub(super) fn namesake(db: &Connection, capsule: &Capsule) -> Result<Option<Stored>> {
    let Some(name) = capsule.name_norm().filter(|_| capsule.deleted_at.is_none()) else { return Ok(None) };
    Ok(active_by_name(db, &capsule.workspace_norm(), &name)?.filter(|other| other.capsule.id != capsule.id))
}

/// The first of `name-1`, `name-2`, … that no other capsule holds.
pub(super) fn free_name(db: &Connection, capsule: &Capsule) -> Result<Option<String>> {
    let (workspace, name) = (capsule.workspace_norm(), capsule.name_norm().unwrap_or_default());
    for candidate in (1..=RENAME_ATTEMPTS).map(|suffix| format!("{name}-{suffix}")) {
        if active_by_name(db, &workspace, &candidate)?.is_none_or(|holder| holder.capsule.id == capsule.id) {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

pub(super) fn at_revision(db: &Connection, current: &Stored, revision: u32) -> Result<Stored> {
    let sql = format!("SELECT {COLUMNS}, {TEXT} FROM capsule_revisions WHERE key = ? AND revision = ?");
    db.first(&sql, params![current.key, revision], Stored::read)?.ok_or_else(|| {
        let id = &current.capsule.id;
        Error::not_found(format!("capsule {id} has revisions 1 to {}, not {revision}", current.revision))
            .with_details(serde_json::json!({ "identifier": id }))
    })
}

pub(super) fn new_id() -> String {
    ulid::Ulid::generate().to_string()
}

pub(super) struct Writer<'a> {
    pub db: &'a Connection,
    pub now: i64,
    author: String,
}

impl Writer<'_> {
    /// A change made now: it comes after every other, whatever the clock says.
    pub fn save(&self, old: Option<&Stored>, capsule: Capsule, change: &str) -> Result<Stored> {
        let position = self.position_after(self.now << COUNTER_BITS, i64::MAX)?;
        self.write(old, Capsule { updated_at: self.now, ..capsule }, change, position)
    }

    /// A capsule from elsewhere: it keeps its times, and is placed by them.
    pub fn save_as_dated(&self, old: Option<&Stored>, capsule: Capsule, change: &str) -> Result<Stored> {
        let second = capsule.updated_at.clamp(0, LAST_SECOND) << COUNTER_BITS;
        let position = self.position_after(second, second + (1 << COUNTER_BITS))?;
        self.write(old, capsule, change, position)
    }

    fn position_after(&self, from: i64, below: i64) -> Result<i64> {
        let sql =
            "SELECT position + 1 FROM capsules WHERE position >= ? AND position < ? ORDER BY position DESC";
        Ok(self.db.first(sql, [from, below], |row| row.get(0))?.unwrap_or(from))
    }

    fn write(&self, old: Option<&Stored>, capsule: Capsule, change: &str, position: i64) -> Result<Stored> {
        let db = self.db;
        let text_key = match old.filter(|old| old.capsule.text == capsule.text) {
            Some(unchanged) => unchanged.text_key,
            None => {
                db.run("INSERT INTO capsule_texts (text) VALUES (?)", [&capsule.text])?;
                db.last_insert_rowid()
            }
        };
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let (chars, tokens) = (count(capsule.text.chars().count()), count(estimate_tokens(&capsule.text)));
        let revision = old.map_or(1, |old| old.revision + 1);
        let Capsule { id, workspace, name, title, tags, source, run_id, phase, role, .. } = &capsule;
        let tags = Json(tags);
        let (workspace_norm, name_norm) = (capsule.workspace_norm(), capsule.name_norm());
        let Capsule { created_at, updated_at, deleted_at, .. } = capsule;
        #[rustfmt::skip]
        let state = params![
            id, revision, workspace, name, title, text_key, chars, tokens, tags, source, run_id, phase, role,
            created_at, updated_at, deleted_at,
        ];
        let marks = "?, ".repeat(state.len());
        let current =
            format!("({}, workspace_norm, name_norm, position)", COLUMNS.trim_start_matches("key, "));
        let key = if let Some(old) = old {
            let sql = format!("UPDATE capsules SET {current} = ({marks}?, ?, ?) WHERE key = ?");
            db.run(&sql, &*[state, params![workspace_norm, name_norm, position, old.key]].concat())?;
            old.key
        } else {
            let sql = format!("INSERT INTO capsules {current} VALUES ({marks}?, ?, ?)");
            db.run(&sql, &*[state, params![workspace_norm, name_norm, position]].concat())?;
            db.last_insert_rowid()
        };
        // `INSERT … SELECT` would open a savepoint, at which FTS5 flushes: ruinous for a large import.
        let sql = format!("INSERT INTO capsule_revisions VALUES (?, {marks}?, ?)");
        db.run(&sql, &*[params![key], state, params![change, self.author]].concat())?;
        self.index(key, old.map(|old| &old.capsule), &capsule)?;
        Ok(Stored { key, revision, chars, tokens, text_key, capsule })
    }

    fn index(&self, key: i64, old: Option<&Capsule>, new: &Capsule) -> Result<()> {
        if old.is_none_or(|old| old.tags != new.tags) {
            if old.is_some() {
                self.db.run("DELETE FROM capsule_tags WHERE key = ?", [key])?;
            }
            for tag in new.tags.iter().map(|tag| tag.trim()).filter(|tag| !tag.is_empty()) {
                self.db.run("INSERT OR IGNORE INTO capsule_tags VALUES (?, ?)", params![key, tag])?;
            }
        }
        let words = searchable(new);
        if old.is_none_or(|old| searchable(old) != words) {
            if old.is_some() {
                self.db.run("DELETE FROM capsule_words WHERE rowid = ?", [key])?;
            }
            let [text, title, name, tags] = words.each_ref().map(|words| index_text(words));
            let sql = "INSERT INTO capsule_words (rowid, text, title, name, tags) VALUES (?, ?, ?, ?, ?)";
            self.db.run(sql, params![key, text, title, name, tags])?;
        }
        Ok(())
    }

    /// Removes a capsule with all its revisions.
    pub fn erase(&self, key: i64) -> Result<()> {
        for sql in [
            "DELETE FROM capsule_texts WHERE key IN (SELECT text_key FROM capsule_revisions WHERE key = ?)",
            "DELETE FROM capsule_words WHERE rowid = ?",
            "DELETE FROM capsules WHERE key = ?",
        ] {
            self.db.run(sql, [key])?;
        }
        Ok(())
    }
}

/// What search reads: text, title, name and tags.
pub(super) fn searchable(capsule: &Capsule) -> [String; 4] {
    let or_empty = |field: &Option<String>| field.clone().unwrap_or_default();
    [capsule.text.clone(), or_empty(&capsule.title), or_empty(&capsule.name), capsule.tags.join(", ")]
}
