//! Brings the index in line with the disk, and records each good version that it meets.

use std::sync::atomic::Ordering;

use capdeck_formats::Definition;
use rayon::prelude::*;
use rusqlite::Connection;

use super::load::{self, Reading};
use super::roots::{self, Root};
use super::{Entry, Kind, List, Spot, Summary, change, index, official, watch};
use crate::commands::Nothing;
use crate::database::Query;
use crate::signals::Topic;
use crate::versions::history::{self, Cause, Content};
use crate::{Deck, Result, Session, versions};

/// Held from a change's first rename until it is recorded, so that no scan mistakes it for a hand edit.
pub const LOCK: &str = "index";
/// Bounds the memory of a large scan.
const BATCH: usize = 1024;
/// Below this, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 64;

/// Makes the index current. A long-lived process leaves that to the watcher, while there is one.
pub fn refresh(deck: &Deck) -> Result<()> {
    let is_watched = deck.library.following.load(Ordering::Relaxed)
        && deck.home.is_present(watch::WATCHING)
        && deck.library.index.read(index::is_complete)?;
    if is_watched { Ok(()) } else { everything(deck) }
}

/// For a short-lived process that has no time to compare every file.
pub fn trust_watcher(deck: &Deck) {
    deck.library.following.store(true, Ordering::Relaxed);
}

pub fn everything(deck: &Deck) -> Result<()> {
    let compare = || these_roots(deck, roots::all(deck)?);
    // A damaged index has just been deleted, so a second try starts afresh.
    compare().or_else(|error| if error.code == crate::Error::DAMAGED { compare() } else { Err(error) })?;
    deck.library.index.read(index::mark_complete)
}

pub fn of_kind(deck: &Deck, kind: Kind) -> Result<()> {
    these_roots(deck, roots::all(deck)?.into_iter().filter(|root| root.kind == kind))
}

fn these_roots(deck: &Deck, roots: impl IntoIterator<Item = Root>) -> Result<()> {
    let mut stale = Vec::new();
    for root in roots {
        let mut known = deck.library.index.read(|db| index::stamps(db, &root))?;
        let spots: Vec<_> =
            spots(deck, &root).into_iter().map(|spot| (known.remove(&spot.folder), spot)).collect();
        stale.extend(map(&spots, |(stamp, spot)| is_stale(deck, spot, *stamp).then(|| spot.clone())));
        stale.extend(known.into_keys().map(|folder| root.spot(folder)));
    }
    reread(deck, &stale)
}

/// Reads one folder again if its files changed, and says whether they had.
pub fn check(deck: &Deck, spot: &Spot) -> Result<bool> {
    let stale = is_stale(deck, spot, deck.library.index.read(|db| index::stamp(db, spot))?);
    if stale {
        reread(deck, std::slice::from_ref(spot))?;
    }
    Ok(stale)
}

pub fn resync(session: &Session, _: Nothing) -> Result<Vec<Summary>> {
    official::install(&session.deck.home)?;
    crate::lua::table::forget_failures(&session.deck)?;
    session.deck.library.index.write(|db| db.run("UPDATE entries SET stamp = NULL", []))?;
    everything(&session.deck)?;
    crate::agents::follow(&session.deck);
    session.deck.announce(Topic::Library);
    session.list(List::default())
}

pub fn spots(deck: &Deck, root: &Root) -> Vec<Spot> {
    let children = root.path(&deck.home).read_dir().into_iter().flatten().flatten();
    let names = children.filter_map(|child| child.file_name().into_string().ok());
    names.filter(|name| !name.starts_with(change::STAGE_PREFIX)).map(|name| root.spot(name)).collect()
}

fn is_stale(deck: &Deck, spot: &Spot, indexed: Option<Option<i64>>) -> bool {
    let on_disk = load::locate(&deck.home, spot).map(|located| located.stamp);
    on_disk != indexed || on_disk == Some(None)
}

fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> Option<U> + Sync + Send) -> Vec<U> {
    if items.len() < PARALLEL_FROM {
        items.iter().filter_map(work).collect()
    } else {
        items.par_iter().filter_map(work).collect()
    }
}

pub fn reread(deck: &Deck, spots: &[Spot]) -> Result<()> {
    if spots.is_empty() {
        return Ok(());
    }
    let _lock = deck.home.lock(LOCK)?;
    reread_locked(deck, spots)
}

