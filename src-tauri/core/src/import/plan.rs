//! Decides where each capability goes, given what the library already holds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use capdeck_formats::Problem;
use capdeck_formats::slug::name_key;

use super::candidate::Candidate;
use super::{Import, Imported, Refused};
use crate::home::Home;
use crate::library::change::{Change, Target};
use crate::library::roots::{self, Root};
use crate::library::{self, Entry, Kind};
use crate::{Deck, Result, Session, access};

pub(super) struct Plan {
    pub candidate: Candidate,
    pub target: Target,
    pub imported: Imported,
}

type Name = (Kind, String);

pub(super) struct Names<'a> {
    deck: &'a Deck,
    home: &'a Home,
    change: &'a Change<'a>,
    args: &'a Import,
    library: Vec<PathBuf>,
    installed: HashMap<Name, Entry>,
    /// The source of each name that this import has given out.
    given: HashMap<Name, String>,
    /// The capability that holds each tool name.
    tools: HashMap<String, Name>,
}

impl<'a> Names<'a> {
    pub fn new(session: &'a Session, change: &'a Change<'a>, args: &'a Import) -> Result<Self> {
        let (mut installed, mut tools) = (HashMap::new(), HashMap::new());
        // What a project holds serves only there, so it takes no name from the library.
        let mut everywhere = roots::all(&session.deck)?;
        everywhere.retain(|root| root.project.is_none());
        let mut all = library::listed(session, "true", [])?;
        all.retain(|listed| everywhere.iter().any(|root| root.holds(&listed.entry.spot)));
        for listed in all {
            let name = (listed.entry.spot.kind, name_key(&listed.entry.name));
            if listed.serves() {
                tools.extend(listed.entry.tools.iter().map(|tool| (tool.clone(), name.clone())));
            }
            installed.entry(name).or_insert(listed.entry);
        }
        let home = &session.deck.home;
        Ok(Self {
            deck: &session.deck,
            home,
            change,
            args,
            library: library_folders(home),
            installed,
            given: HashMap::new(),
            tools,
        })
    }

    /// The name that the person chose for it or, to keep both, the first free one.
    fn name_for(&self, candidate: &Candidate) -> String {
        let (kind, own) = (candidate.found.kind, &candidate.definition.name);
        let chosen =
            [&candidate.found.label(), own, super::ANY].into_iter().find_map(|key| self.args.rename.get(key));
        let wanted = chosen.map_or(own.as_str(), |name| name.trim());
        let is_taken = |name: &str| {
            let name = (kind, name_key(name));
            self.installed.contains_key(&name) || self.given.contains_key(&name)
        };
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while self.args.keep_both && is_taken(&name) {
            number += 1;
            name = format!("{wanted}{}{number}", if kind == Kind::Cap { '_' } else { '-' });
        }
        name
    }

    fn kept_access(&self, entry: &Entry) -> Option<String> {
        let uses = access::review::uses(self.deck, &entry.id).ok()?;
        (!uses.is_empty()).then(|| {
            format!(
                "As a replacement, the new code keeps what you allowed the old. It can {}.",
                uses.join("; ")
            )
        })
    }

    pub fn plan(&mut self, candidate: Candidate) -> Result<Plan, Refused> {
        let name = self.name_for(&candidate);
        let candidate = candidate.named(self.deck, &name)?;
        let Candidate { found, definition, .. } = &candidate;
        let name = (found.kind, name_key(&definition.name));
        let taken = |holder: &str, fix: &str| {
            let cause = format!("the name \"{}\" is already taken by {holder}", definition.name);
            candidate.refuse((PathBuf::from(&found.file.0), Problem::new(cause, fix)))
        };
        // A search can reach the library through a link.
        if self.library.iter().any(|folder| found.folder.starts_with(folder)) {
            return Err(candidate.refuse((PathBuf::new(), in_library())));
        }
        if let Some(earlier) = self.given.get(&name) {
            return Err(taken(
                &format!("{earlier}, earlier in this import"),
                "Import it with --keep-both, or change `name:`.",
            ));
        }
        let holder = self.installed.get(&name);
        let old_folder = holder.map(|entry| entry.spot.path(self.home));
        let preview = || self.args.dry_run.then(|| candidate.preview_against(old_folder.as_deref()));
        let is_source = |old: &Path| old.canonicalize().is_ok_and(|old| found.folder.starts_with(old));
        let target = match holder.zip(old_folder.as_deref()) {
            None => Target::New(self.change.claim(&Root::library(found.kind), &definition.name)),
            Some((entry, _)) if entry.is_official() => {
                return Err(taken(
                    "an official capability",
                    "Import it with --as NEW-NAME, or change `name:`.",
                ));
            }
            Some((_, old)) if is_source(old) => return Err(candidate.refuse((PathBuf::new(), in_library()))),
            Some((entry, _)) if self.args.replace => Target::Replace(Box::new(entry.clone())),
            Some((_, old)) => {
                let fix = "Import it with --replace, which keeps the old version in the history, or with --keep-both.";
                let refused = taken(&old.display().to_string(), fix);
                return Err(Refused { replaceable: true, preview: preview().map(Box::new), ..refused });
            }
        };
        let path = match &target {
            Target::New(spot) => spot.path(self.home),
            Target::Replace(entry) => entry.spot.path(self.home),
        };
        let mut imported = Imported { replaces: holder.is_some(), ..candidate.imported(&path) };
        imported.warnings.extend(holder.and_then(|entry| self.kept_access(entry)));
        for tool in &definition.tools {
            let owner = self.tools.entry(tool.name.clone()).or_insert_with(|| name.clone());
            if *owner != name {
                imported.warnings.push(format!(
                    "{} has a tool named {} too. The one that came later is offered under a longer name.",
                    owner.1, tool.name
                ));
            }
        }
        self.given.insert(name, found.label());
        Ok(Plan { candidate, target, imported })
    }
}

/// Import never changes its source, so the two must not overlap.
pub(super) fn keep_apart_from_library(home: &Home, source: &Path) -> Result<(), Refused> {
    let Ok(real) = source.canonicalize() else { return Ok(()) };
    for folder in library_folders(home) {
        if real.starts_with(&folder) {
            return Err(Refused::whole(source, &in_library()));
        }
        if folder.starts_with(&real) {
            let cause = format!("it contains the library, {}", folder.display());
            return Err(Refused::whole(source, &Problem::new(cause, "Choose a folder further in.")));
        }
    }
    Ok(())
}

fn library_folders(home: &Home) -> Vec<PathBuf> {
    let folders = Kind::ALL.iter().map(|&kind| Root::library(kind).path(home));
    let folders = folders.chain([home.path().join(roots::OFFICIAL)]);
    folders.map(|folder| folder.canonicalize().unwrap_or(folder)).collect()
}

fn in_library() -> Problem {
    Problem::new("it is already in the library", "Edit it where it is; Capdeck sees the change.")
}
