//! A quick look at the disk, so that a server's first answers need not wait for a large library's scan.

use std::sync::atomic::Ordering;

use super::{index, roots, scan, watch};
use crate::database::Query;
use crate::files::Stamp;
use crate::{Deck, Result};

/// Below this, checking everything takes a few milliseconds.
const LARGE: i64 = 1000;

/// Checks the entries that meet `condition`, and that no folder came or went. The watcher, which is
/// starting, finds other edits a moment later and announces them.
pub(crate) fn skim(deck: &Deck, condition: &str) -> Result<()> {
    let index = &deck.library.index;
    let size: Option<Option<i64>> =
        index.read(|db| db.first("SELECT max(serial) FROM entries", [], |row| row.get(0)))?;
    let is_starting =
        deck.library.following.load(Ordering::Relaxed) && !deck.home.is_present(watch::WATCHING);
    if !is_starting || size.flatten().unwrap_or(0) < LARGE {
        return scan::refresh(deck);
    }
    let mut stamp = Stamp::default();
    for path in roots::all(deck)?.iter().map(|root| root.path(&deck.home)) {
        path.metadata().iter().for_each(|metadata| stamp.add(&path, metadata));
    }
    let stamp = stamp.finish();
    if index.read(|db| db.first("SELECT 1 FROM skimmed WHERE stamp = ?", [stamp], |_| Ok(())))?.is_none() {
        scan::everything(deck)?;
        return index.write(|db| db.run("INSERT OR REPLACE INTO skimmed VALUES (1, ?)", [stamp])).map(drop);
    }
    let listed = index.read(|db| index::select(db, condition, []))?;
    listed.iter().try_for_each(|entry| scan::check(deck, &entry.spot).map(drop))
}
