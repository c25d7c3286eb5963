//! What a proposal changes beyond its lines: tools, schemas, patterns, hosts and sandbox.

use std::collections::BTreeMap;

use capdeck_formats::Definition;
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

/// `before` is `null` for something new, and `after` for something dropped.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ChangeNote {
    /// Such as `Tool` or `Host`.
    pub subject: &'static str,
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

type Facts = BTreeMap<(&'static str, String), String>;

pub fn between(old: &Definition, new: &Definition) -> Vec<ChangeNote> {
    let (before, after) = (facts(old), facts(new));
    let keys: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changed = keys.into_iter().filter(|key| before.get(key) != after.get(key));
    let note = |key: &(&'static str, String)| ChangeNote {
        subject: key.0,
        name: key.1.clone(),
        before: before.get(key).cloned(),
        after: after.get(key).cloned(),
    };
    changed.map(note).collect()
}

fn facts(definition: &Definition) -> Facts {
    let word = |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut facts = Facts::new();
    let mut add = |subject, name: &str, value: String| drop(facts.insert((subject, name.into()), value));
    for tool in &definition.tools {
        add("Tool", &tool.name, tool.description.clone());
        add("Schema", &tool.name, tool.schema.to_string());
    }
    // The strictest of equal patterns is the one that counts, so it goes in last.
    let mut patterns: Vec<_> = definition.patterns.iter().collect();
    patterns.sort_by_key(|pattern| pattern.level);
    patterns.into_iter().for_each(|pattern| add("Pattern", &pattern.pattern, word(json!(pattern.level))));
    definition.hosts.iter().for_each(|host| add("Host", host, "asked for".into()));
    definition.requires.iter().for_each(|name| add("Requirement", name, "required".into()));
    definition
        .triggers
        .iter()
        .filter(|trigger| *trigger == "*")
        .for_each(|_| add("Trigger", "*", "in every conversation".into()));
    definition
        .notes
        .get("sandbox")
        .into_iter()
        .for_each(|sandbox| add("Sandbox", &definition.name, word(sandbox.clone())));
    for script in definition.cap.iter().flat_map(|cap| &cap.scripts) {
        add(
            "Script",
            &script.name,
            format!("{} in {}", word(json!(script.kind)), word(json!(script.runtime))),
        );
        script.sandbox.into_iter().for_each(|sandbox| add("Sandbox", &script.name, word(json!(sandbox))));
    }
    if definition.cap.as_ref().is_some_and(|cap| cap.auto_active) {
        add("Activation", &definition.name, "active for every agent".into());
    }
    if let Some(plugin) = &definition.lua {
        plugin.command.iter().for_each(|command| add("Command", command, definition.description.clone()));
        plugin
            .stages()
            .into_iter()
            .for_each(|stage| add("Hook", &stage.name(), format!("can {}", stage.reach())));
        for permission in &plugin.permissions {
            add(
                "Permission",
                &permission.tool,
                permission.name.clone().unwrap_or_else(|| "never checked".into()),
            );
        }
    }
    facts
}
