//! Splits a Markdown file into its YAML block and its body, keeping line numbers for messages.

mod colons;
mod edit;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};
use serde_saphyr::{MessageFormatter, NonFiniteFloatPolicy, Options, UserMessageFormatter};

pub use self::edit::set;
use crate::Problem;

const NO_BREAK_SPACE: char = '\u{a0}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split<'a> {
    pub yaml: &'a str,
    /// The file's line on which the YAML starts.
    pub yaml_line: usize,
    pub body: &'a str,
    /// The file's line on which the body starts.
    pub body_line: usize,
}

#[derive(Clone, Debug)]
pub struct Document<'a> {
    pub split: Split<'a>,
    /// In the order of the file.
    pub fields: Map<String, Value>,
    pub warnings: Vec<String>,
}

/// Finds the block between two `---` lines. Blank lines may come before it.
pub fn split(text: &str) -> Result<Split<'_>, Problem> {
    let text = text.trim_start_matches('\u{feff}');
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').zip(1..).map(|(line, number)| {
        end += line.len();
        (line.trim_end(), number, end - line.len()..end)
    });
    let Some(("---", opened_at, opening)) = lines.find(|(line, ..)| !line.is_empty()) else {
        return Err(missing(text).at(1));
    };
    let Some((_, closed_at, closing)) = lines.find(|(line, ..)| *line == "---") else {
        let fix = "End it with an unindented line that holds only `---`.";
        return Err(Problem::new("the frontmatter is never closed", fix).at(opened_at));
    };
    Ok(Split {
        yaml: &text[opening.end..closing.start],
        yaml_line: opened_at + 1,
        body: &text[closing.end..],
        body_line: closed_at + 1,
    })
}

fn missing(text: &str) -> Problem {
    let fix =
        "Start the file with a `---` line, then `name: …` and `description: …`, then another `---` line.";
    match text.trim_start() {
        "" => Problem::new("the file is empty, so it has no frontmatter", fix),
        start if start.starts_with("---\r") && !start.starts_with("---\r\n") => Problem::new(
            "its lines end in a bare CR, so the frontmatter cannot be found",
            "Save the file with LF or CRLF line endings.",
        ),
        _ => Problem::new("the frontmatter is missing", fix),
    }
}

/// Reads the block as YAML 1.2, forgiving only an unquoted `: ` in a one-line value.
pub fn parse(text: &str) -> Result<Document<'_>, Problem> {
    let split = split(text)?;
    let document = read_fields(split);
    let is_sound =
        document.as_ref().is_ok_and(|read| !read.fields.keys().any(|key| key.contains(NO_BREAK_SPACE)));
    if is_sound { document } else { pasted_space(split).map_or(document, Err) }
}

/// Text copied from a web page looks right, but YAML reads its no-break spaces as letters.
fn pasted_space(split: Split<'_>) -> Option<Problem> {
    let is_misplaced = |line: &str| {
        let after_key = line.split_once(':').map_or("", |(_, value)| value);
        line.trim_start_matches([' ', '-']).starts_with(NO_BREAK_SPACE)
            || after_key.starts_with(NO_BREAK_SPACE)
    };
    let index = split.yaml.lines().position(is_misplaced)?;
    let cause = "the YAML has a no-break space (U+00A0) where it needs a plain one";
    Some(Problem::new(cause, "Replace the no-break spaces in the frontmatter.").at(split.yaml_line + index))
}

fn read_fields(split: Split<'_>) -> Result<Document<'_>, Problem> {
    let (value, warnings) = match read_yaml(split.yaml, split.yaml_line) {
        Ok(value) => (value, Vec::new()),
        Err(problem) => {
            let (yaml, warnings) = colons::quote(split.yaml, split.yaml_line).ok_or(problem)?;
            (read_yaml(&yaml, split.yaml_line)?, warnings)
        }
    };
    match value {
        Value::Object(fields) => Ok(Document { split, fields, warnings }),
        Value::Null => Ok(Document { split, fields: Map::new(), warnings }),
        _ => {
            let fix = "Write one field per line, with a space after the colon: `name: my-skill`.";
            Err(Problem::new("the frontmatter is not a YAML map of fields", fix).at(split.yaml_line))
        }
    }
}

/// The file with quotes around each value that has a bare colon, and nothing else changed.
pub fn with_colons_quoted(file: &str) -> Result<String, Problem> {
    let Document { split, warnings, .. } = parse(file)?;
    let quoted = colons::quote(split.yaml, split.yaml_line).filter(|_| !warnings.is_empty());
    Ok(quoted.map_or_else(
        || file.into(),
        |(yaml, _)| file.replacen(split.yaml, &crate::text::with_line_ends_of(file, &yaml), 1),
    ))
}

impl Document<'_> {
    /// The file's line for a top-level field, or the block's first line.
    pub fn line_of(&self, key: &str) -> usize {
        self.split.yaml_line + self.source_of(key).map_or(0, |(index, _)| index)
    }

    /// Removes a field, keeping the order of the others. An empty field counts as absent.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.fields.shift_remove(key).filter(|value| !value.is_null())
    }

    /// A field as trimmed text; a number keeps its spelling (`1.10`). None for a list or a map.
    pub fn text(&self, key: &str) -> Option<String> {
        let value = self.fields.get(key)?;
        let spelling = || {
            let (_, line) = self.source_of(key)?;
            serde_saphyr::from_str::<BTreeMap<String, String>>(line).ok()?.remove(key)
        };
        value.is_number().then(spelling).flatten().or_else(|| Some(scalar(value)?.trim().into()))
    }

    fn source_of(&self, key: &str) -> Option<(usize, &str)> {
        let starts_field =
            |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
        self.split.yaml.lines().enumerate().find(|(_, line)| starts_field(line))
    }
}

/// Text, a number or a boolean, as text.
pub fn scalar(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

/// A list of scalars, or one scalar split at commas; trimmed, without blanks. None for other shapes.
pub fn list(value: &Value) -> Option<Vec<String>> {
    let mut items: Vec<String> = match value {
        Value::Array(items) => {
            let present = items.iter().filter(|item| !item.is_null());
            present.map(|item| Some(scalar(item)?.trim().into())).collect::<Option<_>>()?
        }
        _ => scalar(value)?.split([',', '，', '、']).map(|item| item.trim().into()).collect(),
    };
    items.retain(|item| !item.is_empty());
    Some(items)
}

fn read_yaml(yaml: &str, first_line: usize) -> Result<Value, Problem> {
    serde_saphyr::from_str_with_options(yaml, options()).map_err(|error| {
        let index = error.location().map_or(0, |place| place.line().saturating_sub(1) as usize);
        let detail = UserMessageFormatter.format_message(error.original_error());
        let problem = match error.budget_breach() {
            Some(_) => Problem::new(
                "the YAML of the frontmatter is over the limit on size, depth or aliases",
                "Move long data to the body or to a file beside it.",
            ),
            None => Problem::new(
                format!("the frontmatter is not valid YAML: {detail}"),
                "Check the indentation and brackets there, and put quotes around a value with special characters.",
            ),
        };
        problem.at(first_line + index.min(yaml.lines().count().saturating_sub(1)))
    })
}

/// YAML 1.2 scalars, with a budget that is ample for hundreds of tools and stops an alias bomb early.
fn options() -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        emit_comments: false,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: 100_000,
            max_nodes: 50_000,
            max_depth: 40,
            max_total_scalar_bytes: 4 << 20,
        },
    }
}

#[cfg(test)]
mod tests;
