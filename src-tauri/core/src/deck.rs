//! One process's handle on a home. Opening is cheap: databases and workers start on first use.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use capdeck_runner::{Runner, Setup};
use parking_lot::Mutex;

use crate::database::Database;
use crate::home::Home;
use crate::signals::{self, Listener, Topic};
use crate::{Caller, Result, Session, activity, library, logging, records, run};

pub struct Deck {
    pub home: Home,
    pub(crate) records: Database,
    pub(crate) library: library::State,
    pub(crate) activity: activity::Log,
    pub(crate) runner: Runner,
    pub(crate) run_cache: run::Cache,
    pub(crate) lua_tables: crate::lua::table::Cache,
    /// By handle, so that a warm call does not wait for the keychain.
    pub(crate) secret_values: Mutex<HashMap<String, String>>,
}

impl Deck {
    pub fn open(home: Home) -> Result<Arc<Self>> {
        logging::start(&home);
        let deck = Arc::new(Self {
            records: Database::new(&home, &records::LAYOUT),
            library: library::State::new(&home),
            activity: activity::Log::new(&home),
            runner: Runner::new(Setup { helper: command_line_binary()?, cache_dir: home.cache() }),
            run_cache: run::Cache::default(),
            lua_tables: Default::default(),
            secret_values: Mutex::default(),
            home,
        });
        library::start(&deck)?;
        Ok(deck)
    }

    /// A new connection. `working_dir` counts as the project if it may be one.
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
        self.runner.shutdown();
        self.activity.close();
        self.library.index.close();
        self.records.close();
    }
}

/// Workers start through it, because the window's binary takes long to load.
pub(crate) fn command_line_binary() -> Result<PathBuf> {
    let own = std::env::current_exe()?;
    Ok(if own.ends_with("capdeck-app") { own.with_file_name("capdeck") } else { own })
}
