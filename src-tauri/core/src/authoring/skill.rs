//! `skill_create`, `skill_edit` and `skill_delete`.

use capdeck_formats::frontmatter;
use capdeck_formats::skill::{self, ENTRY_FILES};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::library::roots::Root;
use crate::library::{Kind, limits};
use crate::proposals::Reject;
use crate::proposals::drafts::WorkingCopy;
use crate::run::launch;
use crate::versions::Tree;
use crate::{Error, Result, Session};

const FILE: &str = "SKILL.md";

#[derive(Deserialize)]
pub struct Create {
    pub skill_md: String,
    pub plugin_code: Option<String>,
    pub package_json: Option<Value>,
    #[serde(default)]
    pub extra_files: Vec<ExtraFile>,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub struct ExtraFile {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub struct Edit {
    name: String,
    file: Option<String>,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    #[serde(default)]
    delete: bool,
    reason: Option<String>,
}

#[derive(Deserialize)]
pub struct Delete {
    name: String,
    reason: Option<String>,
}

pub fn create(session: &Session, args: Create) -> Result<Value> {
    let definition = skill::parse(&args.skill_md).map_err(|problem| Error::invalid(problem.in_file(FILE)))?;
    let mut copy = WorkingCopy::of(session, &Root::library(Kind::Skill), &definition.name)?;
    if copy.base.is_some() {
        return Err(Error::conflict(format!(
            "A skill is already named \"{}\". Change it with skill_edit, or choose another name.",
            copy.name
        )));
    }
    let manifest =
        args.package_json.map(|value| value.as_str().map_or_else(|| format!("{value:#}\n"), str::to_owned));
    let given = [(FILE, Some(args.skill_md)), (ENTRY_FILES[0], args.plugin_code), ("package.json", manifest)];
    let given = given.into_iter().filter_map(|(path, content)| {
        Some((path.to_owned(), content.filter(|text| !text.trim().is_empty())?))
    });
    copy.files = Tree::default();
    for (path, content) in given.chain(args.extra_files.into_iter().map(|file| (file.path, file.content))) {
        if copy.files.0.contains_key(&path) {
            return Err(Error::invalid(format!("{path} is given twice. Leave it out of extra_files.")));
        }
        write(session, &mut copy.files, &path, Some(&content))?;
    }
    finish(session, copy, args.reason)
}

pub fn edit(session: &Session, args: Edit) -> Result<Value> {
    let mut copy = existing(session, &args.name)?;
    let file = args.file.filter(|file| !file.is_empty()).unwrap_or_else(|| FILE.into());
    refuse_secrets(&file)?;
    let content = match (args.content, args.old_string.zip(args.new_string), args.delete) {
        (Some(content), None, false) => Some(content),
        (None, Some((old, new)), false) => Some(replace_once(
            &session.deck.records.read(|db| copy.files.text(db, &file))?,
            &old,
            &new,
            &file,
        )?),
        (None, None, true) if file != FILE => None,
        (None, None, true) => {
            return Err(Error::invalid("A skill needs its SKILL.md. To remove the skill, use skill_delete."));
        }
        _ => return Err(Error::invalid("Give exactly one of: content; old_string with new_string; delete.")),
    };
    write(session, &mut copy.files, &file, content.as_deref())?;
    finish(session, copy, args.reason)
}

pub fn delete(session: &Session, args: Delete) -> Result<Value> {
    let copy = existing(session, &args.name)?;
    if let (None, Some(id)) = (&copy.base, copy.proposal) {
        session.reject_proposal(Reject { id, note: Some("Withdrawn.".into()) })?;
        return Ok(
            json!({ "name": copy.name, "status": "rejected", "proposal_id": id, "next": "Your draft was withdrawn." }),
        );
    }
    Ok(WorkingCopy { files: Tree::default(), ..copy }.propose(session, args.reason)?.1)
}

fn existing(session: &Session, name: &str) -> Result<WorkingCopy> {
    let copy =
        WorkingCopy::of(session, &Root::library(Kind::Skill), name.strip_prefix("skill:").unwrap_or(name))?;
    if copy.files.0.is_empty() {
        return Err(Error::not_found(format!(
            "No skill is named \"{name}\". skill_search finds skills, and skill_create makes one."
        )));
    }
    Ok(copy)
}

/// Its lines are hidden in a review, and a search-and-replace could spell its values out.
fn refuse_secrets(path: &str) -> Result<()> {
    if limits::is_env_file(path) {
        return Err(Error::denied(format!(
            "{path} is for secrets, which only the person sets: capdeck secret set NAME KEY"
        )));
    }
    Ok(())
}

fn write(session: &Session, files: &mut Tree, path: &str, content: Option<&str>) -> Result<()> {
    refuse_secrets(path)?;
    session.deck.records.write(|db| files.set(db, path, content))
}

/// A model writes LF whatever the file has.
fn replace_once(text: &str, old: &str, new: &str, file: &str) -> Result<String> {
    let [old, new] = [old, new].map(|part| capdeck_formats::text::with_line_ends_of(text, part));
    match text.matches(&old).count() {
        1 => Ok(text.replacen(&old, &new, 1)),
        0 => Err(Error::invalid(format!(
            "old_string is not in {file}. Read the file with skill_read_source and copy the text exactly."
        ))),
        count => Err(Error::invalid(format!(
            "old_string occurs {count} times in {file}. Add lines around it until it is unique."
        ))),
    }
}

/// Loads the plugin once, confined, and takes its tools where SKILL.md lists none.
fn finish(session: &Session, mut copy: WorkingCopy, reason: Option<String>) -> Result<Value> {
    let has = |path: &str| copy.files.0.contains_key(path);
    if ENTRY_FILES.into_iter().any(has) && !has("package.json") {
        let exported = launch::test_load(session, &copy.files)?;
        let text = session.deck.records.read(|db| copy.files.text(db, FILE))?;
        let lists_none = skill::parse(&text).is_ok_and(|definition| definition.tools.is_empty());
        if lists_none && exported.as_array().is_some_and(|tools| !tools.is_empty()) {
            let text = frontmatter::set(&text, "tools", &exported)
                .map_err(|problem| Error::invalid(problem.in_file(FILE)))?;
            write(session, &mut copy.files, FILE, Some(&text))?;
        }
    }
    let name = format!("skill:{}", copy.name);
    let (_, mut receipt) = copy.propose(session, reason)?;
    receipt["tools"] = json!(crate::run::catalog::offered_names(session, &name)?);
    Ok(receipt)
}
