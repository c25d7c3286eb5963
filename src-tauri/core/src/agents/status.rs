//! Which agents are here, and how each stands with Capdeck.

use std::path::Path;

use serde::Serialize;
use ts_rs::TS;

use super::connect;
use super::document::Document;
use super::entries::{Configured, Launch, Part};
use super::table::{self, Agent};
use crate::commands::Nothing;
use crate::database::Query;
use crate::{Result, Session};

#[derive(Clone, Debug, Serialize, TS)]
pub struct AgentStatus {
    pub id: String,
    pub name: String,
    pub detected: bool,
    pub custom: bool,
    pub connected: bool,
    /// The file that takes its MCP servers; null where Capdeck can only link.
    pub config: Option<String>,
    /// Whether Capdeck's hooks are in; null where it takes none.
    pub hooks: Option<bool>,
    /// The tool groups that it is limited to.
    pub tool_groups: Vec<String>,
    /// Why its connection cannot work.
    pub problem: Option<String>,
    /// The skill folders that it reads. Links go into the first.
    pub folders: Vec<String>,
    pub project_folders: Vec<String>,
    /// How many skills are linked for it.
    pub linked: u32,
}

impl AgentStatus {
    pub fn is_in_use(&self) -> bool {
        self.detected || self.connected || self.linked > 0
    }
}

pub(super) fn list(session: &Session, _: Nothing) -> Result<Vec<AgentStatus>> {
    table::all(&session.deck.home)?.iter().map(|agent| of(session, agent)).collect()
}

fn open(path: &Path) -> Result<Document> {
    Document::parse(path, &connect::read(path)?.unwrap_or_default())
}

pub(super) fn configured(agent: &Agent, launch: &Launch) -> Result<Option<Configured>> {
    let (format, file) = connect::server_of(agent)?;
    Ok(Configured::read(&open(&file)?, format).filter(|server| server.is_ours(launch)))
}

pub(super) fn of(session: &Session, agent: &Agent) -> Result<AgentStatus> {
    let launch = Launch::current(&session.deck.home)?;
    let server = if agent.server.is_some() { configured(agent, &launch) } else { Ok(None) };
    let (server, unreadable) =
        server.map_or_else(|error| (None, Some(error.message)), |server| (server, None));
    let args = server.as_ref().map(|server| server.args.as_slice()).unwrap_or_default();
    let groups = args.iter().skip_while(|arg| *arg != "--tools").nth(1);
    let sql = "SELECT count(DISTINCT capability) FROM links WHERE agent = ? AND capability LIKE 'skill:%'";
    Ok(AgentStatus {
        id: agent.id.clone(),
        name: agent.name.clone(),
        detected: agent.is_installed(),
        custom: agent.custom,
        connected: server.is_some(),
        config: agent.server_file().as_deref().map(table::shown),
        hooks: agent.hooks_file().map(|file| open(&file).is_ok_and(|it| Part::Hooks.is_in(&it, &launch))),
        tool_groups: groups.into_iter().flat_map(|groups| groups.split(',')).map(str::to_owned).collect(),
        problem: unreadable.or_else(|| server.as_ref()?.drift(&launch)),
        folders: agent.user_folders().iter().map(|folder| table::shown(folder)).collect(),
        project_folders: agent.project.clone(),
        linked: session.deck.records.read(|db| db.first(sql, [&agent.id], |row| row.get(0)))?.unwrap_or(0),
    })
}
