//! `config.toml`. Writes change one key and keep everything else as the person typed it.

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Value};
use ts_rs::TS;

use crate::home::Home;
use crate::signals::{self, Topic};
use crate::{Error, Result, files};

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Config {
    /// Unset means yes; see [`Self::reviews_agent_changes`].
    pub review_agent_changes: Option<bool>,
    /// The person's own, by id.
    pub agents: std::collections::BTreeMap<String, crate::agents::CustomAgent>,
    /// Agents may learn to write Lua plugins, and propose them.
    pub self_improvement: bool,
    pub permissions: Vec<crate::lua::PermissionRule>,
    pub run: RunLimits,
    pub activity: ActivityLimits,
    pub model: crate::model::ModelConfig,
    pub capsules: crate::capsules::CapsuleSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RunLimits {
    /// For one call of a skill's or Lua plugin's tool.
    pub timeout_seconds: u32,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self { timeout_seconds: 120 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ActivityLimits {
    pub keep_days: u32,
    pub keep_records: u32,
}

impl Default for ActivityLimits {
    fn default() -> Self {
        Self { keep_days: 30, keep_records: 50_000 }
    }
}

impl Config {
    /// Whether an agent's change waits as a proposal.
    pub fn reviews_agent_changes(&self) -> bool {
        self.review_agent_changes != Some(false)
    }

    pub fn load(home: &Home) -> Result<Self> {
        toml_edit::de::from_str(&read(home)?).map_err(|error| unreadable(home, error))
    }

    /// Sets the value at a path such as `["model", "url"]`, or removes it.
    pub fn set(home: &Home, path: &[&str], value: Option<Value>) -> Result<()> {
        let _lock = home.lock("config")?;
        let mut document: DocumentMut = read(home)?.parse().map_err(|error| unreadable(home, error))?;
        let mut item = document.as_item_mut();
        for key in path {
            let table = item.or_insert(toml_edit::table()).as_table_like_mut();
            let table = table.ok_or_else(|| unreadable(home, format_args!("`{key}` must be in a table")))?;
            item = table.entry(key).or_insert(Item::None);
        }
        *item = value.map_or(Item::None, |mut value| {
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            Item::Value(value)
        });
        files::write_atomically(&home.config(), document.to_string().as_bytes())?;
        signals::announce(home, Topic::Settings);
        Ok(())
    }
}

fn read(home: &Home) -> Result<String> {
    match fs_err::read(home.config()) {
        Ok(bytes) => capdeck_formats::text::decode(&bytes)
            .map_err(|problem| Error::invalid(problem.in_file(home.config().display()))),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error.into()),
    }
}

fn unreadable(home: &Home, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "{}: {cause}\nFix: correct that line, or delete it to use the default.",
        home.config().display()
    ))
}
