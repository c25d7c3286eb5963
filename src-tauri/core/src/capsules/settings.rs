//! The `[capsules]` table of `config.toml`. No project file can change it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::Config;
use crate::{Result, Session};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct CapsuleSettings {
    pub max_chars: usize,
    pub max_import_bytes: u64,
    /// Folders, besides `exports`, that agents may export to and import from.
    pub allowed_paths: Vec<String>,
    pub allow_unsafe_paths: bool,
    /// Tools that MCP does not offer. `capsule` stands for all of them.
    pub disabled_tools: Vec<String>,
    pub offer_moss: bool,
}

impl Default for CapsuleSettings {
    fn default() -> Self {
        Self {
            max_chars: 12_000,
            max_import_bytes: 25 << 20,
            allowed_paths: Vec::new(),
            allow_unsafe_paths: false,
            disabled_tools: Vec::new(),
            offer_moss: true,
        }
    }
}

impl CapsuleSettings {
    pub fn load(session: &Session) -> Result<Self> {
        Ok(Config::load(&session.deck.home)?.capsules)
    }

    pub fn offers(&self, tool: &str) -> bool {
        let is_disabled =
            self.disabled_tools.iter().any(|disabled| disabled == tool || disabled == "capsule");
        !(is_disabled && super::is_tool(tool))
    }
}
