//! What an MCP client is told on connecting: to search, then the skills that are always on.

use crate::{Result, Session, library};

/// Claude Code drops what comes after about 4,096 characters.
const BUDGET: usize = 4000;
/// Codex keeps only about 250 characters when it defers tools, so the first sentences carry the point.
const OPENING: &str = "Capdeck holds this person's skills and tools. Before a task that a skill might cover, \
call capability_search, then capability_read for its instructions and capability_call for its tools. Code runs \
confined: when a result names a `capdeck allow` command, ask the person to run it, and never run it yourself. \
To resume earlier work, try capsule_latest or capsule_search; to hand work on, capsule_store.";

impl Session {
    pub fn instructions(&self) -> String {
        let always_on = always_on(self).unwrap_or_else(|error| {
            tracing::warn!("always-on skills were left out of the instructions: {error}");
            Vec::new()
        });
        compose(&always_on)
    }
}

/// Names and bodies.
fn always_on(session: &Session) -> Result<Vec<(String, String)>> {
    let entries = library::always_on(session)?.into_iter();
    Ok(entries
        .filter_map(|entry| Some((entry.name.clone(), entry.parse(&session.deck).ok()?.body)))
        .collect())
}

/// A skill is given whole or only named, never cut. The names come first, where no client drops them.
fn compose(skills: &[(String, String)]) -> String {
    const UNREAD: &str = "\n\nThese skills always apply. Read them now with capability_read: ";
    let names: usize = skills.iter().map(|(name, _)| name.len() + 2).sum();
    let mut room = BUDGET.saturating_sub(OPENING.len() + UNREAD.len() + names);
    let (mut whole, mut named) = (String::new(), Vec::new());
    for (name, body) in skills {
        let section = format!("\n\n# Always apply the skill \"{name}\"\n\n{body}");
        match room.checked_sub(section.len()) {
            Some(left) => {
                room = left;
                whole += &section;
            }
            None => named.push(name.as_str()),
        }
    }
    let named = if named.is_empty() { String::new() } else { format!("{UNREAD}{}.", named.join(", ")) };
    format!("{OPENING}{named}{whole}")
}
