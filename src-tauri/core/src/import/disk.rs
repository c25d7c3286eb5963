//! Files and folders on disk, by their real paths.

use std::ffi::OsString;
use std::fs::{Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use capdeck_formats::Problem;
use rustix::fs::OFlags;

use super::source::{Node, Sink, Source, pour, unreadable};
use crate::library::limits::is_junk;

pub(super) struct Disk;

impl Source for Disk {
    fn children(&self, folder: &Path) -> Result<Vec<(OsString, Node)>, Problem> {
        let mut children = Vec::new();
        for child in folder.read_dir().map_err(unreadable)? {
            let child = child.map_err(unreadable)?;
            let name = child.file_name();
            if !name.to_str().is_some_and(is_junk) {
                children.push((name, node(&child.metadata().map_err(unreadable)?)));
            }
        }
        children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(children)
    }

    fn resolve(&self, link: &Path) -> Option<(PathBuf, Node)> {
        locate(link).ok()
    }

    fn read(&self, file: &Path, sink: Sink<'_>) -> Result<(), Problem> {
        // It was a plain file when it was listed. One that became a link or a pipe since must not leak or hang.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        pour(
            OpenOptions::new().read(true).custom_flags(flags).open(file).map_err(unreadable)?,
            sink,
            unreadable,
        )
    }
}

pub(super) fn locate(path: &Path) -> io::Result<(PathBuf, Node)> {
    let real = path.canonicalize()?;
    let node = node(&real.metadata()?);
    Ok((real, node))
}

fn node(metadata: &Metadata) -> Node {
    if metadata.is_file() {
        Node::File { size: metadata.len(), executable: metadata.permissions().mode() & 0o111 != 0 }
    } else if metadata.is_dir() {
        Node::Folder
    } else if metadata.is_symlink() {
        Node::Link
    } else {
        Node::Special
    }
}
