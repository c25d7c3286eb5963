//! Reads SKILL.md. Import and the library's loader both come through here.

mod patterns;
mod tools;

use serde_json::Value;

use crate::frontmatter::{self, Document};
use crate::{Definition, Problem};

/// A plugin's entry is the first of these that exists.
pub const ENTRY_FILES: [&str; 3] = ["plugin/index.mjs", "plugin/index.js", "plugin/index.cjs"];

/// What lies beside a SKILL.md.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    LoneFile,
    NoPlugin,
    PluginWithoutEntry,
    Plugin,
}

/// Reads the text alone. [`fit`] then checks it against the files around it.
pub fn parse(text: &str) -> Result<Definition, Problem> {
    let mut document = frontmatter::parse(text)?;
    let Some(name) = take_text(&mut document, "name") else {
        let problem = Problem::new("the name is missing or blank", "Add a line such as `name: my-skill`.");
        return Err(problem.at(document.line_of("name")));
    };
    let description = take_text(&mut document, "description").unwrap_or_else(|| {
        let warning = "The description is missing or is not text, and agents choose skills by it. \
                       Add a line such as `description: What it does and when to use it`.";
        document.warnings.push(warning.into());
        String::new()
    });
    if let Some(version) = document.text("version") {
        document.fields.insert("version".into(), version.into());
    }
    let triggers = take_list(&mut document, "triggers");
    if document.fields.contains_key("triggers") {
        document.warnings.push("`triggers` is not a list of phrases, so it is not used.".into());
    }
    Ok(Definition {
        cap: None,
        lua: None,
        name,
        description,
        body: document.split.body.trim_start_matches(['\r', '\n']).trim_end().into(),
        triggers,
        tools: tools::take(&mut document)?,
        patterns: patterns::take(&mut document)?,
        requires: take_list(&mut document, "requires"),
        packages: take_shaped(&mut document, "packages", |packages| {
            let named = packages.as_object()?.iter().filter(|(_, package)| !package.is_null());
            named
                .map(|(manager, package)| Some((manager.clone(), frontmatter::list(package)?.join(" "))))
                .collect()
        }),
        hosts: take_list(&mut document, "allowed_hosts").iter().map(|host| host.to_lowercase()).collect(),
        notes: document.fields,
        warnings: document.warnings,
    })
}

/// Checks that the skill has something to offer and that its tools have code to run.
pub fn fit(skill: &mut Definition, layout: Layout) -> Result<(), Problem> {
    match layout {
        Layout::PluginWithoutEntry => {
            let fix = "Add plugin/index.mjs (or index.js or index.cjs), or rename the folder.";
            return Err(Problem::new("the plugin/ folder has no entry file", fix));
        }
        Layout::NoPlugin if !skill.tools.is_empty() => {
            let fix = "Add plugin/index.mjs, or remove `tools` from the frontmatter.";
            return Err(Problem::new("it declares tools, but has no plugin/ folder to run them", fix));
        }
        Layout::LoneFile if !skill.tools.is_empty() => {
            let names: Vec<String> = skill.tools.drain(..).map(|tool| tool.name).collect();
            skill.warnings.push(format!(
                "Its tools ({}) need a plugin, so only its instructions are used. \
                 Import the folder that holds plugin/index.mjs to run them.",
                names.join(", ")
            ));
        }
        _ => {}
    }
    if skill.body.is_empty() && skill.tools.is_empty() {
        let fix = "Write instructions below the closing `---`, or add tools with a plugin.";
        return Err(Problem::new("the body is empty and there is no tool that can run", fix));
    }
    Ok(())
}

fn take_text(document: &mut Document, key: &str) -> Option<String> {
    let text = document.text(key)?;
    document.take(key);
    Some(text).filter(|text| !text.is_empty())
}

fn take_list(document: &mut Document, key: &str) -> Vec<String> {
    take_shaped(document, key, frontmatter::list)
}

/// A field of another shape is meant for another agent, and stays among the notes.
fn take_shaped<T: Default>(document: &mut Document, key: &str, read: impl Fn(&Value) -> Option<T>) -> T {
    let value = match document.fields.get(key) {
        None => return T::default(),
        Some(Value::Null) => Some(T::default()),
        Some(value) => read(value),
    };
    value.inspect(|_| drop(document.take(key))).unwrap_or_default()
}

#[cfg(test)]
mod official_tests;
#[cfg(test)]
mod tests;
