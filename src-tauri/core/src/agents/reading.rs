//! A SKILL.md as an agent meets it in a folder, and why the agent would pass over it.

use std::path::Path;

use capdeck_formats::{frontmatter, text};
use serde::Serialize;
use ts_rs::TS;

use super::table::Agent;
use crate::library::limits::MAX_DEFINITION_BYTES;

/// The Agent Skills specification's limit.
pub(super) const LONGEST_DESCRIPTION: usize = 1024;

pub(super) struct SkillFile {
    pub name_length: usize,
    pub description_length: usize,
    /// Its frontmatter is valid only with values quoted.
    needs_quotes: bool,
    has_odd_name: bool,
    /// As in `argument-hint: [optional: date]`, which YAML reads as a map in a list.
    has_nested_hint: bool,
    is_link: bool,
    unreadable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Remedy {
    /// `fix_skill` rewrites the file.
    Rewrite,
    Link,
    Enable,
}

pub(super) struct Objection {
    pub reason: String,
    pub remedy: Option<Remedy>,
}

impl SkillFile {
    /// `None` for a folder without a SKILL.md, spelt just so.
    pub fn read(folder: &Path) -> Option<Self> {
        let path = folder.join("SKILL.md");
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_DEFINITION_BYTES)?;
        let text = text::decode(&std::fs::read(&path).ok()?);
        let document = text.as_ref().map_err(Clone::clone).and_then(|text| frontmatter::parse(text));
        // JavaScript's measure, since that is what the agents apply.
        let length = |key| Some(document.as_ref().ok()?.text(key)?.encode_utf16().count());
        let name = document.as_ref().ok().and_then(|document| document.text("name"));
        let hint = document.as_ref().ok().and_then(|document| document.fields.get("argument-hint"));
        let is_plain = |name: &str| {
            name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.: ".contains(letter))
        };
        Some(Self {
            has_odd_name: name.is_some_and(|name| !is_plain(&name)),
            has_nested_hint: hint.is_some_and(|hint| !hint.is_null() && frontmatter::list(hint).is_none()),
            name_length: length("name").unwrap_or_default(),
            description_length: length("description").unwrap_or_default(),
            needs_quotes: document.as_ref().is_ok_and(|document| !document.warnings.is_empty()),
            is_link: path.is_symlink(),
            unreadable: document.err().map(|problem| problem.cause),
        })
    }

    pub fn objection(&self, agent: &Agent) -> Option<Objection> {
        let (name, strict) = (&agent.name, agent.listing.is_strict);
        let (reason, remedy) = if let Some(cause) = &self.unreadable {
            (format!("{name} reads the file as it is now, and {cause}."), None)
        } else if strict && self.needs_quotes {
            (
                format!("{name} refuses it: a value in its frontmatter has an unquoted colon."),
                Some(Remedy::Rewrite),
            )
        } else if strict && self.description_length > LONGEST_DESCRIPTION {
            let length = self.description_length;
            (
                format!(
                    "{name} refuses it: its description has {length} characters, and the limit is {LONGEST_DESCRIPTION}."
                ),
                Some(Remedy::Rewrite),
            )
        } else if strict && self.has_odd_name {
            let rule = "starts with an ASCII letter or digit, and has only those, spaces and - _ . :";
            (format!("{name} refuses its name. Give it one that {rule}"), None)
        } else if strict && self.has_nested_hint {
            (format!("{name} refuses it: argument-hint is not text. Put quotes around its value."), None)
        } else if agent.listing.needs_plain_file && self.is_link {
            (format!("{name} passes over a SKILL.md that is itself a link."), Some(Remedy::Rewrite))
        } else {
            return None;
        };
        Some(Objection { reason, remedy })
    }
}
