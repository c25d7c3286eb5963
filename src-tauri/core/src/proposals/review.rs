//! Proposals as the person reads them.

use capdeck_formats::{Definition, Tool};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::record::Stored;
use super::{ChangeNote, Proposal, Scheduled, Status, changes};
use crate::access::{self, Grant};
use crate::activity::{self, Record};
use crate::database::Json;
use crate::diff::FileDiff;
use crate::versions::{Hash, Tree};
use crate::{Caller, Result, Session, library};

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct ListProposals {
    #[ts(optional)]
    pub status: Option<Status>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ProposalId {
    pub id: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Review {
    #[serde(flatten)]
    pub proposal: Proposal,
    /// Pass it back as `seen`.
    pub fingerprint: String,
    /// The version proposed, as its draft's runs name it.
    pub tree: Option<Hash>,
    pub description: String,
    pub diff: Vec<FileDiff>,
    pub changes: Vec<ChangeNote>,
    /// What the new code would hold at once. Each completes "It can …".
    pub grants: Vec<String>,
    /// Why it cannot be accepted before it is refreshed.
    pub stale: Option<String>,
    pub warnings: Vec<String>,
    pub files: Vec<String>,
    pub tools: Vec<Tool>,
    /// A cap's scripts that are not tools. They can be tried too.
    pub handlers: Vec<String>,
    /// Set when it is about a job.
    pub scheduled: Option<Scheduled>,
    /// The draft's runs, newest first.
    pub runs: Vec<Record>,
    /// A tool succeeded with exactly these files.
    pub tested: bool,
}

pub fn list(session: &Session, args: ListProposals) -> Result<Vec<Proposal>> {
    let condition = "?1 IS NULL OR status = ?1 ORDER BY status != ?2, iif(status = ?2, id, -id)";
    let stored = session
        .deck
        .records
        .read(|db| Stored::select(db, condition, (args.status.map(Json), Json(Status::Pending))))?;
    Ok(stored.into_iter().map(|stored| stored.shown).collect())
}

pub fn review(session: &Session, args: ProposalId) -> Result<Review> {
    let deck = &session.deck;
    library::scan_everything(deck)?;
    let stored = deck.records.write(|db| {
        let mut stored = Stored::load(db, args.id)?;
        if session.caller == Caller::Terminal {
            stored.printed = Some(stored.fingerprint());
            stored.save(db)?;
        }
        Ok(stored)
    })?;
    stored.review(session)
}

impl Stored {
    /// The files before and after.
    pub(super) fn trees(&self, session: &Session) -> Result<(Tree, Tree)> {
        let load = |hash: &Option<Hash>| {
            hash.as_ref()
                .map_or(Ok(Tree::default()), |hash| session.deck.records.read(|db| Tree::load(db, hash)))
        };
        Ok((load(&self.base)?, load(&self.tree)?))
    }

    pub(super) fn review(self, session: &Session) -> Result<Review> {
        let deck = &session.deck;
        let (before, after) = self.trees(session)?;
        let meaning = |files: &Tree| -> Option<Definition> {
            let file = files.0.get(self.spot.kind.defining_file())?;
            library::parse_stored(deck, self.spot.kind, &file.hash).ok()
        };
        let (old, new) = (meaning(&before).unwrap_or_default(), meaning(&after));
        let is_pending = self.shown.status == Status::Pending;
        let mut grants = Vec::new();
        if is_pending && self.base.is_some() && self.tree.is_some() {
            grants.extend(access::held(deck, &self.capability())?.iter().map(Grant::describe));
            grants.extend(
                access::secrets::list(deck, &self.capability())?.iter().map(access::Secret::describe),
            );
        }
        let runs = activity::of_proposal(deck, self.shown.id)?;
        let changes = match &new {
            None if self.tree.is_some() => Vec::new(),
            new => changes::between(&old, &new.clone().unwrap_or_default()),
        };
        let new = new.unwrap_or_default();
        let scripts = new.cap.iter().flat_map(|cap| &cap.scripts);
        let handlers = scripts.filter(|script| script.schema.is_none()).map(|script| script.name.clone());
        Ok(Review {
            handlers: handlers.collect(),
            scheduled: self.job().map(|job| Scheduled::of(job, &new)),
            fingerprint: self.fingerprint(),
            description: if self.tree.is_some() { self.description.clone() } else { old.description },
            diff: deck.records.read(|db| before.diff(&after, db))?,
            stale: if is_pending {
                self.staleness(session, self.installed(session)?.as_ref())?
            } else {
                None
            },
            tested: runs
                .iter()
                .any(|run| run.success && run.draft.as_ref().map(|draft| &draft.tree) == self.tree.as_ref()),
            warnings: new.warnings,
            files: after.0.into_keys().collect(),
            tools: new.tools,
            proposal: self.shown,
            tree: self.tree,
            changes,
            grants,
            runs,
        })
    }
}
