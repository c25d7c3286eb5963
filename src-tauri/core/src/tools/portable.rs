//! Makes a capability's schema safe to list. One that a client or a model's API refuses costs the agent
//! every tool, so it is offered in a looser form; the arguments are still checked against the real one.

use serde_json::{Map, Value, json};

const MOST_BYTES: usize = 16_000;
const DEEPEST: usize = 10;
const TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "object", "array"];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const COUNTS: [&str; 4] = ["minLength", "maxLength", "minItems", "maxItems"];

/// Always an object with properties, and only keywords that every client takes.
pub(crate) fn schema(original: &Value) -> Map<String, Value> {
    let mut loose = Loosener { root: original, nodes_left: 2000 }.loosen(original, 0);
    let mut properties = loose.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    // Clients mangle alternatives at the top, so their properties are offered side by side.
    let mut branches =
        ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| original[key].as_array()).flatten();
    for branch in branches.clone().take(20) {
        let branch = Loosener { root: original, nodes_left: 200 }.loosen(branch, 0);
        for (name, schema) in branch.get("properties").and_then(Value::as_object).into_iter().flatten() {
            properties.entry(name).or_insert_with(|| schema.clone());
        }
    }
    let is_plain = |name: &String| {
        (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    let odd: Vec<&String> = properties.keys().filter(|name| !is_plain(name)).collect();
    let too_large = Value::from(properties.clone()).to_string().len() > MOST_BYTES;
    if too_large || !odd.is_empty() {
        let description = "Its parameters cannot be listed here. Find it with capability_search and call it with capability_call.";
        return Map::from_iter([
            ("type".into(), "object".into()),
            ("description".into(), description.into()),
            ("properties".into(), json!({})),
        ]);
    }
    if branches.next().is_some() {
        loose.remove("additionalProperties");
    }
    loose.retain(|key, _| matches!(key.as_str(), "required" | "additionalProperties" | "description"));
    let mut schema =
        Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    schema.extend(loose);
    schema
}

struct Loosener<'a> {
    root: &'a Value,
    /// References can repeat a part without end.
    nodes_left: usize,
}

impl Loosener<'_> {
    fn loosen(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        let mut loose = Map::new();
        let Some(fields) = schema.as_object().filter(|_| depth < DEEPEST && self.nodes_left > 0) else {
            return loose;
        };
        self.nodes_left -= 1;
        if let Some(target) = schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?))
        {
            loose = self.loosen(target, depth + 1);
        }
        let is_type = |name: &&Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
        for (key, value) in fields {
            let (key, kept) = match (key.as_str(), value) {
                ("type", Value::Array(names)) => match names.iter().filter(is_type).collect::<Vec<_>>()[..] {
                    [] => continue,
                    [only] => ("type", only.clone()),
                    ref several => (
                        "anyOf",
                        several
                            .iter()
                            .map(|name| Value::from(self.loosen(&json!({ "type": name }), depth)))
                            .collect(),
                    ),
                },
                ("type", _) if is_type(&value) => ("type", value.clone()),
                ("properties", Value::Object(properties)) => {
                    let loosened = properties
                        .iter()
                        .map(|(name, schema)| (name.clone(), Value::from(self.loosen(schema, depth + 1))));
                    ("properties", loosened.collect::<Map<_, _>>().into())
                }
                ("items" | "additionalProperties", Value::Object(_)) => {
                    (key.as_str(), self.loosen(value, depth + 1).into())
                }
                ("anyOf" | "oneOf", Value::Array(branches)) if !branches.is_empty() => (
                    "anyOf",
                    branches.iter().map(|branch| Value::from(self.loosen(branch, depth + 1))).collect(),
                ),
                ("additionalProperties", Value::Bool(_)) => (key.as_str(), value.clone()),
                ("pattern", Value::String(_))
                    if jsonschema::validator_for(&json!({ key: value })).is_ok() =>
                {
                    ("pattern", value.clone())
                }
                ("const", _) => ("enum", json!([value])),
                ("enum", Value::Array(options)) if !options.is_empty() => ("enum", value.clone()),
                ("description", Value::String(_)) | ("required", Value::Array(_)) | ("default", _) => {
                    (key.as_str(), value.clone())
                }
                (key, Value::Number(number))
                    if BOUNDS.contains(&key) || (COUNTS.contains(&key) && number.is_u64()) =>
                {
                    (key, value.clone())
                }
                _ => continue,
            };
            loose.insert(key.into(), kept);
        }
        let names: Vec<String> = loose
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .cloned()
            .collect();
        if let Some(required) = loose.get_mut("required") {
            *required = names
                .into_iter()
                .filter(|name| required.as_array().is_some_and(|all| all.contains(&json!(name))))
                .collect();
        }
        if loose.get("type").is_some_and(|name| name == "array") {
            loose.entry("items").or_insert_with(|| json!({}));
        }
        loose
    }
}
