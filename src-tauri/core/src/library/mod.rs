//! Capabilities of every kind: files in watched folders, their index, and the one way to change them.

pub mod change;
mod entry;
mod identity;
mod index;
mod intent;
pub mod limits;
mod listing;
mod load;
pub mod official;
mod ranking;
mod restore;
pub mod roots;
mod scan;
mod search;
mod show;
mod skim;
mod switches;
mod trash;
mod triggers;
pub(crate) mod watch;

pub(crate) use entry::parse_stored;
pub use entry::{Draft, Entry};
pub use identity::{Id, Kind, Spot};
pub(crate) use intent::Effect;
pub use listing::{List, Origin, Summary};
pub(crate) use listing::{Listed, entries, find, listed, split_kind};
pub(crate) use load::{capabilities_in, defining_path, interpret, is_capability};
pub use restore::{Compare, Restore};
pub(crate) use scan::{check, everything as scan_everything, of_kind as scan_kind, refresh, trust_watcher};
pub use search::Search;
pub(crate) use search::{ranked, with_every_word};
pub use show::{Detail, FileContent, FileInfo, ReadFile};
pub(crate) use skim::skim;
pub use switches::SetEnabled;
pub(crate) use switches::enabled_among;
pub(crate) use trash::remove;
pub use trash::{Remove, TrashIds, Trashed};
pub(crate) use triggers::always_on;
pub use triggers::{Match, Triggered};

use crate::commands::{Named, Nothing};
use crate::database::Database;
use crate::diff::FileDiff;
use crate::home::Home;
use crate::versions::history::Version;
use crate::{Deck, Result};

commands! {
    /// Every capability, by name.
    list(List) -> Vec<Summary> = listing::list, Anyone;
    /// Best first.
    search(Search) -> Vec<Summary> = search::search, Anyone;
    /// The skills that a message triggers: always-on ones, then the top three.
    match_message(Match) -> Vec<Triggered> = triggers::match_message, Anyone;
    show(Named) -> Detail = show::show, Person;
    read_file(ReadFile) -> FileContent = show::read_file, Anyone;
    /// Others than the person must ask before they undo the person's choice or switch off safety patterns.
    set_enabled(SetEnabled) -> Vec<Summary> = switches::set_enabled, Anyone;
    /// Reads every capability again, whatever its file times say.
    resync(Nothing) -> Vec<Summary> = scan::resync, Anyone;
    remove(Remove) -> Vec<Trashed> = trash::remove, Person;
    /// Newest first.
    trash(Nothing) -> Vec<Trashed> = trash::list, Person;
    restore_trashed(TrashIds) -> Vec<Summary> = trash::restore, Person;
    /// Deletes for good, history and data included.
    empty_trash(TrashIds) -> Vec<Trashed> = trash::empty, Person;
    /// Newest first.
    history(Named) -> Vec<Version> = restore::history, Person;
    compare_versions(Compare) -> Vec<FileDiff> = restore::compare, Person;
    restore(Restore) -> Summary = restore::restore, Person;
}

pub(crate) struct State {
    pub index: Database,
    /// Set in long-lived processes, which may rely on the watcher.
    following: std::sync::atomic::AtomicBool,
}

impl State {
    pub fn new(home: &Home) -> Self {
        Self { index: Database::new(home, &index::LAYOUT), following: false.into() }
    }
}

/// What the index holds of one root, those that are only links to others included.
pub(crate) fn entries_in(deck: &Deck, root: &str) -> Result<Vec<Entry>> {
    deck.library.index.read(|db| index::select(db, "root = ?", [root]))
}

/// Finishes what a crash interrupted, and brings the official capabilities up to date.
pub(crate) fn start(deck: &Deck) -> Result<()> {
    if change::was_interrupted(&deck.home)
        && let Some(_lock) = deck.home.try_lock(change::LOCK)?
    {
        change::recover(deck)?;
        crate::agents::follow(deck);
    }
    official::install(&deck.home)
}
