//! Bundles several capsules into one text, and may store the bundle.

use capdeck_formats::capsule::{Part, bundle, pick_sections};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::address::{self, Among};
use super::errors::{self, COMPOSE_TOO_LARGE};
use super::{CapsuleAddress, CapsuleSaved, CapsuleSettings, StoreCapsule, StoreMode, rows, write};
use crate::{Error, Result, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BundleFormat {
    #[serde(alias = "")]
    Markdown,
    Json,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct ComposeCapsules {
    pub items: Vec<CapsuleAddress>,
    pub format: Option<BundleFormat>,
    /// Only these sections of each
    pub sections: Option<Vec<String>>,
    pub store_as: Option<StoreBundleAs>,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct StoreBundleAs {
    pub name: String,
    pub workspace: Option<String>,
    pub mode: Option<StoreMode>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct CapsuleBundle {
    pub bundle_text: String,
    pub bundle_chars: usize,
    pub parts_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<CapsuleSaved>,
}

pub(super) fn compose(session: &Session, args: ComposeCapsules) -> Result<CapsuleBundle> {
    let sections = args.sections.unwrap_or_default();
    let is_json = args.format == Some(BundleFormat::Json);
    if args.items.is_empty() {
        return Err(Error::invalid("items is required and must not be empty"));
    }
    address::check_count(&args.items)?;
    if let Some(index) = sections.iter().position(|section| section.trim().is_empty()) {
        return Err(Error::invalid(format!("sections[{index}]: section name must not be empty")));
    }
    let max_chars = CapsuleSettings::load(session)?.max_chars;
    let assemble = |db: &Connection| assemble(parts(db, &args.items, &sections)?, is_json, max_chars);
    let Some(StoreBundleAs { name, workspace, mode }) = args.store_as else {
        return rows::snapshot(session, assemble);
    };
    if is_json {
        return Err(Error::invalid(
            "cannot use format \"json\" with store_as; only Markdown makes a capsule",
        ));
    }
    if name.trim().is_empty() {
        return Err(Error::invalid("store_as.name is required"));
    }
    // One transaction, since the bundle may replace one of its own parts.
    rows::transact(session, |writer| {
        let bundle = assemble(writer.db)?;
        if bundle.parts_count == 0 {
            return Err(Error::invalid("cannot store empty bundle; the sections asked for have no content"));
        }
        let (capsule_text, allow_thin) = (bundle.bundle_text.clone(), Some(!sections.is_empty()));
        let store = StoreCapsule {
            capsule_text,
            name: Some(name),
            workspace,
            mode,
            allow_thin,
            ..Default::default()
        };
        Ok(CapsuleBundle { stored: Some(write::store(session, store)?), ..bundle })
    })
}

fn parts(db: &Connection, items: &[CapsuleAddress], sections: &[String]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let at_item = |error: Error| Error { message: format!("items[{index}]: {error}"), ..error };
        let capsule = item.find(db, Among::Active).map_err(at_item)?.capsule;
        let display_name = capsule.display_name().to_owned();
        let text = if sections.is_empty() { capsule.text } else { pick_sections(&capsule.text, sections) };
        if !text.is_empty() {
            let (id, workspace, name) = (capsule.id, capsule.workspace, capsule.name);
            parts.push(Part { id, workspace, name, display_name, chars: text.chars().count(), text });
        }
    }
    Ok(parts)
}

fn assemble(parts: Vec<Part>, is_json: bool, max_chars: usize) -> Result<CapsuleBundle> {
    let bundle_text = if is_json { format!("{:#}", json!({ "parts": parts })) } else { bundle(&parts) };
    let bundle_chars = bundle_text.chars().count();
    if bundle_chars > max_chars {
        let message = format!(
            "composed bundle exceeds maximum size: {bundle_chars} chars (max {max_chars}); compose fewer \
             capsules, or only some sections"
        );
        return Err(
            Error::new(COMPOSE_TOO_LARGE, message).with_details(errors::sizes(max_chars, bundle_chars))
        );
    }
    Ok(CapsuleBundle { bundle_text, bundle_chars, parts_count: parts.len(), stored: None })
}
