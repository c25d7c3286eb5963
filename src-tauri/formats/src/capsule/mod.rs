//! Capsule text: its sections, its measures, the export format, and search queries.

mod append;
mod compose;
mod query;
mod reading;
mod record;
mod sections;
mod snippet;

pub use append::{AppendError, Appended, append};
pub use compose::{Part, bundle, pick_sections};
pub use query::Query;
pub use reading::as_markdown;
pub use record::{BadRecord, Capsule, export_header};
pub use sections::{REQUIRED, Section, missing_sections, sections, template};
pub use snippet::{Highlighter, snippet_runs};

/// The form in which workspaces and names are compared.
pub fn normalise(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Trimmed, with blank meaning unset.
pub fn filled(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// Thirteen tokens to ten words, rounded up.
pub fn estimate_tokens(text: &str) -> usize {
    (text.split_whitespace().count() * 13).div_ceil(10)
}

#[cfg(test)]
mod tests;
