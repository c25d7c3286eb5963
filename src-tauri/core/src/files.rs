//! File operations that are atomic or durable.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use walkdir::WalkDir;

/// Above this many files, one flush of the volume beats a flush of each.
const FLUSH_EACH_LIMIT: usize = 24;

/// Replaces a file in one step, keeping its mode and any link to it. A new file is private.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(parent(&path))?;
    file.write_all(content)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    sync(parent(&path))
}

pub fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder.as_os_str().is_empty() => Path::new("."),
        folder => folder.unwrap_or(path),
    }
}

/// A rename that never replaces what is at `to`.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    rename(from, to, RenameFlags::NOREPLACE)
}

pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    rename(a, b, RenameFlags::EXCHANGE)
}

fn rename(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    renameat_with(CWD, from, CWD, to, flags).map_err(|errno| {
        io::Error::new(errno.kind(), format!("cannot move {} to {}: {errno}", from.display(), to.display()))
    })
}

pub fn sync(path: &Path) -> io::Result<()> {
    fs_err::File::open(path)?.sync_all()
}

/// Puts everything under `folder` on disk.
pub fn flush_tree(folder: &Path) -> io::Result<()> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| !entry.path_is_symlink());
    let mut paths = entries.map(|entry| Ok(entry?.into_path()));
    let few: Vec<PathBuf> = paths.by_ref().take(FLUSH_EACH_LIMIT + 1).collect::<io::Result<_>>()?;
    #[cfg(target_os = "linux")]
    if few.len() > FLUSH_EACH_LIMIT {
        return Ok(rustix::fs::syncfs(fs_err::File::open(folder)?.file())?);
    }
    few.into_iter().map(Ok).chain(paths).try_for_each(|path| sync(&path?))
}

/// Copies a folder or a link exactly as it is.
pub fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let target: PathBuf = to.iter().chain(entry.path().iter().skip(from.iter().count())).collect();
        if entry.path_is_symlink() {
            fs_err::os::unix::fs::symlink(fs_err::read_link(entry.path())?, target)?;
        } else if entry.file_type().is_dir() {
            fs_err::create_dir(target)?;
        } else if entry.file_type().is_file() {
            fs_err::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

/// Deletes a folder of Capdeck's own, even where a capability made parts of it read-only.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    match fs_err::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_dir())
            {
                fs_err::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            }
            fs_err::remove_dir_all(folder)
        }
        other => other,
    }
}

pub fn inode(path: &Path) -> Option<u64> {
    path.symlink_metadata().ok().map(|metadata| metadata.ino())
}

pub fn same_volume(a: &Path, b: &Path) -> io::Result<bool> {
    Ok(fs_err::metadata(a)?.dev() == fs_err::metadata(b)?.dev())
}

/// Tells whether files changed, from their metadata alone.
#[derive(Default)]
pub struct Stamp {
    hasher: std::hash::DefaultHasher,
    newest: i128,
}

impl Stamp {
    /// File times move in clock ticks, so a second edit within this long may leave them as they are.
    const TICK_NANOSECONDS: i128 = 10_000_000;

    pub fn add(&mut self, name: impl std::hash::Hash, metadata: &std::fs::Metadata) {
        let changed = i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec());
        self.newest = self.newest.max(changed);
        std::hash::Hash::hash(
            &(name, metadata.ino(), metadata.size(), metadata.mtime(), changed),
            &mut self.hasher,
        );
    }

    /// Unix seconds.
    pub fn newest(&self) -> i64 {
        (self.newest / 1_000_000_000) as i64
    }

    /// `None` when the files are too fresh for their times to prove anything.
    pub fn finish(self) -> Option<i64> {
        let age = jiff::Timestamp::now().as_nanosecond() - self.newest;
        (age.abs() > Self::TICK_NANOSECONDS).then(|| std::hash::Hasher::finish(&self.hasher).cast_signed())
    }
}
