//! The shapes in which capsules leave the core.

use serde::Serialize;
use ts_rs::TS;

use super::rows::Stored;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct CapsuleSummary {
    pub id: String,
    pub workspace: String,
    pub workspace_norm: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_norm: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Only where it was asked for; never in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capsule_text: Option<String>,
    pub capsule_chars: u32,
    pub tokens_estimate: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<i64>,
    pub revision: u32,
    pub fetch_key: FetchKey,
    /// In search results: escaped HTML, with `<b>` round the matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(untagged)]
pub enum FetchKey {
    Named { moss_capsule: String, moss_workspace: String },
    Unnamed { moss_id: String },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleSaved {
    pub id: String,
    pub fetch_key: FetchKey,
    pub revision: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleList {
    pub items: Vec<CapsuleSummary>,
    pub pagination: Pagination,
    pub sort: &'static str,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Pagination {
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub total: i64,
}

impl Stored {
    pub fn fetch_key(&self) -> FetchKey {
        match self.capsule.name.clone() {
            Some(moss_capsule) => {
                FetchKey::Named { moss_capsule, moss_workspace: self.capsule.workspace.clone() }
            }
            None => FetchKey::Unnamed { moss_id: self.capsule.id.clone() },
        }
    }

    pub fn saved(self) -> CapsuleSaved {
        CapsuleSaved { fetch_key: self.fetch_key(), id: self.capsule.id, revision: self.revision }
    }

    pub fn summary(self, with_text: bool) -> CapsuleSummary {
        let fetch_key = self.fetch_key();
        let capsule = self.capsule;
        CapsuleSummary {
            workspace_norm: capsule.workspace_norm(),
            name_norm: capsule.name_norm(),
            id: capsule.id,
            workspace: capsule.workspace,
            name: capsule.name,
            title: capsule.title,
            capsule_text: with_text.then_some(capsule.text),
            capsule_chars: self.chars,
            tokens_estimate: self.tokens,
            tags: Some(capsule.tags).filter(|tags| !tags.is_empty()),
            source: capsule.source,
            run_id: capsule.run_id,
            phase: capsule.phase,
            role: capsule.role,
            created_at: capsule.created_at,
            updated_at: capsule.updated_at,
            deleted_at: capsule.deleted_at,
            revision: self.revision,
            fetch_key,
            snippet: None,
        }
    }
}

/// "1 capsule", "2 capsules".
pub(super) fn counted(count: usize) -> String {
    format!("{count} capsule{}", if count == 1 { "" } else { "s" })
}
