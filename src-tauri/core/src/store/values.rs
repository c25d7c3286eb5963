//! Cells, between JSON and SQLite.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rusqlite::types::{self, ValueRef};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(rename = "StoreRows")]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Rows {
    pub fn into_objects(self) -> Vec<Value> {
        self.rows.into_iter().map(|row| self.columns.iter().cloned().zip(row).collect()).collect()
    }

    pub(super) fn into_first_cell(self) -> Option<Value> {
        self.rows.into_iter().next()?.into_iter().next()
    }
}

pub fn to_sql(value: &Value) -> types::Value {
    match value {
        Value::Null => types::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Into::into),
        Value::String(text) => text.clone().into(),
        structured => structured.to_string().into(),
    }
}

pub fn to_json(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            str::from_utf8(bytes).map_or_else(|_| BASE64_STANDARD.encode(bytes).into(), Value::from)
        }
    }
}

/// A name as an SQL identifier. Unlike double quotes, backticks never fall back to meaning a string.
pub fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
