//! Slash commands: which there are, running one, and completing its line.

use std::time::Duration;

use capdeck_formats::lua::{self, Autocomplete};
use capdeck_runner::lua::Request;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::Line;
use crate::access::review;
use crate::commands::Nothing;
use crate::library::{self, Kind, Listed};
use crate::run::host::CallHost;
use crate::run::{self, Code, catalog};
use crate::{Error, Outcome, Result, Session};

const COMPLETION_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SlashCommand {
    /// With its slash. Where an earlier plugin has it, `/<plugin>__<command>`.
    pub command: String,
    pub description: String,
    pub plugin: String,
    pub path: String,
    /// Whether its result goes to the model.
    pub history: bool,
    pub autocomplete: Option<Autocomplete>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct CommandLine {
    pub line: String,
    /// The arguments, where a shell has already split them.
    #[ts(optional)]
    pub words: Option<Vec<String>>,
    /// As for `run`.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub yes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "CommandCompletion")]
pub struct Completion {
    pub text: String,
    pub value: String,
    /// The whole line once this is chosen.
    #[serde(default)]
    pub line: String,
}

/// Those that serve come first.
fn all(session: &Session) -> Result<Vec<(SlashCommand, Listed)>> {
    let deck = &session.deck;
    library::scan_kind(deck, Kind::Lua)?;
    let mut plugins = library::listed(session, "kind = 'lua'", [])?;
    plugins.retain(|one| one.entry.spot.kind == Kind::Lua);
    plugins.sort_by_key(|one| (!one.serves(), one.entry.arrival));
    let mut found: Vec<(SlashCommand, Listed)> = Vec::new();
    for one in plugins {
        let entry = &one.entry;
        let Ok(parsed) = deck.run_cache.parsed(deck, entry) else { continue };
        let Some(plugin) = &parsed.definition.lua else { continue };
        let Some(mut command) = plugin.command.clone() else { continue };
        if found.iter().any(|(other, _)| other.command == command) {
            command = format!("/{}__{}", entry.name.replace(char::is_whitespace, "_"), &command[1..]);
        }
        let offered = SlashCommand {
            command,
            description: entry.description.clone(),
            plugin: entry.name.clone(),
            path: entry.spot.path(&deck.home).to_string_lossy().into_owned(),
            history: plugin.history,
            autocomplete: plugin.autocomplete.clone(),
        };
        found.push((offered, one));
    }
    Ok(found)
}

pub fn list(session: &Session, _: Nothing) -> Result<Vec<SlashCommand>> {
    Ok(all(session)?.into_iter().filter(|(_, one)| one.serves()).map(|(command, _)| command).collect())
}

fn find(session: &Session, name: &str) -> Result<(SlashCommand, Listed)> {
    let mut all = all(session)?;
    let Some(position) = all.iter().position(|(offered, _)| offered.command == name) else {
        let names: Vec<&str> = all.iter().take(30).map(|(offered, _)| offered.command.as_str()).collect();
        let next = match names.is_empty() {
            true => "Commands come from Lua plugins, and none has one.".into(),
            false => format!("There are: {}.", names.join(" ")),
        };
        return Err(Error::not_found(format!("There is no command {name}. {next}")));
    };
    catalog::require_serving(session, &all[position].1)?;
    Ok(all.swap_remove(position))
}

fn split(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()))
}

pub fn run(session: &Session, args: CommandLine) -> Result<Outcome> {
    let (name, rest) = split(&args.line);
    let entry = match find(session, name) {
        Ok((_, found)) => found.entry,
        Err(error) => return Ok(run::failure(error.message)),
    };
    // Plugins look for their own command in the line.
    let parsed = session.deck.run_cache.parsed(&session.deck, &entry)?;
    let own = parsed.definition.lua.as_ref().and_then(|plugin| plugin.command.as_deref()).unwrap_or(name);
    let words =
        args.words.unwrap_or_else(|| lua::words(rest).iter().map(|(_, word)| (*word).into()).collect());
    let session = session.clone().agreeing(args.yes);
    Ok(run::run_without_hooks(
        &session,
        entry,
        own,
        &json!({ "input": format!("{own}{rest}"), "args": words }),
    ))
}

pub fn complete(session: &Session, args: CommandLine) -> Result<Vec<Completion>> {
    let (name, rest) = split(&args.line);
    if rest.is_empty() {
        let commands = list(session, Nothing {})?.into_iter().filter(|one| one.command.starts_with(name));
        let completion = |one: SlashCommand| Completion {
            line: format!("{} ", one.command),
            text: one.description,
            value: one.command,
        };
        return Ok(commands.map(completion).collect());
    }
    let Ok((offered, found)) = find(session, name) else { return Ok(Vec::new()) };
    if offered.autocomplete.is_none() {
        return Ok(Vec::new());
    }
    let words = lua::words(rest);
    let is_open = |start: usize| rest[start..].strip_prefix('"').is_some_and(|quoted| !quoted.contains('"'));
    let typing = words.last().filter(|(start, _)| is_open(*start) || !rest.ends_with(char::is_whitespace));
    let kept = &rest[..typing.map_or(rest.len(), |(start, _)| *start)];
    let fetch = || {
        // A keystroke is no moment for a question.
        let session = session.clone().without_asking();
        let code = Code::of(&session.deck, found.entry)?;
        review::require(&session, &code)?;
        let request = Request::Complete { args: words.iter().map(|(_, word)| (*word).into()).collect() };
        let line = Line::to(CallHost::new(session, code)?)?;
        let items = line.host.mask.value(&line.ask(&request, COMPLETION_TIME)?);
        Ok::<Option<Vec<Completion>>, Error>(serde_json::from_value(items)?)
    };
    let items = fetch().inspect_err(|error| tracing::warn!("{name} has no completions: {error}"));
    let with_line =
        |item: Completion| Completion { line: format!("{name}{kept}{}", lua::quoted(&item.value)), ..item };
    Ok(items.ok().flatten().into_iter().flatten().map(with_line).collect())
}
