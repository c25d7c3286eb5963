//! What import reads from. Folders and zips look alike, so that each rule is written once.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use capdeck_formats::Problem;

use crate::library::limits::{MAX_BYTES, MAX_FILES};

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Node {
    Folder,
    /// A zip only claims its size.
    File {
        size: u64,
        executable: bool,
    },
    Link,
    /// A socket, a pipe or a device.
    Special,
}

/// Takes a file's bytes, piece by piece.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Problem>;

/// Paths hold no link, except in the last part of one given to `resolve`.
pub(super) trait Source: Send + Sync {
    /// By name, without junk.
    fn children(&self, folder: &Path) -> Result<Vec<(OsString, Node)>, Problem>;

    /// Where a link ends. `None` if it dangles, loops or leaves the source.
    fn resolve(&self, link: &Path) -> Option<(PathBuf, Node)>;

    fn read(&self, file: &Path, sink: Sink<'_>) -> Result<(), Problem>;

    /// Applies to everything in the source.
    fn warning(&self) -> Option<&str> {
        None
    }

    /// `None` once the file proves longer than `limit`.
    fn read_up_to(&self, file: &Path, limit: u64) -> Result<Option<Vec<u8>>, Problem> {
        let mut bytes = Vec::new();
        let read = self.read(file, &mut |piece| {
            bytes.extend_from_slice(piece);
            if bytes.len() as u64 > limit { Err(over_limit()) } else { Ok(()) }
        });
        if bytes.len() as u64 > limit { Ok(None) } else { read.map(|()| Some(bytes)) }
    }
}

/// Streams, so that memory does not grow with a file's size.
pub(super) fn pour(
    mut reader: impl Read,
    sink: Sink<'_>,
    failed: fn(io::Error) -> Problem,
) -> Result<(), Problem> {
    let mut chunk = [0; CHUNK_BYTES];
    loop {
        match reader.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Ok(length) => sink(&chunk[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(failed(error)),
        }
    }
}

pub(super) fn unreadable(error: io::Error) -> Problem {
    Problem::new(format!("it cannot be read: {error}"), "Check that it exists and that you may read it.")
}

pub(super) fn over_limit() -> Problem {
    let cause =
        format!("it is over the limit of {MAX_FILES} files or {} MiB for one capability", MAX_BYTES >> 20);
    Problem::new(cause, "Move large or generated files out of its folder.")
}
