//! Wolffish's `config.json`: which capabilities are off, and the variables that all of them could read there.

use std::path::Path;

use capdeck_formats::frontmatter::scalar;
use capdeck_formats::slug::name_key;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::access::{AccessOverview, SetSecret, secrets};
use crate::commands::Nothing;
use crate::database::Query;
use crate::library::{Entry, Id};
use crate::{Error, Result, Session};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    disabled_capabilities: Option<Vec<String>>,
    variables: Option<Vec<Value>>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Variable {
    pub key: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct AssignVariable {
    pub name: String,
    pub key: String,
}

fn keeper() -> Id {
    Id::apart("adopted", "variables")
}

pub(super) fn bring(session: &Session, folder: &Path, entries: &[Entry]) -> Result<Vec<String>> {
    let deck = &session.deck;
    let workspace = folder.ancestors().nth(2).filter(|_| folder.ends_with("brain/cerebellum"));
    let file = workspace.map(|workspace| workspace.join("config.json")).unwrap_or_default();
    let Some(config) = super::read_json::<Config>(&file)? else { return Ok(Vec::new()) };
    let disabled: Vec<String> =
        config.disabled_capabilities.iter().flatten().map(|name| name_key(name)).collect();
    let mut off = Vec::new();
    deck.records.write(|db| {
        for entry in entries.iter().filter(|entry| disabled.contains(&name_key(&entry.name))) {
            if db.run("INSERT OR IGNORE INTO switches VALUES (?, false, true)", [&entry.id])? > 0 {
                off.push(entry.name.as_str());
            }
        }
        Ok(())
    })?;
    let mut keys = Vec::new();
    for variable in config.variables.iter().flatten() {
        let value = scalar(&variable["value"]).filter(|value| !value.is_empty());
        if let Some((name, value)) = variable["name"].as_str().zip(value) {
            // There a name is free text; here it becomes an environment variable.
            let key = name.trim().replace(|sign: char| !sign.is_ascii_alphanumeric(), "_");
            let mut key =
                if key.starts_with(char::is_numeric) || key.is_empty() { format!("_{key}") } else { key };
            while keys.contains(&key) {
                key.push('_');
            }
            secrets::set(deck, &keeper(), &key, &value, None)?;
            keys.push(key);
        }
    }
    let notes = [
        (!off.is_empty()).then(|| format!("Off, as in Wolffish: {}.", off.join(", "))),
        (!keys.is_empty()).then(|| {
            format!("Wolffish's variables are kept as secrets for you to assign: {}.", keys.join(", "))
        }),
    ];
    Ok(notes.into_iter().flatten().collect())
}

pub(super) fn variables(session: &Session, _: Nothing) -> Result<Vec<String>> {
    Ok(secrets::list(&session.deck, &keeper())?.into_iter().map(|secret| secret.key).collect())
}

fn unknown(key: &str) -> Error {
    Error::not_found(format!("No adopted variable is named {key}. `capdeck variable list` shows them."))
}

pub(super) fn assign(
    session: &Session,
    AssignVariable { name, key }: AssignVariable,
) -> Result<AccessOverview> {
    let value = secrets::values(&session.deck, &keeper())?.remove(&key).ok_or_else(|| unknown(&key))?;
    session.set_secret(SetSecret { name, key, value })
}

pub(super) fn forget(session: &Session, Variable { key }: Variable) -> Result<Vec<String>> {
    if !secrets::remove(&session.deck, &keeper(), Some(&key))? {
        return Err(unknown(&key));
    }
    variables(session, Nothing {})
}
