//! The YAML block at the top of a CAP.md.

use serde_json::Value;

use super::{Cap, NAME_RULE, is_name};
use crate::frontmatter::{self, Document};
use crate::{Definition, Problem};

pub fn parse(mut document: Document, folder_name: Option<&str>) -> Result<(Definition, Cap), Problem> {
    let name = name(&document, folder_name)?;
    let description = document.text("description").filter(|text| !text.is_empty()).ok_or_else(|| {
        let fix = "Add `description:` with one sentence on what the cap does.";
        Problem::new("the description is missing or empty", fix).at(document.line_of("description"))
    })?;
    let test_date = document.text("test_date");
    for key in ["name", "description", "test_date"] {
        document.take(key);
    }
    let cap = Cap {
        version: version(&mut document)?,
        tags: list(&mut document, "tags")?,
        requires: list(&mut document, "requires")?,
        project_scope: is_project_scope(&mut document)?,
        tested: flag(&mut document, "tested")?,
        auto_active: flag(&mut document, "auto_active")?,
        test_date,
        ..Cap::default()
    };
    let Document { fields: notes, warnings, .. } = document;
    Ok((Definition { name, description, notes, warnings, ..Definition::default() }, cap))
}

fn name(document: &Document, folder_name: Option<&str>) -> Result<String, Problem> {
    let problem = match (document.text("name"), folder_name) {
        (None, _) => Problem::new("the name is missing", format!("Add `name:` with {NAME_RULE}.")),
        (Some(name), _) if !is_name(&name) => {
            Problem::new(format!("`{name}` is not a valid cap name"), format!("Use {NAME_RULE}."))
        }
        (Some(name), Some(folder)) if name != folder => Problem::new(
            format!("the name `{name}` does not match its folder `{folder}`"),
            format!("Rename the folder to `{name}`, or change `name:`."),
        ),
        (Some(name), _) => return Ok(name),
    };
    Err(problem.at(document.line_of("name")))
}

fn version(document: &mut Document) -> Result<u64, Problem> {
    let line = document.line_of("version");
    let Some(value) = document.take("version") else { return Ok(1) };
    if let Some(version) = value.as_u64() {
        return Ok(version);
    }
    let major = frontmatter::scalar(&value).and_then(|text| text.split('.').next()?.parse().ok());
    let major = major.ok_or_else(|| {
        Problem::new(format!("{value} is not a version"), "Use a whole number, as in `version: 1`.").at(line)
    })?;
    document
        .warnings
        .push(format!("Line {line}: `version` should be a whole number; {value} was read as {major}"));
    Ok(major)
}

fn list(document: &mut Document, key: &str) -> Result<Vec<String>, Problem> {
    let line = document.line_of(key);
    let Some(value) = document.take(key) else { return Ok(Vec::new()) };
    let items = frontmatter::list(&value).ok_or_else(|| {
        Problem::new(format!("`{key}` is not a list of words"), format!("Write it as `{key}: [one, two]`."))
            .at(line)
    })?;
    if !value.is_array() {
        document
            .warnings
            .push(format!("Line {line}: `{key}` should be a list; write `[{}]`", items.join(", ")));
    }
    Ok(items)
}

fn is_project_scope(document: &mut Document) -> Result<bool, Problem> {
    match document.take("scope") {
        None => Ok(false),
        Some(scope) if scope == "user" || scope == "project" => Ok(scope == "project"),
        Some(other) => Err(Problem::new(format!("{other} is not a scope"), "Use `user` or `project`.")
            .at(document.line_of("scope"))),
    }
}

fn flag(document: &mut Document, key: &str) -> Result<bool, Problem> {
    match document.take(key) {
        None => Ok(false),
        Some(Value::Bool(flag)) => Ok(flag),
        Some(other) => {
            Err(Problem::new(format!("{other} is not a value of `{key}`"), "Use `true` or `false`.")
                .at(document.line_of(key)))
        }
    }
}
