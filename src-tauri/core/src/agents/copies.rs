//! Tracked copies. Only files that are as Capdeck wrote them are ever replaced or deleted.

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::table::shown;
use crate::library::limits;
use crate::versions::{self, Mode, Node, Survey, Tree};
use crate::{Error, Result, files};

const UNFINISHED: &str = ".capdeck-copying";

/// What a copy should hold. Secrets stay behind, because a project's folder may be committed.
pub(super) fn contents(source: &Survey) -> Result<Tree> {
    hashed(source, |name| !limits::is_env_file(name))
}

fn hashed(survey: &Survey, wanted: impl Fn(&str) -> bool) -> Result<Tree> {
    let node = |(name, mode, _): &(String, Mode, u64)| {
        Ok((name.clone(), Node { hash: versions::hash(&survey.read(name, *mode)?), mode: *mode }))
    };
    Ok(Tree(survey.files.iter().filter(|(name, ..)| wanted(name)).map(node).collect::<Result<_>>()?))
}

/// The files of the copy that lie where `old` or `new` has one. It fails if one of them is neither's.
pub(super) fn unedited(copy: &Path, old: &Tree, new: &Tree) -> Result<Tree> {
    let edited = |path: &Path| {
        Error::conflict(format!(
            "{} was edited, so Capdeck leaves that copy alone. Move it away, then link again.",
            shown(path)
        ))
    };
    match copy.symlink_metadata() {
        Err(_) => return Ok(Tree::default()),
        Ok(metadata) if !metadata.is_dir() => return Err(edited(copy)),
        Ok(_) => {}
    }
    let ours = || old.0.keys().chain(new.0.keys());
    let places: std::collections::HashSet<&Path> =
        ours().flat_map(|name| Path::new(name).ancestors()).collect();
    let present = hashed(&Survey::of(copy)?, |name| places.contains(Path::new(name)))?;
    let is_known = |name: &String, node: &Node| {
        [old, new].iter().any(|tree| tree.0.get(name).is_some_and(|own| own.hash == node.hash))
    };
    match present.0.iter().find(|(name, node)| !is_known(name, node)) {
        Some((name, _)) => Err(edited(&copy.join(name))),
        None => Ok(present),
    }
}

/// Running it again finishes what a crash interrupted.
pub(super) fn update(copy: &Path, old: &Tree, new: &Tree, source: &Survey) -> Result<()> {
    let present = unedited(copy, old, new)?;
    delete(copy, present.0.keys().filter(|name| !new.0.contains_key(*name)))?;
    let unfinished = copy.join(UNFINISHED);
    for (name, node) in new.0.iter().filter(|(name, node)| present.0.get(*name) != Some(node)) {
        let (path, content) = (copy.join(name), source.read(name, node.mode)?);
        fs_err::create_dir_all(files::parent(&path))?;
        let _ = fs_err::remove_file(&unfinished);
        match node.mode {
            Mode::Link => fs_err::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(&content), &unfinished)?,
            mode => mode.create(copy, UNFINISHED)?.write_all(&content)?,
        }
        fs_err::rename(&unfinished, path)?;
    }
    Ok(())
}

/// What an agent added to the copy, such as caches, stays.
pub(super) fn remove(copy: &Path, old: &Tree) -> Result<()> {
    delete(copy, unedited(copy, old, &Tree::default())?.0.keys())
}

fn delete<'a>(copy: &Path, names: impl Iterator<Item = &'a String>) -> Result<()> {
    for name in names {
        let path = copy.join(name);
        fs_err::remove_file(&path)?;
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(copy));
        let _ = folders.try_for_each(std::fs::remove_dir);
    }
    Ok(())
}
