//! Safety patterns: the strictest match among those that cover a call wins.

use std::sync::Arc;

use capdeck_formats::{Level, Pattern, slug};
use capdeck_runner::PatternMatch;
use serde_json::Value;

use super::host::CallHost;
use super::launch::Launch;
use super::{Code, catalog};
use crate::access::shell_word;
use crate::ask::{self, Question};
use crate::{Error, Result, Session};

/// Refuses a blocked call. Gives the reason if the call needs the person's confirmation.
pub(super) fn judge(session: &Session, code: &Code, tool: &str, args: &Value) -> Result<Option<String>> {
    let deck = &session.deck;
    let catalog = catalog::current(session)?;
    let own_key = slug::name_key(&code.entry.name);
    let mut covering: Vec<(&str, bool, Pattern)> = Vec::new();
    covering.extend(
        code.parsed
            .definition
            .patterns
            .iter()
            .map(|pattern| (code.entry.name.as_str(), true, pattern.clone())),
    );
    for other in catalog.entries.iter().filter(|other| other.has_patterns && other.id != code.entry.id) {
        let Ok(parsed) = deck.run_cache.parsed(deck, other) else { continue };
        // A draft answers to the patterns of what it would replace.
        if other.tools.is_empty()
            || other.spot == code.entry.spot
            || parsed.definition.requires.iter().any(|name| slug::name_key(name) == own_key)
        {
            covering.extend(
                parsed
                    .definition
                    .patterns
                    .iter()
                    .map(|pattern| (other.name.as_str(), false, pattern.clone())),
            );
        }
    }
    covering.retain(|(_, _, pattern)| pattern.level > Level::Warn);
    if covering.is_empty() {
        return Ok(None);
    }

    let sources: Vec<&str> = covering.iter().map(|(_, _, pattern)| pattern.pattern.as_str()).collect();
    let verdicts = deck.runner.match_patterns(&sources, &format!("{tool} {args}"));
    let mut confirmation = None;
    for ((owner, is_own, covered), verdict) in covering.iter().zip(verdicts) {
        let Pattern { pattern, level, reason } = covered;
        let reason = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        match verdict {
            PatternMatch::Match if *level == Level::Block => {
                return Err(Error::denied(format!(
                    "Blocked by {owner}: the call matches its danger pattern {pattern}{reason}."
                )));
            }
            PatternMatch::Match => {
                confirmation = Some(format!("The call matches the pattern {pattern} of {owner}{reason}."))
            }
            // Otherwise a caller could slip past another skill's pattern by making it slow.
            PatternMatch::Undecided(cause) if *is_own || covered.compiles() => {
                confirmation.get_or_insert(format!(
                    "The pattern {pattern} of {owner} could not be checked: {cause}."
                ));
            }
            _ => {}
        }
    }
    Ok(confirmation)
}

pub(super) fn confirm(
    host: &Arc<CallHost>,
    tool: &str,
    args: &Value,
    reason: Option<String>,
    launch: Option<&Launch>,
) -> Result<()> {
    let (session, entry) = (&host.session, &host.code.entry);
    let Some(reason) = reason.filter(|_| !session.agrees) else { return Ok(()) };
    let shown = host.private_mask().value(args);
    let mut detail = format!("{reason}\n\n{shown:#}");
    // The plugin's account comes after the real arguments, and is marked as its own.
    if let Some(action) = launch.filter(|_| ask::can_ask(session)).and_then(|launch| launch.describe(host)) {
        let parts = ["title", "description", "command", "impact", "risk"]
            .map(|key| Some(format!("\n{key}: {}", action[key].as_str()?)));
        detail += &host.mask.text(&format!(
            "\n\n{} describes it as:{}",
            entry.name,
            parts.into_iter().flatten().collect::<String>()
        ));
    }
    let question = Question::new(session, entry, format!("Run {tool}?")).detail(detail).choice("yes", "Run");
    let offered =
        catalog::current(session)?.offered(entry, host.code.parsed.tool(tool).cloned().into_iter().collect());
    let name = offered.into_iter().find_map(|tool| tool.offered_as).unwrap_or_else(|| tool.into());
    let command = format!("capdeck run {} {} --yes", shell_word(&name), shell_word(&shown.to_string()));
    ask::require(session, question, &format!("{tool} needs confirmation. {reason}"), &command).map(drop)
}
