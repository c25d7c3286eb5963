//! Git repositories as sources: fetching them, remembering them, and updating from them.

mod address;
mod checkout;
mod git;
mod update;
mod upstream;

pub(crate) use address::{Address, shown};
pub(crate) use checkout::Checkout;
use serde::Serialize;
use ts_rs::TS;
pub use update::{CheckUpdates, Update, UpdateState};
pub(crate) use upstream::Upstream;

use crate::commands::Named;
use crate::versions::Tree;
use crate::{Result, Session, library};

commands! {
    /// `null` for a capability that came from no repository.
    source(Named) -> Option<GitSource> = source, Person;
    /// Makes each update a proposal. Nothing installed changes, unless `accept` is set.
    check_updates(CheckUpdates) -> Vec<Update> = update::check, Person;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct GitSource {
    /// Without any password or token.
    pub url: String,
    /// A branch, tag or commit; `null` for the repository's default branch.
    pub reference: Option<String>,
    pub path: String,
    pub commit: Option<String>,
    /// Files that the person changed, added or deleted since.
    pub edited: Vec<String>,
}

fn source(session: &Session, args: Named) -> Result<Option<GitSource>> {
    let deck = &session.deck;
    let entry = library::find(session, &args.name)?.entry;
    let upstream = deck.records.read(|db| Upstream::of(db, &entry.id))?;
    let Some(Upstream { url, reference, path, commit, base, .. }) = upstream.filter(|_| !entry.duplicate)
    else {
        return Ok(None);
    };
    let mut edited = Vec::new();
    if let (Some(base), Ok(now)) = (base, entry.snapshot(deck)) {
        let (base, now) = deck.records.read(|db| Ok((Tree::load(db, &base)?, Tree::load(db, &now)?)))?;
        edited.extend(base.changed(&now).cloned());
    }
    Ok(Some(GitSource { url: shown(&url), reference, path, commit, edited }))
}
