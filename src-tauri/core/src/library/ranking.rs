//! Orders the library for a query, with BM25 and no model. `docs/finding.md` has the measurements.

use std::collections::HashMap;

use capdeck_formats::search;
use rusqlite::Connection;

use crate::Result;
use crate::database::{Json, Query};

/// A task description can be long; its later words add little but time.
const MOST_TERMS: usize = 200;
/// A word that a description repeats matters more, up to a point.
const MOST_REPEATS: usize = 2;
/// Beyond this many words, a query is a description and is not being typed.
const LONGEST_TYPED: usize = 12;
/// How many of the best matches are ordered again with their bodies' help, and how much those count.
const RECONSIDERED: usize = 50;
const BODY_WEIGHT: f64 = 0.5;
/// The most letters that stemming takes off a word, such as `ization`.
const LONGEST_ENDING: usize = 6;

/// Skills' descriptions rarely hold some of these, so BM25 alone would take them for telling words.
const FILLERS: &str = "a about after all also an and any are as at be been before but by can do does each for \
from has have how i if in into is it its me may must my need no not of on one only or our please should so some \
such than that the their them then there these they this those to up us use using was we were what when where \
which while who will with would you your";

/// An FTS5 query in which any word matches.
pub struct Words(String);

impl Words {
    /// `None` if nothing in it is searchable.
    pub fn of(db: &Connection, query: &str) -> Result<Option<Self>> {
        let spaced = query.to_lowercase().replace(|letter: char| letter.is_ascii_punctuation(), " ");
        let all = search::terms(&spaced);
        let is_typed = all.len() <= LONGEST_TYPED;
        let is_telling = |term: &&String| {
            let word = term.trim_matches('"');
            !FILLERS.split(' ').any(|filler| filler == word)
                && (is_typed || (word.len() > 1 && !word.bytes().all(|byte| byte.is_ascii_digit())))
        };
        let mut repeats = HashMap::new();
        let is_fresh = |term: &&String| {
            *repeats.entry(term.to_string()).and_modify(|count| *count += 1).or_insert(1) <= MOST_REPEATS
        };
        let mut terms: Vec<String> =
            all.iter().filter(is_telling).filter(is_fresh).take(MOST_TERMS).cloned().collect();
        if terms.is_empty() {
            terms.extend(all.iter().take(MOST_TERMS).cloned());
        }
        if let Some(last) = terms.last_mut().filter(|last| is_typed && all.last() == Some(last)) {
            *last = unfinished(db, last.trim_matches('"'))?;
        }
        Ok((!terms.is_empty()).then(|| Self(terms.join(" OR "))))
    }

    /// Entries whose name, description, triggers or tools match, best first.
    pub fn in_heads(&self, db: &Connection) -> Result<Vec<i64>> {
        let mut hits =
            scored(db, "SELECT rowid, bm25(heads, 4, 2, 2, 2) FROM heads WHERE heads MATCH ?", [&self.0])?;
        let best = hits.len().min(RECONSIDERED);
        if best > 1 {
            // The plus keeps SQLite from running the whole query once for each row.
            let sql = "SELECT rowid, bm25(bodies) FROM bodies WHERE bodies MATCH ? AND +rowid IN (SELECT value FROM json_each(?))";
            let bodies: HashMap<i64, f64> =
                scored(db, sql, (&self.0, Json(serials(&hits[..best]))))?.into_iter().collect();
            hits[..best]
                .iter_mut()
                .for_each(|(serial, score)| *score += BODY_WEIGHT * bodies.get(serial).unwrap_or(&0.0));
            hits[..best].sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        Ok(serials(&hits))
    }

    pub fn in_bodies(&self, db: &Connection) -> Result<Vec<i64>> {
        Ok(serials(&scored(db, "SELECT rowid, bm25(bodies) FROM bodies WHERE bodies MATCH ?", [&self.0])?))
    }
}

/// The last word may be only begun, or typed past the stem that the index holds: `generat` past `gener`.
fn unfinished(db: &Connection, word: &str) -> Result<String> {
    let occurs = |table: &str, term: &str| {
        Ok::<_, crate::Error>(
            db.first(&format!("SELECT 1 FROM {table} WHERE {table} MATCH ?"), [term], |_| Ok(()))?.is_some(),
        )
    };
    let begun = format!("\"{word}\"*");
    if word.is_ascii() && !occurs("heads", &begun)? && !occurs("bodies", &format!("\"{word}\""))? {
        for end in (word.len().saturating_sub(LONGEST_ENDING).max(4)..word.len()).rev() {
            let stem = format!("\"{}\"", &word[..end]);
            if occurs("heads", &stem)? {
                return Ok(stem);
            }
        }
    }
    Ok(begun)
}

/// Best first; BM25's scores are negative.
fn scored(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Result<Vec<(i64, f64)>> {
    let mut hits: Vec<(i64, f64)> = db.all(sql, params, |row| Ok((row.get(0)?, row.get(1)?)))?;
    hits.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(hits)
}

fn serials(hits: &[(i64, f64)]) -> Vec<i64> {
    hits.iter().map(|(serial, _)| *serial).collect()
}
