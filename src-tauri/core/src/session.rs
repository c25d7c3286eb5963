//! Who is calling, from where, and how to reach them while a command works.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::ask::Asker;
use crate::chat::StepUpdate;
use crate::run::catalog::Catalog;
use crate::{Cancel, Deck, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The person, at the window.
    Window,
    /// The person, or their script, at the command line.
    Terminal,
    /// An MCP client, by the name it gave.
    Agent(String),
    /// A capability's code, by its name.
    Capability(String),
    /// A job, with the sandbox for a script that names none.
    Job { name: String, sandbox: Option<capdeck_formats::cap::Sandbox> },
}

impl Caller {
    pub fn is_person(&self) -> bool {
        matches!(self, Self::Window | Self::Terminal)
    }

    pub fn label(&self) -> String {
        match self {
            Self::Window => "window".into(),
            Self::Terminal => "cli".into(),
            Self::Agent(name) => format!("agent:{name}"),
            Self::Capability(name) => format!("capability:{name}"),
            Self::Job { name, .. } => format!("job:{name}"),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Progress {
    pub message: String,
    pub done: usize,
    /// Zero when the amount of work is unknown.
    pub total: usize,
    /// A step of a chat, in place of a message.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub chat: Option<Box<StepUpdate>>,
}

/// Cheap to clone. A face keeps one per connection and derives one per call with the `with_` methods.
#[derive(Clone)]
pub struct Session {
    pub deck: Arc<Deck>,
    pub caller: Caller,
    pub cancel: Cancel,
    pub(crate) connection: Arc<Connection>,
    pub(crate) asker: Option<Arc<dyn Asker>>,
    /// The person said yes in advance to confirmations and installs.
    pub(crate) agrees: bool,
    /// Nobody is to be asked, even if they could be.
    pub(crate) unattended: bool,
    /// How many runs enclose this call.
    pub(crate) depth: u8,
    /// The capability of the innermost of them.
    pub(crate) within: Option<crate::library::Id>,
    pub(crate) hooks: crate::hooks::Context,
    project: Option<PathBuf>,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

/// What lasts as long as one window, command or MCP connection.
#[derive(Default)]
pub(crate) struct Connection {
    /// What the last dry run fetched.
    pub checkouts: Mutex<crate::import::Checkouts>,
    pub lent: Mutex<Vec<crate::access::Lent>>,
    pub active_caps: Mutex<crate::caps::activation::Choices>,
    /// The proposals that this connection saved.
    pub drafts: Mutex<std::collections::BTreeSet<i64>>,
    pub tool_groups: Mutex<crate::tools::Selection>,
    /// The connection of the model in the current chat.
    pub chat: Mutex<Option<Arc<Connection>>>,
    pub catalog: Mutex<Option<Arc<Catalog>>>,
    /// Versions whose `requires` were found to be met.
    pub requirements_met: Mutex<std::collections::HashSet<crate::versions::Hash>>,
}

impl Session {
    pub(crate) fn new(deck: Arc<Deck>, caller: Caller, working_dir: Option<PathBuf>) -> Self {
        Self {
            deck,
            caller,
            cancel: Cancel::default(),
            connection: Arc::default(),
            asker: None,
            agrees: false,
            unattended: false,
            depth: 0,
            within: None,
            hooks: Default::default(),
            project: None,
            progress: Arc::new(|_| {}),
        }
        .with_working_dir(working_dir)
    }

    pub fn with_caller(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    pub fn with_working_dir(self, working_dir: Option<PathBuf>) -> Self {
        let user_home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let folder = working_dir.and_then(|folder| folder.canonicalize().ok());
        let project =
            folder.filter(|folder| can_be_project(folder, user_home.as_deref(), self.deck.home.path()));
        Self { project, ..self }
    }

    pub fn with_asker(self, asker: impl Asker + 'static) -> Self {
        Self { asker: Some(Arc::new(asker)), ..self }
    }

    pub(crate) fn agreeing(self, yes: bool) -> Self {
        Self { agrees: self.agrees || (yes && self.caller.is_person()), ..self }
    }

    pub(crate) fn without_asking(self) -> Self {
        Self { unattended: true, ..self }
    }

    pub(crate) fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn with_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(report), ..self }
    }

    pub fn report(&self, message: impl Into<String>, done: usize, total: usize) {
        (self.progress)(Progress { message: message.into(), done, total, chat: None });
    }

    pub(crate) fn report_step(&self, update: StepUpdate) {
        (self.progress)(Progress { message: String::new(), done: 0, total: 0, chat: Some(update.into()) });
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// The working folder, unless granting it would expose the person's home or Capdeck's.
    pub fn project(&self) -> Option<&Path> {
        self.project.as_deref()
    }
}

fn can_be_project(folder: &Path, user_home: Option<&Path>, deck_home: &Path) -> bool {
    let exposes_user_home = user_home.is_some_and(|home| {
        let first = folder.strip_prefix(home).ok().and_then(|inside| inside.iter().next());
        home.starts_with(folder) || first.is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    !exposes_user_home && !deck_home.starts_with(folder) && !folder.starts_with(deck_home)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ordinary_folders_are_projects() {
        let judge = |folder| {
            can_be_project(Path::new(folder), Some(Path::new("/home/me")), Path::new("/srv/data/deck"))
        };
        for folder in ["/home/me/code", "/home/me/code/.hidden", "/srv/site", "/home/meadow"] {
            assert!(judge(folder), "{folder}");
        }
        for folder in [
            "/",
            "/home",
            "/home/me",
            "/home/me/.ssh",
            "/home/me/.config/app",
            "/srv/data",
            "/srv/data/deck/caps",
        ] {
            assert!(!judge(folder), "{folder}");
        }
    }
}
