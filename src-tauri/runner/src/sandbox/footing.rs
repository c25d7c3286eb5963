//! Notices when a file that a sandbox was built on is replaced. Rules and mounts stay with the old one.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// With the time of creation, because inode numbers are reused.
type Identity = (u64, u64, Option<SystemTime>);

pub struct Footing(Vec<(PathBuf, Option<Identity>)>);

impl Footing {
    pub(super) fn of(paths: impl Iterator<Item = PathBuf>) -> Self {
        Self(paths.map(|path| (path.clone(), identity(&path))).collect())
    }

    pub fn holds(&self) -> bool {
        self.0.iter().all(|(path, then)| identity(path) == *then)
    }
}

fn identity(path: &Path) -> Option<Identity> {
    path.metadata().ok().map(|file| (file.dev(), file.ino(), file.created().ok()))
}
