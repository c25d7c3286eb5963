//! What every kind of capability parses into, so that the core is written once.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::cap::Cap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definition {
    pub name: String,
    pub description: String,
    /// Markdown: a skill's body, or a cap's purpose.
    pub body: String,
    pub triggers: Vec<String>,
    pub tools: Vec<Tool>,
    pub patterns: Vec<Pattern>,
    /// Capabilities or programs that must be present before a tool runs.
    pub requires: Vec<String>,
    /// Package names by package manager.
    pub packages: BTreeMap<String, String>,
    /// Hosts that it asks for. Only the person grants them.
    pub hosts: Vec<String>,
    /// Other frontmatter, shown but not acted on.
    pub notes: Map<String, Value>,
    pub warnings: Vec<String>,
    /// The parts that only a cap has.
    pub cap: Option<Cap>,
    /// The parts that only a Lua plugin has.
    pub lua: Option<crate::lua::Plugin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The JSON Schema that a model sees. Always an object schema.
    pub schema: Value,
    /// The arguments whose absence is an error; the schema may ask a model for more.
    pub required: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Pattern {
    /// A JavaScript regular expression, matched ignoring case.
    pub pattern: String,
    pub level: Level,
    pub reason: Option<String>,
}

impl Pattern {
    /// Compiling recurses once per alternative, so a long pattern could overflow this process's stack.
    /// Such a one is left to the helper process that matches it.
    const LONGEST_CHECKED: usize = 1000;

    pub fn error(&self) -> Option<String> {
        let short = Some(&self.pattern).filter(|pattern| pattern.len() <= Self::LONGEST_CHECKED)?;
        regress::Regex::with_flags(short, "i").err().map(|error| error.to_string())
    }

    pub fn compiles(&self) -> bool {
        self.error().is_none()
    }
}

/// Ordered from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warn,
    Confirm,
    Block,
}

/// Why a file is refused, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub cause: String,
    pub fix: String,
    /// Counted from 1 in the whole file.
    pub line: Option<usize>,
}

impl Problem {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into(), line: None }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The whole message: file, line, cause and fix.
    pub fn in_file(&self, file: impl fmt::Display) -> String {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        format!("{file}{line}: {}\nFix: {}", self.cause, self.fix)
    }
}
