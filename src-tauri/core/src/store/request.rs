//! The parameters of `cap_store`. Structured ones come as values or as JSON text.

use capdeck_formats::cap::{NAME_RULE, is_name, sql};
use rusqlite::types;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::values;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
#[ts(rename = "StoreAction")]
pub enum Action {
    CreateTable,
    Upsert,
    Query,
    Delete,
    ListTables,
    ClaimAndRead,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct StoreRequest {
    /// The cap that owns the table.
    pub capability: Option<String>,
    pub action: Action,
    /// The short name, without `cap_<name>__`.
    pub table: Option<String>,
    /// create_table: [{name, type: TEXT|INTEGER|REAL|BLOB, unique?, not_null?}]. id, created_at and updated_at are added.
    pub columns: Option<Value>,
    /// upsert: the row. It replaces the given columns of the row with the same id or UNIQUE value, or is inserted.
    pub data: Option<Value>,
    /// An SQL condition with `?` placeholders. delete needs one; `1=1` matches all.
    pub r#where: Option<String>,
    /// The values of the placeholders, as an array.
    pub args: Option<Value>,
    /// `column [ASC|DESC], …`. query starts at the newest row, claim_and_read at the oldest.
    pub order: Option<String>,
    /// query: a number, 100 unless given and at most 1000.
    pub limit: Option<Value>,
    /// query: the number of rows to skip.
    pub offset: Option<Value>,
    /// claim_and_read: the columns to change in the first match.
    pub set: Option<Value>,
    /// claim_and_read: the columns to return, as an array.
    pub returning: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewColumn {
    pub name: String,
    pub r#type: String,
    pub unique: bool,
    pub not_null: bool,
    pub primary_key: bool,
}

/// A WHERE clause that cannot reach out of its brackets, with its values.
pub struct Condition {
    pub sql: String,
    pub args: Vec<types::Value>,
}

impl Action {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Query | Self::ListTables)
    }
}

impl StoreRequest {
    pub(super) fn columns(&self) -> Result<Vec<NewColumn>> {
        required("columns", &self.columns, r#"[{"name":"title","type":"TEXT"}]"#)
    }

    pub(super) fn data(&self) -> Result<Map<String, Value>> {
        required("data", &self.data, r#"{"title":"Hello"}"#)
    }

    pub(super) fn set(&self) -> Result<Map<String, Value>> {
        required("set", &self.set, r#"{"claimed":1}"#)
    }

    pub(super) fn returning(&self) -> Result<Vec<String>> {
        Ok(structured("returning", &self.returning, r#"["id","title"]"#)?.unwrap_or_default())
    }

    pub(super) fn limit(&self) -> Result<usize> {
        let limit: Option<f64> = structured("limit", &self.limit, "100")?;
        Ok(limit.filter(|limit| *limit >= 1.0).map_or(100, |limit| limit.min(1000.0) as usize))
    }

    pub(super) fn offset(&self) -> Result<u32> {
        Ok(structured::<f64>("offset", &self.offset, "100")?.unwrap_or(0.0) as u32)
    }

    /// `None` when `where` is absent or empty.
    pub(super) fn condition(&self) -> Result<Option<Condition>> {
        let clause = self.r#where.as_deref().unwrap_or_default();
        let tokens = sql::tokens(clause);
        let depth = tokens.iter().try_fold(0_usize, |depth, token| match token.text {
            "(" => Some(depth + 1),
            ")" => depth.checked_sub(1),
            ";" => None,
            _ => Some(depth),
        });
        if depth != Some(0) {
            return Err(Error::invalid(
                "`where` must be one condition, with its brackets paired and no `;`.",
            ));
        }
        let args = arguments(&self.args)?;
        Ok((!tokens.is_empty()).then(|| Condition { sql: format!("({clause}\n)"), args }))
    }
}

/// The values for a statement's placeholders.
pub fn arguments(args: &Option<Value>) -> Result<Vec<types::Value>> {
    let args: Option<Vec<Value>> = structured("args", args, r#"["text", 1]"#)?;
    Ok(args.iter().flatten().map(values::to_sql).collect())
}

pub fn require_name(what: &str, name: &str) -> Result<()> {
    match name {
        "" => Err(Error::invalid(format!("The {what} name is required."))),
        _ if is_name(name) => Ok(()),
        _ => Err(Error::invalid(format!("invalid {what} name \"{name}\": use {NAME_RULE}"))),
    }
}

fn required<T: DeserializeOwned>(key: &str, value: &Option<Value>, example: &str) -> Result<T> {
    structured(key, value, example)?
        .ok_or_else(|| Error::invalid(format!("`{key}` is required, as in {example}.")))
}

/// A parameter that may come as a value or as JSON text; `None` if it is absent, null or blank.
pub fn structured<T: DeserializeOwned>(key: &str, value: &Option<Value>, example: &str) -> Result<Option<T>> {
    let parsed = match value {
        None => return Ok(None),
        Some(Value::String(text)) if text.trim().is_empty() => return Ok(None),
        Some(Value::String(text)) => serde_json::from_str(text),
        Some(value) => Option::<T>::deserialize(value),
    };
    parsed.map_err(|error| Error::invalid(format!("`{key}` should look like {example}: {error}")))
}
