//! One commit of a repository in a temporary folder: no history, and only the folders that are needed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::address::{Address, shown};
use super::{Upstream, git};
use crate::{Result, Session, files};

/// What a killed process left behind is deleted after this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Checkout {
    folder: TempDir,
    pub address: Address,
    pub commit: String,
}

impl Checkout {
    /// An empty repository that knows its remote.
    pub(super) fn prepare(session: &Session, address: Address) -> Result<Self> {
        let all = session.deck.home.cache().join("git");
        fs_err::create_dir_all(&all)?;
        for old in all.read_dir()?.flatten() {
            let age = old.metadata().and_then(|old| old.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                files::remove_tree(&old.path())?;
            }
        }
        let checkout = Self { folder: TempDir::new_in(all.canonicalize()?)?, address, commit: String::new() };
        session.report(format!("Contacting {}", shown(&checkout.address.url)), 0, 0);
        checkout.git(session, &["init", "--quiet", "--template="])?;
        checkout.git(session, &["remote", "add", "--", "origin", &checkout.address.url])?;
        Ok(checkout)
    }

    pub fn of(session: &Session, address: Address) -> Result<Self> {
        let mut checkout = Self::prepare(session, address)?;
        if checkout.address.reference_in_path {
            checkout.address = checkout.split_reference(session)?.checked()?;
        }
        let path = checkout.address.path.clone();
        checkout.fetch(session, &[&path])?;
        Ok(checkout)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    fn git(&self, session: &Session, args: &[&str]) -> Result<String> {
        git::run(session, self.root(), &self.address.url, args)
    }

    fn reference(&self) -> &str {
        self.address.reference.as_deref().unwrap_or("HEAD")
    }

    /// In `feature/x/skills/pdf`, the branch is the longest start that the repository knows.
    fn split_reference(&self, session: &Session) -> Result<Address> {
        let listed = self.git(session, &["ls-remote", "--heads", "--tags", "origin"])?;
        let both = format!("{}/", self.address.path);
        let names = listed.lines().filter_map(|line| line.splitn(3, '/').nth(2));
        let known = names.filter(|name| both.starts_with(&format!("{name}/"))).map(str::len).max();
        let (reference, path) = both.split_at(known.or(both.find('/')).unwrap_or(0));
        let reference = Some(reference.to_owned()).filter(|name| !name.is_empty());
        Ok(Address { url: self.address.url.clone(), reference, path: path.into(), reference_in_path: false })
    }

    /// The newest commit, without downloading it. A reference that is no branch or tag is a commit itself.
    pub(super) fn tip(&self, session: &Session) -> Result<String> {
        let name = self.reference();
        let patterns = [
            format!("refs/tags/{name}^{{}}"),
            format!("refs/tags/{name}"),
            format!("refs/heads/{name}"),
            name.into(),
        ];
        let mut args = vec!["ls-remote", "origin"];
        args.extend(patterns.iter().map(String::as_str));
        let listed = self.git(session, &args)?;
        let tip = |wanted: &String| {
            listed.lines().find_map(|line| line.strip_suffix(wanted.as_str())?.strip_suffix('\t'))
        };
        Ok(patterns.iter().find_map(tip).unwrap_or(name).into())
    }

    /// Checks out at least these paths; everything, if one is missing or links to what was left out.
    pub(super) fn fetch(&mut self, session: &Session, paths: &[&str]) -> Result<()> {
        let is_partial = paths.iter().all(|path| !path.is_empty());
        let filter = if is_partial { "--filter=blob:none" } else { "--no-filter" };
        self.git(
            session,
            &["fetch", "--depth=1", "--no-tags", "--progress", filter, "origin", self.reference()],
        )?;
        self.commit = self.git(session, &["rev-parse", "FETCH_HEAD^{commit}"])?.trim().into();
        if is_partial {
            // A cone takes in the files beside each of its folders, so a path may name a file too.
            let cones: Vec<String> = paths.iter().map(|path| format!("./{path}")).collect();
            let mut args = vec!["sparse-checkout", "set", "--cone", "--skip-checks"];
            args.extend(cones.iter().map(String::as_str));
            self.git(session, &args)?;
        }
        self.git(session, &["checkout", "--progress", "--detach", &self.commit])?;
        let is_whole = |path: &&str| {
            let mut walk = WalkDir::new(self.root().join(path)).into_iter();
            walk.all(|entry| entry.is_ok_and(|entry| !entry.path_is_symlink() || entry.path().exists()))
        };
        if is_partial && !paths.iter().all(is_whole) {
            self.git(session, &["sparse-checkout", "disable"])?;
        }
        Ok(())
    }

    /// Writes out one tree of the repository's past, by its id.
    pub(super) fn of_tree(session: &Session, address: Address, tree: &str) -> Result<Self> {
        let checkout = Self::prepare(session, address)?;
        checkout.git(session, &["fetch", "--no-tags", "--quiet", "origin", tree])?;
        checkout.git(session, &["read-tree", "--reset", "-u", tree])?;
        Ok(checkout)
    }

    /// The real place of a path in it. `None` if it is missing, or a link leads out.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        self.root().join(path).canonicalize().ok().filter(|real| self.inside(real).is_some())
    }

    fn inside<'a>(&self, real: &'a Path) -> Option<&'a str> {
        real.strip_prefix(self.root()).ok().filter(|inside| !inside.starts_with(".git"))?.to_str()
    }

    /// What to remember about a capability that was found at `real`.
    pub fn upstream(&self, real: &Path) -> Option<Upstream> {
        Some(Upstream {
            url: self.address.url.clone(),
            reference: self.address.reference.clone(),
            path: self.inside(real)?.into(),
            commit: Some(self.commit.clone()),
            ..Upstream::default()
        })
    }

    /// How messages name a path in it.
    pub fn shown(&self, path: &str) -> PathBuf {
        format!("{}/{path}", shown(&self.address.url)).trim_end_matches('/').into()
    }
}
