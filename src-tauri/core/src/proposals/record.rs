//! A proposal as it is stored.

use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{Json, Query};
use crate::library::{Id, Kind, Spot};
use crate::schedule::JobSpec;
use crate::versions::{self, Hash};
use crate::{Error, Result, Session, clock};

const MAX_REASON_CHARS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ProposalStatus")]
pub enum Status {
    Pending,
    Accepted,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ProposalAction")]
pub enum Action {
    Create,
    Change,
    Remove,
    /// Adds a job.
    Schedule,
    /// Deletes a job.
    Unschedule,
}

/// Why it exists, with whatever accepting it must also record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProposalOrigin {
    Agent,
    /// An agent's wish to add or delete this job.
    Job {
        job: JobSpec,
    },
    /// The model's fix for a script that failed in a job.
    AutoCorrect {
        script: String,
        error: String,
    },
    /// From the repository that the capability came from.
    Update {
        source: String,
        commit: String,
    },
}

impl ProposalOrigin {
    /// Whether a proposal of this origin takes the place of an earlier one for the same capability.
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Job { job }, Self::Job { job: earlier }) => job.id == earlier.id,
            (Self::AutoCorrect { script, .. }, Self::AutoCorrect { script: earlier, .. }) => {
                script == earlier
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(earlier),
        }
    }

    /// What a reviewer must know besides the reason and the diff.
    pub fn describe(&self) -> String {
        match self {
            Self::Agent => String::new(),
            Self::Job { job } => job.describe(),
            Self::AutoCorrect { error, .. } => format!("The original error:\n{error}"),
            Self::Update { source, commit } => format!("From {source}, commit {commit:.12}."),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Proposal {
    pub id: i64,
    pub name: String,
    pub kind: Kind,
    pub status: Status,
    pub action: Action,
    pub origin: ProposalOrigin,
    pub proposer: String,
    pub reason: String,
    /// The project that the proposer worked in.
    pub project: Option<String>,
    /// Files to settle before it can be accepted.
    pub conflicts: Vec<String>,
    /// What the person said in rejecting it.
    pub note: Option<String>,
    /// Unix seconds.
    pub created_at: i64,
    pub updated_at: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub shown: Proposal,
    /// For a new capability, where it would like to live.
    pub spot: Spot,
    /// The files that it was made from; `None` for a new capability.
    pub base: Option<Hash>,
    /// `None` for a removal.
    pub tree: Option<Hash>,
    /// Of the last files that were valid.
    pub tools: Vec<String>,
    pub description: String,
    /// The fingerprint that `capdeck proposal show` last printed.
    pub printed: Option<Hash>,
}

impl Proposal {
    pub(super) fn new(
        session: &Session,
        name: String,
        kind: Kind,
        action: Action,
        origin: ProposalOrigin,
        reason: &str,
    ) -> Self {
        Self {
            id: 0,
            name,
            kind,
            status: Status::Pending,
            action,
            origin,
            proposer: session.caller.label(),
            reason: reason.trim().chars().take(MAX_REASON_CHARS).collect(),
            project: session.project().map(|project| project.to_string_lossy().into_owned()),
            conflicts: Vec::new(),
            note: None,
            created_at: clock::seconds(),
            updated_at: clock::seconds(),
        }
    }
}

impl Stored {
    pub fn new(shown: Proposal, spot: Spot, base: Option<Hash>) -> Self {
        Self { shown, spot, base, tree: None, tools: Vec::new(), description: String::new(), printed: None }
    }

    pub fn capability(&self) -> Id {
        self.spot.id(&self.shown.name)
    }

    /// Changes with anything that accepting would apply.
    pub fn fingerprint(&self) -> Hash {
        versions::hash(serde_json::json!([self.base, self.tree, self.shown.origin]).to_string().as_bytes())
    }

    pub fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        db.all(&format!("SELECT id, proposal FROM proposals WHERE {condition}"), params, |row| {
            let Json::<Self>(mut stored) = row.get(1)?;
            stored.shown.id = row.get(0)?;
            Ok(stored)
        })
    }

    pub fn load(db: &Connection, id: i64) -> Result<Self> {
        Self::select(db, "id = ?", [id])?.pop().ok_or_else(|| {
            Error::not_found(format!("There is no proposal {id}. `capdeck proposal list` shows them."))
        })
    }

    pub fn pending(db: &Connection, id: i64) -> Result<Self> {
        let stored = Self::load(db, id)?;
        match stored.shown.status {
            Status::Pending => Ok(stored),
            Status::Accepted => Err(Error::conflict(format!("Proposal {id} is already in state accepted."))),
            Status::Rejected => Err(Error::conflict(format!("Proposal {id} is already in state rejected."))),
        }
    }

    /// Gives a new proposal, whose id is 0, its number.
    pub fn save(&mut self, db: &Connection) -> Result<()> {
        let id = Some(self.shown.id).filter(|id| *id != 0);
        let row = (id, Json(self.shown.status), self.capability(), &self.base, &self.tree, Json(&self));
        db.run("INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?)", row)?;
        self.shown.id = db.last_insert_rowid();
        Ok(())
    }
}
