//! Fetching whole capsules: one, several, or the newest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::address::{self, Among};
use super::{CapsuleAddress, CapsuleFilter, CapsuleRun, CapsuleSummary, moss, rows};
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct FetchCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    /// Default true
    pub include_text: Option<bool>,
    pub include_deleted: Option<bool>,
    /// An earlier revision
    pub revision: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct FetchCapsules {
    pub items: Vec<CapsuleAddress>,
    /// Default true
    pub include_text: Option<bool>,
    pub include_deleted: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct CapsulesFetched {
    pub items: Vec<CapsuleSummary>,
    pub errors: Vec<FetchFailure>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FetchFailure {
    #[serde(rename = "ref")]
    pub address: CapsuleAddress,
    pub code: &'static str,
    pub message: String,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct FetchLatest {
    pub workspace: Option<String>,
    #[serde(flatten)]
    pub run: CapsuleRun,
    /// Default false
    pub include_text: Option<bool>,
    pub include_deleted: Option<bool>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LatestCapsule {
    pub item: Option<CapsuleSummary>,
}

pub(super) fn fetch(session: &Session, args: FetchCapsule) -> Result<CapsuleSummary> {
    let found = rows::snapshot(session, |db| {
        let current = args.address.find(db, Among::including_deleted(args.include_deleted))?;
        match args.revision {
            Some(revision) => rows::at_revision(db, &current, revision),
            None => Ok(current),
        }
    });
    let stored = found.map_err(|error| moss::mention_offer(session, error))?;
    Ok(stored.summary(args.include_text != Some(false)))
}

pub(super) fn fetch_many(session: &Session, args: FetchCapsules) -> Result<CapsulesFetched> {
    address::check_count(&args.items)?;
    rows::snapshot(session, |db| {
        let mut fetched = CapsulesFetched::default();
        for address in args.items {
            session.check_cancelled()?;
            match address.find(db, Among::including_deleted(args.include_deleted)) {
                Ok(stored) => fetched.items.push(stored.summary(args.include_text != Some(false))),
                Err(Error { code, message, .. }) => {
                    fetched.errors.push(FetchFailure { address, code, message })
                }
            }
        }
        Ok(fetched)
    })
}

pub(super) fn latest(session: &Session, args: FetchLatest) -> Result<LatestCapsule> {
    let filter = CapsuleFilter::in_workspace(args.workspace.as_deref(), args.run);
    rows::snapshot(session, |db| {
        let selection = filter.select(Among::including_deleted(args.include_deleted));
        let newest = selection.keys(db, "position DESC LIMIT 1")?.pop();
        let stored = newest.map(|key| rows::by_key(db, key)).transpose()?;
        Ok(LatestCapsule { item: stored.map(|stored| stored.summary(args.include_text == Some(true))) })
    })
}
