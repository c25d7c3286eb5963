//! A proposal as it is stored.

use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{Json, Query};
use crate::library::{Id, Kind, Spot};
use crate::versions::{self, Hash};
use crate::{Error, Result};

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
}

/// Why it exists, with whatever accepting it must also record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProposalOrigin {
    Agent,
}

impl ProposalOrigin {
    /// What a reviewer must know besides the reason and the diff.
    pub fn describe(&self) -> String {
        match self {
            Self::Agent => String::new(),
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

impl Stored {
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
