//! Revisions: listing and comparing them, restoring, and renaming without losing them.

use capdeck_formats::capsule::{Capsule, filled};
use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::address::{Among, DEFAULT_WORKSPACE};
use super::browse::SHORT_PAGES;
use super::rows::{self, COLUMNS, Stored, Writer};
use super::{CapsuleAddress, CapsuleSaved, CapsuleSummary, Page, Pagination, errors};
use crate::database::Query;
use crate::diff::FileDiff;
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
pub struct ListRevisions {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleHistory {
    pub items: Vec<CapsuleRevision>,
    pub pagination: Pagination,
    pub sort: &'static str,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleRevision {
    #[serde(flatten)]
    pub summary: CapsuleSummary,
    /// Such as "created" or "appended to Decisions".
    pub change: String,
    pub author: String,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct RestoreCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    pub revision: Option<u32>,
    /// For when its name has been reused
    pub new_name: Option<String>,
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct RenameCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    pub new_name: Option<String>,
    pub new_workspace: Option<String>,
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct DiffCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    /// By default the revision before `to`.
    pub from: Option<u32>,
    /// By default the current revision.
    pub to: Option<u32>,
}

pub(super) fn history(session: &Session, args: ListRevisions) -> Result<CapsuleHistory> {
    rows::snapshot(session, |db| {
        let current = args.address.find(db, Among::All)?;
        let pagination = args.page.of(current.revision.into(), SHORT_PAGES);
        let sql = format!(
            "SELECT {COLUMNS}, '', change, author FROM capsule_revisions WHERE key = ? \
             ORDER BY revision DESC LIMIT ? OFFSET ?"
        );
        let items = db.all(&sql, params![current.key, pagination.limit, pagination.offset], |row| {
            let summary = Stored::read(row)?.summary(false);
            Ok(CapsuleRevision { summary, change: row.get("change")?, author: row.get("author")? })
        })?;
        Ok(CapsuleHistory { items, pagination, sort: "revision_desc" })
    })
}

pub(super) fn restore(session: &Session, args: RestoreCapsule) -> Result<CapsuleSaved> {
    rows::transact(session, |writer| {
        let mut old = args.address.find(writer.db, Among::All)?;
        if args.revision.is_none() && old.capsule.deleted_at.is_none() {
            // The name may have been reused since, and the deleted namesake is the one meant.
            old = args.address.find(writer.db, Among::Deleted).map_err(|error| match error.code {
                Error::NOT_FOUND => {
                    Error::invalid("the capsule is not deleted; give a revision to roll it back to")
                }
                _ => error,
            })?;
        }
        errors::check_revision(args.expected_revision, old.revision)?;
        let (content, change) = match args.revision {
            Some(revision) => {
                (rows::at_revision(writer.db, &old, revision)?, format!("restored revision {revision}"))
            }
            None => (old.clone(), "restored".to_owned()),
        };
        // A rollback brings back content. Other agents still find the capsule where it is now.
        let Capsule { workspace, name, .. } = old.capsule.clone();
        let new = Capsule { workspace, name, deleted_at: None, ..content.capsule };
        save_named(writer, &old, new, args.new_name, &change)
    })
}

pub(super) fn rename(session: &Session, args: RenameCapsule) -> Result<CapsuleSaved> {
    args.address.parse()?;
    if args.new_name.is_none() && args.new_workspace.is_none() {
        return Err(Error::invalid("give new_name, new_workspace or both"));
    }
    rows::transact(session, |writer| {
        let old = args.address.find_to_change(writer.db, args.expected_revision)?;
        let mut new = old.capsule.clone();
        if let Some(workspace) = args.new_workspace {
            new.workspace = filled(Some(&workspace)).unwrap_or(DEFAULT_WORKSPACE).to_owned();
        }
        let change = if args.new_name.is_some() { "renamed" } else { "moved" };
        save_named(writer, &old, new, args.new_name, change)
    })
}

fn save_named(
    writer: &Writer<'_>,
    old: &Stored,
    mut new: Capsule,
    new_name: Option<String>,
    change: &str,
) -> Result<CapsuleSaved> {
    if let Some(name) = new_name {
        filled(Some(&name)).ok_or_else(|| Error::invalid("new_name must not be blank"))?;
        // A title that only repeated the name goes on doing so.
        if new.title == new.name {
            new.title = Some(name.clone());
        }
        new.name = Some(name);
    }
    errors::check_metadata(&new)?;
    if rows::namesake(writer.db, &new)?.is_some() {
        return Err(errors::name_taken(&new, "give it another with new_name"));
    }
    Ok(writer.save(Some(old), new, change)?.saved())
}

/// What changed in the details and in the text; a part without changes is left out.
pub(super) fn diff(session: &Session, args: DiffCapsule) -> Result<Vec<FileDiff>> {
    let (from, to) = rows::snapshot(session, |db| {
        let current = args.address.find(db, Among::All)?;
        let to = rows::at_revision(db, &current, args.to.unwrap_or(current.revision))?;
        let from = Some(args.from.unwrap_or(to.revision - 1)).filter(|from| *from > 0);
        Ok((from.map(|from| rows::at_revision(db, &current, from)).transpose()?, to))
    })?;
    let compare = |part: &str, read: fn(&Capsule) -> String| {
        let old = from.as_ref().map(|from| read(&from.capsule));
        FileDiff::new(part, old.as_deref().map(str::as_bytes), Some(read(&to.capsule).as_bytes()))
    };
    let parts =
        [compare("Details", details), compare("Text", |capsule| super::editing::lines(&capsule.text))];
    Ok(parts.into_iter().filter(|part| !part.hunks.is_empty()).collect())
}

fn details(capsule: &Capsule) -> String {
    let tags = capsule.tags.join(", ");
    let fields = [
        ("workspace", Some(capsule.workspace.as_str())),
        ("name", capsule.name.as_deref()),
        ("title", capsule.title.as_deref()),
        ("tags", Some(tags.as_str())),
        ("source", capsule.source.as_deref()),
        ("run_id", capsule.run_id.as_deref()),
        ("phase", capsule.phase.as_deref()),
        ("role", capsule.role.as_deref()),
        ("state", capsule.deleted_at.map(|_| "deleted")),
    ];
    fields.iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", filled(*value)?))).collect()
}
