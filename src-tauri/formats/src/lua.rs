//! A Lua plugin's table, once a worker has read it, and the words of a slash command.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use crate::{Definition, Problem, Tool};

/// What a plugin's one file is called in errors and stored versions.
pub const FILE: &str = "plugin.lua";
const DEFAULT_PRIORITY: f64 = 100.0;
const DEFAULT_COMPLETIONS: f64 = 10.0;
const LONGEST_NAME: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "LuaPlugin")]
pub struct Plugin {
    /// The table's `name`. Capdeck knows a plugin by its `id`.
    pub title: String,
    pub command: Option<String>,
    /// Whether the command's result goes to the model.
    pub history: bool,
    pub autocomplete: Option<Autocomplete>,
    pub permissions: Vec<Permission>,
    /// By stage, then as registered.
    pub hooks: Vec<Hook>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Autocomplete {
    pub title: String,
    pub limit: u32,
    pub multi: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "LuaPermission")]
pub struct Permission {
    pub tool: String,
    /// `null` for a tool that is never checked.
    pub name: Option<String>,
    /// The tool has a `permission_target` function.
    pub has_target: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "LuaHook")]
pub struct Hook {
    pub stage: Stage,
    /// Completes "It can …".
    pub reach: &'static str,
    /// Among the plugin's hooks of this stage, from 1.
    pub position: usize,
    pub priority: f64,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "HookStage")]
pub enum Stage {
    BeforeMessages,
    BeforeTools,
    BeforeRequest,
    OnStreamChunk,
    BeforeToolCall,
    AfterSubagents,
    AfterToolCall,
    AfterAgentTurn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "HookScope")]
pub enum Scope {
    Orchestrator,
    Subagents,
    All,
}

impl Stage {
    pub fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().into()
    }

    /// Completes "It can …".
    pub fn reach(self) -> &'static str {
        match self {
            Self::BeforeMessages => "read and change your messages",
            Self::BeforeTools => "read your messages and change the list of tools",
            Self::BeforeRequest => "read, change and stop requests to your model",
            Self::OnStreamChunk => "read and change the model's replies",
            Self::BeforeToolCall => "read, change and block every tool call",
            Self::AfterSubagents => "read and change subagents' results",
            Self::AfterToolCall => "read and change every tool's result",
            Self::AfterAgentTurn => "read each finished turn",
        }
    }
}

impl Plugin {
    pub fn stages(&self) -> Vec<Stage> {
        let mut stages: Vec<Stage> = self.hooks.iter().map(|hook| hook.stage).collect();
        stages.dedup();
        stages
    }
}

