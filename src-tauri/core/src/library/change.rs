//! The one path for a change: stage, flush, keep the old version, rename into place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use capdeck_formats::{Definition, slug};
use parking_lot::Mutex;

use super::intent::{self, Effect, Move, Step};
use super::load::{self, Reading};
use super::{Entry, Id, Spot, scan, trash};
use crate::home::{Home, Lock};
use crate::versions::history::{self, Cause, Content};
use crate::versions::{self, Survey, Tree};
use crate::{Deck, Result, files};

pub(crate) const LOCK: &str = "change";
/// A stage on another volume has to sit in a watched folder; scans pass over it.
pub(super) const STAGE_PREFIX: &str = ".capdeck-stage";

/// Past either of these, an import stores only each defining file, to stay fast.
const MOST_STORED_WHOLE: usize = 50;
const MOST_BYTES_STORED_WHOLE: u64 = 8 << 20;

/// Holds the library still for other changes. Whatever is staged and not committed is deleted with it.
pub struct Change<'a> {
    pub(super) deck: &'a Deck,
    /// One per volume.
    stages: Mutex<Vec<PathBuf>>,
    staged: AtomicUsize,
    claimed: Mutex<HashSet<Spot>>,
    _lock: Lock,
}

/// A validated capability that is ready to go in.
pub struct Placement {
    /// From [`Change::stage`], filled with every file.
    pub staged: PathBuf,
    /// The bytes of the staged defining file.
    pub source: Vec<u8>,
    pub definition: Definition,
    pub target: Target,
}

pub enum Target {
    /// From [`Change::claim`].
    New(Spot),
    Replace(Box<Entry>),
}

impl<'a> Change<'a> {
    /// Waits for other changes, and leaves the index exactly as the disk is.
    pub fn begin(deck: &'a Deck) -> Result<Self> {
        let lock = deck.home.lock(LOCK)?;
        recover(deck)?;
        scan::everything(deck)?;
        fs_err::create_dir_all(staging(&deck.home))?;
        let stages = Mutex::new(vec![staging(&deck.home)]);
        Ok(Self { deck, stages, staged: 0.into(), claimed: Mutex::default(), _lock: lock })
    }

    /// A free folder for a new capability: its slug, with `-2`, `-3` and so on if need be.
    pub fn claim(&self, root: &super::roots::Root, name: &str) -> Spot {
        self.claim_like(&root.spot_for(name))
    }

    pub(crate) fn claim_like(&self, wanted: &Spot) -> Spot {
        let mut claimed = self.claimed.lock();
        let (mut spot, mut number) = (wanted.clone(), 1);
        while slug::is_reserved(&spot.folder)
            || claimed.contains(&spot)
            || files::inode(&spot.path(&self.deck.home)).is_some()
        {
            number += 1;
            let (stem, ending) = wanted.folder.split_at(wanted.stem().len());
            spot.folder = format!("{stem}-{number}{ending}");
        }
        claimed.insert(spot.clone());
        spot
    }

    /// A new empty folder on the target's volume.
    pub fn stage(&self, target: &Target) -> Result<PathBuf> {
        let path = self.scratch_path(files::parent(&target.path(&self.deck.home)?))?;
        fs_err::create_dir(&path)?;
        Ok(path)
    }

    /// An unused path from which a rename reaches `folder`.
    pub(super) fn scratch_path(&self, folder: &Path) -> Result<PathBuf> {
        if !folder.exists() {
            fs_err::create_dir_all(folder)?;
        }
        let name = self.staged.fetch_add(1, Ordering::Relaxed).to_string();
        let mut stages = self.stages.lock();
        if let Some(stage) = stages.iter().find(|stage| files::same_volume(stage, folder).unwrap_or(false)) {
            return Ok(stage.join(name));
        }
        let stage = folder.join(format!("{STAGE_PREFIX}-{}", ulid::Ulid::generate()));
        // The link lets a later start-up find what a crash left there.
        fs_err::os::unix::fs::symlink(&stage, stages[0].join(format!("volume-{name}")))?;
        fs_err::create_dir(&stage)?;
        stages.push(stage.clone());
        Ok(stage.join(name))
    }

    fn flush(&self) -> Result<()> {
        Ok(self.stages.lock().iter().try_for_each(|stage| files::flush_tree(stage))?)
    }

    /// Puts everything in place and on disk. Each capability is whole, old or new, at every moment.
    pub fn commit(self, placements: Vec<Placement>, cause: Cause) -> Result<()> {
        let deck = self.deck;
        let (mut steps, mut new) = (Vec::new(), Vec::new());
        for placement in placements {
            match &placement.target {
                Target::Replace(entry) => {
                    steps.push(self.replacement(entry, &placement.staged, &placement.source, cause)?)
                }
                Target::New(spot) => {
                    steps.extend(trash::leftovers(&self, spot, &placement.definition.name)?);
                    new.push((spot.clone(), placement));
                }
            }
        }
        let wholes = self.store_whole_if_cheap(&new)?;
        self.flush()?;
        let _lock = deck.home.lock(scan::LOCK)?;
        intent::carry_out(deck, steps)?;

        // A crash from here on loses nothing: the next scan finds the new folders.
        let mut roots = HashSet::new();
        for (spot, placement) in &new {
            let path = spot.path(&deck.home);
            files::rename_new(&spot.kind.staged_part(&placement.staged), &path)?;
            spot.kind.keep(deck, &placement.source);
            roots.insert(files::parent(&path).to_owned());
        }
        roots.iter().try_for_each(|root| files::sync(root))?;
        let reading = |(spot, placement): (Spot, Placement)| Reading {
            stamp: load::locate(&deck.home, &spot).and_then(|located| located.stamp),
            parsed: Ok((placement.source, placement.definition)),
            spot,
        };
        scan::absorb(deck, new.into_iter().map(reading).collect(), &[], Some(cause))?;
        deck.records.write(|db| {
            wholes.iter().try_for_each(|(id, spot, content)| history::observe(db, id, spot, content))
        })
    }

