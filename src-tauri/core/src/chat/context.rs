//! What the model is given beside the conversation: triggered skills, and tools.

use serde_json::{Value, json};

use super::trace::{Action, Trace};
use super::{Offer, subagents};
use crate::library::{self, Match, Triggered};
use crate::run::catalog;
use crate::{Result, Session};

const ROLE: &str = "You are the assistant in Capdeck, where a person tries out their skills and tools. \
    When a tool fits the request, call it; never invent its result. If a call is refused, say what was \
    refused and how the person can allow it.";

pub fn skills(session: &Session, trace: &Trace, message: &str) -> Result<Vec<Triggered>> {
    let skills = session.match_message(Match { message: message.into() })?;
    trace.add(Action::Skills { skills: skills.clone() });
    Ok(skills)
}

pub fn system_prompt(session: &Session, skills: &[Triggered], instructions: &str) -> Result<String> {
    let mut parts = vec![ROLE.to_owned()];
    parts.extend(session.project().map(|folder| format!("The project folder is {}.", folder.display())));
    let section = |Triggered { skill, .. }: &Triggered| -> Result<String> {
        let body = library::find(session, &skill.path)?.entry.parse(&session.deck)?.body;
        Ok(format!("<skill name={}>\n{}\n\n{body}\n</skill>\n", json!(skill.name), skill.description))
    };
    if !skills.is_empty() {
        let sections = skills.iter().map(section).collect::<Result<String>>()?;
        parts.push(format!("These skills apply to the message.\n<skills>\n{sections}</skills>"));
    }
    parts.extend(Some(instructions.trim().to_owned()).filter(|text| !text.is_empty()));
    Ok(parts.join("\n\n"))
}

pub struct Tools {
    /// In the shape of a request.
    pub offered: Vec<Value>,
    /// Whether a tool that is not listed may be called too, as over MCP.
    pub is_open: bool,
}

pub fn tools(session: &Session, skills: &[Triggered], offer: Offer) -> Result<Tools> {
    let mut triggered = Vec::new();
    for one in skills {
        triggered.extend(catalog::offered_names(session, &one.skill.path)?);
    }
    let mut listed = session.list_tools_favouring(&triggered)?;
    match offer {
        Offer::All => listed.push(subagents::listing()),
        Offer::Triggered => listed.retain(|tool| triggered.contains(&tool.name)),
        Offer::None => listed.clear(),
    }
    // A capability's tool of the same name stays within reach of `capability_call`.
    let last = listed.len().saturating_sub(1);
    let listed =
        listed.iter().enumerate().filter(|(index, tool)| tool.name != subagents::NAME || *index == last);
    Ok(Tools { offered: listed.map(|(_, tool)| tool.as_function()).collect(), is_open: offer == Offer::All })
}

pub fn name_of(tool: &Value) -> &str {
    tool["function"]["name"].as_str().unwrap_or_default()
}

/// Some chat templates refuse two messages in a row from the user, as a failed turn leaves them.
pub fn with_turns_taken(messages: &[Value]) -> Vec<Value> {
    let words =
        |message: &Value| message["content"].as_str().filter(|_| message["role"] == "user").map(String::from);
    let mut joined: Vec<Value> = Vec::new();
    for message in messages {
        match (joined.last_mut().and_then(|last| Some((words(last)?, last))), words(message)) {
            (Some((earlier, last)), Some(later)) => last["content"] = format!("{earlier}\n\n{later}").into(),
            _ => joined.push(message.clone()),
        }
    }
    joined
}
