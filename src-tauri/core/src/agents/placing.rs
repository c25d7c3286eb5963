//! Brings agents' folders in line with the wanted links and the library.
//!
//! A path is written down before anything is put there, and forgotten only after it is cleared, so a
//! crash leaves nothing that Capdeck would not know as its own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use capdeck_formats::slug;
use serde::{Deserialize, Serialize};

use super::copies;
use super::table::shown;
use crate::database::{Json, Query};
use crate::library::{self, Entry, Id};
use crate::signals::Topic;
use crate::versions::{Survey, Tree};
use crate::{Deck, Error, Result, files};

pub(super) const LOCK: &str = "links";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Form {
    Link(PathBuf),
    Copy { source: PathBuf, files: Tree, stamp: Option<i64> },
}

pub(super) struct Wish {
    pub agent: String,
    pub folder: PathBuf,
    pub capability: Id,
    pub project: Option<PathBuf>,
    pub copy: bool,
}

struct Wanted {
    source: PathBuf,
    copy: bool,
}

pub(super) fn wishes(deck: &Deck) -> Result<Vec<Wish>> {
    deck.records.read(|db| {
        db.all("SELECT agent, folder, capability, project, copy FROM links", [], |row| {
            Ok(Wish {
                agent: row.get(0)?,
                folder: row.get::<_, String>(1)?.into(),
                capability: row.get(2)?,
                project: row.get::<_, Option<String>>(3)?.map(PathBuf::from),
                copy: row.get(4)?,
            })
        })
    })
}

pub(super) fn placed(deck: &Deck) -> Result<HashMap<PathBuf, Form>> {
    let read =
        |row: &rusqlite::Row<'_>| Ok((row.get::<_, String>(0)?.into(), row.get::<_, Json<Form>>(1)?.0));
    Ok(deck.records.read(|db| db.all("SELECT path, form FROM placed", [], read))?.into_iter().collect())
}

/// Claude Code lists a skill under its folder's name, so that follows the skill's own.
pub(super) fn path_in(folder: &Path, entry: &Entry) -> PathBuf {
    let slug = slug::slug(&entry.name);
    folder.join(if entry.name.replace('_', "-") == slug { &entry.name } else { &slug })
}

