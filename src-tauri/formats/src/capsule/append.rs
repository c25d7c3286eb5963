//! Adds content to one section and leaves the rest of the text as it was.

use std::fmt;

use serde_json::Value;

use super::sections::{Form, Section, find, missing_sections, sections};

#[derive(Debug, PartialEq, Eq)]
pub struct Appended {
    pub text: String,
    /// The heading line, label or key that matched.
    pub section_hit: String,
    /// The section held only a placeholder, which the content replaced.
    pub replaced: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum AppendError {
    NoSections,
    UnknownSection { asked: String, available: Vec<String> },
    NotText(String),
    HidesSections,
}

impl fmt::Display for AppendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSections => {
                write!(
                    f,
                    "no sections found in this capsule; update its text to add a heading such as `## Status`"
                )
            }
            Self::UnknownSection { asked, available } => {
                write!(f, "section {asked:?} not found; available: {}", available.join(", "))
            }
            Self::NotText(key) => {
                write!(f, "{key:?} holds neither text nor a list; update the whole text instead")
            }
            Self::HidesSections => {
                write!(
                    f,
                    "the content has an unmatched code fence, which would hide other sections; close it"
                )
            }
        }
    }
}

pub fn append(text: &str, section: &str, content: &str) -> Result<Appended, AppendError> {
    let found = sections(text);
    if found.is_empty() {
        return Err(AppendError::NoSections);
    }
    let target = find(&found, section).ok_or_else(|| AppendError::UnknownSection {
        asked: section.trim().to_owned(),
        available: found.iter().map(|section| section.name.clone()).collect(),
    })?;
    let content = content.trim_end_matches(['\r', '\n']);
    let replaced = target.is_placeholder(text);
    let (body, section_hit) = match target.form {
        Form::Key => (json_body(text, target, content, replaced)?, target.name.clone()),
        _ => (line_body(text, target, content, replaced), text[target.head.clone()].to_owned()),
    };
    let appended = [&text[..target.body.start], &body, &text[target.body.end..]].concat();
    if missing_sections(&appended).len() > missing_sections(text).len() {
        return Err(AppendError::HidesSections);
    }
    Ok(Appended { text: appended, section_hit, replaced })
}

fn line_body(text: &str, target: &Section, content: &str, replaced: bool) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let fits_behind_label = content.starts_with(char::is_alphanumeric) && !content.contains('\n');
    let lead = if !replaced {
        [text[target.body.clone()].trim_end(), newline, newline].concat()
    } else if text[..target.body.start].ends_with('\n') {
        String::new()
    } else if target.form == Form::Label && fits_behind_label {
        " ".to_owned()
    } else {
        newline.to_owned()
    };
    let gap = if target.body.end < text.len() { newline } else { "" };
    [&lead, content, newline, gap].concat()
}

fn json_body(text: &str, target: &Section, content: &str, replaced: bool) -> Result<String, AppendError> {
    let old = &text[target.body.clone()];
    let quoted = Value::from(content).to_string();
    match (old.as_bytes()[0], replaced) {
        (b'[', true) => Ok(format!("[{quoted}]")),
        (_, true) => Ok(quoted),
        (b'[', false) => {
            let items = old[..old.len() - 1].trim_end();
            Ok(format!("{items}, {quoted}{}", &old[items.len()..]))
        }
        _ => match serde_json::from_str::<String>(old) {
            Ok(old) => Ok(Value::from(format!("{}\n\n{content}", old.trim_end())).to_string()),
            Err(_) => Err(AppendError::NotText(target.name.clone())),
        },
    }
}
