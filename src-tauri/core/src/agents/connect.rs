//! Connecting and disconnecting: work out each file's change, which is the preview, then write it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::document::Document;
use super::entries::{Launch, Part};
use super::links::{self, LinkSkills, UnlinkSkills};
use super::table::{self, Agent, ServerFormat, shown};
use crate::database::Query;
use crate::diff::FileDiff;
use crate::library::{self, Kind, roots};
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session, files, tools};

/// The official skill that tells an agent to search the library.
const GUIDE: &str = "capdeck";
const LOCK: &str = "agent-files";

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "ConnectAgent")]
pub struct Connect {
    pub agent: String,
    /// Also add `capdeck hook` to Claude Code's hooks.
    #[ts(as = "Option<bool>", optional)]
    pub hooks: bool,
    /// The tool groups to list; none means all.
    #[ts(optional)]
    pub tools: Option<Vec<String>>,
    #[ts(as = "Option<bool>", optional)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "DisconnectAgent")]
pub struct Disconnect {
    pub agent: String,
    #[ts(as = "Option<bool>", optional)]
    pub only_hooks: bool,
    #[ts(as = "Option<bool>", optional)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct AgentChange {
    pub agent: String,
    pub name: String,
    /// The files that change.
    pub files: Vec<String>,
    /// Only in a dry run: the lines around a change may hold other servers' keys.
    pub diff: Vec<FileDiff>,
    pub backups: Vec<String>,
    pub notes: Vec<String>,
}

struct Edit {
    path: PathBuf,
    /// `None` for a file that does not exist.
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    /// Our entry goes in for the first time, so `before` is what to go back to.
    is_first: bool,
}

pub(super) fn connect(session: &Session, args: Connect) -> Result<AgentChange> {
    let deck = &session.deck;
    let (agent, launch) = (table::find(&deck.home, &args.agent)?, Launch::current(&deck.home)?);
    let (format, file) = server_of(&agent)?;
    tools::Selection::of(args.tools.as_deref().unwrap_or_default())?;
    let mut parts = vec![(file, Part::Server(format, args.tools.as_deref()))];
    if args.hooks {
        parts.push((hooks_of(&agent)?, Part::Hooks));
    }
    let _lock = deck.home.lock(LOCK)?;
    let edits = parts.into_iter().map(|(path, part)| adding(path, part, &launch)).collect::<Result<_>>()?;
    let mut change = carry_out(deck, &agent, edits, args.dry_run)?;
    change.notes.extend(format.note.clone());
    if !agent.user_folders().is_empty() {
        let mut note =
            format!("The skill \"{GUIDE}\" is linked too. It tells {} to search your library.", agent.name);
        if !args.dry_run {
            let linked = guide(session).and_then(|names| {
                links::link(session, LinkSkills { agent: agent.id.clone(), names, ..LinkSkills::default() })
            });
            let cause =
                linked.map_or_else(|error| Some(error.message), |mut it| it.refused.pop().map(|it| it.cause));
            note = cause.map_or(note, |cause| format!("The skill \"{GUIDE}\" was not linked. {cause}"));
        }
        change.notes.push(note);
    }
    Ok(change)
}

pub(super) fn disconnect(session: &Session, args: Disconnect) -> Result<AgentChange> {
    let deck = &session.deck;
    let (agent, launch) = (table::find(&deck.home, &args.agent)?, Launch::current(&deck.home)?);
    let (format, _) = server_of(&agent)?;
    let parts: Vec<_> = if args.only_hooks {
        vec![(hooks_of(&agent)?, Part::Hooks)]
    } else {
        let servers = format.files.iter().map(|file| (table::expand(file), Part::Server(format, None)));
        servers.chain(agent.hooks_file().map(|file| (file, Part::Hooks))).collect()
    };
    let _lock = deck.home.lock(LOCK)?;
    let edits =
        parts.into_iter().map(|(path, part)| removing(deck, path, part, &launch)).collect::<Result<_>>()?;
    let change = carry_out(deck, &agent, edits, args.dry_run)?;
    if !args.dry_run && !args.only_hooks {
        links::unlink(
            session,
            UnlinkSkills { agent: agent.id, names: guide(session)?, ..UnlinkSkills::default() },
        )?;
    }
    Ok(change)
}

pub(super) fn server_of(agent: &Agent) -> Result<(&ServerFormat, PathBuf)> {
    agent.server.as_ref().zip(agent.server_file()).ok_or_else(|| {
        Error::invalid(format!(
            "Capdeck does not know where {} keeps its MCP servers. Add `capdeck mcp` there yourself, or link skills with `capdeck agent link {}`.",
            agent.name, agent.id
        ))
    })
}

fn hooks_of(agent: &Agent) -> Result<PathBuf> {
    agent
        .hooks_file()
        .ok_or_else(|| Error::invalid(format!("Hooks are for Claude Code only, not {}.", agent.name)))
}

fn guide(session: &Session) -> Result<Vec<String>> {
    let spot = library::Spot { root: roots::OFFICIAL.into(), kind: Kind::Skill, folder: GUIDE.into() };
    Ok(vec![spot.path(&session.deck.home).to_string_lossy().into()])
}

pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs_err::read(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
        Err(_) if path.is_symlink() => Err(Error::invalid(format!(
            "{} is a link to a file that does not exist.\nFix: restore that file, or delete the link.",
            shown(path)
        ))),
        content => Ok(content.ok()),
    }
}

