//! One thing that the person can allow.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::hosts::HostPattern;
use crate::library::Entry;
use crate::{Deck, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Grant {
    /// `HOST`, `HOST:PORT`, `*.DOMAIN`, or `*` for any public host.
    Host {
        host: String,
    },
    /// An absolute path, or `project`.
    Read {
        path: String,
    },
    /// Includes reading.
    Write {
        path: String,
    },
    /// Another cap's tables, by its name.
    Store {
        cap: String,
    },
    Model,
    /// A Lua plugin's hooks run.
    Hooks,
    /// Agents may call the Lua tools that name this permission, on any target.
    Permission {
        name: String,
    },
    /// A plugin's `context.host`.
    Manage,
    /// "I edit this one": changes on disk need no review.
    Edits,
    Unconfined,
}

impl Grant {
    pub const PROJECT: &str = "project";

    /// Completes "It can …".
    pub fn describe(&self) -> String {
        let folder = |path: &str| {
            if path == Self::PROJECT { "the project it is called from".into() } else { path.to_owned() }
        };
        match self {
            Self::Host { host } if host == "*" => "connect to any public host".into(),
            Self::Host { host } => format!("connect to {host}"),
            Self::Read { path } => format!("read {}", folder(path)),
            Self::Write { path } => format!("read and change {}", folder(path)),
            Self::Store { cap } => format!("use the tables of {cap}"),
            Self::Model => "send prompts to your model".into(),
            Self::Hooks => "run its hooks, which see and change your conversations".into(),
            Self::Permission { name } => format!("use the permission {name} when an agent calls it"),
            Self::Manage => "list, import, disable and remove capabilities".into(),
            Self::Edits => "keep its access when its code is edited".into(),
            Self::Unconfined => "run unconfined, with all of your authority".into(),
        }
    }

    /// The command that grants this, safe to paste into a shell.
    pub fn command(&self, entry: &Entry) -> String {
        let (flag, value) = match self {
            Self::Host { host } => ("host", Some(host)),
            Self::Read { path } => ("read", Some(path)),
            Self::Write { path } => ("write", Some(path)),
            Self::Store { cap } => ("store", Some(cap)),
            Self::Model => ("model", None),
            Self::Hooks => ("hooks", None),
            Self::Permission { name } => ("permission", Some(name)),
            Self::Manage => ("manage", None),
            Self::Edits => ("edits", None),
            Self::Unconfined => ("unconfined", None),
        };
        let value = value.map(|value| format!(" {}", shell_word(value))).unwrap_or_default();
        format!("capdeck allow {} --{flag}{value}", entry.command_name())
    }

    /// The one spelling under which it is stored.
    pub(super) fn normalised(self) -> Result<Self> {
        let folder = |path: String| {
            if path == Self::PROJECT { path } else { resolve(&path).to_string_lossy().into_owned() }
        };
        Ok(match self {
            Self::Host { host } => Self::Host { host: HostPattern::parse(&host)?.to_string() },
            Self::Read { path } => Self::Read { path: folder(path) },
            Self::Write { path } => Self::Write { path: folder(path) },
            Self::Store { cap } => {
                Self::Store { cap: cap.strip_prefix("cap:").unwrap_or(&cap).to_lowercase() }
            }
            other => other,
        })
    }

    pub(crate) fn check(&self, deck: &Deck) -> Result<()> {
        let (Self::Read { path } | Self::Write { path }) = self else { return Ok(()) };
        let (folder, home) = (Path::new(path), deck.home.path());
        if path == Self::PROJECT {
            Ok(())
        } else if !folder.exists() {
            Err(Error::not_found(format!(
                "{path} does not exist. Create it first, or grant the folder that will hold it."
            )))
        } else if home.starts_with(folder) || folder.starts_with(home) {
            Err(Error::denied(format!(
                "{path} overlaps Capdeck's home, {}, which holds every grant and secret. Grant a narrower folder.",
                home.display()
            )))
        } else {
            Ok(())
        }
    }
}

fn resolve(path: &str) -> PathBuf {
    let in_home = Path::new(path).strip_prefix("~").ok().zip(std::env::home_dir());
    let path = in_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest));
    path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
}

pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./:@+".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

impl Entry {
    /// Its name as one word of a command that we suggest.
    pub(crate) fn command_name(&self) -> String {
        let is_misread = self.name.starts_with(['-', '/']) || self.name.contains(':');
        shell_word(&if is_misread { self.full_name() } else { self.name.clone() })
    }
}
