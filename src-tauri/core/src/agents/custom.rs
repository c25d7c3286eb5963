//! Agents that the person describes, kept in `config.toml`.

use std::path::{Component, Path};

use capdeck_formats::slug;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::table::{self, Agent, ServerFormat};
use super::{AgentName, AgentStatus, connect, links, status};
use crate::config::Config;
use crate::signals::Topic;
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CustomAgent {
    pub name: String,
    /// The folder that it reads skills from.
    pub skills: String,
    /// The same within a project, as a relative path.
    pub project_skills: Option<String>,
    /// A JSON file with an `mcpServers` table.
    pub mcp_file: Option<String>,
}

impl CustomAgent {
    pub(super) fn into_agent(self, id: String) -> Agent {
        Agent {
            id,
            name: self.name,
            user: Some(vec![self.skills]),
            project: self.project_skills.into_iter().collect(),
            server: self.mcp_file.map(|file| ServerFormat { files: vec![file], ..ServerFormat::default() }),
            custom: true,
            ..Agent::default()
        }
    }
}

pub(super) fn add(session: &Session, agent: CustomAgent) -> Result<AgentStatus> {
    let (home, id) = (&session.deck.home, slug::slug(&agent.name));
    if !agent.name.chars().any(char::is_alphanumeric) {
        return Err(Error::invalid("Give the agent a name."));
    }
    if table::all(home)?.iter().any(|known| known.id == id) {
        return Err(Error::conflict(format!("There already is an agent named {id}. Choose another name.")));
    }
    if let Some(path) =
        [&agent.skills].into_iter().chain(&agent.mcp_file).find(|path| !table::expand(path).is_absolute())
    {
        return Err(Error::invalid(format!("\"{path}\" is not a full path. Start it with / or ~/.")));
    }
    let is_inside = |path: &str| {
        !path.is_empty()
            && Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    if let Some(path) = agent.project_skills.as_ref().filter(|path| !is_inside(path)) {
        return Err(Error::invalid(format!(
            "\"{path}\" is not a folder inside a project, such as .agent/skills."
        )));
    }
    let value = agent.serialize(toml_edit::ser::ValueSerializer::new()).map_err(Error::internal)?;
    Config::set(home, &["agents", &id], Some(value))?;
    session.deck.announce(Topic::Agents);
    status::of(session, &agent.into_agent(id))
}

/// Takes back what Capdeck gave it first, since nothing could afterwards.
pub(super) fn remove(session: &Session, args: AgentName) -> Result<()> {
    let agent = table::find(&session.deck.home, &args.agent)?;
    if !agent.custom {
        return Err(Error::invalid(format!(
            "{} is built in. Disconnect it or unlink its skills instead.",
            agent.name
        )));
    }
    if agent.server.is_some() {
        connect::disconnect(session, connect::Disconnect { agent: agent.id.clone(), ..Default::default() })?;
    }
    links::forget_agent(&session.deck, &agent.id)?;
    Config::set(&session.deck.home, &["agents", &agent.id], None)?;
    session.deck.announce(Topic::Agents);
    Ok(())
}
