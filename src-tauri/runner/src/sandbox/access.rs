//! Turns a policy into the real paths that every kind of sandbox is built from.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Program;
use crate::WorkerSpec;

/// Installed software, which holds nothing of the person's.
pub static SYSTEM_FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let whole = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /run/current-system/sw /snap /System/Library";
    // These also hold the data and settings of the person's databases and servers.
    let prefixes = ["/opt/homebrew", "/opt/local", "/home/linuxbrew/.linuxbrew"].map(Path::new);
    let parts = "bin sbin lib libexec opt share Cellar etc/ca-certificates etc/openssl@3/cert.pem etc/openssl@3/openssl.cnf";
    let software = prefixes.into_iter().flat_map(|prefix| parts.split(' ').map(|part| prefix.join(part)));
    whole.split(' ').map(PathBuf::from).chain(software).filter(|path| path.exists()).collect()
});

/// What git, an editor or an agent would later run unconfined, were it changed in a writable folder.
pub const PROTECTED: [&str; 19] = [
    ".git/hooks",
    ".git/config",
    ".git/config.worktree",
    ".agents",
    ".capdeck",
    ".capstan",
    ".claude",
    ".codex",
    ".cursor",
    ".envrc",
    ".gemini",
    ".github/hooks",
    ".husky",
    ".mcp.json",
    ".opencode",
    ".vscode",
    ".windsurf",
    "opencode.json",
    "opencode.jsonc",
];

/// Every path exists and has its links resolved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    /// Besides the system's folders.
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// The writable folders that are the person's own, in which `PROTECTED` stays read-only.
    pub projects: Vec<PathBuf>,
    /// The names that paths were given by, with the real path of each.
    pub aliases: Vec<(PathBuf, PathBuf)>,
    pub temp: PathBuf,
    pub working_dir: PathBuf,
}

impl Access {
    pub fn new(spec: &WorkerSpec, program: &Program, temp: &Path) -> io::Result<Self> {
        let working_dir = fs_err::canonicalize(&spec.working_dir)?;
        let mut access = Self { temp: temp.to_owned(), working_dir, ..Self::default() };
        let writable: Vec<&PathBuf> = spec.policy.write.iter().chain([&spec.data_dir]).collect();
        let mut resolve = |given: &PathBuf| {
            let real = given.canonicalize().ok()?;
            // The code itself could have swapped this path for a link to somewhere else.
            let leads_out = |root: &&PathBuf| {
                given != *root
                    && given.starts_with(root)
                    && !root.canonicalize().is_ok_and(|root| real.starts_with(root))
            };
            if writable.iter().any(leads_out) {
                return None;
            }
            if real != *given && given.is_absolute() {
                access.aliases.push((given.clone(), real.clone()));
            }
            Some(real)
        };
        let projects: Vec<PathBuf> = spec.policy.write.iter().filter_map(&mut resolve).collect();
        let write: Vec<PathBuf> = projects.iter().cloned().chain(resolve(&spec.data_dir)).collect();
        let readable = [&spec.code_dir].into_iter().chain(&spec.policy.read).chain(&program.read);
        let read = readable.filter_map(resolve).filter(|path| !is_under(path, &write)).collect();
        Ok(Self { read: outermost(read), write: outermost(write), projects, ..access })
    }

    pub fn can_read(&self, path: &Path) -> bool {
        is_under(path, &SYSTEM_FOLDERS) || is_under(path, &self.read) || is_under(path, &self.write)
    }
}

pub fn is_under(path: &Path, roots: &[impl AsRef<Path>]) -> bool {
    roots.iter().any(|root| path.starts_with(root))
}

fn outermost(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}
