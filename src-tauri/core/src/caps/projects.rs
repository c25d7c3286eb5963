//! A project's own caps, which are read only once the person trusts the project.

use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

use crate::commands::Nothing;
use crate::database::Query;
use crate::library::{self, Summary, roots};
use crate::signals::Topic;
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Project {
    pub path: PathBuf,
}

pub(super) fn list(session: &Session, _: Nothing) -> Result<Vec<String>> {
    session.deck.records.read(|db| db.all("SELECT path FROM trusted_projects", [], |row| row.get(0)))
}

/// Gives the caps that the project brings.
pub(super) fn trust(session: &Session, args: Project) -> Result<Vec<Summary>> {
    let shown = args.path.display();
    if !args.path.is_dir() {
        return Err(Error::not_found(format!("{shown} is not a folder. Give the project's top folder.")));
    }
    let inside = session.clone().with_working_dir(Some(args.path.clone()));
    let project = inside.project().filter(|project| project.to_str().is_some()).ok_or_else(|| {
        Error::invalid(format!(
            "{shown} cannot be a project: it is your home, lies above it or hidden in it, overlaps Capdeck's home, \
             or has a name that is not UTF-8. Import its caps instead."
        ))
    })?;
    session
        .deck
        .records
        .write(|db| db.run("INSERT OR IGNORE INTO trusted_projects VALUES (?)", [project.to_str()]))?;
    library::scan_everything(&session.deck)?;
    session.deck.announce(Topic::Library);
    let own = roots::of_project(project);
    let caps =
        super::all(&inside)?.into_iter().filter(|one| own.iter().any(|root| root.holds(&one.entry.spot)));
    Ok(caps.map(|one| one.summary(session)).collect())
}

/// Gives the projects that are still trusted. The caps' files, tables and grants stay as they are.
pub(super) fn distrust(session: &Session, args: Project) -> Result<Vec<String>> {
    let path = args.path.canonicalize().or_else(|_| std::path::absolute(&args.path))?;
    if session
        .deck
        .records
        .write(|db| db.run("DELETE FROM trusted_projects WHERE path = ?", [path.to_str()]))?
        == 0
    {
        let shown = path.display();
        return Err(Error::not_found(format!(
            "{shown} is not trusted. `capdeck project list` shows what is."
        )));
    }
    library::scan_everything(&session.deck)?;
    session.deck.announce(Topic::Library);
    list(session, Nothing {})
}
