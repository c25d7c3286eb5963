//! Listing, comparing and going back to earlier versions.

use capdeck_formats::slug;
use rusqlite::Connection;
use serde::Deserialize;
use ts_rs::TS;

use super::change::{Change, Target};
use super::{Entry, Id, Kind, Summary, TrashIds, find, listing, trash};
use crate::commands::Named;
use crate::diff::FileDiff;
use crate::versions::history::{self, Cause, Content, Version};
use crate::versions::{Survey, Tree};
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Restore {
    pub name: String,
    /// By default what was removed or, for an installed capability, the version before this one.
    #[ts(optional)]
    pub version: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Compare {
    pub name: String,
    pub from: u32,
    pub to: u32,
}

enum Subject {
    Installed(Entry),
    Trashed(trash::Item),
}

impl Subject {
    fn find(session: &Session, name: &str) -> Result<Self> {
        match find(session, name) {
            Err(error) if error.code == Error::NOT_FOUND => {
                let (kind, bare) = listing::split_kind(name);
                let is_named = |item: &trash::Item| {
                    kind.is_none_or(|kind| kind == item.spot.kind)
                        && slug::name_key(&item.shown.name) == slug::name_key(bare)
                };
                trash::gather(&session.deck, bare)?;
                trash::items(&session.deck)?.into_iter().find(is_named).map(Self::Trashed).ok_or(error)
            }
            found => Ok(Self::Installed(found?.entry)),
        }
    }

    fn identity(&self) -> (Id, Kind) {
        match self {
            Self::Installed(entry) => (entry.id.clone(), entry.spot.kind),
            Self::Trashed(item) => (item.capability(), item.spot.kind),
        }
    }
}

pub fn history(session: &Session, args: Named) -> Result<Vec<Version>> {
    let (id, _) = Subject::find(session, &args.name)?.identity();
    session.deck.records.read(|db| history::of(db, &id))
}

fn numbered(versions: &[Version], name: &str, number: u32) -> Result<Content> {
    let version = versions.iter().find(|version| version.version == number);
    version.map(|version| version.content.clone()).ok_or_else(|| {
        Error::not_found(format!("{name} has no version {number}. `capdeck history` shows its versions."))
    })
}

/// A version's files. Where only its defining file was stored, the others are taken from `rest`.
pub(super) fn whole(db: &Connection, content: &Content, kind: Kind, rest: Option<&Content>) -> Result<Tree> {
    match (&content.tree, rest.and_then(|rest| rest.tree.as_ref())) {
        (Some(tree), _) => Tree::load(db, tree),
        (None, rest) => {
            let rest = rest.map(|tree| Tree::load(db, tree)).transpose()?.unwrap_or_default();
            Ok(rest.with_definition(kind.defining_file(), &content.definition))
        }
    }
}

pub fn compare(session: &Session, args: Compare) -> Result<Vec<FileDiff>> {
    let (id, kind) = Subject::find(session, &args.name)?.identity();
    session.deck.records.read(|db| {
        let versions = history::of(db, &id)?;
        let (from, to) =
            (numbered(&versions, &args.name, args.from)?, numbered(&versions, &args.name, args.to)?);
        whole(db, &from, kind, Some(&to))?.diff(&whole(db, &to, kind, Some(&from))?, db)
    })
}

pub fn restore(session: &Session, args: Restore) -> Result<Summary> {
    let deck = &session.deck;
    let mut name = args.name.clone();
    if let Subject::Trashed(item) = Subject::find(session, &name)? {
        if let Some(number) = args.version {
            numbered(&deck.records.read(|db| history::of(db, &item.capability()))?, &name, number)?;
        }
        let restored = trash::restore(session, TrashIds { ids: vec![item.shown.id] })?.pop();
        let restored = restored
            .ok_or_else(|| Error::internal("It was restored, but its folder holds no capability."))?;
        if args.version.is_none() {
            return Ok(restored);
        }
        name = restored.path;
    }

    let change = Change::begin(deck)?;
    let entry = find(session, &name)?.entry;
    if entry.duplicate {
        return Err(Error::conflict(format!(
            "Another folder has the name \"{}\" and its history.",
            entry.name
        )));
    }
    let kind = entry.spot.kind;
    let files = deck.records.write(|db| {
        let current = entry.store_whole(db, &Survey::of(&entry.spot.path(&deck.home))?)?;
        let versions = history::of(db, &entry.id)?;
        let now = whole(db, &current, kind, None)?;
        let tree = match args.version {
            Some(number) => {
                let wanted = numbered(&versions, &args.name, number)?;
                if wanted.tree.is_none() && wanted.definition == current.definition {
                    return Err(Error::not_found(format!(
                        "Of version {number} only {} was stored, and that has not changed. For its other files, import it again with --replace.",
                        kind.defining_file()
                    )));
                }
                whole(db, &wanted, kind, Some(&current))?
            }
            None => {
                let mut trees =
                    versions.iter().map(|version| whole(db, &version.content, kind, Some(&current)));
                let earlier = trees.find(|tree| !tree.as_ref().is_ok_and(|tree| *tree == now));
                earlier
                    .ok_or_else(|| Error::not_found(format!("{} has no earlier version.", entry.name)))??
            }
        };
        Ok(tree)
    })?;
    let spot = entry.spot.clone();
    change.install(Target::Replace(entry.into()), &name, &files, Cause::Restore, None)?;
    Ok(find(session, &spot.path(&deck.home).to_string_lossy())?.summary(session))
}