fn adding(path: PathBuf, part: Part<'_>, launch: &Launch) -> Result<Edit> {
    let before = read(&path)?;
    let mut document = Document::parse(&path, before.as_deref().unwrap_or_default())?;
    let is_first = !part.is_in(&document, launch);
    part.add(&mut document, launch)?;
    let after = document.bytes();
    if !part.is_in(&Document::parse(&path, &after)?, launch) {
        return Err(Error::internal(format_args!(
            "{} was left untouched: its layout does not take the entry.",
            shown(&path)
        )));
    }
    Ok(Edit { path, before, after: Some(after), is_first })
}

/// Where nothing else changed since connecting, the file goes back to its very bytes.
fn removing(deck: &Deck, path: PathBuf, part: Part<'_>, launch: &Launch) -> Result<Edit> {
    let before = read(&path)?;
    let parse = |bytes: &Option<Vec<u8>>| Document::parse(&path, bytes.as_deref().unwrap_or_default());
    let mut document = parse(&before)?;
    if !part.is_in(&document, launch) {
        return Ok(Edit { after: before.clone(), path, before, is_first: false });
    }
    let sql = "SELECT backup FROM agent_files WHERE path = ?";
    let backup: Option<Option<String>> =
        deck.records.read(|db| db.first(sql, [path.to_string_lossy()], |row| row.get(0)))?;
    let original = backup
        .and_then(|backup| backup.map(|file| fs_err::read(deck.home.path().join(file))).transpose().ok());
    let untouched = parse(original.as_ref().unwrap_or(&before))?;
    part.remove(&mut document, &untouched, launch);
    let mut after = Some(document.bytes());
    if let Some(original) = original {
        let mut again = parse(&original)?;
        part.add(&mut again, launch)?;
        let mut again = parse(&Some(again.bytes()))?;
        part.remove(&mut again, &untouched, launch);
        if Some(again.bytes()) == after && (original.is_some() || !path.is_symlink()) {
            after = original;
        }
    }
    parse(&after)?;
    Ok(Edit { path, before, after, is_first: false })
}

fn carry_out(deck: &Deck, agent: &Agent, edits: Vec<Edit>, dry_run: bool) -> Result<AgentChange> {
    let mut change =
        AgentChange { agent: agent.id.clone(), name: agent.name.clone(), ..AgentChange::default() };
    for edit in edits.iter().filter(|edit| edit.before != edit.after) {
        change.files.push(edit.path.to_string_lossy().into());
        if dry_run {
            change.diff.push(FileDiff::new(
                &shown(&edit.path),
                edit.before.as_deref(),
                edit.after.as_deref(),
            ));
        } else {
            change.backups.extend(write(deck, agent, edit)?.map(|backup| backup.to_string_lossy().into()));
            deck.announce(Topic::Agents);
        }
    }
    Ok(change)
}

/// Gives the backup's path.
fn write(deck: &Deck, agent: &Agent, edit: &Edit) -> Result<Option<PathBuf>> {
    let save = |path: &Path, content: &[u8]| {
        let saved =
            fs_err::create_dir_all(files::parent(path)).and_then(|()| files::write_atomically(path, content));
        saved.map_err(|error| Error::internal(format_args!("Cannot write {}: {error}.", shown(path))))
    };
    let name = edit.path.file_name().unwrap_or_default().to_string_lossy();
    let time = jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%S%.6f");
    let backup =
        format!("backups/{}/{time}-{}", capdeck_formats::slug::slug(&agent.id), name.trim_start_matches('.'));
    let backup = edit
        .before
        .as_ref()
        .map(|before| save(&deck.home.path().join(&backup), before).map(|()| &backup))
        .transpose()?;
    if edit.is_first {
        deck.records.write(|db| {
            db.run("INSERT OR REPLACE INTO agent_files VALUES (?, ?)", (edit.path.to_string_lossy(), backup))
        })?;
    }
    // A running agent writes its own file at any time, and the backup took a while.
    if read(&edit.path)? != edit.before {
        return Err(Error::conflict(format!(
            "{} changed just now, so it was left as it is. Try again.",
            shown(&edit.path)
        )));
    }
    match &edit.after {
        Some(after) => save(&edit.path, after)?,
        None => fs_err::remove_file(&edit.path)?,
    }
    Ok(backup.map(|backup| deck.home.path().join(backup)))
}
