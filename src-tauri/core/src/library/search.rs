//! Full-text search of the library.

use std::collections::HashSet;

use capdeck_formats::search::index_text;
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

use super::ranking::Words;
use super::{Listed, Spot, Summary, index, listing, scan};
use crate::database::{Json, Query};
use crate::{Deck, Result, Session, versions};

const BATCH: i64 = 500;

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
pub struct Search {
    /// A few words, or a whole task.
    pub query: String,
    #[ts(optional)]
    pub limit: Option<usize>,
}

/// Any word matches, and the last may be unfinished. A match in the body alone comes after the others.
/// Agents are shown only what they can use.
pub(crate) fn ranked(session: &Session, args: Search) -> Result<Vec<Listed>> {
    let limit = args.limit.unwrap_or(usize::MAX);
    scan::refresh(&session.deck)?;
    while index_some(&session.deck)? {
        session.check_cancelled()?;
    }

    let index = &session.deck.library.index;
    let words = index.read(|db| Words::of(db, &args.query))?;
    let exact = listing::listed(session, "key = ?", [capdeck_formats::slug::name_key(args.query.trim())])?;
    let mut seen: HashSet<Spot> = HashSet::new();
    let mut is_new =
        |one: &Listed| (session.caller.is_person() || one.serves()) && seen.insert(one.entry.spot.clone());
    let mut found: Vec<Listed> = exact.into_iter().filter(&mut is_new).collect();
    for matches in [Words::in_heads, Words::in_bodies] {
        let Some(words) = words.as_ref().filter(|_| found.len() < limit) else { break };
        let serials = index.read(|db| matches(words, db))?;
        for page in serials.chunks(limit.saturating_mul(2).max(1)) {
            found.extend(in_order(session, page)?.into_iter().filter(&mut is_new));
            if found.len() >= limit {
                break;
            }
        }
    }
    found.truncate(limit);
    Ok(found)
}

pub fn search(session: &Session, args: Search) -> Result<Vec<Summary>> {
    Ok(ranked(session, args)?.into_iter().map(|one| one.summary(session)).collect())
}

/// Skills in whose name, description, triggers or tools every word occurs, ignoring case.
pub(crate) fn with_every_word(session: &Session, query: &str) -> Result<Vec<Summary>> {
    let (query, mut found) = (query.to_lowercase(), Vec::new());
    for one in listing::entries(session)?.into_iter().filter(|one| one.entry.spot.kind == super::Kind::Skill)
    {
        let entry = &one.entry;
        let triggers = session.deck.library.index.read(|db| index::texts(db, &entry.spot, "triggers"))?;
        let text =
            format!("{} {} {} {}", entry.name, entry.description, triggers.join(" "), entry.tools.join(" "))
                .to_lowercase();
        if query.split_whitespace().all(|word| text.contains(word)) {
            found.push(one.summary(session));
        }
    }
    Ok(found)
}

fn in_order(session: &Session, serials: &[i64]) -> Result<Vec<Listed>> {
    let sql =
        "SELECT entries.root, kind, folder FROM json_each(?) AS hit CROSS JOIN entries ON serial = hit.value";
    let spots = session.deck.library.index.read(|db| {
        db.all(sql, [Json(serials)], |row| {
            Ok(Spot { root: row.get(0)?, kind: row.get(1)?, folder: row.get(2)? })
        })
    })?;
    let listed = listing::listed(session, "serial IN (SELECT value FROM json_each(?))", [Json(serials)])?;
    let mut by_spot: std::collections::HashMap<_, _> =
        listed.into_iter().map(|one| (one.entry.spot.clone(), one)).collect();
    Ok(spots.iter().filter_map(|spot| by_spot.remove(spot)).collect())
}

/// Makes one batch of entries searchable, and says whether there was any.
pub fn index_some(deck: &Deck) -> Result<bool> {
    let pending = deck.library.index.read(|db| index::select(db, "NOT searchable LIMIT ?", [BATCH]))?;
    if pending.is_empty() {
        return Ok(false);
    }
    let text = |entry: &super::Entry| {
        let hash = entry.definition.as_ref()?;
        deck.records.read(|db| versions::get_text(db, hash)).ok()
    };
    let texts: Vec<String> = pending.iter().map(|entry| text(entry).unwrap_or_default()).collect();
    deck.library.index.write(|db| {
        for (entry, text) in pending.iter().zip(&texts) {
            let claim = "UPDATE entries SET searchable = 1
                         WHERE root = ? AND kind = ? AND folder = ? AND definition IS ? AND NOT searchable
                         RETURNING serial, triggers";
            let params = (&entry.spot.root, entry.spot.kind, &entry.spot.folder, &entry.definition);
            let claimed: Option<(i64, Json<Vec<String>>)> = db.first(claim, params, |row| Ok((row.get(0)?, row.get(1)?)))?;
            let Some((serial, Json(triggers))) = claimed else { continue };
            let head = [&entry.name, &entry.description, &triggers.join("\n"), &entry.tools.join("\n")]
                .map(|text| index_text(text).into_owned());
            db.run(
                "INSERT OR REPLACE INTO heads (rowid, name, description, triggers, tools) VALUES (?, ?, ?, ?, ?)",
                (serial, &head[0], &head[1], &head[2], &head[3]),
            )?;
            db.run("INSERT OR REPLACE INTO bodies (rowid, body) VALUES (?, ?)", (serial, index_text(text)))?;
        }
        Ok(true)
    })
}
