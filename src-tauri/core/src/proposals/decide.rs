//! Accepting and rejecting. What was reviewed is what is applied, once.

use rusqlite::Connection;
use serde::Deserialize;
use ts_rs::TS;

use super::record::Stored;
use super::{Action, Proposal, Status, drafts};
use crate::access::review;
use crate::library::change::{self, Change, Target};
use crate::library::{self, Effect, Entry};
use crate::signals::Topic;
use crate::versions::Tree;
use crate::versions::history::Cause;
use crate::{Error, Result, Session, clock};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Accept {
    pub id: i64,
    /// The `fingerprint` of the review that the person saw. By default the one last printed in a terminal.
    #[ts(optional)]
    pub seen: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Reject {
    pub id: i64,
    /// For the agent to read.
    #[ts(optional)]
    pub note: Option<String>,
}

impl Stored {
    /// What now holds the name in its root, or in one that would hide it.
    pub(super) fn installed(&self, session: &Session) -> Result<Option<Entry>> {
        let mut namesakes =
            library::listed(session, "key = ?", [capdeck_formats::slug::name_key(&self.shown.name)])?;
        namesakes.retain(|one| one.entry.spot.kind == self.spot.kind && !one.entry.duplicate);
        let is_it =
            |entry: &Entry| entry.id == self.capability() || (self.base.is_none() && entry.is_official());
        Ok(namesakes.into_iter().map(|one| one.entry).find(is_it))
    }

    /// Why it no longer fits the files on disk.
    pub(super) fn staleness(&self, session: &Session, installed: Option<&Entry>) -> Result<Option<String>> {
        let about_job = self.job_staleness(session, installed)?;
        if about_job.is_some() || self.shown.action == Action::Unschedule {
            return Ok(about_job);
        }
        let name = &self.shown.name;
        Ok(match (&self.base, installed) {
            (None, None) => None,
            (None, Some(_)) => Some(format!("A capability named {name} was added since this was proposed.")),
            (Some(_), None) => Some(format!("{name} was removed since this was proposed.")),
            (Some(base), Some(entry)) => (entry.snapshot(&session.deck)? != *base)
                .then(|| format!("{name} changed on disk since this was proposed.")),
        })
    }

    pub(super) fn require_seen(&self, seen: Option<&str>) -> Result<()> {
        if seen.is_some_and(|seen| seen != self.fingerprint()) {
            let id = self.shown.id;
            let message = format!(
                "Proposal {id} changed since it was displayed, so nothing was done. Look again: capdeck proposal show {id}"
            );
            return Err(Error::new(Error::STALE, message));
        }
        Ok(())
    }
}

pub fn accept(session: &Session, args: Accept) -> Result<Proposal> {
    apply(session, args.id, args.seen.as_deref(), Cause::Accept)
}

pub(super) fn apply(session: &Session, id: i64, seen: Option<&str>, cause: Cause) -> Result<Proposal> {
    let deck = &session.deck;
    let change = Change::begin(deck)?;
    let stored = deck.records.read(|db| Stored::pending(db, id))?;
    stored.require_seen(seen.or(stored.printed.as_deref()))?;
    let installed = stored.installed(session)?;
    if let Some(why) = stored.staleness(session, installed.as_ref())? {
        let message = format!(
            "{why} It is stale, so nothing was done. For a fresh comparison: capdeck proposal refresh {id}"
        );
        return Err(Error::new(Error::STALE, message));
    }
    if !stored.shown.conflicts.is_empty() {
        return Err(Error::conflict(format!(
            "Proposal {id} has conflicts in {}. Settle them in the window, or with: capdeck proposal edit {id} FILE",
            stored.shown.conflicts.join(", ")
        )));
    }
    if stored.job().is_some() {
        deck.records.write(|db| record_acceptance(db, id, false))?;
        deck.announce(Topic::Jobs);
        return decided(session, id);
    }
    // The diff showed only the proposal, so it cannot vouch for earlier changes that nobody reviewed.
    let is_reviewed = |entry: &Entry| review::is_reviewed(deck, entry);
    let effect = Effect::Accept {
        id,
        keeps_access: cause == Cause::Accept && installed.as_ref().is_some_and(is_reviewed),
    };
    match (&stored.tree, installed) {
        (None, installed) => change.remove(installed.into_iter().collect(), Some(effect)).map(drop)?,
        (Some(tree), installed) => {
            let target = installed.map_or_else(
                || Target::New(change.claim_like(&stored.spot)),
                |entry| Target::Replace(entry.into()),
            );
            let files = deck.records.read(|db| Tree::load(db, tree))?;
            change.install(target, &stored.shown.name, &files, cause, Some(effect))?;
        }
    }
    decided(session, id)
}

/// Runs in the transaction that records the new version.
pub(crate) fn record_acceptance(db: &Connection, id: i64, keeps_access: bool) -> Result<()> {
    let mut stored = Stored::load(db, id)?;
    if let Some(tree) = stored.tree.as_ref().filter(|_| keeps_access && stored.shown.action == Action::Change)
    {
        review::approve(db, &stored.capability(), tree)?;
    }
    stored.record_job(db)?;
    if let super::ProposalOrigin::Update { commit, .. } = &stored.shown.origin {
        crate::sources::Upstream::accept(db, &stored.capability(), commit)?;
    }
    (stored.shown.status, stored.shown.updated_at) = (Status::Accepted, clock::seconds());
    stored.save(db)
}

pub fn reject(session: &Session, args: Reject) -> Result<Proposal> {
    let _lock = session.deck.home.lock(change::LOCK)?;
    change::recover(&session.deck)?;
    session.deck.records.write(|db| {
        let mut stored = Stored::pending(db, args.id)?;
        let note = args.note.map(|note| note.trim().to_owned()).filter(|note| !note.is_empty());
        // An agent's words must not pass for the person's.
        stored.shown.note = match session.caller.is_person() {
            true => note,
            false => Some(
                format!("Rejected by {}. {}", session.caller.label(), note.unwrap_or_default())
                    .trim_end()
                    .into(),
            ),
        };
        (stored.shown.status, stored.shown.updated_at) = (Status::Rejected, clock::seconds());
        stored.save(db)
    })?;
    decided(session, args.id)
}

fn decided(session: &Session, id: i64) -> Result<Proposal> {
    drafts::discard(&session.deck, id);
    session.deck.announce(Topic::Proposals);
    session.deck.records.read(|db| Ok(Stored::load(db, id)?.shown))
}
