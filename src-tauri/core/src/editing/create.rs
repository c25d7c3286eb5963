//! New capabilities. Each is written to a scratch folder and imported, so it meets every check.

use std::path::{Path, PathBuf};

use capdeck_formats::{cap, frontmatter, slug};
use serde::Deserialize;
use ts_rs::TS;

use super::{Export, export};
use crate::import::{self, Import, Imported};
use crate::library::{self, Kind};
use crate::{Error, Result, Session};

/// The name that every template has.
const TEMPLATE: &str = "template";
const LUA_DESCRIPTION: &str = "Say what this does and when to use it.";
const LONGEST_TOOL_PREFIX: usize = 40;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Create {
    pub kind: Kind,
    pub name: String,
    #[ts(optional)]
    pub description: Option<String>,
    /// For a skill: with a tool and its plugin.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub with_tool: bool,
    /// An installed capability to copy in place of the template.
    #[ts(optional)]
    pub from: Option<String>,
}

pub(super) fn create(session: &Session, args: Create) -> Result<Imported> {
    let (kind, name) = (args.kind, args.name.trim());
    kind.require_name(name)
        .map_err(|problem| Error::invalid(format!("{}. {}", problem.cause, problem.fix)))?;
    if library::find(session, &format!("{kind}:{name}")).is_ok() {
        return Err(Error::conflict(format!("A {kind} is already named \"{name}\". Choose another name.")));
    }
    let scratch = tempfile::tempdir()?;
    let source = match &args.from {
        Some(original) => {
            let entry = library::find(session, original)?.entry;
            if entry.spot.kind != kind {
                return Err(Error::invalid(format!(
                    "{} is a {}, not a {kind}.",
                    entry.name, entry.spot.kind
                )));
            }
            let output = scratch.path().join("copy.zip").to_string_lossy().into_owned();
            export::export(session, Export { names: vec![original.clone()], output })?.output
        }
        None => write_template(&args, scratch.path())?.to_string_lossy().into_owned(),
    };
    let rename = [(import::ANY.into(), name.into())].into();
    let mut report = import::import(session, Import { sources: vec![source], rename, ..Import::default() })?;
    let cause = report.refused.pop().map(|refused| refused.cause).unwrap_or_default();
    report.imported.pop().ok_or_else(|| Error::invalid(cause))
}

fn write_template(args: &Create, scratch: &Path) -> Result<PathBuf> {
    let folder = scratch.join(TEMPLATE);
    let slug = slug::slug(&args.name);
    // A tool's name must suit every client, whatever script the capability's is in.
    let prefix =
        Some(slug.replace('-', "_")).filter(|name| cap::is_name(name) && name.len() <= LONGEST_TOOL_PREFIX);
    let own = |template: &str| {
        let tool = format!("{}_greet", prefix.as_deref().unwrap_or("my"));
        template.replace("template_greet", &tool).replace("/template", &format!("/{slug}"))
    };
    let description = args.description.as_deref().map(str::trim).filter(|text| !text.is_empty());
    let described = |template: &str| match description {
        Some(text) => frontmatter::set(&own(template), "description", &text.into()).unwrap_or_default(),
        None => own(template),
    };
    fs_err::create_dir(&folder)?;
    let text = match args.kind {
        Kind::Skill if args.with_tool => {
            fs_err::create_dir(folder.join("plugin"))?;
            fs_err::write(folder.join("plugin/index.mjs"), include_str!("templates/index.mjs"))?;
            described(include_str!("templates/skill-with-tool.md"))
        }
        Kind::Skill => described(include_str!("templates/skill.md")),
        Kind::Cap => described(include_str!("templates/cap.md")),
        Kind::Lua => {
            let text = own(include_str!("templates/plugin.lua"));
            let escaped =
                |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
            description.map_or(text.clone(), |own| text.replace(LUA_DESCRIPTION, &escaped(own)))
        }
    };
    fs_err::write(folder.join(args.kind.defining_file()), text)?;
    Ok(if args.kind.is_one_file() { folder.join(args.kind.defining_file()) } else { folder })
}
