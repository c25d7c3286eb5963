//! Lists the files of one capability, with links replaced by their targets.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use capdeck_formats::Problem;
use capdeck_formats::skill::{ENTRY_FILES, Layout};

use super::find::Found;
use super::source::{Node, over_limit};
use crate::library::limits::MAX_FILES;
use crate::versions::Mode;

pub(super) const MAX_DEPTH: usize = 200;
/// Links to folders can multiply folders that hold no file, which the limit on files would never stop.
pub(super) const MAX_FOLDERS: usize = 4 * MAX_FILES;

/// A problem, and the path inside the capability that has it.
pub(super) type Fault = (PathBuf, Problem);

pub(super) struct File {
    /// Where it is installed.
    pub path: String,
    /// Where it is read.
    pub origin: PathBuf,
    pub size: u64,
    pub mode: Mode,
}

#[derive(Default)]
pub(super) struct Contents {
    /// The defining file comes first.
    pub files: Vec<File>,
    /// Parents come before their children.
    pub folders: Vec<String>,
    pub warnings: Vec<String>,
}

impl Contents {
    /// Just the defining file, under its proper name.
    pub fn start(found: &Found) -> Result<Self, Fault> {
        let (name, node) = &found.file;
        let mut contents = Self::default();
        match follow(found, found.folder.join(name), *node).map_err(|problem| (name.into(), problem))? {
            (origin, Node::File { size, executable }) => {
                contents.add_file(found.kind.defining_file().into(), origin, size, executable)?;
                Ok(contents)
            }
            _ => Err((name.into(), Problem::new("the link leads to no file", "Put the file itself there."))),
        }
    }

    pub fn add_the_rest(&mut self, found: &Found) -> Result<(), Fault> {
        if found.alone { Ok(()) } else { self.add_folder(found, &mut vec![found.folder.clone()], "") }
    }

    /// `trail` holds the real folders that lead here, this one last.
    fn add_folder(&mut self, found: &Found, trail: &mut Vec<PathBuf>, prefix: &str) -> Result<(), Fault> {
        let folder = trail.last().cloned().unwrap_or_default();
        for (name, node) in found.source.children(&folder).map_err(|problem| (prefix.into(), problem))? {
            if prefix.is_empty() && name == found.file.0 {
                continue;
            }
            let here = |problem| (Path::new(prefix).join(&name), problem);
            let path = format!("{prefix}{}", utf8(&name).map_err(here)?);
            match follow(found, folder.join(&name), node).map_err(here)? {
                (origin, Node::File { size, executable }) => self.add_file(path, origin, size, executable)?,
                (origin, Node::Folder)
                    if trail.iter().any(|above| above.starts_with(&origin) && node == Node::Link) =>
                {
                    return Err(here(Problem::new(
                        "the link loops back to a folder above it",
                        "Remove the link.",
                    )));
                }
                (_, Node::Folder) if trail.len() > MAX_DEPTH || self.folders.len() == MAX_FOLDERS => {
                    return Err((PathBuf::new(), too_many_folders()));
                }
                (origin, Node::Folder) => {
                    self.folders.push(path.clone());
                    trail.push(origin);
                    self.add_folder(found, trail, &(path + "/"))?;
                    trail.pop();
                }
                _ => self.warnings.push(format!("{path} is a socket, pipe or device, and was left out.")),
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: String, origin: PathBuf, size: u64, executable: bool) -> Result<(), Fault> {
        self.files.push(File {
            path,
            origin,
            size,
            mode: if executable { Mode::Executable } else { Mode::File },
        });
        if self.files.len() > MAX_FILES { Err((PathBuf::new(), over_limit())) } else { Ok(()) }
    }

    pub fn layout(&self, found: &Found) -> Layout {
        if found.alone {
            Layout::LoneFile
        } else if self.files.iter().any(|file| ENTRY_FILES.contains(&file.path.as_str())) {
            Layout::Plugin
        } else if self.folders.iter().any(|folder| folder == "plugin") {
            Layout::PluginWithoutEntry
        } else {
            Layout::NoPlugin
        }
    }
}

fn follow(found: &Found, path: PathBuf, node: Node) -> Result<(PathBuf, Node), Problem> {
    if node != Node::Link {
        return Ok((path, node));
    }
    let fix = "Put a copy of its target there, or remove the link.";
    match found.source.resolve(&path) {
        Some((target, node)) if target.starts_with(&found.folder) => Ok((target, node)),
        Some(_) => Err(Problem::new(format!("the link leads out of its {}", found.kind), fix)),
        None => Err(Problem::new(format!("the link dangles, loops or leaves its {}", found.kind), fix)),
    }
}

fn utf8(name: &OsStr) -> Result<&str, Problem> {
    name.to_str().ok_or_else(|| Problem::new("the file's name is not UTF-8", "Rename it."))
}

pub(super) fn too_many_folders() -> Problem {
    Problem::new(
        format!("it is over the limit of {MAX_FOLDERS} folders, nested {MAX_DEPTH} deep"),
        "Flatten or remove the deepest.",
    )
}
