//! A zip read in place as a tree of folders. Nothing is unpacked before it is needed.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use capdeck_formats::Problem;
use zip::ZipArchive;
use zip::read::{ZipArchiveMetadata, ZipReadOptions};
use zip::result::ZipError;

use super::contents::{MAX_DEPTH, MAX_FOLDERS, too_many_folders};
use super::source::{Node, Sink, Source, pour, unreadable};
use crate::library::limits::is_junk;

const MAX_LINK_HOPS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;
const LEGACY_NAMES: &str = "The zip stores file names in a legacy code page. They were read as CP437, so some may \
                            look wrong. Zip the folder again with a tool that writes UTF-8 names.";

pub(super) struct Archive {
    path: PathBuf,
    metadata: Arc<ZipArchiveMetadata>,
    /// Each folder's children, with their place in `metadata`. The top folder is the empty path.
    folders: HashMap<PathBuf, BTreeMap<OsString, (Node, usize)>>,
    has_legacy_names: bool,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let file = BufReader::new(File::open(path).map_err(unreadable)?);
        let metadata = ZipArchive::new(file).map_err(explain)?.metadata();
        let mut archive = Self {
            path: path.into(),
            metadata: metadata.clone(),
            folders: HashMap::new(),
            has_legacy_names: false,
        };
        for index in 0..metadata.len() {
            let entry = metadata.entry(index).map_err(explain)?;
            let name = entry.name().map_err(explain)?;
            let parts = safe_parts(&name)?;
            if entry.encrypted() {
                return Err(Problem::new(
                    "the zip needs a password",
                    "Unpack it yourself and import the folder.",
                ));
            }
            let kept = parts.iter().position(|part| is_junk(part)).unwrap_or(parts.len());
            // One short name can stand for hundreds of folders, each of which takes memory.
            if kept > MAX_DEPTH || archive.folders.len() > MAX_FOLDERS + 4 * metadata.len() {
                return Err(too_many_folders());
            }
            let mode = entry.unix_mode().unwrap_or(0);
            let node = if kept < parts.len() || name.ends_with(['/', '\\']) || mode & 0o170_000 == 0o040_000 {
                Node::Folder
            } else if entry.is_symlink() {
                Node::Link
            } else {
                Node::File { size: entry.size(), executable: mode & 0o111 != 0 }
            };
            archive.has_legacy_names |= kept == parts.len() && str::from_utf8(entry.name_raw()).is_err();
            archive.insert(&parts[..kept], node, index)?;
        }
        Ok(archive)
    }

    /// Adds an entry and whichever of its folders are new. Of two files with one name the later counts.
    fn insert(&mut self, mut parts: &[&str], mut node: Node, index: usize) -> Result<(), Problem> {
        while let Some((name, parents)) = parts.split_last() {
            let siblings = self.folders.entry(parents.iter().collect()).or_default();
            match siblings.insert(name.into(), (node, index)) {
                Some((old, _)) if (old == Node::Folder) != (node == Node::Folder) => {
                    return Err(damaged(format_args!("{} is both a file and a folder", parts.join("/"))));
                }
                Some(_) => break,
                None => (parts, node) = (parents, Node::Folder),
            }
        }
        Ok(())
    }

    fn get(&self, path: &Path) -> Option<(Node, usize)> {
        self.folders.get(path.parent()?)?.get(path.file_name()?).copied()
    }

    /// Follows links part by part, as a file system would.
    fn follow(&self, link: &Path, hops: &mut usize) -> Option<(PathBuf, Node)> {
        *hops = hops.checked_sub(1)?;
        let target = String::from_utf8(self.read_up_to(link, MAX_LINK_BYTES).ok()??).ok()?;
        let (mut path, mut node) = (link.parent()?.to_owned(), Node::Folder);
        for part in Path::new(&target) {
            if node != Node::Folder || part == "/" {
                return None;
            } else if part == ".." {
                path.pop().then_some(())?;
            } else if part != OsStr::new(".") {
                path.push(part);
                (path, node) = match self.get(&path)?.0 {
                    Node::Link => self.follow(&path, hops)?,
                    node => (path, node),
                };
            }
        }
        Some((path, node))
    }
}

impl Source for Archive {
    fn children(&self, folder: &Path) -> Result<Vec<(OsString, Node)>, Problem> {
        let children = self.folders.get(folder).into_iter().flatten();
        Ok(children.map(|(name, (node, _))| (name.clone(), *node)).collect())
    }

    fn resolve(&self, link: &Path) -> Option<(PathBuf, Node)> {
        self.follow(link, &mut { MAX_LINK_HOPS })
    }

    fn read(&self, file: &Path, sink: Sink<'_>) -> Result<(), Problem> {
        let (_, index) = self.get(file).ok_or_else(|| explain(ZipError::FileNotFound))?;
        // A handle for each read lets threads unpack side by side, and a drop of many zips hold none open.
        let mut zip = File::open(&self.path).map_err(unreadable)?;
        let entry = self.metadata.entry(index).map_err(explain)?;
        if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&entry.compression()) {
            return Err(explain(ZipError::UnsupportedArchive("only Deflate and Store are read")));
        }
        let failed = |error: io::Error| match error.to_string() {
            detail if detail.contains("larger than its declared") => {
                damaged("this file runs past the size limit that the zip itself declares")
            }
            detail => damaged(detail),
        };
        pour(entry.with_reader(&mut zip, ZipReadOptions::new()).map_err(explain)?, sink, failed)
    }

    fn warning(&self) -> Option<&str> {
        self.has_legacy_names.then_some(LEGACY_NAMES)
    }
}

fn safe_parts(name: &str) -> Result<Vec<&str>, Problem> {
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive = parts
        .first()
        .is_some_and(|part| matches!(part.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic()));
    // Some download services add an entry for the top folder, named just `/`.
    let is_absolute = name.starts_with(['/', '\\']) && !parts.is_empty();
    if has_drive || is_absolute || name.contains('\0') || parts.contains(&"..") {
        let cause = format!("the entry {name:?} is unsafe, as it could be written outside its folder");
        return Err(Problem::new(cause, "Ask its author for a zip with plain relative paths."));
    }
    Ok(parts)
}

fn explain(error: ZipError) -> Problem {
    match error {
        ZipError::UnsupportedArchive(detail) => Problem::new(
            format!("this kind of zip is unsupported ({detail})"),
            "Unpack it yourself and import the folder.",
        ),
        other => damaged(other),
    }
}

fn damaged(detail: impl Display) -> Problem {
    Problem::new(format!("the zip is damaged ({detail})"), "Download or zip it again.")
}
