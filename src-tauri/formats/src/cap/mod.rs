//! CAP.md, version 1.1: a cap's scripts, tables and actions, with the checks that need no I/O.

mod columns;
mod database;
pub mod edit;
mod header;
mod javascript;
mod lint;
mod outline;
mod script;
pub mod sql;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub use self::database::{Column, Object, Statement};
pub use self::lint::SERVICES;
use self::outline::Section;
use crate::{Definition, Problem, Tool, frontmatter};

/// The columns that every table has, whether or not its cap lists them.
pub const STANDARD_COLUMNS: [&str; 3] = ["id", "created_at", "updated_at"];

/// What `is_name` accepts, worded for a message.
pub const NAME_RULE: &str = "a lower-case letter, then up to 63 lower-case letters, digits or underscores";

/// What a cap has beyond the parts that all capabilities share. Spans are bytes of the parsed text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cap {
    pub version: u64,
    pub tags: Vec<String>,
    pub project_scope: bool,
    pub tested: bool,
    pub test_date: Option<String>,
    pub auto_active: bool,
    /// The adapters that it uses. Informative only.
    pub requires: Vec<String>,
    pub scripts: Vec<Script>,
    pub database: Vec<Statement>,
    /// Instructions by lower-case name. They are shown, never run.
    pub actions: BTreeMap<String, String>,
    /// Every `## ` section by title, unknown ones too, from its heading to the next.
    pub sections: Vec<(String, Range<usize>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub name: String,
    pub kind: ScriptKind,
    pub runtime: ScriptRuntime,
    /// The fence's tag, in lower case.
    pub lang: String,
    /// With LF line ends, whatever the file has.
    pub body: String,
    /// Declared or derived. A handler has none.
    pub schema: Option<Value>,
    pub sandbox: Option<Sandbox>,
    pub timeout_seconds: Option<u32>,
    pub allowed_hosts: Vec<String>,
    pub calls_model: bool,
    /// The file's line on which the body starts.
    pub line: usize,
    /// From its `### ` heading to the next heading.
    pub span: Range<usize>,
    /// The lines between its fences.
    pub body_span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ScriptKind {
    Tool,
    /// Run by the scheduler, and not offered to agents.
    Handler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ScriptRuntime {
    /// JavaScript.
    Repl,
    Bash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Sandbox {
    None,
    Standard,
    Strict,
}

impl Cap {
    pub fn script(&self, name: &str) -> Option<&Script> {
        self.scripts.iter().find(|script| script.name == name)
    }
}

/// Whether `name` may name a cap, script, table or column.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// What the names of a cap's tables start with in SQL.
pub fn table_prefix(cap: &str) -> String {
    format!("cap_{cap}__")
}

/// Parses a CAP.md. `folder_name` is the folder that its name must match, if it has one of its own.
pub fn parse(text: &str, folder_name: Option<&str>) -> Result<Definition, Problem> {
    let document = frontmatter::parse(text)?;
    let lines = outline::lines(text, text.len() - document.split.body.len());
    let sections = outline::sections(&lines, "## ");
    if let Some(old) = sections.iter().find(|section| section.title == "Script") {
        let fix = "Rename it `## Scripts`, and put a `### name` heading above each code block.";
        return Err(
            Problem::new("`## Script` is the version 1.0 form, which is not supported", fix).at(old.line)
        );
    }
    let (mut definition, mut cap) = header::parse(document, folder_name)?;

    let scripts = only(&sections, "Scripts")?.ok_or_else(|| missing_scripts(&lines, &sections))?;
    let mut facts = Vec::new();
    let mut names = BTreeSet::new();
    for section in outline::sections(scripts.lines, "### ") {
        if !names.insert(section.title) {
            let cause = format!("two scripts are named `{}`", section.title);
            return Err(Problem::new(cause, "Give each script its own name.").at(section.line));
        }
        let parsed = script::parse(&section, cap.project_scope, &mut definition.warnings)?;
        if parsed.script.kind == ScriptKind::Tool {
            definition.tools.push(tool(&parsed.script, parsed.prose, &definition.description));
        }
        cap.scripts.push(parsed.script);
        facts.push(parsed.facts);
    }
    if cap.scripts.is_empty() {
        let fix = "Add a `### name` heading with one code block under it.";
        return Err(Problem::new("`## Scripts` holds no script", fix).at(scripts.line));
    }

    if let Some(section) = only(&sections, "Database")? {
        cap.database = database::parse(section, &definition.name)?;
    }
    if let Some(section) = only(&sections, "Actions")? {
        let actions = outline::sections(section.lines, "### ");
        cap.actions = actions.iter().map(|action| (action.title.to_lowercase(), action.text())).collect();
    }
    definition.body = only(&sections, "Purpose")?.map(Section::text).unwrap_or_default();
    definition.warnings.extend(sections.iter().filter_map(miscased));
    definition.warnings.extend(lint::warnings(&cap, &facts));
    definition.warnings.extend(columns::warnings(&definition.name, &cap, &facts));

    let hosts: BTreeSet<&String> = cap.scripts.iter().flat_map(|script| &script.allowed_hosts).collect();
    definition.hosts = hosts.into_iter().cloned().collect();
    if cap.requires.is_empty() {
        let is_used =
            |name: &&str| cap.scripts.iter().any(|script| script.body.contains(&format!("{name}(")));
        cap.requires = ["store", "web", "file"].into_iter().filter(is_used).map(String::from).collect();
    }
    cap.sections = sections.iter().map(|section| (section.title.to_owned(), section.span.clone())).collect();
    definition.cap = Some(cap);
    Ok(definition)
}

fn tool(script: &Script, prose: String, cap_description: &str) -> Tool {
    let schema = script.schema.clone().unwrap_or_default();
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Tool {
        name: script.name.clone(),
        description: if prose.is_empty() {
            cap_description.into()
        } else {
            format!("{cap_description}\n{prose}")
        },
        required: required.map(String::from).collect(),
        schema,
    }
}

fn only<'s, 't>(sections: &'s [Section<'t>], title: &str) -> Result<Option<&'s Section<'t>>, Problem> {
    let mut found = sections.iter().filter(|section| section.title == title);
    let first = found.next();
    match found.next() {
        Some(second) => {
            Err(Problem::new(format!("`## {title}` appears twice"), "Merge the two sections.")
                .at(second.line))
        }
        None => Ok(first),
    }
}

fn missing_scripts(lines: &[outline::Line], sections: &[Section]) -> Problem {
    if let Some(near) = sections.iter().find(|section| section.title.eq_ignore_ascii_case("scripts")) {
        let cause = format!("there is no `## Scripts` section, only `## {}`", near.title);
        return Problem::new(cause, "Section titles are case-sensitive: write `## Scripts`.").at(near.line);
    }
    outline::fences(lines).err().unwrap_or_else(|| {
        let fix = "Add `## Scripts`, then a `### name` heading with one code block under it.";
        Problem::new("there is no `## Scripts` section", fix).at(lines.last().map_or(1, |line| line.number))
    })
}

fn miscased(section: &Section) -> Option<String> {
    let meant = ["Purpose", "Scripts", "Database", "Actions"]
        .into_iter()
        .find(|title| section.title != *title && section.title.eq_ignore_ascii_case(title))?;
    Some(format!("Line {}: `## {}` is not read; write `## {meant}`", section.line, section.title))
}
