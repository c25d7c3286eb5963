//! Changes to every capsule that matches a filter, and emptying the trash.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::address::{Among, workspace_or_default};
use super::rows::{self, Stored, Writer};
use super::summary::counted;
use super::{CapsuleFilter, CapsuleLabels, CapsuleRun, write};
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct UpdateCapsules {
    #[serde(flatten)]
    pub filter: CapsuleFilter,
    pub set_phase: Option<String>,
    pub set_role: Option<String>,
    pub set_tags: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct PurgeCapsules {
    pub workspace: Option<String>,
    /// Days since deletion
    pub older_than_days: Option<i64>,
    /// Only this one
    pub id: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsulesDeleted {
    pub deleted: usize,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsulesUpdated {
    pub updated: usize,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsulesPurged {
    pub purged: usize,
    pub message: String,
}

pub(super) fn bulk_delete(session: &Session, filter: CapsuleFilter) -> Result<CapsulesDeleted> {
    let (deleted, message) = change_each(session, &filter, "Soft-deleted", write::trash)?;
    Ok(CapsulesDeleted { deleted, message })
}

pub(super) fn bulk_update(session: &Session, args: UpdateCapsules) -> Result<CapsulesUpdated> {
    let run = CapsuleRun { run_id: None, phase: args.set_phase, role: args.set_role };
    let labels = CapsuleLabels { tags: args.set_tags, run, ..CapsuleLabels::default() };
    if labels.is_empty() {
        return Err(Error::invalid("at least one update field is required: set_phase, set_role or set_tags"));
    }
    let (updated, message) = change_each(session, &args.filter, "Updated", |writer, old| {
        writer.save(Some(old), labels.clone().apply(old.capsule.clone())?, "edited")
    })?;
    Ok(CapsulesUpdated { updated, message })
}

fn change_each(
    session: &Session,
    filter: &CapsuleFilter,
    verb: &str,
    change: impl Fn(&Writer<'_>, &Stored) -> Result<Stored>,
) -> Result<(usize, String)> {
    let given: Vec<String> = filter.given().iter().map(|(name, value)| format!("{name}={value:?}")).collect();
    if given.is_empty() {
        return Err(Error::invalid(
            "at least one filter is required, and not blank: workspace, tag, name_prefix, run_id, phase or role",
        ));
    }
    let count = rows::transact(session, |writer| {
        // Oldest first, so that they keep their order among themselves.
        let keys = filter.select(Among::Active).keys(writer.db, "position")?;
        for key in &keys {
            session.check_cancelled()?;
            change(writer, &rows::by_key(writer.db, *key)?)?;
        }
        Ok(keys.len())
    })?;
    let message = match count {
        0 => "No active capsules matched the filters".to_owned(),
        _ => format!("{verb} {} matching {}", counted(count), given.join(", ")),
    };
    Ok((count, message))
}

pub(super) fn purge(session: &Session, args: PurgeCapsules) -> Result<CapsulesPurged> {
    if args.older_than_days.is_some_and(|days| days < 0) {
        return Err(Error::invalid("older_than_days cannot be negative"));
    }
    // A blank workspace is the default one here, never all of them: a purge cannot be undone.
    let workspace = args.workspace.map(|workspace| workspace_or_default(Some(&workspace)));
    let mut selection =
        CapsuleFilter { workspace: workspace.clone(), ..CapsuleFilter::default() }.select(Among::Deleted);
    let purged = rows::transact(session, |writer| {
        if let Some(days) = args.older_than_days {
            let cutoff = writer.now.saturating_sub(days.saturating_mul(24 * 60 * 60));
            selection = selection.and("deleted_at <= CAST(? AS INTEGER)", cutoff.to_string());
        }
        if let Some(id) = args.id {
            selection = selection.and("id = ?", id);
        }
        let keys = selection.keys(writer.db, "key")?;
        keys.iter().try_for_each(|key| session.check_cancelled().and_then(|()| writer.erase(*key)))?;
        Ok(keys.len())
    })?;
    let from = workspace.map(|workspace| format!(" from workspace {workspace:?}")).unwrap_or_default();
    let age =
        args.older_than_days.map(|days| format!(" (deleted more than {days} days ago)")).unwrap_or_default();
    let message = match purged {
        0 => "No deleted capsules to purge".to_owned(),
        _ => format!("Permanently deleted {}{from}{age}", counted(purged)),
    };
    Ok(CapsulesPurged { purged, message })
}
