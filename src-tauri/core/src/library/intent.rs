//! Renames and records that must agree after a crash.
//!
//! The steps are written down first. A step's first rename decides it: if that happened, the rest is
//! finished and recorded, by whoever comes next; if not, the step is dropped.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::trash::{self, Item};
use super::{Id, Spot, scan};
use crate::database::{Json, Query};
use crate::signals::Topic;
use crate::versions::history::{self, Cause, Content};
use crate::{Deck, Result, files};

#[derive(Serialize, Deserialize)]
pub struct Step {
    /// The folder to index afterwards.
    pub spot: Spot,
    pub moves: Vec<Move>,
    pub effects: Vec<Effect>,
}

#[derive(Serialize, Deserialize)]
pub struct Move {
    from: PathBuf,
    to: PathBuf,
    exchange: bool,
    /// Of what moves; it shows whether the rename happened.
    inode: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Effect {
    Version { id: Id, spot: Spot, content: Content, cause: Cause },
    Trash(Item),
    Untrash(Item),
    Accept { id: i64, keeps_access: bool },
}

impl Move {
    pub fn new(from: &Path, to: &Path) -> Result<Self> {
        let inode = std::os::unix::fs::MetadataExt::ino(&fs_err::symlink_metadata(from)?);
        Ok(Self { from: from.into(), to: to.into(), exchange: false, inode })
    }

    pub fn exchange(from: &Path, to: &Path) -> Result<Self> {
        Ok(Self { exchange: true, ..Self::new(from, to)? })
    }

    /// For something that an earlier move of the step takes elsewhere first.
    pub fn from(self, from: PathBuf) -> Self {
        Self { from, ..self }
    }

    fn is_done(&self) -> bool {
        files::inode(&self.to) == Some(self.inode)
    }

    fn perform(&self) -> std::io::Result<()> {
        fs_err::create_dir_all(files::parent(&self.to))?;
        if self.exchange {
            files::exchange(&self.from, &self.to)
        } else {
            files::rename_new(&self.from, &self.to)
        }
    }
}

/// Call with both the change and the index lock held.
pub fn carry_out(deck: &Deck, steps: Vec<Step>) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    deck.records.write(|db| db.run("INSERT INTO intents (steps) VALUES (?)", [Json(&steps)]))?;
    let begun = steps.iter().filter_map(|step| step.moves.first()).try_for_each(Move::perform);
    finish(deck, &steps)?;
    Ok(begun?)
}

pub fn settle(deck: &Deck) -> Result<()> {
    let pending: Vec<Json<Vec<Step>>> =
        deck.records.read(|db| db.all("SELECT steps FROM intents", [], |row| row.get(0)))?;
    if pending.is_empty() {
        return Ok(());
    }
    let _lock = deck.home.lock(scan::LOCK)?;
    finish(deck, &pending.into_iter().flat_map(|steps| steps.0).collect::<Vec<_>>())
}

fn finish(deck: &Deck, steps: &[Step]) -> Result<()> {
    let decided: Vec<&Step> =
        steps.iter().filter(|step| step.moves.first().is_none_or(Move::is_done)).collect();
    let mut folders = HashSet::new();
    for step in decided.iter().flat_map(|step| &step.moves) {
        if files::inode(&step.from) == Some(step.inode) && files::inode(&step.to).is_none() {
            step.perform()?;
        }
        folders.extend([files::parent(&step.from), files::parent(&step.to)]);
    }
    folders.into_iter().filter(|folder| folder.exists()).try_for_each(files::sync)?;
    deck.records.write(|db| {
        decided.iter().flat_map(|step| &step.effects).try_for_each(|effect| effect.apply(db))?;
        db.run("DELETE FROM intents", [])
    })?;
    scan::reread_locked(deck, &decided.iter().map(|step| step.spot.clone()).collect::<Vec<_>>())?;
    deck.announce(Topic::Library);
    Ok(())
}

impl Effect {
    fn apply(&self, db: &Connection) -> Result<()> {
        match self {
            Self::Version { id, spot, content, cause } => {
                // An import shows the person which grants the new code will hold.
                if let (Cause::Import, Some(tree)) = (cause, &content.tree) {
                    crate::access::review::approve(db, id, tree)?;
                }
                history::add(db, id, spot, content, *cause)
            }
            Self::Accept { id, keeps_access } => crate::proposals::record_acceptance(db, *id, *keeps_access),
            Self::Trash(item) => trash::record_removal(db, item),
            Self::Untrash(item) => trash::record_return(db, item),
        }
    }
}
