//! How often auto-correct may ask the model about one cap.

use rusqlite::Connection;

use crate::database::Query;
use crate::library::Id;
use crate::{Error, Result};

const PAUSE_SECONDS: i64 = 5 * 60;
const DAY_SECONDS: i64 = 24 * 3600;
const MOST_FIXES_A_DAY: usize = 3;

/// Counts an attempt at `now` before it is made, or says why there can be none.
pub(super) fn begin(db: &Connection, cap: &Id, now: i64) -> Result<()> {
    // `abs`, because the clock may have been set back.
    db.run("DELETE FROM corrections WHERE abs(at - ?) >= ?", (now, DAY_SECONDS))?;
    let sql = "SELECT at, fixed, message FROM corrections WHERE capability = ? ORDER BY rowid";
    let earlier: Vec<(i64, bool, String)> =
        db.all(sql, [cap], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
    if earlier.iter().filter(|(_, fixed, _)| *fixed).count() >= MOST_FIXES_A_DAY {
        return Err(Error::denied(format!(
            "This cap had {MOST_FIXES_A_DAY} fixes in 24 hours, which is the limit."
        )));
    }
    if let Some((_, _, message)) = earlier.last().filter(|(at, ..)| (now - at).abs() < PAUSE_SECONDS) {
        let minutes = PAUSE_SECONDS / 60;
        return Err(Error::denied(format!(
            "Attempts for one cap are {minutes} minutes apart. The last one: {message}"
        )));
    }
    db.run("INSERT INTO corrections VALUES (?, ?, false, 'It was interrupted.')", (cap, now)).map(drop)
}

pub(super) fn finish(db: &Connection, cap: &Id, began: i64, fixed: bool, message: &str) -> Result<()> {
    let sql = "UPDATE corrections SET fixed = ?, message = ? WHERE capability = ? AND at = ?";
    db.run(sql, (fixed, message, cap, began)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_are_five_minutes_apart_and_fixes_three_a_day_for_each_cap() {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("schema.sql")).unwrap();
        let attempt = |cap: &str, at: i64, fixed: bool| {
            let cap = Id::apart("cap", cap);
            begin(&db, &cap, at)
                .and_then(|()| finish(&db, &cap, at, fixed, "Done."))
                .map_err(|error| error.message)
        };
        attempt("a", 0, true).unwrap();
        assert!(attempt("a", 299, true).unwrap_err().contains("5 minutes"));
        attempt("b", 299, true).unwrap();
        attempt("a", 300, false).unwrap();
        attempt("a", 600, true).unwrap();
        attempt("a", 900, true).unwrap();
        assert!(attempt("a", DAY_SECONDS - 1, true).unwrap_err().contains("3 fixes"));
        attempt("a", DAY_SECONDS, true).unwrap();
        assert!(attempt("a", DAY_SECONDS + 300, true).unwrap_err().contains("3 fixes"));
    }
}