    fn store_whole_if_cheap(&self, new: &[(Spot, Placement)]) -> Result<Vec<(Id, Spot, Content)>> {
        let (mut wholes, mut room) = (Vec::new(), MOST_BYTES_STORED_WHOLE);
        self.deck.records.write(|db| {
            for (spot, placement) in new.iter().filter(|_| new.len() <= MOST_STORED_WHOLE) {
                let survey = Survey::of(&placement.staged)?;
                let Some(left) = room.checked_sub(survey.files.iter().map(|(_, _, size)| size).sum()) else {
                    continue;
                };
                room = left;
                let tree = Some(survey.store(db)?.save(db)?);
                let content = Content { definition: versions::put(db, &placement.source)?, tree };
                wholes.push((spot.id(&placement.definition.name), spot.clone(), content));
            }
            Ok(wholes)
        })
    }

    /// Puts a stored version in place. `effect` is recorded if and only if that happens.
    pub(crate) fn install(
        self,
        target: Target,
        name: &str,
        files: &Tree,
        cause: Cause,
        effect: Option<Effect>,
    ) -> Result<()> {
        let deck = self.deck;
        let staged = self.stage(&target)?;
        deck.records.read(|db| files.write_to(db, &staged))?;
        let kind = match &target {
            Target::New(spot) => spot.kind,
            Target::Replace(entry) => entry.spot.kind,
        };
        let definition = files.0.get(kind.defining_file()).map(|node| node.hash.clone());
        let definition = definition
            .ok_or_else(|| crate::Error::invalid(format!("That version has no {}.", kind.defining_file())))?;
        let (leftovers, mut step) = match target {
            Target::Replace(entry) => {
                let source = deck.records.read(|db| versions::get(db, &definition))?;
                (None, self.replacement(&entry, &staged, &source, cause)?)
            }
            Target::New(spot) => {
                let content = Content { definition, tree: Some(deck.records.write(|db| files.save(db))?) };
                let effects = vec![Effect::Version { id: spot.id(name), spot: spot.clone(), content, cause }];
                let moves = vec![Move::new(&kind.staged_part(&staged), &spot.path(&deck.home))?];
                (trash::leftovers(&self, &spot, name)?, Step { spot, moves, effects })
            }
        };
        step.effects.extend(effect);
        self.carry_out(leftovers.into_iter().chain([step]).collect())
    }

    /// Changes one file in place, which keeps links, modes and everything around it as they are.
    pub(crate) fn rewrite(self, entry: &Entry, file: &Path, content: &[u8]) -> Result<()> {
        entry.snapshot(self.deck)?;
        fs_err::create_dir_all(files::parent(file))?;
        files::write_atomically(file, content)?;
        scan::reread(self.deck, std::slice::from_ref(&entry.spot))?;
        self.deck.announce(crate::signals::Topic::Library);
        Ok(())
    }

    pub(super) fn carry_out(&self, steps: Vec<Step>) -> Result<()> {
        self.flush()?;
        let _lock = self.deck.home.lock(scan::LOCK)?;
        intent::carry_out(self.deck, steps)
    }

    /// Stores the old version whole, and plans the swap.
    fn replacement(&self, entry: &Entry, staged: &Path, source: &[u8], cause: Cause) -> Result<Step> {
        let folder = fs_err::canonicalize(entry.spot.path(&self.deck.home))?;
        let old = Survey::of(&folder)?;
        let content = self.deck.records.write(|db| {
            entry.store_whole(db, &old)?;
            let tree = Survey::of(staged)?.store(db)?.save(db)?;
            Ok(Content { definition: versions::put(db, source)?, tree: Some(tree) })
        })?;
        let mut moves = vec![Move::exchange(&entry.spot.kind.staged_part(staged), &folder)?];
        for junk in &old.junk {
            moves.push(Move::new(&folder.join(junk), &folder.join(junk))?.from(staged.join(junk)));
        }
        let version = Effect::Version { id: entry.id.clone(), spot: entry.spot.clone(), content, cause };
        Ok(Step { spot: entry.spot.clone(), moves, effects: vec![version] })
    }
}

impl Target {
    fn path(&self, home: &Home) -> Result<PathBuf> {
        Ok(match self {
            Self::New(spot) => spot.path(home),
            Self::Replace(entry) => fs_err::canonicalize(entry.spot.path(home))?,
        })
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        if let Err(error) = recover(self.deck) {
            tracing::warn!("a change was left for the next start to finish: {error}");
        }
        crate::agents::follow(self.deck);
    }
}

fn staging(home: &Home) -> PathBuf {
    home.path().join("staging")
}

pub(super) fn was_interrupted(home: &Home) -> bool {
    staging(home).exists()
}

/// Settles recorded intents, then clears the stages. Call with [`LOCK`] held.
pub(crate) fn recover(deck: &Deck) -> Result<()> {
    intent::settle(deck)?;
    for child in staging(&deck.home).read_dir().into_iter().flatten().flatten() {
        if child.file_name().as_encoded_bytes().starts_with(b"volume-") {
            files::remove_tree(&fs_err::read_link(child.path())?)?;
        }
    }
    Ok(files::remove_tree(&staging(&deck.home))?)
}