/// `table` is what the worker made of the plugin's table, whose types it has checked.
pub fn definition(table: &Value) -> Result<Definition, Problem> {
    let text = |key: &str| table[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let id = text("id")
        .ok_or_else(|| Problem::new("its table has no `id`", "Add one, such as id = \"my_plugin\"."))?;
    check_name("id", id)?;
    let command = text("command").map(|command| format!("/{}", command.trim_start_matches('/')));
    if command.as_ref().is_some_and(|command| command.len() == 1 || command.contains(char::is_whitespace)) {
        return Err(Problem::new("`command` is not one word", "Write it like \"/mine\"."));
    }
    let title = text("name").unwrap_or(id).to_owned();
    let description = text("description").unwrap_or(&title).to_owned();
    let mut definition = Definition { name: id.into(), description, ..Definition::default() };
    let mut permissions = Vec::new();
    for spec in table["tools"].as_array().into_iter().flatten() {
        let tool = tool(spec, &definition)?;
        let name = spec["permission"].as_str().unwrap_or(&tool.name);
        let name = (spec["unchecked"] != true).then(|| name.to_owned());
        permissions.push(Permission {
            tool: tool.name.clone(),
            name,
            has_target: spec["has_target"] == true,
        });
        definition.tools.push(tool);
    }
    if table["has_handler"] != true && (command.is_some() || !permissions.is_empty()) {
        return Err(Problem::new(
            "it has a command or tool, but no `handler`",
            "Add function plugin.handler(ctx).",
        ));
    }
    let autocomplete = table.get("autocomplete").map(|given| Autocomplete {
        title: given["title"].as_str().unwrap_or(&title).into(),
        limit: given["limit"].as_f64().filter(|limit| *limit >= 1.0).unwrap_or(DEFAULT_COMPLETIONS) as u32,
        multi: given["multi"] != false,
    });
    let hooks = hooks(table, &mut definition.warnings)?;
    let history = table["history"] != false;
    definition.lua = Some(Plugin { title, command, history, autocomplete, permissions, hooks });
    Ok(definition)
}

fn check_name(field: &str, name: &str) -> Result<(), Problem> {
    let is_odd = name.is_empty() || name.starts_with('/') || name.contains(char::is_control);
    if is_odd || name.chars().count() > LONGEST_NAME {
        let fix = format!("Give it one line of 1 to {LONGEST_NAME} characters that does not start with /.");
        return Err(Problem::new(format!("`{field}` is missing or unusable"), fix));
    }
    Ok(())
}

fn tool(spec: &Value, definition: &Definition) -> Result<Tool, Problem> {
    let name = spec["name"].as_str().unwrap_or_default();
    check_name("tool.name", name)?;
    if definition.tools.iter().any(|tool| tool.name == name) {
        return Err(Problem::new(format!("two tools are named {name}"), "Rename one of them."));
    }
    let given = spec.get("parameters").cloned().unwrap_or_else(|| json!({}));
    let mut schema = Map::from_iter([("type".into(), json!("object")), ("properties".into(), json!({}))]);
    schema.extend(given.as_object().cloned().unwrap_or_default());
    if !given.is_object() || schema["type"] != "object" || !schema["properties"].is_object() {
        return Err(Problem::new(
            format!("the `parameters` of {name} are not an object's schema"),
            "Write { type = \"object\", properties = { … } }.",
        ));
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    Ok(Tool {
        name: name.into(),
        description: spec["description"].as_str().unwrap_or(&definition.description).into(),
        required: required.filter_map(Value::as_str).map(String::from).collect(),
        schema: schema.into(),
    })
}

fn hooks(table: &Value, warnings: &mut Vec<String>) -> Result<Vec<Hook>, Problem> {
    let mut hooks = Vec::new();
    for given in table["hooks"].as_array().into_iter().flatten() {
        let Ok(stage) = Stage::deserialize(&given["stage"]) else {
            warnings.push(format!("{} is not a hook stage, so that hook never runs.", given["stage"]));
            continue;
        };
        let scope = Option::<Scope>::deserialize(&given["scope"]).map_err(|_| {
            Problem::new(format!("{} is not a scope", given["scope"]), "Use orchestrator, subagents or all.")
        })?;
        hooks.push(Hook {
            stage,
            reach: stage.reach(),
            position: given["position"].as_u64().unwrap_or(1) as usize,
            priority: given["priority"].as_f64().unwrap_or(DEFAULT_PRIORITY),
            scope: scope.unwrap_or(if stage == Stage::AfterAgentTurn {
                Scope::Orchestrator
            } else {
                Scope::All
            }),
        });
    }
    hooks.sort_by_key(|hook| (hook.stage, hook.position));
    warnings.sort();
    warnings.dedup();
    Ok(hooks)
}

/// Lua's error without its traceback.
pub fn cause(error: &str) -> &str {
    error.split("\nstack traceback:").next().unwrap_or(error).trim_end()
}

/// Why a file does not load, at the first of its lines that the error names.
pub fn load_problem(error: &str) -> Problem {
    let prefix = format!("{FILE}:");
    let line = error.split(&prefix).skip(1).find_map(|rest| rest.split_once(':')?.0.parse().ok());
    let cause = cause(error);
    let cause = line.and_then(|line| cause.strip_prefix(&format!("{prefix}{line}: "))).unwrap_or(cause);
    let cause = cause[..cause.floor_char_boundary(2000)].replace("\n\t", " ");
    Problem {
        line,
        ..Problem::new(cause, "Correct the file. It has to load without access and return its table.")
    }
}

/// Splits at white space. A word that opens with `"` runs to the next one; there are no escapes.
pub fn words(line: &str) -> Vec<(usize, &str)> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        words.push((line.len() - rest.len(), word));
        rest = after.trim_start();
    }
    words
}

/// A word as it has to be typed.
pub fn quoted(word: &str) -> String {
    if word.is_empty() || word.contains(char::is_whitespace) { format!("\"{word}\"") } else { word.into() }
}
