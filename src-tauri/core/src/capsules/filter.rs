//! Filters and pages, as SQL conditions with bound values.

use capdeck_formats::capsule::{filled, normalise};
use rusqlite::{Connection, params_from_iter};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

use super::Pagination;
use super::address::{Among, workspace_or_default};
use super::browse::PageSizes;
use crate::Result;
use crate::database::Query;

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct CapsuleRun {
    pub run_id: Option<String>,
    pub phase: Option<String>,
    pub role: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct CapsuleFilter {
    pub workspace: Option<String>,
    pub tag: Option<String>,
    pub name_prefix: Option<String>,
    #[serde(flatten)]
    pub run: CapsuleRun,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields, rename = "CapsulePage")]
pub struct Page {
    pub limit: Option<i64>,
    pub offset: Option<i64>,
}

impl Page {
    pub(super) fn of(self, total: i64, (default_limit, max_limit): PageSizes) -> Pagination {
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(default_limit).min(max_limit);
        let offset = self.offset.unwrap_or(0).max(0);
        Pagination { limit, offset, has_more: offset.saturating_add(limit) < total, total }
    }
}

impl CapsuleFilter {
    /// `list` and `latest` read one workspace, the default one unless told otherwise.
    pub(super) fn in_workspace(workspace: Option<&str>, run: CapsuleRun) -> Self {
        Self { workspace: Some(workspace_or_default(workspace)), run, ..Self::default() }
    }

    /// The filters that are not blank, in the form in which they are compared.
    pub(super) fn given(&self) -> Vec<(&'static str, String)> {
        let normalised = |value: &Option<String>| filled(value.as_deref()).map(normalise);
        let exact = |value: &Option<String>| filled(value.as_deref()).map(str::to_owned);
        let all = [
            ("workspace", normalised(&self.workspace)),
            ("tag", exact(&self.tag)),
            ("name_prefix", normalised(&self.name_prefix)),
            ("run_id", exact(&self.run.run_id)),
            ("phase", exact(&self.run.phase)),
            ("role", exact(&self.run.role)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    pub(super) fn select(&self, among: Among) -> Selection {
        let condition = match among {
            Among::Active => "deleted_at IS NULL",
            Among::All => "true",
            Among::Deleted => "deleted_at IS NOT NULL",
        };
        let mut selection = Selection { tables: "capsules", condition: condition.into(), values: Vec::new() };
        // A run is far narrower than a phase or a role, so `+` keeps SQLite off their indexes.
        let in_run = if filled(self.run.run_id.as_deref()).is_some() { "+" } else { "" };
        for (name, value) in self.given() {
            let condition = match name {
                "workspace" => "workspace_norm = ?".into(),
                "tag" => {
                    "EXISTS (SELECT 1 FROM capsule_tags t WHERE t.key = capsules.key AND tag = ?)".into()
                }
                "name_prefix" => "instr(name_norm, ?) = 1".into(),
                "run_id" => "run_id = ?".into(),
                _ => format!("{in_run}{name} = ?"),
            };
            selection = selection.and(&condition, value);
        }
        selection
    }
}

pub(super) struct Selection {
    pub tables: &'static str,
    condition: String,
    values: Vec<String>,
}

impl Selection {
    pub fn and(mut self, condition: &str, value: String) -> Self {
        self.condition = format!("{} AND {condition}", self.condition);
        self.values.push(value);
        self
    }

    pub fn count(&self, db: &Connection) -> Result<i64> {
        Ok(self.numbers(db, "count(*)", "")?.pop().unwrap_or_default())
    }

    pub fn keys(&self, db: &Connection, order: &str) -> Result<Vec<i64>> {
        self.numbers(db, "capsules.key", &format!("ORDER BY {order}"))
    }

    fn numbers(&self, db: &Connection, column: &str, tail: &str) -> Result<Vec<i64>> {
        let sql = format!("SELECT {column} FROM {} WHERE {} {tail}", self.tables, self.condition);
        db.all(&sql, params_from_iter(&self.values), |row| row.get(0))
    }
}
