//! The one section parser, behind the six-section check, append and compose.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Each required section's name, followed by the other names it goes by.
pub const REQUIRED: [&[&str]; 6] = [
    &["Objective", "goal", "purpose"],
    &["Current status", "status", "state", "where we are"],
    &["Decisions", "decisions / constraints", "decisions/constraints", "constraints", "choices"],
    &["Next actions", "next steps", "action items", "todo", "tasks"],
    &["Key locations", "locations", "files", "paths", "references"],
    &["Open questions", "open questions / risks", "open questions/risks", "questions", "risks", "unknowns"],
];

const PLACEHOLDERS: [&str; 11] =
    ["", "-", "(empty)", "pending", "(pending)", "none", "(none)", "tbd", "(tbd)", "n/a", "(n/a)"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// `## Name`, with its level.
    Heading(usize),
    /// `Name:` at the start of a line. Every heading outranks it.
    Label,
    /// A top-level key of a JSON object.
    Key,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub(super) form: Form,
    /// Which of [`REQUIRED`] it is.
    pub(super) required: Option<usize>,
    pub(super) head: Range<usize>,
    pub(super) body: Range<usize>,
}

impl Section {
    fn new(name: &str, form: Form, head: Range<usize>, body: Range<usize>) -> Self {
        Self { name: name.to_owned(), form, required: required_index(name), head, body }
    }

    pub(super) fn is_placeholder(&self, text: &str) -> bool {
        let body = &text[self.body.clone()];
        if self.form != Form::Key {
            return is_placeholder(body);
        }
        match serde_json::from_str(body) {
            Ok(Value::String(body)) => is_placeholder(&body),
            Ok(Value::Array(items)) => items.iter().all(|item| item.as_str().is_some_and(is_placeholder)),
            Ok(Value::Null) => true,
            _ => false,
        }
    }
}

/// A new capsule, with every required section and nothing in them.
pub fn template() -> String {
    REQUIRED.map(|names| format!("## {}\n\n", names[0])).join("\n")
}

/// The required sections that the text lacks, in their usual order.
pub fn missing_sections(text: &str) -> Vec<&'static str> {
    let found = sections(text);
    let is_missing = |index: &usize| !found.iter().any(|section| section.required == Some(*index));
    (0..REQUIRED.len()).filter(is_missing).map(|index| REQUIRED[index][0]).collect()
}

pub fn sections(text: &str) -> Vec<Section> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    json_sections(text, start).unwrap_or_else(|| line_sections(text, start))
}

/// The first section of exactly this name, else the first that goes by one of its other names.
pub(super) fn find<'a>(sections: &'a [Section], name: &str) -> Option<&'a Section> {
    let name = name.trim().to_lowercase();
    let exact = sections.iter().find(|section| section.name.to_lowercase() == name);
    exact.or_else(|| {
        let required = required_index(&name)?;
        sections
            .iter()
            .filter(|section| section.required == Some(required))
            .min_by_key(|section| section.form)
    })
}

fn required_index(name: &str) -> Option<usize> {
    REQUIRED.iter().position(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
}

fn is_placeholder(body: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(body.trim()))
}

fn line_sections(text: &str, start: usize) -> Vec<Section> {
    let mut found: Vec<Section> = Vec::new();
    let mut open_fence: Option<(&str, usize)> = None;
    let mut at = start;
    for line in text[start..].split_inclusive('\n') {
        match (fence(line), open_fence) {
            (Some((marks, _)), None) => open_fence = Some((marks, found.len())),
            // Only a closed fence hides headings, so they are dropped when it closes.
            (Some((marks, "")), Some((opening, before))) if marks.starts_with(opening) => {
                found.truncate(before);
                open_fence = None;
            }
            _ => found.extend(heading(line, at).or_else(|| label(line, at))),
        }
        at += line.len();
    }

    // `Status: green` or `### Files` inside a section is just content, when the capsule has that
    // section under a higher heading.
    let highest: [Option<Form>; 6] = std::array::from_fn(|index| {
        found.iter().filter(|section| section.required == Some(index)).map(|section| section.form).min()
    });
    let is_main =
        |section: &Section| section.required.is_some_and(|index| highest[index] == Some(section.form));
    found.retain(|section| section.form != Form::Label || is_main(section));

    let mut open: Vec<usize> = Vec::new();
    for index in 0..found.len() {
        let (form, start, ends_all) = (found[index].form, found[index].head.start, is_main(&found[index]));
        while let Some(outer) = open.pop_if(|outer| ends_all || form <= found[*outer].form) {
            found[outer].body.end = start;
        }
        found[index].body.end = text.len();
        open.push(index);
    }
    found
}

/// A code fence's marks, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let marked = line.trim_start_matches(' ');
    let mark = marked.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = marked.trim_start_matches(mark);
    let marks = &marked[..marked.len() - info.len()];
    let is_fence = line.len() - marked.len() <= 3 && marks.len() >= 3 && !(mark == '`' && info.contains('`'));
    is_fence.then(|| (marks, info.trim()))
}

fn heading(line: &str, at: usize) -> Option<Section> {
    let rest = line.trim_start_matches('#');
    let (level, name) = (line.len() - rest.len(), rest.trim());
    // Without the space, `#123` and `#include` would be headings too.
    let is_marked = rest.starts_with([' ', '\t']) || required_index(name).is_some();
    let end = at + line.len();
    ((1..=6).contains(&level) && is_marked && !name.is_empty())
        .then(|| Section::new(name, Form::Heading(level), at..at + line.trim_end().len(), end..end))
}

fn label(line: &str, at: usize) -> Option<Section> {
    let (name, _) = line.split_once(':')?;
    let end = at + name.len() + 1;
    required_index(name.trim_end()).map(|_| Section::new(name.trim_end(), Form::Label, at..end, end..end))
}

/// Finds where each value lies, so that an append leaves every other byte as it was written.
fn json_sections(text: &str, start: usize) -> Option<Vec<Section>> {
    let count = serde_json::from_str::<Map<String, Value>>(&text[start..]).ok()?.len();
    let mut found = Vec::with_capacity(count);
    let mut at = start;
    while let Some((name, head)) = json_item::<String>(text, at) {
        let (_, body) = json_item::<Value>(text, head.end)?;
        at = body.end;
        found.push(Section::new(&name, Form::Key, head, body));
    }
    Some(found)
}

/// The key or value behind the next `{`, `:` or `,`.
fn json_item<T: DeserializeOwned>(text: &str, at: usize) -> Option<(T, Range<usize>)> {
    let rest = text[at..].trim_start().strip_prefix(['{', ':', ','])?.trim_start();
    let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
    let item = stream.next()?.ok()?;
    let start = text.len() - rest.len();
    Some((item, start..start + stream.byte_offset()))
}
