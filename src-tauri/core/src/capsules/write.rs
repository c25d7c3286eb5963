//! Changes to one capsule. Each reads and writes inside one transaction.

use capdeck_formats::capsule::{self, Capsule, filled};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::address::DEFAULT_WORKSPACE;
use super::rows::{self, Stored, Writer};
use super::{CapsuleAddress, CapsuleRun, CapsuleSaved, CapsuleSettings, FetchKey, errors};
use crate::{Error, Result, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "CapsuleStoreMode")]
pub enum StoreMode {
    #[serde(alias = "")]
    Error,
    Replace,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct CapsuleLabels {
    pub title: Option<String>,
    pub tags: Option<Vec<String>>,
    pub source: Option<String>,
    #[serde(flatten)]
    pub run: CapsuleRun,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct StoreCapsule {
    pub capsule_text: String,
    pub workspace: Option<String>,
    /// Unique in its workspace; omit for an unnamed capsule
    pub name: Option<String>,
    #[serde(flatten)]
    pub labels: CapsuleLabels,
    /// When the name is taken; default error
    pub mode: Option<StoreMode>,
    /// Skip the section check
    pub allow_thin: Option<bool>,
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct UpdateCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    pub capsule_text: Option<String>,
    #[serde(flatten)]
    pub labels: CapsuleLabels,
    pub allow_thin: Option<bool>,
    /// Fail with CONFLICT if the capsule changed since this revision
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct AppendToCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    /// The heading's text, such as Decisions
    pub section: String,
    pub content: String,
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct CapsuleAppended {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetch_key: Option<FetchKey>,
    pub section_hit: String,
    pub replaced: bool,
    pub revision: u32,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct DeleteCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    pub expected_revision: Option<u32>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleDeleted {
    pub deleted: bool,
    pub id: String,
    pub revision: u32,
}

impl CapsuleLabels {
    pub(super) fn is_empty(&self) -> bool {
        let CapsuleRun { run_id, phase, role } = &self.run;
        self.tags.is_none()
            && [&self.title, &self.source, run_id, phase, role].iter().all(|field| field.is_none())
    }

    /// Omitted labels stay as they are; a blank run id, phase or role is cleared.
    pub(super) fn apply(self, capsule: Capsule) -> Result<Capsule> {
        let run_field =
            |new: Option<String>, old| new.map_or(old, |new| filled(Some(&new)).map(str::to_owned));
        let capsule = Capsule {
            title: self.title.or(capsule.title),
            tags: self.tags.unwrap_or(capsule.tags),
            source: self.source.or(capsule.source),
            run_id: run_field(self.run.run_id, capsule.run_id),
            phase: run_field(self.run.phase, capsule.phase),
            role: run_field(self.run.role, capsule.role),
            ..capsule
        };
        errors::check_metadata(&capsule)?;
        Ok(capsule)
    }
}

pub(super) fn store(session: &Session, args: StoreCapsule) -> Result<CapsuleSaved> {
    if args.name.as_deref().is_some_and(|name| name.trim().is_empty()) {
        return Err(Error::invalid("name must not be empty (omit it for unnamed capsules)"));
    }
    let max_chars = CapsuleSettings::load(session)?.max_chars;
    errors::check_text(&args.capsule_text, max_chars, args.allow_thin == Some(true))?;
    let workspace = args.workspace.filter(|workspace| !workspace.trim().is_empty());
    let new = args.labels.apply(Capsule {
        workspace: workspace.unwrap_or_else(|| DEFAULT_WORKSPACE.into()),
        title: args.name.clone(),
        name: args.name,
        text: args.capsule_text,
        ..Capsule::default()
    })?;
    rows::transact(session, |writer| {
        let old = rows::namesake(writer.db, &new)?;
        if old.is_some() && args.mode != Some(StoreMode::Replace) {
            return Err(errors::name_taken(&new, "choose another name, or use mode \"replace\""));
        }
        errors::check_revision(args.expected_revision, old.as_ref().map_or(0, |old| old.revision))?;
        let stored = match &old {
            Some(old) => {
                let Capsule { id, workspace, name, created_at, .. } = old.capsule.clone();
                writer.save(Some(old), Capsule { id, workspace, name, created_at, ..new }, "replaced")
            }
            None => {
                writer.save(None, Capsule { id: rows::new_id(), created_at: writer.now, ..new }, "created")
            }
        };
        Ok(stored?.saved())
    })
}

pub(super) fn update(session: &Session, args: UpdateCapsule) -> Result<CapsuleSaved> {
    let max_chars = CapsuleSettings::load(session)?.max_chars;
    rows::transact(session, |writer| {
        args.address.parse()?;
        if args.capsule_text.is_none() && args.labels.is_empty() {
            return Err(Error::invalid(
                "nothing to update; give at least one of capsule_text, title, tags, source, run_id, phase, role",
            ));
        }
        let old = args.address.find_to_change(writer.db, args.expected_revision)?;
        let mut new = args.labels.apply(old.capsule.clone())?;
        if let Some(text) = args.capsule_text {
            errors::check_text(&text, max_chars, args.allow_thin == Some(true))?;
            new.text = text;
        }
        Ok(writer.save(Some(&old), new, "edited")?.saved())
    })
}

pub(super) fn append(session: &Session, args: AppendToCapsule) -> Result<CapsuleAppended> {
    args.address.parse()?;
    for (name, value) in [("section", &args.section), ("content", &args.content)] {
        filled(Some(value))
            .ok_or_else(|| Error::invalid(format!("{name} is required and must not be blank")))?;
    }
    let max_chars = CapsuleSettings::load(session)?.max_chars;
    rows::transact(session, |writer| {
        let old = args.address.find_to_change(writer.db, args.expected_revision)?;
        let capsule::Appended { text, section_hit, replaced } =
            capsule::append(&old.capsule.text, &args.section, &args.content)
                .map_err(|error| Error::invalid(error.to_string()))?;
        errors::check_text(&text, max_chars, true)?;
        let change = format!("appended to {}", section_hit.trim_matches(['#', ':', ' ']));
        let new = writer.save(Some(&old), Capsule { text, ..old.capsule.clone() }, &change)?;
        let fetch_key = new.capsule.name.is_some().then(|| new.fetch_key());
        Ok(CapsuleAppended { id: new.capsule.id, fetch_key, section_hit, replaced, revision: new.revision })
    })
}

pub(super) fn delete(session: &Session, args: DeleteCapsule) -> Result<CapsuleDeleted> {
    rows::transact(session, |writer| {
        let new = trash(writer, &args.address.find_to_change(writer.db, args.expected_revision)?)?;
        Ok(CapsuleDeleted { deleted: true, id: new.capsule.id, revision: new.revision })
    })
}

pub(super) fn trash(writer: &Writer<'_>, old: &Stored) -> Result<Stored> {
    writer.save(Some(old), Capsule { deleted_at: Some(writer.now), ..old.capsule.clone() }, "deleted")
}
