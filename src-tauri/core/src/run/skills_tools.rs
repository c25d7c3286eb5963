//! The tools of the built-in `skills` capability.

use serde_json::Value;

use super::success;
use crate::commands::Nothing;
use crate::library::{self, Kind, ReadFile, SetEnabled, Summary};
use crate::proposals::drafts;
use crate::tools::{Hint, paging};
use crate::versions::Survey;
use crate::{Error, Outcome, Result, Session, authoring, commands};

const MAX_SOURCE_BYTES: u64 = 64 << 10;

pub(crate) fn hint(tool: &str) -> Hint {
    match tool {
        "skill_list" | "skill_search" | "skill_read_source" | "skill_reload" => Hint::ReadOnly,
        "skill_delete" => Hint::Destructive,
        _ => Hint::Additive,
    }
}

pub(super) fn call(session: &Session, tool: &str, args: &Value) -> Result<Outcome> {
    let text = |key: &str| args[key].as_str().unwrap_or_default();
    let listing =
        |skills: Vec<Summary>| paging::skills(&skills, args["offset"].as_u64().unwrap_or(0) as usize);
    let switch = |enabled: bool| {
        let changed = session.set_enabled(SetEnabled { names: vec![text("name").into()], enabled })?;
        Ok::<_, Error>(format!(
            "{} is now {}.",
            changed[0].name,
            if enabled { "enabled" } else { "disabled" }
        ))
    };
    Ok(success(match tool {
        "skill_list" => {
            library::refresh(&session.deck)?;
            let skills =
                drafts::before(session, Kind::Skill, library::listed(session, "kind = ?", [Kind::Skill])?)?;
            listing(skills.into_iter().map(|skill| skill.summary(session)).collect())
        }
        "skill_search" => listing(library::with_every_word(session, text("query"))?),
        "skill_read_source" => source(session, text("name"), text("file"))?,
        "skill_enable" => switch(true)?,
        "skill_disable" => switch(false)?,
        "skill_create" => authoring::skill::create(session, commands::arguments(args.clone())?)?.to_string(),
        "skill_edit" => authoring::skill::edit(session, commands::arguments(args.clone())?)?.to_string(),
        "skill_delete" => authoring::skill::delete(session, commands::arguments(args.clone())?)?.to_string(),
        "skill_reload" => format!(
            "The library was read again. It holds {} capabilities.",
            session.resync(Nothing {})?.len()
        ),
        _ => return Err(Error::not_found(format!("Capdeck does not serve a tool named {tool}."))),
    }))
}

fn source(session: &Session, name: &str, file: &str) -> Result<String> {
    let read = |file: &str| {
        let args = ReadFile {
            name: name.into(),
            file: Some(file.into()),
            offset: None,
            max_bytes: Some(MAX_SOURCE_BYTES),
        };
        let content = session.read_file(args)?;
        let cut = content
            .next_offset
            .map(|offset| format!("\n[Cut at 64 KiB. capability_read goes on from offset {offset}.]"));
        let text = content.text.unwrap_or_else(|| format!("[Not text: {} bytes.]", content.size));
        Ok::<_, Error>(text + &cut.unwrap_or_default())
    };
    if !file.is_empty() {
        return read(file);
    }
    let entry = drafts::find(session, name)?.entry;
    let files = Survey::of(&super::readable_folder(&session.deck, &entry)?)?.files;
    let tree: Vec<String> = files.iter().map(|(path, _, size)| format!("{path} ({size} bytes)")).collect();
    let mut source = format!("Files:\n{}", tree.join("\n"));
    let others = capdeck_formats::skill::ENTRY_FILES.into_iter().chain(["package.json"]);
    for file in [entry.spot.kind.defining_file()]
        .into_iter()
        .chain(others.filter(|file| files.iter().any(|(path, ..)| path == file)))
    {
        source += &format!("\n\n--- {file} ---\n{}", read(file)?);
    }
    Ok(source)
}
