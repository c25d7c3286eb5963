//! Tells every process on a home what changed: one empty file per topic, rewritten after a commit.

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::home::Home;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// Capabilities, their switches, history and the trash.
    Library,
    /// Grants and secrets.
    Access,
    Activity,
    /// Connections and links.
    Agents,
    Questions,
    Proposals,
    Jobs,
    Settings,
    Store,
    Capsules,
}

pub fn announce(home: &Home, topic: Topic) {
    let name = format!("{topic:?}").to_lowercase();
    if let Err(error) = fs_err::File::create(home.signals().join(name)) {
        tracing::warn!("other processes will not hear of this change: {error}");
    }
}

/// Calls back on another thread until dropped.
pub struct Listener(#[expect(dead_code, reason = "held for its lifetime")] RecommendedWatcher);

pub fn listen(home: &Home, on_change: impl Fn(Topic) + Send + 'static) -> Result<Listener> {
    let handler = move |event: notify::Result<notify::Event>| {
        let paths = event.map(|event| event.paths).unwrap_or_default();
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        names.filter_map(|name| serde_json::from_value(name.into()).ok()).for_each(&on_change);
    };
    let mut watcher = watcher(handler).map_err(Error::internal)?;
    watcher.watch(&home.signals(), RecursiveMode::NonRecursive).map_err(Error::internal)?;
    Ok(Listener(watcher))
}

/// A watcher that ignores reads.
pub(crate) fn watcher(handler: impl notify::EventHandler) -> notify::Result<RecommendedWatcher> {
    RecommendedWatcher::new(handler, notify::Config::default().with_event_kinds(EventKindMask::CORE))
}
