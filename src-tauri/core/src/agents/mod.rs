//! The person's agents: finding them, connecting them over MCP, and linking skills into their folders.

mod connect;
mod copies;
mod cost;
mod custom;
mod document;
mod entries;
mod fix;
mod links;
mod matrix;
mod placing;
mod reading;
mod status;
pub mod table;
mod trial;

use std::collections::HashSet;
use std::path::PathBuf;

pub use connect::{AgentChange, Connect, Disconnect};
pub use cost::ContextCost;
pub use custom::CustomAgent;
pub use fix::FixSkill;
pub use links::{LinkReport, LinkSkills, LinkedSkill, RefusedLink, UnlinkSkills};
pub use matrix::{Matrix, MatrixAgent, MatrixCell, MatrixOf, MatrixRow, Sight};
pub(crate) use placing::follow;
pub use reading::Remedy;
use serde::Deserialize;
pub use status::AgentStatus;
pub use trial::AgentTest;
use ts_rs::TS;

use crate::commands::Nothing;
use crate::diff::FileDiff;
use crate::{Deck, Result};

commands! {
    /// Every known agent, installed or not.
    agents(Nothing) -> Vec<AgentStatus> = status::list, Person;
    connect_agent(Connect) -> AgentChange = connect::connect, Person;
    /// Linked skills stay.
    disconnect_agent(Disconnect) -> AgentChange = connect::disconnect, Person;
    test_agent(AgentName) -> AgentTest = trial::test, Person;
    add_agent(CustomAgent) -> AgentStatus = custom::add, Person;
    remove_agent(AgentName) -> () = custom::remove, Person;
    link_skills(LinkSkills) -> LinkReport = links::link, Person;
    unlink_skills(UnlinkSkills) -> LinkReport = links::unlink, Person;
    /// Who sees each capability, who will not and why, and what it costs them.
    agent_matrix(MatrixOf) -> Matrix = matrix::matrix, Person;
    /// Makes a skill acceptable to strict agents.
    fix_skill(FixSkill) -> Vec<FileDiff> = fix::fix, Person;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct AgentName {
    pub agent: String,
}

/// The links and copies that Capdeck put into agents' folders. The folders' own links are resolved.
pub fn placed_paths(deck: &Deck) -> Result<HashSet<PathBuf>> {
    Ok(placing::placed(deck)?.into_keys().collect())
}
