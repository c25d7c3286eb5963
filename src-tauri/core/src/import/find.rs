//! Finds the capabilities in whatever was dropped.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use capdeck_formats::Problem;
use rayon::prelude::*;

use super::archive::Archive;
use super::disk::{self, Disk};
use super::source::{Node, Source, unreadable};
use super::{PROGRESS_STEP, Refused};
use crate::library::Kind;
use crate::{Result, Session, files};

pub(super) struct Found {
    pub source: Arc<dyn Source>,
    pub kind: Kind,
    /// Its real path within the source.
    pub folder: PathBuf,
    /// The defining file's name in `folder`, and what that is.
    pub file: (OsString, Node),
    /// A file dropped by itself, whose neighbours are none of our business.
    pub alone: bool,
    /// The path by which the person knows it.
    pub shown: PathBuf,
    /// Where in a repository it was found.
    pub upstream: Option<crate::sources::Upstream>,
}

impl Found {
    pub fn label(&self) -> String {
        self.shown.to_string_lossy().into_owned()
    }

    /// How the person knows a path inside it.
    pub fn show(&self, inside: impl AsRef<Path>) -> PathBuf {
        if self.alone { self.shown.clone() } else { join(&self.shown, inside.as_ref()) }
    }
}

/// In path order, and never empty: a source that holds nothing gives a refusal.
pub(super) fn in_source(session: &Session, path: &Path, shown: &Path) -> Result<Vec<Result<Found, Refused>>> {
    session.check_cancelled()?;
    let refuse = |problem: Problem| Ok(vec![Err(Refused::whole(shown, &problem))]);
    let (real, node) = match disk::locate(path) {
        Ok(located) => located,
        Err(_) if path.is_symlink() => {
            return refuse(Problem::new("the link dangles or loops", "Import what it should point to."));
        }
        Err(error) => return refuse(unreadable(error)),
    };
    let ends_in = |wanted: &str| {
        let has = |path: &Path| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
        matches!(node, Node::File { .. }) && (has(path) || has(&real))
    };
    if node == Node::Folder {
        search(session, Arc::new(Disk), real, shown)
    } else if ends_in("zip") || ends_in("skill") {
        Archive::open(&real).map_or_else(refuse, |zip| search(session, Arc::new(zip), PathBuf::new(), shown))
    } else if ends_in("md") || ends_in("lua") {
        Ok(vec![Ok(Found {
            source: Arc::new(Disk),
            kind: if ends_in("lua") { Kind::Lua } else { kind_of_lone_file(path) },
            folder: files::parent(&real).into(),
            file: (real.file_name().unwrap_or_default().into(), node),
            alone: true,
            shown: shown.into(),
            upstream: None,
        })])
    } else {
        let fix = "Import a .md or .lua file, a folder, or a .zip or .skill archive.";
        refuse(Problem::new("this kind of file is unsupported", fix))
    }
}

/// Goes by the first word, since a second download is called `CAP (1).md`.
fn kind_of_lone_file(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = format!("{}.md", name.split([' ', '(', '.']).next().unwrap_or_default());
    let named = Kind::ALL.iter().find(|kind| kind.defining_file().eq_ignore_ascii_case(&plain));
    named.copied().unwrap_or(Kind::Skill)
}

struct Place {
    folder: PathBuf,
    shown: PathBuf,
    /// A link counts only if it leads straight to a capability, so a search cannot wander off or loop.
    through_link: bool,
    /// The top, or all that the top holds. Elsewhere a file is a capability only in its kind's usual folder.
    is_top: bool,
}

enum Visit {
    Capability(Kind, (OsString, Node)),
    /// The capabilities that are one file, and the folders to search next.
    Deeper(Vec<(Kind, (OsString, Node))>, Vec<Place>),
}

fn search(
    session: &Session,
    source: Arc<dyn Source>,
    top: PathBuf,
    shown: &Path,
) -> Result<Vec<Result<Found, Refused>>> {
    let (mut hits, mut refusals) = (Vec::new(), Vec::new());
    let mut level = vec![Place { folder: top, shown: shown.into(), through_link: false, is_top: true }];
    while !level.is_empty() {
        session.check_cancelled()?;
        if level.len() >= PROGRESS_STEP {
            session.report("Searching", hits.len(), 0);
        }
        let visits: Vec<_> = level.par_iter().map(|place| visit(&*source, place)).collect();
        for (place, visit) in std::mem::take(&mut level).into_iter().zip(visits) {
            match visit {
                Ok(Visit::Capability(kind, file)) => hits.push((place.folder, place.shown, kind, file)),
                Ok(Visit::Deeper(files, places)) => {
                    let hit = |(kind, file): (Kind, (OsString, Node))| {
                        (place.folder.clone(), place.shown.join(&file.0), kind, file)
                    };
                    hits.extend(files.into_iter().map(hit));
                    level.extend(places);
                }
                Err(_) if place.through_link => {}
                Err(problem) => refusals.push(Err(Refused::whole(&place.shown, &problem))),
            }
        }
    }
    if hits.is_empty() && refusals.is_empty() {
        let problem = Problem::new(
            "it holds no SKILL.md, CAP.md or Lua plugin",
            "Choose a capability's folder, or one with some inside it.",
        );
        refusals.push(Err(Refused::whole(shown, &problem)));
    }
    hits.sort_by(|a, b| a.1.cmp(&b.1));
    let mut seen = HashSet::new();
    hits.retain(|(folder, .., file)| seen.insert(folder.join(&file.0)));
    let found = |(folder, shown, kind, file): (_, _, Kind, _)| {
        Ok(Found {
            source: source.clone(),
            kind,
            folder,
            file,
            alone: kind.is_one_file(),
            shown,
            upstream: None,
        })
    };
    Ok(hits.into_iter().map(found).chain(refusals).collect())
}

fn visit(source: &dyn Source, place: &Place) -> Result<Visit, Problem> {
    let children = source.children(&place.folder)?;
    for &kind in Kind::ALL.iter().filter(|kind| !kind.is_one_file()) {
        let defines = |(name, node): &&(OsString, Node)| {
            name.eq_ignore_ascii_case(kind.defining_file()) && matches!(node, Node::File { .. } | Node::Link)
        };
        let mut matches = children.iter().filter(defines);
        if let Some(file) = matches.clone().find(|(name, _)| name == kind.defining_file()).or(matches.next())
        {
            return Ok(Visit::Capability(kind, file.clone()));
        }
    }
    let as_capability = |(name, node): &(OsString, Node)| {
        let kind =
            Kind::ALL.iter().find(|kind| name.to_str().and_then(|name| kind.file_stem(name)).is_some())?;
        let is_expected = place.is_top || place.shown.ends_with(kind.library_folder());
        (is_expected && matches!(node, Node::File { .. } | Node::Link))
            .then(|| (*kind, (name.clone(), *node)))
    };
    let files = children.iter().filter_map(as_capability).collect();
    let is_top = place.is_top && children.len() == 1;
    let enter = |(name, node): (OsString, Node)| {
        let path = place.folder.join(&name);
        let (folder, target) = if node == Node::Link { source.resolve(&path)? } else { (path, node) };
        (target == Node::Folder && !place.through_link).then(|| Place {
            folder,
            shown: place.shown.join(name),
            through_link: node == Node::Link,
            is_top,
        })
    };
    Ok(Visit::Deeper(files, children.into_iter().filter_map(enter).collect()))
}

/// Joining the empty path would add a trailing slash.
fn join(folder: &Path, inside: &Path) -> PathBuf {
    if inside.as_os_str().is_empty() { folder.into() } else { folder.join(inside) }
}
