//! Proposals to add or delete a job. They change no file, so accepting is one transaction.

use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use super::record::Stored;
use super::{Action, Proposal, ProposalOrigin, Status, decide, propose};
use crate::config::Config;
use crate::database::Json;
use crate::library::{Entry, Spot};
use crate::schedule::{JobSpec, StoredJob};
use crate::signals::Topic;
use crate::versions::Hash;
use crate::versions::history::Cause;
use crate::{Result, Session};

/// The code that a proposed job would run.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Scheduled {
    /// The timing in words.
    pub schedule: String,
    pub language: String,
    /// Empty if the cap has no such script.
    pub body: String,
}

impl Scheduled {
    pub(super) fn of(job: &JobSpec, definition: &capdeck_formats::Definition) -> Self {
        let script = definition.cap.as_ref().and_then(|cap| cap.script(&job.script));
        let (language, body) =
            script.map(|script| (script.lang.clone(), script.body.clone())).unwrap_or_default();
        Self { schedule: job.timing.describe(), language, body }
    }
}

impl Stored {
    pub(super) fn job(&self) -> Option<&JobSpec> {
        match &self.shown.origin {
            ProposalOrigin::Job { job } => Some(job),
            _ => None,
        }
    }

    /// Runs in the transaction that marks the proposal accepted.
    pub(super) fn record_job(&self, db: &Connection) -> Result<()> {
        match (self.job(), self.shown.action) {
            (None, _) => Ok(()),
            (Some(job), Action::Unschedule) => StoredJob::delete(db, &job.id),
            (Some(job), _) => {
                StoredJob::new(job.clone(), self.spot.clone(), self.shown.proposer.clone()).insert(db)
            }
        }
    }

    /// Why a job's proposal cannot be accepted, where that differs from a change's.
    pub(super) fn job_staleness(
        &self,
        session: &Session,
        installed: Option<&Entry>,
    ) -> Result<Option<String>> {
        let Some(job) = self.job() else { return Ok(None) };
        Ok(if self.shown.action == Action::Unschedule {
            let current = session.deck.records.read(|db| StoredJob::find(db, &job.id))?;
            current.is_none().then(|| "That job is gone already.".into())
        } else {
            installed.is_none().then(|| {
                format!("{} is not in the library. If it is proposed too, accept that first.", job.cap)
            })
        })
    }
}

/// The jobs that wait to be added, for the caller's project.
pub(crate) fn waiting(session: &Session) -> Result<Vec<(Proposal, JobSpec)>> {
    let pending =
        session.deck.records.read(|db| Stored::select(db, "status = ?", [Json(Status::Pending)]))?;
    let roots = crate::library::roots::visible(session)?;
    let is_wanted = |stored: &Stored| {
        stored.shown.action == Action::Schedule && roots.iter().any(|root| root.holds(&stored.spot))
    };
    Ok(pending
        .into_iter()
        .filter(is_wanted)
        .filter_map(|stored| Some((stored.shown.clone(), stored.job()?.clone())))
        .collect())
}

/// `entry` may be a draft. The proposal holds its version, so that the script reviewed is the one scheduled.
pub(crate) fn propose_adding(
    session: &Session,
    entry: &Entry,
    job: JobSpec,
    reason: Option<String>,
) -> Result<Proposal> {
    let version =
        entry.draft.as_ref().map_or_else(|| entry.snapshot(&session.deck), |draft| Ok(draft.tree.clone()))?;
    let mut stored = about(session, Action::Schedule, job, &entry.spot, Some(version), reason);
    (stored.tools, stored.description) = (entry.tools.clone(), entry.description.clone());
    submit(session, stored, entry.draft.is_none())
}

pub(crate) fn propose_deleting(
    session: &Session,
    job: StoredJob,
    reason: Option<String>,
) -> Result<Proposal> {
    // Whatever the setting, an agent does not undo what the person set up.
    let is_agents = job.created_by.starts_with("agent:");
    submit(session, about(session, Action::Unschedule, job.spec, &job.spot, None, reason), is_agents)
}

fn about(
    session: &Session,
    action: Action,
    job: JobSpec,
    spot: &Spot,
    version: Option<Hash>,
    reason: Option<String>,
) -> Stored {
    let shown = Proposal::new(
        session,
        job.cap.clone(),
        spot.kind,
        action,
        ProposalOrigin::Job { job },
        &reason.unwrap_or_default(),
    );
    Stored { tree: version.clone(), ..Stored::new(shown, spot.clone(), version) }
}

fn submit(session: &Session, mut stored: Stored, may_skip_review: bool) -> Result<Proposal> {
    propose::file(session, &mut stored)?;
    if may_skip_review && !Config::load(&session.deck.home)?.reviews_agent_changes() {
        return decide::apply(session, stored.shown.id, Some(&stored.fingerprint()), Cause::Agent);
    }
    session.deck.announce(Topic::Proposals);
    Ok(stored.shown)
}
