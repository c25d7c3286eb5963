//! An agent's JSON, JSONC or TOML file, edited without disturbing what the person wrote.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::table::shown;
use crate::{Error, Result};

const MARK: char = '\u{feff}';
/// Comments and trailing commas, and none of the parser's other liberties.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) struct Document {
    syntax: Syntax,
    has_mark: bool,
    name: String,
}

enum Syntax {
    Json(CstRootNode),
    Toml { document: DocumentMut, crlf: bool },
}

impl Document {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let name = shown(path);
        let whole = str::from_utf8(bytes).map_err(|_| refusal(&name, "it is not UTF-8 text"))?;
        let text = whole.trim_start_matches(MARK);
        let syntax = if path.extension().is_some_and(|extension| extension == "toml") {
            let document = text.replace("\r\n", "\n").parse().map_err(|error: toml_edit::TomlError| {
                // The error's own text quotes the line, which may hold a key.
                let place = error.to_string().lines().next().unwrap_or_default().to_owned();
                refusal(&name, format_args!("{place}: {}", error.message()))
            })?;
            Syntax::Toml { document, crlf: text.contains("\r\n") }
        } else {
            let root = CstRootNode::parse(text, &JSONC).map_err(|error| refusal(&name, error))?;
            if root.value().is_some() && root.object_value().is_none() {
                return Err(refusal(&name, "it does not hold a JSON object"));
            }
            Syntax::Json(root)
        };
        Ok(Self { syntax, has_mark: whole.len() > text.len(), name })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let text = match &self.syntax {
            Syntax::Json(root) => root.to_string(),
            Syntax::Toml { document, crlf: false } => document.to_string(),
            Syntax::Toml { document, crlf: true } => document.to_string().replace('\n', "\r\n"),
        };
        if self.has_mark { format!("{MARK}{text}") } else { text }.into_bytes()
    }

    /// Null where there is nothing.
    pub fn get(&self, path: &[&str]) -> Value {
        let Some((last, parents)) = path.split_last() else { return Value::Null };
        match &self.syntax {
            Syntax::Json(root) => {
                object_at(root, parents).and_then(|object| object.get(last)?.to_serde_value())
            }
            Syntax::Toml { document, .. } => {
                let whole: Value = toml_edit::de::from_document(document.clone()).unwrap_or_default();
                path.iter().try_fold(&whole, |value, key| value.get(key)).cloned()
            }
        }
        .unwrap_or_default()
    }

    /// Makes the tables on the way. In a table that exists, only the given fields change.
    pub fn merge(&mut self, path: &[&str], fields: &Map<String, Value>) -> Result<()> {
        let in_the_way =
            |key: &str| refusal(&self.name, format_args!("`{key}` is not a table, or appears twice"));
        let known = self.get(path);
        let changed = fields.iter().filter(|(key, value)| known[key] != **value);
        match &mut self.syntax {
            Syntax::Json(root) => {
                let mut object = root.object_value_or_set();
                for key in path {
                    let namesakes = object
                        .properties()
                        .into_iter()
                        .filter(|it| it.decoded_name().as_deref() == Some(*key));
                    let child = object.object_value_or_create(key).filter(|_| namesakes.count() < 2);
                    object = child.ok_or_else(|| in_the_way(key))?;
                }
                for (key, value) in changed {
                    match object.get(key) {
                        Some(property) => property.set_value(input(value)),
                        None => drop(object.append(key, input(value))),
                    }
                }
            }
            Syntax::Toml { document, .. } => {
                let mut table: &mut dyn TableLike = document.as_table_mut();
                for key in path {
                    if !table.contains_key(key) {
                        let mut new = toml_edit::Table::new();
                        new.set_implicit(true);
                        table.insert(key, Item::Table(new));
                    }
                    table = table
                        .get_mut(key)
                        .and_then(Item::as_table_like_mut)
                        .ok_or_else(|| in_the_way(key))?;
                }
                for (key, value) in changed {
                    let value =
                        value.serialize(toml_edit::ser::ValueSerializer::new()).map_err(Error::internal)?;
                    table.insert(key, Item::Value(value));
                }
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &[&str]) {
        let Some((last, parents)) = path.split_last() else { return };
        match &mut self.syntax {
            Syntax::Json(root) => object_at(root, parents)
                .and_then(|object| object.get(last))
                .into_iter()
                .for_each(|it| it.remove()),
            Syntax::Toml { document, .. } => {
                let root: &mut dyn TableLike = document.as_table_mut();
                let table =
                    parents.iter().try_fold(root, |table, key| table.get_mut(key)?.as_table_like_mut());
                let removed = table.and_then(|table| table.remove(last));
                // A comment above our header is the person's, though the parser files it under our table.
                let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
                if let Some(comment) = above.filter(|above| above.contains('#')) {
                    let trailing = format!("{}{comment}", document.trailing().as_str().unwrap_or_default());
                    document.set_trailing(trailing);
                }
            }
        }
    }

    /// Removes a table or list that holds nothing, not even a comment.
    pub fn prune(&mut self, path: &[&str]) {
        let is_empty = match (&self.syntax, path.split_last()) {
            (Syntax::Json(root), Some((last, parents))) => {
                let text = object_at(root, parents)
                    .and_then(|object| object.get(last)?.value())
                    .map(|it| it.to_string());
                text.is_some_and(|text| text.chars().all(|letter| "{}[] \t\r\n".contains(letter)))
            }
            _ => self.get(path).as_object().is_some_and(Map::is_empty),
        };
        if is_empty {
            self.remove(path);
        }
    }

    /// Adds to a JSON list.
    pub fn push(&mut self, parent: &str, key: &str, value: &Value) -> Result<()> {
        self.merge(&[parent], &Map::new())?;
        let list = self.json_object(parent).and_then(|object| object.array_value_or_create(key));
        list.ok_or_else(|| refusal(&self.name, format_args!("`{key}` is not a list")))?.append(input(value));
        Ok(())
    }

    /// The items of a JSON list, each of which can remove itself.
    pub fn items(&self, parent: &str, key: &str) -> Vec<CstNode> {
        self.json_object(parent)
            .and_then(|object| object.array_value(key))
            .map(|list| list.elements())
            .unwrap_or_default()
    }

    fn json_object(&self, key: &str) -> Option<CstObject> {
        match &self.syntax {
            Syntax::Json(root) => object_at(root, &[key]),
            Syntax::Toml { .. } => None,
        }
    }
}

fn object_at(root: &CstRootNode, path: &[&str]) -> Option<CstObject> {
    path.iter().try_fold(root.object_value()?, |object, key| object.object_value(key))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn refusal(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{file} was left untouched: {cause}.\nFix: correct the file, then try again."))
}
