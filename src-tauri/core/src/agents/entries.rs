//! What Capdeck adds to an agent's files: its server, and its hooks for Claude Code.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::document::Document;
use super::table::{self, ServerFormat};
use crate::home::Home;
use crate::{Error, Result};

const SERVER_NAME: &str = "capdeck";
const HOME_VARIABLE: &str = "CAPDECK_HOME";
const HOOKS: &str = "hooks";
const EVENTS: [&str; 5] = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStop"];

/// How to start this Capdeck, on this home, with no variable inherited.
pub(super) struct Launch {
    pub program: String,
    /// `None` for the default one.
    pub home: Option<String>,
}

impl Launch {
    pub fn current(home: &Home) -> Result<Self> {
        let text = |path: &Path| {
            let text = path.to_str().map(str::to_owned);
            text.ok_or_else(|| {
                Error::invalid(format!(
                    "{} is not a UTF-8 path, which agents need. Rename it.",
                    path.display()
                ))
            })
        };
        let is_default = table::resolved(&table::expand("~/.capdeck")) == home.path();
        Ok(Self {
            program: text(&crate::deck::command_line_binary()?)?,
            home: (!is_default).then(|| text(home.path())).transpose()?,
        })
    }

    fn is_ours(&self, program: &str) -> bool {
        program == self.program || Path::new(program).ends_with(SERVER_NAME)
    }

    fn hook_command(&self) -> String {
        let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let home = self.home.as_ref().map(|home| format!("{HOME_VARIABLE}={} ", quote(home)));
        format!("{}{} hook", home.unwrap_or_default(), quote(&self.program))
    }

    fn is_our_hook(&self, hook: &Value) -> bool {
        let command = hook["command"].as_str().unwrap_or_default();
        let program = command.strip_suffix(" hook").unwrap_or_default().trim_end_matches(['\'', '"']);
        command == self.hook_command() || program.rsplit(['/', ' ', '\'', '"']).next() == Some(SERVER_NAME)
    }
}

/// The server as an agent's file has it.
pub(super) struct Configured {
    pub program: String,
    pub args: Vec<String>,
    pub environment: Map<String, Value>,
}

impl Configured {
    pub fn read(document: &Document, format: &ServerFormat) -> Option<Self> {
        let entry = Some(document.get(&[&format.key, SERVER_NAME])).filter(|entry| !entry.is_null())?;
        let listed = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        let words = [listed(&entry["command"]), listed(&entry["args"])].concat();
        let mut words = words.iter().filter_map(Value::as_str).map(str::to_owned);
        Some(Self {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            environment: entry[&format.environment].as_object().cloned().unwrap_or_default(),
        })
    }

    pub fn is_ours(&self, launch: &Launch) -> bool {
        launch.is_ours(&self.program)
    }

    /// Why it would not start this Capdeck.
    pub fn drift(&self, launch: &Launch) -> Option<String> {
        let home = self.environment.get(HOME_VARIABLE).and_then(Value::as_str);
        if which::which(&self.program).is_err() {
            Some(format!("It starts {}, which is not there. Connect it again.", self.program))
        } else if home != launch.home.as_deref() {
            Some(format!(
                "It is connected to another library, {}. Connect it again.",
                home.unwrap_or("~/.capdeck")
            ))
        } else {
            None
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// With the tool groups to offer, if they are to change.
    Server(&'a ServerFormat, Option<&'a [String]>),
    Hooks,
}

impl Part<'_> {
    pub fn is_in(self, document: &Document, launch: &Launch) -> bool {
        match self {
            Self::Server(format, _) => {
                Configured::read(document, format).is_some_and(|it| it.is_ours(launch))
            }
            Self::Hooks => EVENTS.iter().any(|event| !our_hooks(document, event, launch).is_empty()),
        }
    }

    pub fn add(self, document: &mut Document, launch: &Launch) -> Result<()> {
        match self {
            Self::Server(format, groups) => add_server(document, format, groups, launch),
            Self::Hooks => EVENTS.iter().try_for_each(|event| {
                let hook = json!({ "type": "command", "command": launch.hook_command() });
                if our_hooks(document, event, launch).iter().any(|ours| ours["command"] == hook["command"]) {
                    return Ok(());
                }
                remove_hooks(document, event, launch);
                let is_for_tools = event.ends_with("ToolUse");
                let group = if is_for_tools {
                    json!({ "matcher": "*", HOOKS: [hook] })
                } else {
                    json!({ HOOKS: [hook] })
                };
                document.push(HOOKS, event, &group)
            }),
        }
    }

    /// Tables and lists that it leaves empty go too, unless `original` had them.
    pub fn remove(self, document: &mut Document, original: &Document, launch: &Launch) {
        let containers: Vec<Vec<&str>> = match self {
            Self::Server(format, _) => {
                document.remove(&[&format.key, SERVER_NAME]);
                vec![vec![&format.key]]
            }
            Self::Hooks => {
                EVENTS.iter().for_each(|event| remove_hooks(document, event, launch));
                EVENTS.iter().map(|event| vec![HOOKS, event]).chain([vec![HOOKS]]).collect()
            }
        };
        containers.iter().filter(|path| original.get(path).is_null()).for_each(|path| document.prune(path));
    }
}

/// What the person added to our entry, or changed in it, stays.
fn add_server(
    document: &mut Document,
    format: &ServerFormat,
    groups: Option<&[String]>,
    launch: &Launch,
) -> Result<()> {
    let path = [format.key.as_str(), SERVER_NAME];
    let (known, configured) = (document.get(&path), Configured::read(document, format));
    if configured.as_ref().is_some_and(|other| !other.is_ours(launch)) {
        return Err(Error::conflict(format!(
            "Another server is already named {SERVER_NAME} there. Rename it, then connect again."
        )));
    }
    let args = match (groups, &configured) {
        (None, Some(configured)) => configured.args.clone(),
        (None | Some([]), _) => vec!["mcp".into()],
        (Some(groups), _) => vec!["mcp".into(), "--tools".into(), groups.join(",")],
    };
    let mut fields = Map::new();
    if format.command_is_list {
        fields.insert("command".into(), [vec![launch.program.clone()], args].concat().into());
    } else {
        fields.extend([("command".into(), launch.program.clone().into()), ("args".into(), args.into())]);
    }
    fields.extend(format.entry.clone().into_iter().filter(|(key, _)| known[key].is_null()));
    document.merge(&path, &fields)?;
    match &launch.home {
        Some(home) => document.merge(
            &[path[0], path[1], &format.environment],
            &Map::from_iter([(HOME_VARIABLE.into(), home.clone().into())]),
        )?,
        None => document.remove(&[path[0], path[1], &format.environment, HOME_VARIABLE]),
    }
    Ok(())
}

fn our_hooks(document: &Document, event: &str, launch: &Launch) -> Vec<Value> {
    let groups = document.get(&[HOOKS, event]);
    let hooks = groups.as_array().into_iter().flatten().filter_map(|group| group[HOOKS].as_array()).flatten();
    hooks.filter(|hook| launch.is_our_hook(hook)).cloned().collect()
}

fn remove_hooks(document: &Document, event: &str, launch: &Launch) {
    for group in document.items(HOOKS, event) {
        let hooks = group.as_object().and_then(|group| group.array_value(HOOKS)).map(|list| list.elements());
        let (ours, others): (Vec<_>, Vec<_>) = hooks
            .into_iter()
            .flatten()
            .partition(|hook| hook.to_serde_value().is_some_and(|hook| launch.is_our_hook(&hook)));
        if others.is_empty() && !ours.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(|hook| hook.remove());
        }
    }
}
