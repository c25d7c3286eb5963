//! A cap's `config` table, and the values in it that are secrets.

use serde_json::Value;

use super::Store;
use super::request::NewColumn;
use crate::Result;

pub const TABLE: &str = "config";

/// Stands for a secret in a row that is shown.
pub const MASK: &str = "[secret]";

/// A shorter secret is masked only as a whole cell, since it would also match parts of ordinary words.
const SHORTEST_WITHIN_TEXT: usize = 8;

impl Store {
    pub fn secrets(&self) -> Result<Vec<String>> {
        let entries = self.config()?.into_iter();
        Ok(entries
            .filter(|(key, value)| names_a_secret(key) && !value.is_empty())
            .map(|(_, value)| value)
            .collect())
    }

    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        let column = |name: &str, unique| NewColumn {
            name: name.into(),
            r#type: "TEXT".into(),
            unique,
            ..NewColumn::default()
        };
        self.write(|| {
            self.create_table(TABLE, &[column("key", true), column("value", false)])?;
            let table = self.table(TABLE)?;
            // The cap's own table may lack UNIQUE, so the row is found by hand.
            let find = format!("SELECT id FROM {} WHERE key = ? ORDER BY id DESC", table.sql);
            let id = self.db.select(&find, &[key.to_owned().into()], 1)?.into_first_cell();
            let request =
                serde_json::json!({ "action": "upsert", "data": { "id": id, "key": key, "value": value } });
            self.upsert(&table, &serde_json::from_value(request)?).map(drop)
        })
    }

    /// Whether the person or an agent has marked the cap's `setup` action as done.
    pub fn is_set_up(&self) -> Result<bool> {
        let marks = ["_setup_complete".to_owned(), format!("{}_setup_complete", self.at.cap)];
        Ok(self.config()?.iter().any(|(key, _)| marks.contains(key)))
    }

    /// Replaces the secrets, however deep in `shown`, and counts them.
    pub fn mask<'v>(&self, shown: impl IntoIterator<Item = &'v mut Value>) -> Result<usize> {
        let mut secrets = self.secrets()?;
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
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
        // A row's id is never the secret, even where the two are equal.
        Value::Object(fields) => {
            fields.iter_mut().filter(|(name, _)| *name != "id").map(|(_, field)| mask(field, secrets)).sum()
        }
        Value::Null | Value::Bool(_) => 0,
        Value::String(_) | Value::Number(_) => {
            let mut text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let mut count = 0;
            for secret in secrets {
                if text == *secret || (secret.len() >= SHORTEST_WITHIN_TEXT && text.contains(secret)) {
                    (text, count) = (text.replace(secret, MASK), count + 1);
                }
            }
            if count > 0 {
                *value = text.into();
            }
            count
        }
    }
}

pub(super) fn names_a_secret(key: &str) -> bool {
    let key = key.to_lowercase().replace("tokens", "");
    let mut words = key.split(|sign: char| !sign.is_alphabetic());
    ["token", "secret", "passw", "passphrase"].iter().any(|part| key.contains(part))
        || words.any(|word| word.ends_with("key") || matches!(word, "keys" | "pass" | "pwd"))
}
