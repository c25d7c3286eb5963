//! The exact version of a capability that a run uses, and its runnable copy.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::arguments::Parsed;
use crate::access::mask::{self, Mask};
use crate::library::{Entry, Id, limits};
use crate::versions::{self, Hash, Survey, Tree, history};
use crate::{Deck, Result, files};

/// Workers of other processes may still be finishing a call on an older copy.
const COPIES_KEPT: usize = 3;

#[derive(Clone)]
pub(crate) struct Code {
    pub entry: Entry,
    pub parsed: Arc<Parsed>,
    /// The stored version, whole.
    pub tree: Hash,
    pub files: Arc<Tree>,
    /// The secrets in its `.env` files.
    pub mask: Mask,
}

/// Spares a warm call from reading files and compiling schemas again.
#[derive(Default)]
pub(crate) struct Cache {
    code: Mutex<HashMap<Id, (i64, Code)>>,
    parsed: Mutex<HashMap<Id, (Entry, Arc<Parsed>)>>,
}

impl Cache {
    pub fn parsed(&self, deck: &Deck, entry: &Entry) -> Result<Arc<Parsed>> {
        if let Some((_, parsed)) = self.parsed.lock().get(&entry.id).filter(|(known, _)| known == entry) {
            return Ok(parsed.clone());
        }
        let parsed = Arc::new(Parsed::new(entry.parse(deck)?));
        self.parsed.lock().insert(entry.id.clone(), (entry.clone(), parsed.clone()));
        Ok(parsed)
    }
}

impl Code {
    /// Looks at the disk, and stores the version if it is new.
    pub fn of(deck: &Deck, entry: Entry) -> Result<Self> {
        let definition = entry.serving()?;
        if entry.duplicate {
            return Err(crate::Error::conflict(format!(
                "Another folder has the name \"{}\". Rename one of them.",
                entry.name
            )));
        }
        if let Some(draft) = &entry.draft {
            let files = deck.records.read(|db| Tree::load(db, &draft.tree))?.without_secrets();
            let (parsed, tree) = (deck.run_cache.parsed(deck, &entry)?, draft.tree.clone());
            return Ok(Self { entry, parsed, tree, files: Arc::new(files), mask: Mask::default() });
        }
        let survey = Survey::of(&entry.spot.path(&deck.home))?;
        let is_same = |(stamp, code): &&(i64, Self)| Some(*stamp) == survey.stamp && code.entry == entry;
        if let Some((_, code)) = deck.run_cache.code.lock().get(&entry.id).filter(is_same) {
            return Ok(code.clone());
        }
        let (tree, files, secrets) = deck.records.write(|db| {
            let stored = match entry.problem {
                None => entry.store_whole(db, &survey)?.tree,
                Some(_) => history::latest(db, &entry.id)?.and_then(|last| last.content.tree),
            };
            let files = stored.map_or_else(|| survey.store(db), |tree| Tree::load(db, &tree))?;
            let files = files.with_definition(entry.spot.kind.defining_file(), definition);
            let mut secrets = Vec::new();
            for (path, node) in files.0.iter().filter(|(path, _)| limits::is_env_file(path)) {
                secrets.extend(mask::env_file_secrets(path, &versions::get(db, &node.hash)?));
            }
            Ok((files.save(db)?, files, secrets))
        })?;
        let parsed = deck.run_cache.parsed(deck, &entry)?;
        let code = Self { entry, parsed, tree, files: Arc::new(files), mask: Mask::default().with(secrets) };
        if let Some(stamp) = survey.stamp {
            deck.run_cache.code.lock().insert(code.entry.id.clone(), (stamp, code.clone()));
        }
        Ok(code)
    }

    /// A copy of this version that no edit reaches while a worker runs it.
    pub fn runnable_copy(&self, deck: &Deck) -> Result<PathBuf> {
        let copies = deck.home.cache().join("code").join(self.entry.id.folder_name());
        let copy = copies.join(&self.tree[..32]);
        if copy.exists() {
            return Ok(copy);
        }
        let _lock = deck.home.lock("copies")?;
        if !copy.exists() {
            let partial = copies.join("partial");
            files::remove_tree(&partial)?;
            let mut older: Vec<_> = copies.read_dir().into_iter().flatten().flatten().collect();
            older.sort_by_cached_key(|copy| {
                std::cmp::Reverse(copy.metadata().and_then(|copy| copy.modified()).ok())
            });
            older.iter().skip(COPIES_KEPT - 1).try_for_each(|old| files::remove_tree(&old.path()))?;
            deck.records.read(|db| self.files.write_to(db, &partial))?;
            files::flush_tree(&partial)?;
            fs_err::rename(&partial, &copy)?;
        }
        Ok(copy)
    }
}

/// Where a capability's files can be read: its own folder, or a copy of a draft.
pub(crate) fn readable_folder(deck: &Deck, entry: &Entry) -> Result<PathBuf> {
    match entry.draft {
        Some(_) => Code::of(deck, entry.clone())?.runnable_copy(deck),
        None => Ok(entry.spot.path(&deck.home)),
    }
}

/// Ends this process's workers for a capability that is gone, and deletes its copies and packages.
pub(crate) fn forget(deck: &Deck, id: &Id) {
    deck.runner.retire(id.as_str());
    for cached in ["code", "packages"] {
        if let Err(error) = files::remove_tree(&deck.home.cache().join(cached).join(id.folder_name())) {
            tracing::warn!("unused files remain in the cache: {error}");
        }
    }
}
