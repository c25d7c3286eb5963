//! Finds capabilities in a git repository, for an import or an update.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use capdeck_formats::Problem;
use capdeck_formats::slug::name_key;
use rusqlite::Connection;

use super::candidate::Candidate;
use super::find::{self, Found};
use super::{Import, Refused};
use crate::library::Kind;
use crate::sources::{Address, Checkout, Upstream, shown};
use crate::versions::{self, Node, Tree};
use crate::{Error, Result, Session};

/// By the source as it was typed, with its branch.
pub(crate) type Checkouts = HashMap<(String, Option<String>), Arc<Checkout>>;

/// `kept` holds what a dry run fetched, so that an import installs the very commit that was previewed.
pub(super) fn in_source(
    session: &Session,
    source: &str,
    address: Result<Address>,
    args: &Import,
    kept: &mut Checkouts,
) -> Result<Vec<Result<Found, Refused>>> {
    let key = (source.to_owned(), args.reference.clone());
    let fetch = || {
        let mut address = address?;
        if args.reference.is_some() {
            address.reference.clone_from(&args.reference);
        }
        Checkout::of(session, address.checked()?).map(Arc::new)
    };
    let checkout = match kept.remove(&key).map_or_else(fetch, Ok) {
        Ok(checkout) => checkout,
        Err(error) if error.code == Error::CANCELLED => return Err(error),
        Err(error) => {
            let source = shown(source);
            let is_short = !source.contains(':') && !Path::new(&source).exists();
            let tried = if is_short { "no such file or folder is here, and as a repository " } else { "" };
            let cause = format!("{source}: {tried}{error}");
            return Ok(vec![Err(Refused {
                name: source.clone(),
                source,
                cause,
                replaceable: false,
                preview: None,
            })]);
        }
    };
    kept.insert(key, checkout.clone());
    under(session, &checkout, &checkout.address.path)
}

fn under(session: &Session, checkout: &Checkout, path: &str) -> Result<Vec<Result<Found, Refused>>> {
    let label = checkout.shown(path);
    // A zip in a repository has no path of its own to update from.
    let is_zip =
        |real: &Path| real.is_file() && real.extension().is_some_and(|end| end == "zip" || end == "skill");
    let Some(real) = checkout.locate(path).filter(|real| !is_zip(real)) else {
        let problem = Problem::new("the repository has no such folder", "Check the path and the branch.");
        return Ok(vec![Err(Refused::whole(&label, &problem))]);
    };
    let with_upstream = |found: Found| {
        let real = if found.alone { found.folder.join(&found.file.0) } else { found.folder.clone() };
        let problem = || Problem::new("the link leads out of the repository", "Tell its author.");
        let upstream = checkout.upstream(&real).ok_or_else(|| Refused::whole(&found.shown, &problem()))?;
        Ok(Found { upstream: Some(upstream), ..found })
    };
    Ok(find::in_source(session, &real, &label)?.into_iter().map(|found| with_upstream(found?)).collect())
}

/// Why a repository has no version to offer.
pub(crate) enum Lost {
    Gone,
    Broken(String),
}

pub(crate) struct Repository<'a> {
    session: &'a Session,
    checkout: &'a Checkout,
    /// The paths of every name, read only when something has moved.
    everything: OnceLock<Vec<(Kind, String, String)>>,
}

pub(crate) struct Fetched(Candidate);

impl<'a> Repository<'a> {
    pub fn new(session: &'a Session, checkout: &'a Checkout) -> Self {
        Self { session, checkout, everything: OnceLock::new() }
    }

    /// The capability where it was or, failing that, the only one of its name. It is given `name`.
    pub fn read(&self, kind: Kind, upstream: &Upstream, name: &str) -> Result<Fetched, Lost> {
        let moved = || {
            let key = name_key(&upstream.name);
            let mut namesakes =
                self.everything().iter().filter(|(other, name, _)| *other == kind && *name == key);
            namesakes.next().filter(|_| namesakes.next().is_none()).and_then(|(.., path)| self.at(kind, path))
        };
        let found = self.at(kind, &upstream.path).or_else(moved).ok_or(Lost::Gone)?;
        let candidate = Candidate::read(&self.session.deck, found)
            .and_then(|candidate| candidate.named(&self.session.deck, name));
        candidate.map(Fetched).map_err(|refused| Lost::Broken(refused.cause))
    }

    fn all_under(&self, path: &str) -> impl Iterator<Item = Found> {
        under(self.session, self.checkout, path).unwrap_or_default().into_iter().flatten()
    }

    fn at(&self, kind: Kind, path: &str) -> Option<Found> {
        self.all_under(path).find(|found| found.kind == kind && found.shown == self.checkout.shown(path))
    }

    fn everything(&self) -> &[(Kind, String, String)] {
        // Not `get_or_init`: a search lends its thread to other reads, which could then wait on themselves.
        if self.everything.get().is_none() {
            let named = |found: Found| {
                let Candidate { found, definition, .. } = Candidate::read(&self.session.deck, found).ok()?;
                Some((found.kind, name_key(&definition.name), found.upstream?.path))
            };
            let _ = self.everything.set(self.all_under("").filter_map(named).collect());
        }
        self.everything.get().map_or(&[], Vec::as_slice)
    }
}

impl Fetched {
    pub fn store(&self, db: &Connection) -> Result<Upstream, Lost> {
        self.0.store_upstream(db).map_err(|error| Lost::Broken(error.message))?.ok_or(Lost::Gone)
    }
}

impl Candidate {
    /// Stores one that came from git whole, as the base of later merges.
    pub(super) fn store_upstream(&self, db: &Connection) -> Result<Option<Upstream>> {
        let Some(upstream) = &self.found.upstream else { return Ok(None) };
        let mut tree = Tree::default();
        for file in &self.contents.files {
            tree.0.insert(
                file.path.clone(),
                Node { hash: versions::put(db, &self.bytes(file)?)?, mode: file.mode },
            );
        }
        Ok(Some(Upstream { base: Some(tree.save(db)?), ..upstream.clone() }))
    }
}
