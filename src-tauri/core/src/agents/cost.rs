//! What an agent sends its model with every request, on account of skills and of Capdeck's tools.

use serde::Serialize;
use ts_rs::TS;

use super::AgentStatus;
use super::reading::SkillFile;
use super::table::Agent;
use crate::{Caller, Result, Session};

/// A rule of thumb for English; every model counts its own way.
const CHARACTERS_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ContextCost {
    /// The skills that it loads from its folders, whoever put them there.
    pub skills: usize,
    /// How many of them its model is told of, and how many with their description.
    pub named: usize,
    pub described: usize,
    pub skill_tokens: usize,
    pub tools: usize,
    /// For Capdeck's tools and instructions.
    pub tool_tokens: usize,
}

pub(super) fn of<'a>(
    session: &Session,
    agent: &Agent,
    status: &AgentStatus,
    skills: impl Iterator<Item = &'a SkillFile>,
) -> Result<ContextCost> {
    let (listing, mut cost, mut characters) = (&agent.listing, ContextCost::default(), 0);
    let mut budget = listing.description_budget.unwrap_or(usize::MAX);
    for skill in skills {
        cost.skills += 1;
        if listing.most_names.is_some_and(|most| cost.named == most) {
            continue;
        }
        cost.named += 1;
        characters += skill.name_length;
        let length = skill.description_length.min(listing.cuts_description_at.unwrap_or(usize::MAX));
        if let Some(left) = budget.checked_sub(length.max(1)) {
            budget = left;
            cost.described += 1;
            characters += length;
        }
    }
    cost.skill_tokens = characters.div_ceil(CHARACTERS_PER_TOKEN);

    let client = session.deck.session(Caller::Agent(agent.id.clone()), None);
    if status.connected && status.problem.is_none() && client.list_only(&status.tool_groups).is_ok() {
        let tools = client.list_tools()?;
        cost.tools = tools.len();
        let size = |tool: crate::tools::Listing| {
            let details = tool.description.len() + serde_json::Value::from(tool.schema).to_string().len();
            tool.name.len() + if listing.defers_tools { 0 } else { details }
        };
        let characters = client.instructions().len() + tools.into_iter().map(size).sum::<usize>();
        cost.tool_tokens = characters.div_ceil(CHARACTERS_PER_TOKEN);
    }
    Ok(cost)
}
