//! Folders of other tools that are watched in place.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::commands::Nothing;
use crate::database::{Json, Query};
use crate::library::{self, roots};
use crate::signals::Topic;
use crate::versions::history::Cause;
use crate::{Error, Result, Session, adopt, files};

/// How far down to look for the folder that was probably meant.
const HINT_DEPTH: usize = 4;

commands! {
    /// In order of precedence.
    folders(Nothing) -> Vec<Folder> = list, Person;
    /// Those with a problem. It is quick, as it reads no capability.
    missing_folders(Nothing) -> Vec<Folder> = missing, Person;
    /// Changes nothing in the folder. What its tool keeps beside it is brought along.
    add_folder(FolderPath) -> AddedFolder = add, Person;
    /// Its files stay, and so do the history, grants and data of its capabilities.
    remove_folder(FolderPath) -> Folder = remove, Person;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FolderPath {
    pub path: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Folder {
    pub path: String,
    /// How many capabilities it holds now.
    pub count: usize,
    /// Why its capabilities are not there.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AddedFolder {
    #[serde(flatten)]
    pub folder: Folder,
    /// What was brought along, and what could not be.
    pub notes: Vec<String>,
}

fn list(session: &Session, _: Nothing) -> Result<Vec<Folder>> {
    let attached = roots::attached(&session.deck)?;
    if !attached.is_empty() {
        library::refresh(&session.deck)?;
    }
    attached.into_iter().map(|path| describe(session, path)).collect()
}

fn missing(session: &Session, _: Nothing) -> Result<Vec<Folder>> {
    let all = roots::attached(&session.deck)?.into_iter().map(|path| describe(session, path));
    all.filter(|folder| !folder.as_ref().is_ok_and(|folder| folder.problem.is_none())).collect()
}

fn describe(session: &Session, path: String) -> Result<Folder> {
    let deck = &session.deck;
    let number = |row: &rusqlite::Row<'_>| row.get::<_, u32>(0);
    let count = deck
        .library
        .index
        .read(|db| db.first("SELECT count(*) FROM entries WHERE root = ?", [&path], number))?;
    let held_some = || {
        let sql = "SELECT max(version) FROM history WHERE root = ? GROUP BY capability HAVING cause != ?";
        deck.records.read(|db| db.first(sql, (&path, Json(Cause::Remove)), number))
    };
    let cause = match Path::new(&path).read_dir().map(|mut children| children.next()) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Some("The folder is missing".into()),
        Err(error) => Some(format!("The folder cannot be read ({error})")),
        // What an unplugged drive leaves where it was mounted.
        Ok(None) if held_some()?.is_some() => Some("The folder is empty now".into()),
        Ok(_) => None,
    };
    let problem =
        cause.map(|cause| format!("{cause}. Nothing is forgotten: its capabilities return when it does."));
    Ok(Folder { path, count: count.unwrap_or(0) as usize, problem })
}

pub(crate) fn add(session: &Session, args: FolderPath) -> Result<AddedFolder> {
    let deck = &session.deck;
    let refuse = |cause: String| Err(Error::invalid(format!("{}: {cause}", args.path)));
    let real = match Path::new(&args.path).canonicalize() {
        Ok(real) if real.is_dir() => real,
        Ok(_) => return refuse("it is a file.\nFix: Add the folder that holds it, or import it.".into()),
        Err(error) => {
            return refuse(format!("{error}.\nFix: Check the path, and that its drive is plugged in."));
        }
    };
    let is_library = |root: &roots::Root| {
        root.key == roots::LIBRARY && root.path(&deck.home).canonicalize().is_ok_and(|own| own == real)
    };
    if real.starts_with(deck.home.path()) || roots::all(deck)?.iter().any(is_library) {
        return refuse("it is part of Capdeck's home, which is watched already.".into());
    }
    if let Some(meant) = probably_meant(&deck.home, &real) {
        return refuse(format!(
            "capabilities must sit directly in the folder, side by side.\nFix: Add {} instead, or import this one.",
            meant.display()
        ));
    }
    let Some(path) = real.to_str() else { return refuse("the path is not UTF-8.\nFix: Rename it.".into()) };
    let is_new =
        deck.records.write(|db| db.run("INSERT OR IGNORE INTO folders (path) VALUES (?)", [path]))? > 0;
    library::scan_everything(deck)?;
    let mut entries = library::entries_in(deck, path)?;
    entries.retain(|entry| !entry.duplicate);
    let notes =
        if is_new { adopt::bring_along(session, Path::new(&args.path), &entries) } else { Vec::new() };
    deck.announce(Topic::Library);
    Ok(AddedFolder { folder: describe(session, path.into())?, notes })
}

/// For a folder that is a capability, or holds them only further down.
fn probably_meant(home: &crate::home::Home, folder: &Path) -> Option<PathBuf> {
    if library::is_capability(home, folder) {
        return Some(files::parent(folder).into());
    }
    if !library::capabilities_in(home, folder).is_empty() {
        return None;
    }
    let is_worth_a_look =
        |entry: &walkdir::DirEntry| !entry.file_name().to_str().is_some_and(library::limits::is_junk);
    let walk = walkdir::WalkDir::new(folder).max_depth(HINT_DEPTH).sort_by_file_name().into_iter();
    let mut deeper = walk.filter_entry(is_worth_a_look).flatten().map(walkdir::DirEntry::into_path);
    deeper
        .find(|path| path.is_dir() && library::is_capability(home, path))
        .map(|path| files::parent(&path).into())
}

fn remove(session: &Session, args: FolderPath) -> Result<Folder> {
    let deck = &session.deck;
    let typed = std::path::absolute(&args.path)?;
    // A folder that is gone has no real path, but its parent may.
    let beside = files::parent(&typed)
        .canonicalize()
        .ok()
        .zip(typed.file_name())
        .map(|(parent, name)| parent.join(name));
    let spellings = [typed.canonicalize().ok(), beside, Some(typed.clone())];
    let is_meant = |path: &String| spellings.iter().flatten().any(|spelling| spelling == Path::new(path));
    let path = roots::attached(deck)?.into_iter().find(is_meant).ok_or_else(|| {
        Error::not_found(format!("{} is not attached. `capdeck folder list` shows what is.", args.path))
    })?;
    let folder = describe(session, path)?;
    deck.records.write(|db| db.run("DELETE FROM folders WHERE path = ?", [&folder.path]))?;
    deck.library.index.write(|db| db.run("DELETE FROM entries WHERE root = ?", [&folder.path]))?;
    deck.announce(Topic::Library);
    Ok(folder)
}
