//! Reads `tools`, turning both shapes of `parameters` into one JSON Schema.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::frontmatter::{Document, list, scalar};
use crate::{Problem, Tool};

const JSON_TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "array", "object"];

/// Takes the tool objects. Anything else under `tools` names another agent's tools, and stays a note.
pub(super) fn take(document: &mut Document) -> Result<Vec<Tool>, Problem> {
    let Some(Value::Array(entries)) = document.fields.get_mut("tools") else { return Ok(Vec::new()) };
    let declared: Vec<Value> = entries.extract_if(.., |entry| entry.is_object()).collect();
    if entries.is_empty() {
        document.take("tools");
    }
    let mut tools = Vec::new();
    let mut names = HashSet::new();
    for (entry, number) in declared.iter().zip(1..) {
        let text = |key: &str| scalar(&entry[key]).unwrap_or_default().trim().to_owned();
        let name = text("name");
        if name.is_empty() {
            let problem =
                Problem::new(format!("tool {number} has no name"), "Give each tool a `name: …` line.");
            return Err(problem.at(document.line_of("tools")));
        }
        if !names.insert(name.clone()) {
            document.warnings.push(format!("The tool `{name}` is declared twice; the first is used."));
            continue;
        }
        let (schema, required) = match &entry["parameters"] {
            Value::Object(schema) if schema.get("type").is_some_and(|kind| kind == "object") => {
                from_schema(schema)
            }
            Value::Object(arguments) => from_flat(arguments),
            Value::Array(arguments) if arguments.iter().all(|argument| argument["name"].is_string()) => {
                from_flat(&arguments.iter().filter_map(by_name).collect())
            }
            other => {
                if !other.is_null() {
                    document
                        .warnings
                        .push(format!("The parameters of `{name}` are not a map, so it offers none."));
                }
                from_flat(&Map::new())
            }
        };
        tools.push(Tool { name, description: text("description"), schema, required });
    }
    Ok(tools)
}

fn from_schema(schema: &Map<String, Value>) -> (Value, Vec<String>) {
    let mut schema = schema.clone();
    lift_required(&mut schema);
    if !schema.get("properties").is_some_and(Value::is_object) {
        schema.insert("properties".into(), json!({}));
    }
    let required = schema.get("required").and_then(list).unwrap_or_default();
    (schema.into(), required)
}

/// A model is asked for every argument not marked optional, but only those marked required are enforced.
fn from_flat(arguments: &Map<String, Value>) -> (Value, Vec<String>) {
    let (mut properties, mut asked, mut required) = (Map::new(), Vec::new(), Vec::new());
    for (name, argument) in arguments {
        let mut property = match argument {
            Value::Object(property) => property.clone(),
            Value::String(text) => {
                let key = if JSON_TYPES.contains(&text.as_str()) { "type" } else { "description" };
                Map::from_iter([(key.into(), argument.clone())])
            }
            _ => Map::new(),
        };
        let marked = lift_required(&mut property);
        if !["type", "anyOf", "oneOf", "$ref"].iter().any(|key| property.contains_key(*key)) {
            property.insert("type".into(), "string".into());
        }
        asked.extend((marked != Some(false)).then_some(name));
        required.extend((marked == Some(true)).then(|| name.clone()));
        properties.insert(name.clone(), property.into());
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if !asked.is_empty() {
        schema["required"] = json!(asked);
    }
    (schema, required)
}

fn by_name(argument: &Value) -> Option<(String, Value)> {
    let mut property = argument.as_object()?.clone();
    Some((property.shift_remove("name")?.as_str()?.into(), property.into()))
}

/// `required: true` is not JSON Schema: moves each into its parent's list, and returns this level's own.
fn lift_required(schema: &mut Map<String, Value>) -> Option<bool> {
    let own = schema.get("required").and_then(Value::as_bool);
    let mut required = schema.shift_remove("required").filter(|_| own.is_none()).as_ref().and_then(list);
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        lift_required(items);
    }
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        if property.as_object_mut().and_then(lift_required) == Some(true) {
            let required = required.get_or_insert_default();
            if !required.contains(name) {
                required.push(name.clone());
            }
        }
    }
    if let Some(required) = required {
        schema.insert("required".into(), required.into());
    }
    own
}
