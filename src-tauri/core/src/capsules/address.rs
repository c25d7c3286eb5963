//! Finds one capsule by id, or by workspace and name.

use capdeck_formats::capsule::{filled, normalise};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::errors::{self, AMBIGUOUS};
use super::rows::{self, Stored};
use crate::{Error, Result};

pub(super) const DEFAULT_WORKSPACE: &str = "default";
const MAX_ITEMS: usize = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct CapsuleAddress {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

pub(super) enum Lookup<'a> {
    Id(&'a str),
    Name { workspace: String, name: String },
}

/// Which capsules a lookup sees. Of several deleted namesakes, the last one written counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Among {
    Active,
    /// The active capsule wins over deleted namesakes.
    All,
    Deleted,
}

impl Among {
    pub fn including_deleted(include_deleted: Option<bool>) -> Self {
        if include_deleted == Some(true) { Self::All } else { Self::Active }
    }

    fn admits(self, stored: &Stored) -> bool {
        self == Self::All || (self == Self::Deleted) == stored.capsule.deleted_at.is_some()
    }
}

impl CapsuleAddress {
    pub(super) fn parse(&self) -> Result<Lookup<'_>> {
        match [&self.id, &self.workspace, &self.name].map(|part| filled(part.as_deref())) {
            [Some(id), None, None] => Ok(Lookup::Id(id)),
            [Some(_), ..] => {
                Err(Error::new(AMBIGUOUS, "give either id alone, or name with its workspace, not both"))
            }
            [None, _, None] => Err(Error::invalid("must specify either id or name")),
            [None, workspace, Some(name)] => {
                Ok(Lookup::Name { workspace: workspace_or_default(workspace), name: normalise(name) })
            }
        }
    }

    pub(super) fn find(&self, db: &Connection, among: Among) -> Result<Stored> {
        let (found, identifier) = match self.parse()? {
            Lookup::Id(id) => (rows::by_id(db, id)?, id.to_owned()),
            Lookup::Name { workspace, name } => {
                let active = rows::active_by_name(db, &workspace, &name)?.filter(|_| among != Among::Deleted);
                let found =
                    if active.is_some() { active } else { rows::deleted_by_name(db, &workspace, &name)? };
                (found, format!("{workspace}/{name}"))
            }
        };
        let fix = match found {
            Some(stored) if among.admits(&stored) => return Ok(stored),
            Some(_) => "it is in the trash, so restore it first",
            None => "the inventory lists what there is",
        };
        Err(Error::not_found(format!("capsule not found: {identifier}; {fix}"))
            .with_details(json!({ "identifier": identifier })))
    }

    /// The active capsule, if it is still at the revision that the caller read.
    pub(super) fn find_to_change(&self, db: &Connection, expected_revision: Option<u32>) -> Result<Stored> {
        let stored = self.find(db, Among::Active)?;
        errors::check_revision(expected_revision, stored.revision)?;
        Ok(stored)
    }
}

/// Normalised, with blank meaning the default workspace.
pub(super) fn workspace_or_default(workspace: Option<&str>) -> String {
    normalise(filled(workspace).unwrap_or(DEFAULT_WORKSPACE))
}

pub(super) fn check_count(items: &[CapsuleAddress]) -> Result<()> {
    match items.len() {
        count if count > MAX_ITEMS => {
            Err(Error::invalid(format!("too many items: {count} (max {MAX_ITEMS}); ask in several calls")))
        }
        _ => Ok(()),
    }
}
