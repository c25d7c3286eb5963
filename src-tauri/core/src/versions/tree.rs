//! A capability's whole folder as one stored version.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::OpenOptionsExt;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Hash;
use crate::diff::FileDiff;
use crate::files::{self, Stamp};
use crate::library::limits::{self, MAX_BYTES, MAX_FILES};
use crate::{Error, Result};

/// Files by their path within the folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree(pub BTreeMap<String, Node>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    pub hash: Hash,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    File,
    Executable,
    /// The content is the link's target.
    Link,
}

impl Mode {
    /// A new file of a capability. A `.env` file is private wherever it lands.
    pub(crate) fn create(self, folder: &Path, name: &str) -> std::io::Result<fs_err::File> {
        let permissions = if self == Self::Executable { 0o755 } else { 0o644 };
        let permissions = if limits::is_env_file(name) { permissions & 0o700 } else { permissions };
        fs_err::OpenOptions::new().write(true).create_new(true).mode(permissions).open(folder.join(name))
    }
}

/// What a folder holds, from metadata alone. A capability that is one file counts as a folder with just that.
pub struct Survey {
    folder: PathBuf,
    is_one_file: bool,
    /// Path, mode and size.
    pub files: Vec<(String, Mode, u64)>,
    /// What versions leave out, relative to the folder.
    pub junk: Vec<PathBuf>,
    pub stamp: Option<i64>,
    /// When a file last changed, in Unix seconds.
    pub changed_at: i64,
}

impl Survey {
    pub fn of(folder: &Path) -> Result<Self> {
        let (mut files, mut junk, mut stamp, mut bytes) = (Vec::new(), Vec::new(), Stamp::default(), 0);
        let is_one_file = folder.is_file();
        let walk = WalkDir::new(folder).min_depth((!is_one_file).into()).follow_links(is_one_file);
        let mut walk = walk.sort_by_file_name().into_iter();
        while let Some(entry) = walk.next().transpose()? {
            let path = entry.path().strip_prefix(folder).map_err(Error::internal)?;
            if entry.file_name().to_str().is_some_and(limits::is_junk) {
                junk.push(path.to_owned());
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_file() || entry.path_is_symlink() {
                let name = if is_one_file { Some(capdeck_formats::lua::FILE) } else { path.to_str() };
                let name = name.ok_or_else(|| {
                    Error::invalid(format!(
                        "{}: the name is not UTF-8.\nFix: rename it.",
                        entry.path().display()
                    ))
                })?;
                let metadata = entry.metadata()?;
                let mode = match (metadata.is_symlink(), metadata.permissions().mode() & 0o111) {
                    (true, _) => Mode::Link,
                    (false, 0) => Mode::File,
                    _ => Mode::Executable,
                };
                stamp.add(name, &metadata);
                bytes += metadata.len();
                files.push((name.to_owned(), mode, metadata.len()));
                if files.len() > MAX_FILES || bytes > MAX_BYTES {
                    return Err(Error::invalid(format!(
                        "{}: over the limit of {MAX_FILES} files or {} MiB.\nFix: move large files out of it.",
                        folder.display(),
                        MAX_BYTES >> 20
                    )));
                }
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            is_one_file,
            files,
            junk,
            changed_at: stamp.newest(),
            stamp: stamp.finish(),
        })
    }

    pub(crate) fn read(&self, name: &str, mode: Mode) -> Result<Vec<u8>> {
        let path = if self.is_one_file { self.folder.clone() } else { self.folder.join(name) };
        Ok(match mode {
            Mode::Link => fs_err::read_link(path)?.as_os_str().as_bytes().to_vec(),
            _ => fs_err::read(path)?,
        })
    }

    /// Reads the files into the store.
    pub(crate) fn store(&self, db: &Connection) -> Result<Tree> {
        let node = |(name, mode, _): &(String, Mode, u64)| {
            Ok((name.clone(), Node { hash: super::put(db, &self.read(name, *mode)?)?, mode: *mode }))
        };
        Ok(Tree(self.files.iter().map(node).collect::<Result<_>>()?))
    }
}

impl Tree {
    pub(crate) fn load(db: &Connection, hash: &str) -> Result<Self> {
        Ok(serde_json::from_slice(&super::get(db, hash)?)?)
    }

    pub(crate) fn save(&self, db: &Connection) -> Result<Hash> {
        super::put(db, &serde_json::to_vec(self)?)
    }

    /// Puts stored content at `file`, in place of whatever has that name in any letter case.
    pub(crate) fn with_definition(mut self, file: &str, hash: &str) -> Self {
        let mode = self.0.get(file).map(|node| node.mode).filter(|mode| *mode != Mode::Link);
        self.0.retain(|path, _| !path.eq_ignore_ascii_case(file));
        self.0.insert(file.into(), Node { hash: hash.into(), mode: mode.unwrap_or(Mode::File) });
        self
    }

    /// Fills an empty folder.
    pub(crate) fn write_to(&self, db: &Connection, folder: &Path) -> Result<()> {
        for (name, node) in &self.0 {
            let (path, content) = (folder.join(name), super::get(db, &node.hash)?);
            fs_err::create_dir_all(files::parent(&path))?;
            match node.mode {
                Mode::Link => fs_err::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(&content), path)?,
                mode => mode.create(folder, name)?.write_all(&content)?,
            }
        }
        Ok(())
    }

    /// Paths that differ, in order.
    pub(crate) fn changed<'a>(&'a self, new: &'a Self) -> impl Iterator<Item = &'a String> {
        let paths: BTreeSet<&String> = self.0.keys().chain(new.0.keys()).collect();
        paths.into_iter().filter(|path| self.0.get(*path) != new.0.get(*path))
    }

    pub(crate) fn diff(&self, new: &Self, db: &Connection) -> Result<Vec<FileDiff>> {
        let side = |tree: &Self, path: &String| {
            tree.0
                .get(path)
                .map(|node| super::get(db, &node.hash).map(|bytes| (bytes, node.mode)))
                .transpose()
        };
        self.changed(new).map(|path| Ok(compare(path, side(self, path)?, side(new, path)?))).collect()
    }
}

/// One file's change. `None` stands for a side on which it is absent.
pub(crate) fn compare(
    path: &str,
    before: Option<(Vec<u8>, Mode)>,
    after: Option<(Vec<u8>, Mode)>,
) -> FileDiff {
    let ((old, old_mode), (new, new_mode)) = (before.unzip(), after.unzip());
    let mut diff = FileDiff::new(path, old.as_deref(), new.as_deref());
    if limits::is_env_file(path) {
        diff.hunks.clear();
        diff.note = Some("Holds secrets, so its lines are not shown.".into());
    }
    if let Some(mode) = new_mode.filter(|mode| *mode != old_mode.unwrap_or(Mode::File)) {
        let note = match mode {
            Mode::File => "Now a plain file.",
            Mode::Executable => "Now executable.",
            Mode::Link => "Now a link.",
        };
        diff.note = Some(diff.note.map_or(note.into(), |other| format!("{other} {note}")));
    }
    diff
}
