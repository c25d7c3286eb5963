//! Removed capabilities. The folder itself is kept, with its data, so that even `.git` comes back.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::change::Change;
use super::intent::{Effect, Move, Step};
use super::{Entry, Id, Kind, Spot, Summary, find, index, listing, scan};
use crate::access::secrets;
use crate::commands::Nothing;
use crate::database::{Json, Query};
use crate::home::Home;
use crate::signals::Topic;
use crate::versions::history::{self, Cause, Content};
use crate::versions::{self, Survey};
use crate::{Deck, Error, Result, Session, clock, files};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Remove {
    pub names: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct TrashIds {
    pub ids: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Trashed {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub description: String,
    /// Unix seconds.
    pub removed_at: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub shown: Trashed,
    pub spot: Spot,
    /// `None` for a folder that has no history of its own.
    pub content: Option<Content>,
    /// False for a duplicate, whose namesake keeps the data, grants and secrets.
    owns_name: bool,
}

impl Item {
    fn new(spot: &Spot, name: &str, description: &str, content: Option<Content>, owns_name: bool) -> Self {
        let shown = Trashed {
            id: ulid::Ulid::generate().to_string(),
            name: name.into(),
            kind: spot.kind,
            description: description.into(),
            removed_at: clock::seconds(),
        };
        Self { shown, spot: spot.clone(), content, owns_name }
    }

    pub fn capability(&self) -> Id {
        self.spot.id(&self.shown.name)
    }

    /// Owns the switch and secrets while it is in the trash.
    fn keeper(&self) -> Id {
        Id::apart("trash", &self.shown.id)
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.path().join("trash").join(&self.shown.id)
    }

    fn data_to_trash(&self, home: &Home) -> Option<Move> {
        Move::new(&home.data_dir(&self.capability()), &self.folder(home).join("data"))
            .ok()
            .filter(|_| self.owns_name)
    }
}

pub fn remove(session: &Session, args: Remove) -> Result<Vec<Trashed>> {
    let change = Change::begin(&session.deck)?;
    let mut entries: Vec<Entry> =
        args.names.iter().map(|name| Ok(find(session, name)?.entry)).collect::<Result<_>>()?;
    let mut seen = std::collections::HashSet::new();
    entries.retain(|entry| seen.insert(entry.spot.clone()));
    change.remove(entries, None)
}

impl Change<'_> {
    /// `effect` is recorded with the first removal.
    pub(crate) fn remove(self, entries: Vec<Entry>, effect: Option<Effect>) -> Result<Vec<Trashed>> {
        if let Some(official) = entries.iter().find(|entry| entry.is_official()) {
            return Err(Error::denied(format!("{} is official and cannot be removed.", official.name)));
        }
        let (mut steps, removed): (Vec<Step>, _) =
            self.deck.records.write(|db| entries.iter().map(|entry| removal(&self, db, entry)).collect())?;
        if let Some(first) = steps.first_mut() {
            first.effects.extend(effect);
        }
        self.carry_out(steps)?;
        entries
            .iter()
            .filter(|entry| !entry.duplicate)
            .for_each(|entry| crate::run::forget(self.deck, &entry.id));
        Ok(removed)
    }
}

fn removal(change: &Change<'_>, db: &Connection, entry: &Entry) -> Result<(Step, Trashed)> {
    let home = &change.deck.home;
    let folder = entry.spot.path(home);
    // The folder is kept either way, so one that is too large or odd to be a version can still go.
    let stored = Survey::of(&folder)
        .ok()
        .filter(|_| !entry.duplicate)
        .and_then(|survey| entry.store_whole(db, &survey).ok());
    let content =
        stored.or(history::latest(db, &entry.id)?.filter(|_| !entry.duplicate).map(|last| last.content));
    let item = Item::new(&entry.spot, &entry.name, &entry.description, content, !entry.duplicate);
    let kept = item.folder(home).join("files");
    let mut moves = if files::same_volume(files::parent(&folder), home.path())? {
        vec![Move::new(&folder, &kept)?]
    } else {
        let copy = copy_beside(change, &folder, home.path())?;
        vec![Move::new(&folder, &change.scratch_path(files::parent(&folder))?)?, Move::new(&copy, &kept)?]
    };
    moves.extend(item.data_to_trash(home));
    let shown = item.shown.clone();
    Ok((Step { spot: entry.spot.clone(), moves, effects: vec![Effect::Trash(item)] }, shown))
}

/// A capability whose folder was deleted by hand must leave nothing to a new one of its name.
pub(super) fn leftovers(change: &Change<'_>, spot: &Spot, name: &str) -> Result<Option<Step>> {
    let last = change.deck.records.read(|db| history::latest(db, &spot.id(name)))?;
    Ok(last.filter(|last| last.cause != Cause::Remove).map(|last| {
        let item =
            Item::new(&last.spot, name, "Its folder was deleted outside Capdeck.", Some(last.content), true);
        let moves = item.data_to_trash(&change.deck.home).into_iter().collect();
        Step { spot: last.spot, moves, effects: vec![Effect::Trash(item)] }
    }))
}

/// Gives a capability whose folder was deleted from the library by hand its place in the trash.
pub(super) fn gather(deck: &Deck, name: &str) -> Result<()> {
    let change = Change::begin(deck)?;
    let mut steps = Vec::new();
    for spot in Kind::ALL.iter().map(|kind| super::roots::Root::library(*kind).spot_for(name)) {
        if deck.library.index.read(|db| index::select(db, "id = ?", [spot.id(name)]))?.is_empty() {
            steps.extend(leftovers(&change, &spot, name)?);
        }
    }
    change.carry_out(steps)
}

pub(super) fn record_removal(db: &Connection, item: &Item) -> Result<()> {
    if let Some(content) = &item.content {
        history::add(db, &item.capability(), &item.spot, content, Cause::Remove)?;
    }
    if item.owns_name {
        hand_over(db, &item.capability(), &item.keeper())?;
    }
    db.run("INSERT INTO trash VALUES (?, ?)", (&item.shown.id, Json(item))).map(drop)
}

pub(super) fn record_return(db: &Connection, item: &Item) -> Result<()> {
    if let Some(content) = &item.content {
        history::add(db, &item.capability(), &item.spot, content, Cause::Restore)?;
    }
    if item.owns_name {
        hand_over(db, &item.keeper(), &item.capability())?;
    }
    db.run("DELETE FROM trash WHERE id = ?", [&item.shown.id]).map(drop)
}

/// Grants end here; the rest follows the capability.
fn hand_over(db: &Connection, from: &Id, to: &Id) -> Result<()> {
    db.run("DELETE FROM grants WHERE capability = ?", [from])?;
    db.run("UPDATE OR REPLACE links SET capability = ? WHERE capability = ?", (to, from))?;
    db.run("UPDATE jobs SET capability = ? WHERE capability = ?", (to, from))?;
    db.run("UPDATE OR REPLACE secrets SET capability = ? WHERE capability = ?", (to, from))?;
    db.run("UPDATE OR REPLACE auto_active SET capability = ? WHERE capability = ?", (to, from))?;
    db.run("UPDATE OR REPLACE tags SET capability = ? WHERE capability = ?", (to, from))?;
    db.run("UPDATE OR REPLACE switches SET capability = ? WHERE capability = ?", (to, from)).map(drop)
}

/// Newest first.
pub(super) fn items(deck: &Deck) -> Result<Vec<Item>> {
    let sql = "SELECT item FROM trash ORDER BY id DESC";
    deck.records.read(|db| db.all(sql, [], |row| Ok(row.get::<_, Json<Item>>(0)?.0)))
}

pub fn list(session: &Session, _: Nothing) -> Result<Vec<Trashed>> {
    Ok(items(&session.deck)?.into_iter().map(|item| item.shown).collect())
}

fn chosen(deck: &Deck, ids: &[String]) -> Result<Vec<Item>> {
    let mut items: std::collections::HashMap<_, _> =
        items(deck)?.into_iter().map(|item| (item.shown.id.clone(), item)).collect();
    let missing = || Error::not_found("That is no longer in the trash. `capdeck trash` shows what is.");
    ids.iter().map(|id| items.remove(id).ok_or_else(missing)).collect()
}

pub fn restore(session: &Session, args: TrashIds) -> Result<Vec<Summary>> {
    let change = Change::begin(&session.deck)?;
    let (mut steps, mut spots, mut names) = (Vec::new(), Vec::new(), std::collections::HashSet::new());
    for item in chosen(&session.deck, &args.ids)? {
        let key = capdeck_formats::slug::name_key(&item.shown.name);
        let namesakes = session.deck.library.index.read(|db| index::select(db, "key = ?", [key]))?;
        let is_taken =
            namesakes.iter().any(|entry| entry.id == item.capability()) || !names.insert(item.capability());
        if item.owns_name && is_taken {
            return Err(Error::conflict(format!(
                "Another {} is already named \"{}\". Remove that one first; it goes to the trash too.",
                item.shown.kind, item.shown.name
            )));
        }
        steps.extend(leftovers(&change, &item.spot, &item.shown.name)?.filter(|_| item.owns_name));
        let step = coming_back(&change, item)?;
        spots.push(step.spot.clone());
        steps.push(step);
    }
    change.carry_out(steps)?;
    let restored = spots.iter().filter_map(|spot| listing::at(session, spot).transpose());
    restored.map(|listed| Ok(listed?.summary(session))).collect()
}

fn coming_back(change: &Change<'_>, mut item: Item) -> Result<Step> {
    let home = &change.deck.home;
    let root = &item.spot.root;
    let is_watched =
        || Ok::<_, Error>(super::roots::all(change.deck)?.iter().any(|known| known.holds(&item.spot)));
    let is_there = super::roots::is_own(root) || (Path::new(root).is_dir() && is_watched()?);
    if !is_there {
        return Err(Error::conflict(format!(
            "{} belongs in {root}, which is missing or no longer watched. Bring that folder back first.",
            item.shown.name
        )));
    }
    item.spot = change.claim_like(&item.spot);
    let (kept, target) = (item.folder(home).join("files"), item.spot.path(home));
    let staged = change.scratch_path(files::parent(&target))?;
    let source = match (&item.content, files::inode(&kept)) {
        (Some(content), None) => {
            let tree =
                change.deck.records.read(|db| super::restore::whole(db, content, item.spot.kind, None))?;
            change.deck.records.read(|db| tree.write_to(db, &staged))?;
            item.spot.kind.staged_part(&staged)
        }
        _ if files::same_volume(files::parent(&target), home.path())? => kept,
        _ => copy_beside(change, &kept, files::parent(&target))?,
    };
    let mut moves = vec![Move::new(&source, &target)?];
    let data_dir = home.data_dir(&item.capability());
    if let Ok(own_data) = Move::new(&item.folder(home).join("data"), &data_dir) {
        // Something may have been stored under the name meanwhile. It makes way, and is kept.
        moves.extend(
            Move::new(&data_dir, &data_dir.with_extension(format!("set-aside-{}", item.shown.id))).ok(),
        );
        moves.push(own_data);
    }
    // What is left of its place in the trash is deleted with the stage.
    moves.extend(Move::new(&item.folder(home), &change.scratch_path(home.path())?).ok());
    Ok(Step { spot: item.spot.clone(), moves, effects: vec![Effect::Untrash(item)] })
}

fn copy_beside(change: &Change<'_>, source: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = change.scratch_path(folder)?;
    files::copy_tree(source, &copy)?;
    Ok(copy)
}

pub fn empty(session: &Session, args: TrashIds) -> Result<Vec<Trashed>> {
    let deck = &session.deck;
    let _change = Change::begin(deck)?;
    let doomed = chosen(deck, &args.ids)?;
    for item in &doomed {
        secrets::remove(deck, &item.keeper(), None)?;
    }
    let _lock = deck.home.lock(scan::LOCK)?;
    deck.records.write(|db| {
        for item in &doomed {
            db.run("DELETE FROM trash WHERE id = ?", [&item.shown.id])?;
            db.run("DELETE FROM links WHERE capability = ?", [item.keeper()])?;
            db.run("DELETE FROM switches WHERE capability = ?", [item.keeper()])?;
            db.run("DELETE FROM jobs WHERE capability = ?", [item.keeper()])?;
            db.run("DELETE FROM tags WHERE capability = ?", [item.keeper()])?;
            db.run("DELETE FROM auto_active WHERE capability = ?", [item.keeper()])?;
        }
        let kept: std::collections::HashSet<Id> = items(deck)?.iter().map(Item::capability).collect();
        for id in doomed.iter().map(Item::capability).filter(|id| !kept.contains(id)) {
            if history::latest(db, &id)?.is_some_and(|last| last.cause == Cause::Remove) {
                db.run("DELETE FROM history WHERE capability = ?", [&id])?;
                let pending = Json(crate::proposals::Status::Pending);
                db.run("DELETE FROM proposals WHERE capability = ? AND status != ?", (id, pending))?;
            }
        }
        versions::collect_garbage(db)
    })?;
    // A duplicate's file is in no history, so its content may just have been collected.
    let duplicates = deck.library.index.read(|db| index::select(db, "duplicate", []))?;
    scan::reread_locked(deck, &duplicates.into_iter().map(|entry| entry.spot).collect::<Vec<_>>())?;
    deck.announce(Topic::Library);
    doomed.iter().try_for_each(|item| files::remove_tree(&item.folder(&deck.home)))?;
    Ok(doomed.into_iter().map(|item| item.shown).collect())
}
