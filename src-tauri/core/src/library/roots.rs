//! The folders that hold capabilities, in order of precedence.

use std::path::{Path, PathBuf};

use super::{Kind, Spot};
use crate::database::Query;
use crate::home::Home;
use crate::{Deck, Result, Session};

pub const OFFICIAL: &str = "official";
pub const LIBRARY: &str = "library";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// [`OFFICIAL`], [`LIBRARY`], or the folder's own path.
    pub key: String,
    pub kind: Kind,
    pub project: Option<PathBuf>,
}

impl Root {
    pub fn library(kind: Kind) -> Self {
        Self { key: LIBRARY.into(), kind, project: None }
    }

    pub fn path(&self, home: &Home) -> PathBuf {
        path(home, &self.key, self.kind)
    }

    pub fn spot(&self, folder: impl Into<String>) -> Spot {
        Spot { root: self.key.clone(), kind: self.kind, folder: folder.into() }
    }

    /// Where a new capability would like to live. A cap's folder must carry its very name.
    pub fn spot_for(&self, name: &str) -> Spot {
        let is_plain = || name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_kept = self.kind == Kind::Cap || (self.kind.is_one_file() && is_plain());
        let stem = if is_kept { name.into() } else { capdeck_formats::slug::slug(name) };
        self.spot(if self.kind.is_one_file() { format!("{stem}.{}", self.kind) } else { stem })
    }

    pub fn holds(&self, spot: &Spot) -> bool {
        self.kind == spot.kind && self.key == spot.root
    }
}

impl Spot {
    pub fn path(&self, home: &Home) -> PathBuf {
        path(home, &self.root, self.kind).join(&self.folder)
    }
}

fn path(home: &Home, key: &str, kind: Kind) -> PathBuf {
    match key {
        OFFICIAL => home.path().join(OFFICIAL).join(kind.library_folder()),
        LIBRARY => home.path().join(kind.library_folder()),
        folder => folder.into(),
    }
}

pub(crate) fn all(deck: &Deck) -> Result<Vec<Root>> {
    let own = [OFFICIAL, LIBRARY]
        .into_iter()
        .flat_map(|key| Kind::ALL.iter().map(move |&kind| Root { key: key.into(), kind, project: None }));
    let projects: Vec<String> =
        deck.records.read(|db| db.all("SELECT path FROM trusted_projects", [], |row| row.get(0)))?;
    let attached = attached(deck)?.into_iter();
    let attached = attached
        .flat_map(|key| Kind::ALL.iter().map(move |&kind| Root { key: key.clone(), kind, project: None }));
    Ok(own
        .chain(attached)
        .chain(projects.iter().flat_map(|project| of_project(Path::new(project))))
        .collect())
}

/// The folders that the person attached. Each may hold every kind.
pub(crate) fn attached(deck: &Deck) -> Result<Vec<String>> {
    deck.records.read(|db| db.all("SELECT path FROM folders ORDER BY serial", [], |row| row.get(0)))
}

/// Whether a root is a folder of Capdeck's home.
pub(crate) fn is_own(key: &str) -> bool {
    [OFFICIAL, LIBRARY].contains(&key)
}

/// The roots that a trusted project adds.
pub(crate) fn of_project(project: &Path) -> Vec<Root> {
    let key = project.join(".claude/caps").to_string_lossy().into_owned();
    vec![Root { key, kind: Kind::Cap, project: Some(project.into()) }]
}

/// The person sees every project's capabilities; others only those of the project they work in.
pub(crate) fn visible(session: &Session) -> Result<Vec<Root>> {
    let here = session.project();
    let is_elsewhere = |root: &Root| {
        root.project.as_ref().is_some_and(|project| !here.is_some_and(|here| here.starts_with(project)))
    };
    let mut roots = all(&session.deck)?;
    roots.retain(|root| session.caller.is_person() || !is_elsewhere(root));
    roots.sort_by_key(is_elsewhere);
    Ok(roots)
}
