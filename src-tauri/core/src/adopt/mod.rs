//! Finds what the person already has in other tools, and brings it in without changing the originals.

mod places;
mod skills_lock;
mod wolffish;
mod yesmem;

use std::path::Path;

pub use places::Discovered;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
pub use wolffish::{AssignVariable, Variable};

use crate::commands::Nothing;
use crate::folders::{self, FolderPath};
use crate::import::{self, Import, Refused};
use crate::library::{self, Entry};
use crate::signals::Topic;
use crate::{Result, Session};

commands! {
    /// Folders of other tools that hold something the library lacks.
    discover(Nothing) -> Vec<Discovered> = places::discover, Person;
    adopt(Adopt) -> Adopted = adopt, Person;
    /// The keys of adopted variables. No capability can read one until it is assigned.
    variables(Nothing) -> Vec<String> = wolffish::variables, Person;
    /// Makes a variable one of a capability's secrets.
    assign_variable(AssignVariable) -> crate::access::AccessOverview = wolffish::assign, Person;
    forget_variable(Variable) -> Vec<String> = wolffish::forget, Person;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Adopt {
    pub path: String,
    /// Copies its capabilities into the library, where otherwise the folder is watched in place.
    pub copy: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Adopted {
    pub path: String,
    pub count: usize,
    pub refused: Vec<Refused>,
    /// What was brought along, and what could not be.
    pub notes: Vec<String>,
}

fn adopt(session: &Session, Adopt { path, copy }: Adopt) -> Result<Adopted> {
    if !copy {
        let added = folders::add(session, FolderPath { path: path.clone() })?;
        return Ok(Adopted { path, count: added.folder.count, refused: Vec::new(), notes: added.notes });
    }
    let offered = places::discover(session, Nothing {})?.into_iter().find(|found| found.path == path);
    let held: Vec<String> = library::capabilities_in(&session.deck.home, Path::new(&path))
        .iter()
        .map(|one| one.to_string_lossy().into_owned())
        .collect();
    // An import of the whole folder would also search below it, and bring what was never offered.
    let sources = match offered {
        Some(found) => found.sources,
        None if held.is_empty() => vec![path.clone()],
        None => held.clone(),
    };
    let left: Vec<String> =
        held.into_iter().filter(|one| !sources.contains(one) && !Path::new(one).is_symlink()).collect();
    let report = import::import(session, Import { sources, ..Import::default() })?;
    let entries = report.imported.iter().map(|one| Ok(library::find(session, &one.path)?.entry));
    let mut notes = bring_along(session, Path::new(&path), &entries.collect::<Result<Vec<_>>>()?);
    notes.extend(left.iter().map(|one| {
        format!(
            "{one} was not copied, since the library has that name. To keep both, import it with --keep-both."
        )
    }));
    session.deck.announce(Topic::Library);
    Ok(Adopted { path, count: report.imported.len(), refused: report.refused, notes })
}

/// What other tools keep beside `folder` about its capabilities, which are now `entries`.
pub(crate) fn bring_along(session: &Session, folder: &Path, entries: &[Entry]) -> Vec<String> {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let steps = [skills_lock::bring, wolffish::bring, yesmem::bring];
    // The capabilities are in by now, so a failure here is reported and undoes nothing.
    let notes = |step: fn(&Session, &Path, &[Entry]) -> Result<Vec<String>>| {
        step(session, &folder, entries).unwrap_or_else(|error| vec![error.message])
    };
    steps.into_iter().flat_map(notes).collect()
}

/// `None` if there is no such file.
fn read_json<T: serde::de::DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    if !file.is_file() {
        return Ok(None);
    }
    let unreadable = |line: usize| {
        crate::Error::invalid(format!(
            "{} is damaged at line {line}, so nothing in it was brought along.",
            file.display()
        ))
    };
    let text = capdeck_formats::text::decode(&fs_err::read(file)?)
        .map_err(|problem| unreadable(problem.line.unwrap_or(1)))?;
    // Only the line is told, since the message could quote a secret.
    serde_json::from_str(&text).map_err(|error| unreadable(error.line()))
}
