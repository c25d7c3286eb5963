//! Joins capsules, or chosen sections of them, into one text.

use serde::Serialize;

use super::sections::{Form, find, missing_sections, sections};

#[derive(Debug, Serialize)]
pub struct Part {
    pub id: String,
    pub workspace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub display_name: String,
    pub text: String,
    pub chars: usize,
}

/// The parts as Markdown, each under its display name.
pub fn bundle(parts: &[Part]) -> String {
    let titled: Vec<String> =
        parts.iter().map(|part| format!("## {}\n\n{}", part.display_name, part.text)).collect();
    titled.join("\n\n---\n\n")
}

/// The named sections in the order asked, without placeholders. Free-form text passes whole.
pub fn pick_sections(text: &str, names: &[String]) -> String {
    let found = sections(text);
    let matched: Vec<_> = names.iter().filter_map(|name| find(&found, name)).collect();
    let has_headings = found.iter().any(|section| matches!(section.form, Form::Heading(_)));
    if matched.is_empty() && !has_headings && !missing_sections(text).is_empty() {
        return text.to_owned();
    }
    let picked: Vec<&str> = matched
        .iter()
        .filter(|section| !section.is_placeholder(text))
        .map(|section| &text[section.head.start..section.body.end])
        .collect();
    if !picked.is_empty() && found[0].form == Form::Key {
        format!("{{\n  {}\n}}", picked.join(",\n  "))
    } else {
        picked.join("\n")
    }
}
