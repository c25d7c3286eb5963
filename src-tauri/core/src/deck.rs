//! One process's handle on a home. Opening is cheap: databases and workers start on first use.

use std::path::PathBuf;
use std::sync::Arc;

use crate::database::Database;
use crate::home::Home;
use crate::signals::{self, Listener, Topic};
use crate::{Caller, Result, Session, library, logging, records};

pub struct Deck {
    pub home: Home,
    pub(crate) records: Database,
    pub(crate) library: library::State,
}

impl Deck {
    pub fn open(home: Home) -> Result<Arc<Self>> {
        logging::start(&home);
        let deck = Arc::new(Self {
            records: Database::new(&home, &records::LAYOUT),
            library: library::State::new(&home),
            home,
        });
        library::start(&deck)?;
        Ok(deck)
    }

    /// `working_dir` is where the caller works; it counts as the project if it may be one.
    pub fn session(self: &Arc<Self>, caller: Caller, working_dir: Option<PathBuf>) -> Session {
        Session::new(self.clone(), caller, working_dir)
    }

    /// For long-lived faces: reports changes by any process, and stands for election as the watcher.
    pub fn follow(self: &Arc<Self>, on_change: impl Fn(Topic) + Send + 'static) -> Result<Listener> {
        let listener = signals::listen(&self.home, on_change);
        library::watch::stand(self);
        listener
    }

    pub fn announce(&self, topic: Topic) {
        signals::announce(&self.home, topic);
    }

    /// Call before the process exits: ends workers and writes what is buffered.
    pub fn close(&self) {
        self.library.index.close();
        self.records.close();
    }
}
