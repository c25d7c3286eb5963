//! `cache/index.db`: what the folders held when they were last read. Nothing is written back from it.

use std::collections::HashMap;

use capdeck_formats::slug;
use rusqlite::{Connection, Params, Row};

use super::roots::Root;
use super::{Entry, Spot};
use crate::Result;
use crate::database::{Json, Layout, Query};

pub const LAYOUT: Layout =
    Layout { file: "cache/index.db", migrations: &[&[include_str!("index.sql")]], durable: false };

/// `condition` is SQL of ours; anything a user typed goes in `params`.
pub fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Entry>> {
    let sql = format!(
        "SELECT id, root, kind, folder, name, description, definition, problem, duplicate, arrival, tools,
                has_patterns
         FROM entries WHERE {condition}"
    );
    db.all(&sql, params, entry)
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry {
        id: row.get(0)?,
        spot: Spot { root: row.get(1)?, kind: row.get(2)?, folder: row.get(3)? },
        name: row.get(4)?,
        description: row.get(5)?,
        definition: row.get(6)?,
        problem: row.get(7)?,
        duplicate: row.get(8)?,
        arrival: row.get(9)?,
        tools: row.get::<_, Json<_>>(10)?.0,
        has_patterns: row.get(11)?,
        draft: None,
    })
}

const AT_SPOT: &str = "root = ? AND kind = ? AND folder = ?";

fn spot_params(spot: &Spot) -> impl Params {
    (&spot.root, spot.kind, &spot.folder)
}

pub fn at(db: &Connection, spot: &Spot) -> Result<Option<Entry>> {
    Ok(select(db, AT_SPOT, spot_params(spot))?.pop())
}

/// A list of texts that only a few commands need: `triggers` or `warnings`.
pub fn texts(db: &Connection, spot: &Spot, column: &'static str) -> Result<Vec<String>> {
    let sql = format!("SELECT {column} FROM entries WHERE {AT_SPOT}");
    Ok(db.first(&sql, spot_params(spot), |row| row.get(0))?.map(|Json(texts)| texts).unwrap_or_default())
}

/// The outer `None`: not indexed. The inner: read it again.
pub fn stamp(db: &Connection, spot: &Spot) -> Result<Option<Option<i64>>> {
    db.first(&format!("SELECT stamp FROM entries WHERE {AT_SPOT}"), spot_params(spot), |row| row.get(0))
}

pub fn stamps(db: &Connection, root: &Root) -> Result<HashMap<String, Option<i64>>> {
    let sql = "SELECT folder, stamp FROM entries INDEXED BY entry_stamps WHERE root = ? AND kind = ?";
    Ok(db.all(sql, (&root.key, root.kind), |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
}

pub fn put(
    db: &Connection,
    entry: &Entry,
    stamp: Option<i64>,
    triggers: &[String],
    warnings: &[String],
) -> Result<()> {
    let Entry {
        id,
        spot,
        name,
        description,
        definition,
        problem,
        duplicate,
        arrival,
        tools,
        has_patterns,
        ..
    } = entry;
    db.run(
        "INSERT INTO entries (root, kind, folder, id, name, key, description, definition, problem, duplicate,
                              arrival, tools, has_patterns, stamp, triggers, warnings)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
         ON CONFLICT DO UPDATE SET
           (id, name, key, description, definition, problem, duplicate, arrival, tools, has_patterns, stamp,
            triggers, warnings) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16),
           searchable = searchable AND definition IS ?8",
        (
            &spot.root,
            spot.kind,
            &spot.folder,
            id,
            name,
            slug::name_key(name),
            description,
            definition,
            problem,
            duplicate,
            arrival,
            Json(tools),
            has_patterns,
            stamp,
            Json(triggers),
            Json(warnings),
        ),
    )?;
    Ok(())
}

pub fn delete(db: &Connection, spot: &Spot) -> Result<usize> {
    db.run(&format!("DELETE FROM entries WHERE {AT_SPOT}"), spot_params(spot))
}

/// False for an index that was deleted and has only been filled in part since.
pub fn is_complete(db: &Connection) -> Result<bool> {
    Ok(db.first("SELECT 1 FROM complete", [], |_| Ok(()))?.is_some())
}

pub fn mark_complete(db: &Connection) -> Result<()> {
    if !is_complete(db)? {
        db.run("INSERT INTO complete VALUES (1)", [])?;
    }
    Ok(())
}
