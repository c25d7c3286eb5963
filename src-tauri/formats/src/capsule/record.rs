//! A capsule's fields, and its line in Moss's JSONL export format.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{estimate_tokens, filled, normalise};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capsule {
    pub id: String,
    pub workspace: String,
    pub name: Option<String>,
    pub title: Option<String>,
    pub text: String,
    pub tags: Vec<String>,
    pub source: Option<String>,
    pub run_id: Option<String>,
    pub phase: Option<String>,
    pub role: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub deleted_at: Option<i64>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct BadRecord {
    pub code: &'static str,
    pub id: Option<String>,
    pub message: String,
}

/// The stored fields of a line. Normalised forms and counts are recomputed, so they are not read.
#[derive(Deserialize)]
struct Line {
    #[serde(rename = "_moss_export")]
    is_header: Option<bool>,
    id: Option<String>,
    workspace_raw: Option<String>,
    name_raw: Option<String>,
    title: Option<String>,
    capsule_text: Option<String>,
    tags: Option<Vec<String>>,
    source: Option<String>,
    run_id: Option<String>,
    phase: Option<String>,
    role: Option<String>,
    created_at: Option<i64>,
    updated_at: Option<i64>,
    deleted_at: Option<i64>,
}

pub fn export_header(exported_at: i64) -> Value {
    json!({ "_moss_export": true, "schema_version": "1.0", "exported_at": exported_at })
}

impl Capsule {
    pub fn workspace_norm(&self) -> String {
        normalise(&self.workspace)
    }

    pub fn name_norm(&self) -> Option<String> {
        self.name.as_deref().map(normalise)
    }

    pub fn display_name(&self) -> &str {
        [&self.title, &self.name]
            .into_iter()
            .flatten()
            .find(|name| !name.trim().is_empty())
            .unwrap_or(&self.id)
    }

    pub fn to_record(&self) -> Value {
        json!({
            "id": self.id,
            "workspace_raw": self.workspace,
            "workspace_norm": self.workspace_norm(),
            "name_raw": self.name,
            "name_norm": self.name_norm(),
            "title": self.title,
            "capsule_text": self.text,
            "capsule_chars": self.text.chars().count(),
            "tokens_estimate": estimate_tokens(&self.text),
            "tags": (!self.tags.is_empty()).then_some(&self.tags),
            "source": self.source,
            "run_id": self.run_id,
            "phase": self.phase,
            "role": self.role,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "deleted_at": self.deleted_at,
        })
    }

    /// Reads one line of an export. The header gives `None`.
    pub fn from_record(line: &[u8]) -> Result<Option<Self>, BadRecord> {
        let line: Line = serde_json::from_slice(line).map_err(|error| BadRecord {
            code: "PARSE_ERROR",
            id: None,
            message: format!(
                "invalid JSON: {}; each line must be one capsule as a JSON object",
                error.to_string().replace("at line 1 column", "at column")
            ),
        })?;
        if line.is_header == Some(true) {
            return Ok(None);
        }
        let trimmed = |value: &Option<String>| filled(value.as_deref()).map(str::to_owned);
        let unless_blank = |value: Option<String>| value.filter(|value| !value.trim().is_empty());
        let id = trimmed(&line.id);
        let missing = |field: &str| BadRecord {
            code: "INVALID_RECORD",
            id: id.clone(),
            message: format!("missing or empty {field} field; add it or remove the line"),
        };
        Ok(Some(Self {
            id: id.clone().ok_or_else(|| missing("id"))?,
            workspace: unless_blank(line.workspace_raw).ok_or_else(|| missing("workspace_raw"))?,
            text: line.capsule_text.filter(|text| !text.is_empty()).ok_or_else(|| missing("capsule_text"))?,
            name: unless_blank(line.name_raw),
            title: line.title,
            tags: line.tags.unwrap_or_default(),
            source: line.source,
            run_id: trimmed(&line.run_id),
            phase: trimmed(&line.phase),
            role: trimmed(&line.role),
            created_at: line.created_at.unwrap_or_default(),
            updated_at: line.updated_at.unwrap_or_default(),
            deleted_at: line.deleted_at,
        }))
    }
}
