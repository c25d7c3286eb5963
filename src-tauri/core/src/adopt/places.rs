//! Where other tools keep their capabilities.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use capdeck_formats::slug::slug;
use serde::Serialize;
use ts_rs::TS;

use crate::commands::Nothing;
use crate::home::Home;
use crate::library::{self, Kind, roots};
use crate::{Result, Session, agents};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Discovered {
    pub path: String,
    /// With `~` for the home folder.
    pub shown: String,
    /// Whose folder it is.
    pub owner: String,
    pub kind: Kind,
    /// The folder or file names of the capabilities that are new.
    pub names: Vec<String>,
    #[serde(skip)]
    pub(super) sources: Vec<String>,
}

/// With whose each is. Agents also read one another's folders, so their own come first.
pub(super) fn skill_folders(home: &Home) -> Result<Vec<(String, PathBuf)>> {
    let mut folders = Vec::new();
    for agent in agents::table::all(home)? {
        folders.extend(
            agent
                .user_folders()
                .into_iter()
                .enumerate()
                .map(|(rank, folder)| (rank, agent.name.clone(), folder)),
        );
    }
    folders.sort_by_key(|(rank, ..)| *rank);
    let owner = |name: String, folder: &Path| {
        if folder.ends_with(".agents/skills") { "Shared folder".into() } else { name }
    };
    Ok(folders.into_iter().map(|(_, name, folder)| (owner(name, &folder), folder)).collect())
}

fn places(deck_home: &Home) -> Result<Vec<(String, Kind, PathBuf)>> {
    let home = std::env::home_dir().unwrap_or_default();
    let agents = skill_folders(deck_home)?.into_iter().map(|(owner, folder)| (owner, Kind::Skill, folder));
    let others = [
        ("Wolffish", Kind::Skill, ".wolffish/workspace/brain/cerebellum"),
        ("YesMem", Kind::Cap, ".claude/caps"),
        ("Capstan", Kind::Lua, ".config/capstan/plugins"),
    ];
    Ok(agents.chain(others.map(|(owner, kind, folder)| (owner.into(), kind, home.join(folder)))).collect())
}

pub(super) fn discover(session: &Session, _: Nothing) -> Result<Vec<Discovered>> {
    let deck = &session.deck;
    let mut folders: HashSet<PathBuf> =
        roots::all(deck)?.iter().filter_map(|root| root.path(&deck.home).canonicalize().ok()).collect();
    let mut found = Vec::new();
    for (owner, kind, folder) in places(&deck.home)? {
        if folder.canonicalize().is_ok_and(|real| folders.insert(real)) {
            found.push((owner, kind, library::capabilities_in(&deck.home, &folder), folder));
        }
    }
    let mut known = HashSet::new();
    if !found.is_empty() {
        for library::Listed { entry, .. } in library::entries(session)? {
            known.extend([&entry.name, &entry.spot.folder].map(|name| (entry.spot.kind, slug(name))));
        }
    }
    // A link counts only if what it leads to is offered nowhere else.
    let plain = found.iter().flat_map(|(_, _, paths, _)| paths).filter(|path| !path.is_symlink());
    let mut reached: HashSet<PathBuf> = plain.filter_map(|path| path.canonicalize().ok()).collect();
    let mut is_first = |link: &PathBuf| {
        link.canonicalize().is_ok_and(|real| !real.starts_with(deck.home.path()) && reached.insert(real))
    };
    let (mut discovered, home) = (Vec::new(), std::env::home_dir().unwrap_or_default());
    for (owner, kind, mut paths, folder) in found {
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        paths.retain(|path| {
            !known.contains(&(kind, slug(&name(path)))) && (!path.is_symlink() || is_first(path))
        });
        discovered.extend((!paths.is_empty()).then(|| {
            Discovered {
                path: folder.to_string_lossy().into_owned(),
                shown: folder
                    .strip_prefix(&home)
                    .map_or(folder.clone(), |inside| Path::new("~").join(inside))
                    .to_string_lossy()
                    .into_owned(),
                owner,
                kind,
                names: paths.iter().map(name).collect(),
                sources: paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            }
        }));
    }
    Ok(discovered)
}
