//! Where everything lives, and the locks that let many processes share it.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::library::Id;
use crate::{Error, Result};

const GITIGNORE: &str =
    "/*\n!/.gitignore\n!/cerebellum/\n!/caps/\n!/plugins/\n.env*\nnode_modules/\n.venv/\n";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `CAPDECK_HOME`, or `~/.capdeck`.
    pub fn from_env() -> Result<Self> {
        let path = std::env::var_os("CAPDECK_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
            .or_else(|| std::env::home_dir().map(|home| home.join(".capdeck")))
            .ok_or_else(|| {
                Error::invalid("There is no home folder. Set CAPDECK_HOME to a folder for Capdeck.")
            })?;
        Self::at(&path)
    }

    pub fn at(path: &Path) -> Result<Self> {
        if !path.join("run/changed").is_dir() {
            lay_out(path).map_err(|error| {
                Error::internal(format_args!(
                    "Cannot set up Capdeck's home at {}: {error}. Set CAPDECK_HOME to a folder you can write to.",
                    path.display()
                ))
            })?;
        }
        Ok(Self(fs_err::canonicalize(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// May be deleted at any time.
    pub fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub(crate) fn signals(&self) -> PathBuf {
        self.0.join("run/changed")
    }

    /// All that a capability stores. It follows the capability into the trash.
    pub fn data_dir(&self, id: &Id) -> PathBuf {
        self.0.join("data").join(id.folder_name())
    }

    /// The part of [`Self::data_dir`] that the capability's code may write.
    pub fn files_dir(&self, id: &Id) -> PathBuf {
        self.data_dir(id).join("files")
    }

    /// Waits for a lock that holds across threads and processes.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        let file = self.lock_file(name)?;
        file.lock()?;
        Ok(Lock(file))
    }

    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Says "I am here" to [`Self::is_present`] until dropped, or until this process dies.
    pub fn be_present(&self, name: &str) -> Result<Lock> {
        let file = self.lock_file(name)?;
        file.lock_shared()?;
        Ok(Lock(file))
    }

    pub fn is_present(&self, name: &str) -> bool {
        // The exclusive attempt may only have met another asker's; a shared one tells them apart.
        matches!(self.try_lock(name), Ok(None))
            && self.lock_file(name).is_ok_and(|file| file.try_lock_shared().is_ok())
            && matches!(self.try_lock(name), Ok(None))
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.0.join("run").join(format!("{name}.lock"));
        Ok(fs_err::OpenOptions::new().create(true).append(true).open(path)?.into())
    }
}

fn lay_out(path: &Path) -> std::io::Result<()> {
    let mut private = DirBuilder::new();
    private.recursive(true).mode(0o700).create(path)?;
    // The folder may be older than Capdeck: a clone, or one made by hand.
    fs_err::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    if !path.join(".gitignore").exists() {
        fs_err::write(path.join(".gitignore"), GITIGNORE)?;
    }
    ["cerebellum", "caps", "plugins", "logs", "run/changed"]
        .iter()
        .try_for_each(|folder| private.create(path.join(folder)))
}

pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // A child between fork and exec shares the descriptor, so closing alone may not release it.
        let _ = self.0.unlock();
    }
}
