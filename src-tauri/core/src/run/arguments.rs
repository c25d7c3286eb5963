//! Checks a call's arguments against its tool's schema.

use std::sync::OnceLock;

use capdeck_formats::{Definition, Tool};
use jsonschema::Validator;
use serde_json::Value;

use crate::{Error, Result};

const MOST_FAULTS: usize = 5;

/// A definition, with each tool's schema compiled on first use.
pub(crate) struct Parsed {
    pub definition: Definition,
    validators: Vec<OnceLock<Option<Validator>>>,
}

impl Parsed {
    pub fn new(definition: Definition) -> Self {
        Self { validators: definition.tools.iter().map(|_| OnceLock::new()).collect(), definition }
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.definition.tools.iter().find(|tool| tool.name == name)
    }

    pub fn check_arguments(&self, name: &str, args: &Value) -> Result<()> {
        let mut tools = self.definition.tools.iter().zip(&self.validators);
        let Some((tool, validator)) = tools.find(|(tool, _)| tool.name == name) else { return Ok(()) };
        let missing = tool.required.iter().filter(|name| args.get(name).is_none());
        let mut faults: Vec<String> = missing.map(|name| format!("\"{name}\" is required")).collect();
        let has_arguments = args.as_object().is_some_and(|args| !args.is_empty());
        if let Some(validator) =
            has_arguments.then(|| validator.get_or_init(|| compile(tool)).as_ref()).flatten()
        {
            // The value may be huge or secret, so the message names only where it is.
            faults.extend(validator.iter_errors(args).take(MOST_FAULTS).map(|error| {
                let place = error.instance_path().as_str().trim_start_matches('/');
                let subject = if place.is_empty() { "the arguments".into() } else { format!("\"{place}\"") };
                error.masked_with(subject).to_string()
            }));
        }
        if faults.is_empty() {
            return Ok(());
        }
        let names: Vec<&str> = tool.schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .map(String::as_str)
            .collect();
        Err(Error::invalid(format!(
            "Invalid arguments for {name}: {}. It takes: {}.",
            faults.join("; "),
            names.join(", ")
        )))
    }
}

/// One faulty argument in a schema leaves the others checked.
fn compile(tool: &Tool) -> Option<Validator> {
    let mut schema = tool.schema.clone();
    schema.as_object_mut()?.remove("required");
    jsonschema::validator_for(&schema)
        .or_else(|error| {
            tracing::warn!("the schema of {} is checked only in part: {error}", tool.name);
            for property in schema["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut())
            {
                if jsonschema::validator_for(property).is_err() {
                    *property = Value::Bool(true);
                }
            }
            jsonschema::validator_for(&schema)
        })
        .ok()
}
