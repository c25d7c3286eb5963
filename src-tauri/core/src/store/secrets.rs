//! The values in a cap's `config` table that are secrets.

use serde_json::Value;

use super::Store;
use crate::Result;

pub const TABLE: &str = "config";

/// Stands for a secret in a row that is shown.
pub const MASK: &str = "[secret]";

impl Store {
    pub fn secrets(&self) -> Result<Vec<String>> {
        let entries = self.config()?.into_iter();
        Ok(entries
            .filter(|(key, value)| names_a_secret(key) && !value.is_empty())
            .map(|(_, value)| value)
            .collect())
    }

    /// Whether the person or an agent has marked the cap's `setup` action as done.
    pub fn is_set_up(&self) -> Result<bool> {
        let marks = ["_setup_complete".to_owned(), format!("{}_setup_complete", self.at.cap)];
        Ok(self.config()?.iter().any(|(key, _)| marks.contains(key)))
    }

    /// Replaces every text that is one of the secrets, however deep in `shown`, and counts them.
    pub fn mask<'v>(&self, shown: impl IntoIterator<Item = &'v mut Value>) -> Result<usize> {
        let secrets = self.secrets()?;
        Ok(shown.into_iter().map(|value| mask(value, &secrets)).sum())
    }

    fn config(&self) -> Result<Vec<(String, String)>> {
        let Some(table) = self.table(TABLE).ok().filter(|table| table.has("key")) else {
            return Ok(Vec::new());
        };
        let value = if table.has("value") { "CAST(value AS TEXT)" } else { "NULL" };
        let found = self.db.select(&format!("SELECT key, {value} FROM {}", table.sql), &[], usize::MAX)?;
        let text = |cell: &Value| cell.as_str().unwrap_or_default().to_owned();
        Ok(found.rows.iter().map(|row| (text(&row[0]), text(&row[1]))).collect())
    }
}

fn mask(value: &mut Value, secrets: &[String]) -> usize {
    match value {
        Value::Array(items) => items.iter_mut().map(|item| mask(item, secrets)).sum(),
        Value::Object(fields) => fields.values_mut().map(|field| mask(field, secrets)).sum(),
        Value::String(text) if secrets.contains(text) => {
            *text = MASK.into();
            1
        }
        _ => 0,
    }
}

pub(super) fn names_a_secret(key: &str) -> bool {
    let key = key.to_lowercase().replace("tokens", "");
    let mut words = key.split(|sign: char| !sign.is_alphabetic());
    ["token", "secret", "passw", "passphrase"].iter().any(|part| key.contains(part))
        || words.any(|word| word.ends_with("key") || matches!(word, "keys" | "pass" | "pwd"))
}