/// Carries links and copies along after the library changed.
pub(crate) fn follow(deck: &Deck) {
    let attempt = || {
        let sql = "SELECT 1 FROM links UNION ALL SELECT 1 FROM placed";
        if deck.records.read(|db| db.first(sql, [], |_| Ok(())))?.is_some() {
            let _lock = deck.home.lock(LOCK)?;
            settle(deck, &HashSet::new())?.values().for_each(|problem| tracing::info!("{problem}"));
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = attempt() {
        tracing::warn!("links did not follow the library: {error}");
    }
}

/// Call with [`LOCK`] held. What was deleted by hand comes back only at the paths in `asked`.
pub(super) fn settle(deck: &Deck, asked: &HashSet<PathBuf>) -> Result<HashMap<PathBuf, Error>> {
    let (wanted, before) = (wanted(deck)?, placed(deck)?);
    let (mut now, mut problems) = (before.clone(), HashMap::new());
    for (path, form) in
        before.iter().filter(|(path, form)| !wanted.get(*path).is_some_and(|it| it.suits(form)))
    {
        let cleared = clear(path, form);
        match (&cleared, form) {
            (Err(error), _) if error.code != Error::CONFLICT => {}
            // Only what others added is left, and a later copy may move in beside it.
            (Ok(()), Form::Copy { source, .. }) if path.is_dir() => {
                drop(now.insert(path.clone(), empty_copy(source)))
            }
            _ => drop(now.remove(path)),
        }
        problems.extend(cleared.err().map(|error| (path.clone(), error)));
    }
    let mut due = Vec::new();
    for (path, wanted) in &wanted {
        match (now.get(path).filter(|form| wanted.suits(form)), path.symlink_metadata().is_ok()) {
            (None, true) if asked.contains(path) => {
                problems.entry(path.clone()).or_insert_with(|| taken(path));
            }
            (None | Some(Form::Link(_)), true) => {}
            (Some(_), false) if !asked.contains(path) => {}
            (Some(Form::Copy { .. }), true) => due.push((path, wanted)),
            (_, false) => {
                let form =
                    if wanted.copy { empty_copy(&wanted.source) } else { Form::Link(wanted.source.clone()) };
                now.insert(path.clone(), form);
                due.push((path, wanted));
            }
        }
    }
    record(deck, &before, &now)?;
    let mut after = now.clone();
    for (path, wanted) in &due {
        match put(path, wanted, &now[*path], asked.contains(*path)) {
            Ok(form) => drop(after.insert((*path).clone(), form)),
            Err(error) => {
                if path.symlink_metadata().is_err() {
                    after.remove(*path);
                }
                problems.insert((*path).clone(), error);
            }
        }
    }
    record(deck, &now, &after)?;
    if before != after {
        deck.announce(Topic::Agents);
    }
    Ok(problems)
}

fn wanted(deck: &Deck) -> Result<HashMap<PathBuf, Wanted>> {
    let wishes = wishes(deck)?;
    let enabled = library::enabled_among(deck, wishes.iter().map(|wish| &wish.capability))?;
    let mut wanted = HashMap::new();
    for wish in wishes.iter().filter(|wish| wish.project.as_ref().is_none_or(|project| project.is_dir())) {
        if let Some(entry) = enabled.get(&wish.capability) {
            let source = entry.spot.path(&deck.home);
            wanted.entry(path_in(&wish.folder, entry)).or_insert(Wanted { source, copy: wish.copy });
        }
    }
    Ok(wanted)
}

impl Wanted {
    fn suits(&self, form: &Form) -> bool {
        match form {
            Form::Link(target) => !self.copy && *target == self.source,
            Form::Copy { .. } => self.copy,
        }
    }
}

fn empty_copy(source: &Path) -> Form {
    Form::Copy { source: source.into(), files: Tree::default(), stamp: None }
}

pub(super) fn taken(path: &Path) -> Error {
    Error::conflict(format!(
        "{} exists, and Capdeck did not put it there. Move it away, then link again.",
        shown(path)
    ))
}

fn put(path: &Path, wanted: &Wanted, form: &Form, was_asked: bool) -> Result<Form> {
    let Form::Copy { files, stamp, .. } = form else {
        let link = || fs_err::os::unix::fs::symlink(&wanted.source, path);
        link().or_else(|_| fs_err::create_dir_all(files::parent(path)).and_then(|()| link()))?;
        return Ok(form.clone());
    };
    let survey = Survey::of(&wanted.source)?;
    if !was_asked && stamp.is_some() && *stamp == survey.stamp {
        return Ok(form.clone());
    }
    let new = copies::contents(&survey)?;
    copies::update(path, files, &new, &survey)?;
    Ok(Form::Copy { source: wanted.source.clone(), files: new, stamp: survey.stamp })
}

fn clear(path: &Path, form: &Form) -> Result<()> {
    match form {
        Form::Copy { files, .. } => copies::remove(path, files),
        Form::Link(target) if path.read_link().is_ok_and(|now| now == *target) => {
            Ok(fs_err::remove_file(path)?)
        }
        Form::Link(_) if path.symlink_metadata().is_err() => Ok(()),
        Form::Link(_) => {
            Err(Error::conflict(format!("{} is no longer Capdeck's link, so it stays.", shown(path))))
        }
    }
}

fn record(deck: &Deck, old: &HashMap<PathBuf, Form>, new: &HashMap<PathBuf, Form>) -> Result<()> {
    if old == new {
        return Ok(());
    }
    deck.records.write(|db| {
        for path in old.keys().filter(|path| !new.contains_key(*path)) {
            db.run("DELETE FROM placed WHERE path = ?", [path.to_string_lossy()])?;
        }
        for (path, form) in new.iter().filter(|(path, form)| old.get(*path) != Some(form)) {
            db.run("INSERT OR REPLACE INTO placed VALUES (?, ?)", (path.to_string_lossy(), Json(form)))?;
        }
        Ok(())
    })
}
