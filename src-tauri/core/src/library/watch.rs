//! Keeps the index current as files change. Of all processes on a home, one does this.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::roots::{self, Root};
use super::{Spot, change, load, scan, search};
use crate::signals::{self, Topic};
use crate::{Deck, Error, Result};

/// Present while the watcher has caught up and sees every folder.
pub const WATCHING: &str = "watching";
/// An editor's save is several events; they are taken together.
const SETTLE: Duration = Duration::from_millis(40);
/// How often to look when some folder cannot be watched.
const POLL: Duration = Duration::from_millis(800);

/// Waits, on a thread of its own, for its turn to watch.
pub fn stand(deck: &Arc<Deck>) {
    if deck.library.following.swap(true, Ordering::Relaxed) {
        return;
    }
    let deck = deck.clone();
    std::thread::spawn(move || {
        let Ok(_elected) = deck.home.lock("watcher") else { return };
        loop {
            if let Err(error) = Watch::start(&deck).and_then(Watch::run) {
                tracing::warn!("cannot watch the library, so it is polled: {error}");
                std::thread::sleep(POLL);
                let _ = scan::everything(&deck);
            }
        }
    });
}

struct Watch<'a> {
    deck: &'a Deck,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    roots: Vec<(Root, PathBuf)>,
    /// A root is missing, or the system allows no more watches.
    is_partial: bool,
}

impl<'a> Watch<'a> {
    fn start(deck: &'a Deck) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = signals::watcher(sender).map_err(Error::internal)?;
        let roots: Vec<_> =
            roots::all(deck)?.into_iter().map(|root| (root.clone(), root.path(&deck.home))).collect();
        let mut watch = Self { deck, watcher, events, roots: roots.clone(), is_partial: false };
        watch.add(deck.home.path());
        watch.add(&deck.home.signals());
        for (root, path) in &roots {
            if roots::is_own(&root.key) {
                fs_err::create_dir_all(path)?;
            }
            watch.is_partial |= !path.is_dir();
            watch.add(path);
            scan::spots(deck, root).iter().for_each(|spot| watch.add_capability(spot));
        }
        Ok(watch)
    }

    fn add(&mut self, path: &Path) {
        if let Err(error) = self.watcher.watch(path, RecursiveMode::NonRecursive) {
            self.is_partial |= matches!(error.kind, ErrorKind::MaxFilesWatch);
        }
    }

    /// Deeper folders decide nothing that the index holds, and a run checks them itself.
    fn add_capability(&mut self, spot: &Spot) {
        let folder = spot.path(&self.deck.home);
        let linked_file =
            load::locate(&self.deck.home, spot).map(|located| located.file).filter(|file| file.is_symlink());
        let plugin = Some(folder.join("plugin")).filter(|plugin| plugin.is_dir());
        [Some(folder), plugin, linked_file].into_iter().flatten().for_each(|path| self.add(&path));
    }

    /// Returns when the watches have to be set up anew.
    fn run(mut self) -> Result<()> {
        let deck = self.deck;
        scan::everything(deck)?;
        let mut presence = Some(deck.home.be_present(WATCHING)?);
        loop {
            if self.is_partial {
                presence.take();
            }
            let first = match self.events.try_recv() {
                Ok(event) => Some(event),
                Err(_) if search::index_some(deck)? => continue,
                Err(_) if self.is_partial => self.events.recv_timeout(POLL).ok(),
                Err(_) => Some(self.events.recv().map_err(Error::internal)?),
            };
            let mut events: Vec<_> = first.into_iter().collect();
            let deadline = Instant::now() + SETTLE;
            while let Some(left) = deadline.checked_duration_since(Instant::now()) {
                events.extend(self.events.recv_timeout(left));
            }
            let Some(spots) = self.touched(events)? else { return Ok(()) };
            spots.iter().for_each(|spot| self.add_capability(spot));
            if self.is_partial {
                scan::everything(deck)?;
            }
            if !spots.is_empty() {
                scan::reread(deck, &spots)?;
                crate::agents::follow(deck);
                deck.announce(Topic::Library);
            }
        }
    }

    /// `None` when events were lost or the roots themselves changed.
    fn touched(&self, events: Vec<notify::Result<Event>>) -> Result<Option<Vec<Spot>>> {
        let mut spots = HashSet::new();
        for event in events {
            let Some(event) = event.ok().filter(|event| !event.need_rescan()) else { return Ok(None) };
            for path in event.paths {
                if path == self.deck.home.config() {
                    self.deck.announce(Topic::Settings);
                }
                for (root, folder) in &self.roots {
                    match path
                        .strip_prefix(folder)
                        .map(|inside| inside.iter().next().and_then(|name| name.to_str()))
                    {
                        Ok(Some(name)) if name.starts_with(change::STAGE_PREFIX) => {}
                        Ok(Some(name)) => drop(spots.insert(root.spot(name))),
                        Ok(None) if path == *folder => return Ok(None),
                        _ => {}
                    }
                }
            }
        }
        let is_same = roots::all(self.deck)?.iter().eq(self.roots.iter().map(|(root, _)| root));
        Ok(is_same.then(|| spots.into_iter().collect()))
    }
}