pub fn reread_locked(deck: &Deck, spots: &[Spot]) -> Result<()> {
    let mut spots = spots.to_vec();
    // A duplicate takes over when the first of its name goes.
    spots.extend(
        deck.library.index.read(|db| index::select(db, "duplicate", []))?.into_iter().map(|entry| entry.spot),
    );
    spots.sort_by(|a, b| (&a.root, a.kind, &a.folder).cmp(&(&b.root, b.kind, &b.folder)));
    spots.dedup();
    for batch in spots.chunks(BATCH) {
        let found =
            map(batch, |spot| Some(load::locate(&deck.home, spot).map(|file| load::read(deck, spot, &file))));
        let gone: Vec<&Spot> =
            batch.iter().zip(&found).filter(|(_, found)| found.is_none()).map(|(spot, _)| spot).collect();
        absorb(deck, found.into_iter().flatten().collect(), &gone, None)?;
    }
    Ok(())
}

/// With a `cause`, each reading is a new version that Capdeck itself put there.
pub fn absorb(deck: &Deck, readings: Vec<Reading>, gone: &[&Spot], cause: Option<Cause>) -> Result<()> {
    let rows: Vec<_> = deck
        .records
        .write(|db| readings.into_iter().map(|reading| record(deck, db, reading, cause)).collect())?;
    let changed = deck.library.index.write(|db| {
        let mut changed = false;
        for spot in gone {
            changed |= index::delete(db, spot)? > 0;
        }
        for (entry, stamp, definition) in &rows {
            changed = changed || index::at(db, &entry.spot)?.as_ref() != Some(entry);
            index::put(db, entry, *stamp, &definition.triggers, &definition.warnings)?;
        }
        Ok(changed)
    })?;
    if changed {
        deck.announce(Topic::Library);
    }
    Ok(())
}

fn record(
    deck: &Deck,
    db: &Connection,
    reading: Reading,
    cause: Option<Cause>,
) -> Result<(Entry, Option<i64>, Definition)> {
    let Reading { spot, stamp, parsed } = reading;
    let (hash, mut definition, problem) = match parsed {
        Ok((bytes, definition)) => (Some(versions::put(db, &bytes)?), definition, None),
        Err(problem) => match last_good(deck, db, &spot)? {
            Some((hash, definition)) => (Some(hash), definition, Some(problem)),
            None => (None, Definition { name: spot.stem().into(), ..Definition::default() }, Some(problem)),
        },
    };
    let id = spot.id(&definition.name);
    let mut duplicate = false;
    if cause.is_none() {
        match history::latest(db, &id)? {
            Some(last) => duplicate = last.spot != spot && still_holds(deck, &last),
            // A new name in the same folder must not switch on what was off.
            None => history::last_good(db, &spot)?
                .map_or(Ok(()), |before| super::switches::keep_off(db, &before.id, &id))?,
        }
    }
    if let (Some(hash), None, false) = (&hash, &problem, duplicate) {
        let content = Content { definition: hash.clone(), tree: None };
        match cause {
            Some(cause) => history::add(db, &id, &spot, &content, cause)?,
            None => history::observe(db, &id, &spot, &content)?,
        }
    }
    let entry = Entry {
        arrival: history::arrival(db, &id)?,
        name: std::mem::take(&mut definition.name),
        description: std::mem::take(&mut definition.description),
        tools: definition.tools.iter().map(|tool| tool.name.clone()).collect(),
        has_patterns: !definition.patterns.is_empty(),
        draft: None,
        definition: hash,
        id,
        spot,
        problem,
        duplicate,
    };
    Ok((entry, stamp, definition))
}

fn last_good(deck: &Deck, db: &Connection, spot: &Spot) -> Result<Option<(versions::Hash, Definition)>> {
    let Some(last) = history::last_good(db, spot)? else { return Ok(None) };
    let text = versions::get_text(db, &last.content.definition).unwrap_or_default();
    Ok(spot.kind.load(deck, &text, None).ok().map(|mut definition| {
        // Only to drop tools that never had a plugin; what is wrong now is already reported.
        if last.content.tree.is_none() {
            let _ = spot.kind.fit(&mut definition, load::layout(&deck.home, spot));
        }
        (last.content.definition, definition)
    }))
}

/// Whether the folder of a capability's newest version still has a claim to the name.
fn still_holds(deck: &Deck, last: &history::Version) -> bool {
    let reading = load::locate(&deck.home, &last.spot).map(|file| load::read(deck, &last.spot, &file));
    last.cause != Cause::Remove
        && reading.is_some_and(|reading| {
            reading.parsed.map_or(true, |(_, definition)| last.spot.id(&definition.name) == last.id)
        })
}
