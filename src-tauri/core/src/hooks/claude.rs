//! `capdeck hook`: answers one of Claude Code's hook events.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::tool_stages::{call_context, outside_context};
use super::{Hooks, Stage};
use crate::library::{self, Match};
use crate::{Caller, Deck, Error, Result, Session};

const PRE_TOOL_USE: &str = "PreToolUse";
/// Their hooks run in the server.
const OWN_TOOLS: &str = "mcp__capdeck__";
/// Claude Code moves context of over 10,000 characters to a file.
const SKILL_CHARS: usize = 9000;

fn session(deck: &Arc<Deck>, working_dir: Option<PathBuf>) -> Session {
    // Claude Code lets a call through when its hook takes too long, so nothing may wait for the person.
    deck.session(Caller::Agent("claude-code".into()), working_dir).without_asking()
}

/// Whether a failure to answer `input` has to stop the tool call, since a hook might have.
/// `deck` is `None` where it cannot even be opened.
pub fn failure_blocks(deck: Option<&Arc<Deck>>, input: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Named {
        hook_event_name: String,
    }
    if serde_json::from_slice(input).is_ok_and(|event: Named| event.hook_event_name != PRE_TOOL_USE) {
        return false;
    }
    let guards =
        |session: Session| Hooks::granted(&session).map_or(true, |hooks| hooks.has(Stage::BeforeToolCall));
    deck.map(|deck| session(deck, None))
        .is_none_or(|session| guards(session.as_subagent()) || guards(session))
}

/// What to print, if anything changed.
pub fn answer(deck: &Arc<Deck>, input: &[u8]) -> Result<Option<Value>> {
    let event: Value = serde_json::from_slice(&without_lone_surrogates(input))
        .map_err(|error| Error::invalid(format!("Standard input is not a hook event in JSON: {error}.")))?;
    let name = event["hook_event_name"].as_str().ok_or_else(|| missing("hook_event_name"))?;
    let top = session(deck, event["cwd"].as_str().map(PathBuf::from));
    let is_subagent = event["agent_id"].is_string() || name == "SubagentStop";
    let mut session = if is_subagent { top.as_subagent() } else { top.clone() };
    if let Some(id) = event["tool_use_id"].as_str() {
        session = session.with_tool_call_id(id);
    }
    let is_own = event["tool_name"].as_str().is_some_and(|tool| tool.starts_with(OWN_TOOLS));
    let output = match name {
        "UserPromptSubmit" => prompt(&session, event["prompt"].as_str().ok_or_else(|| missing("prompt"))?)?,
        PRE_TOOL_USE if !is_own => before_tool(&session, &event)?,
        "PostToolUse" if !is_own => after_tool(&session, &event)?,
        "Stop" | "SubagentStop" => stop(&session, &top, &event).map(|()| None)?,
        _ => None,
    };
    Ok(output.map(|mut output| {
        output["hookEventName"] = name.into();
        json!({ "hookSpecificOutput": output })
    }))
}

/// JavaScript writes half of a cut emoji as an escape, which serde_json refuses.
fn without_lone_surrogates(input: &[u8]) -> Vec<u8> {
    let unit = |at: usize| -> Option<u16> {
        let digits = input.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (input.to_vec(), 0);
    while at < input.len() {
        at += match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                mended[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ if input[at] == b'\\' => 2,
            _ => 1,
        };
    }
    mended
}

fn missing(field: &str) -> Error {
    Error::invalid(format!("The hook event has no `{field}`."))
}

fn prompt(session: &Session, prompt: &str) -> Result<Option<Value>> {
    let mut added = triggered_skills(session, prompt)?;
    let hooks = Hooks::granted_for(session, &[Stage::BeforeMessages])?;
    if hooks.has(Stage::BeforeMessages) {
        let mut ctx = outside_context(session);
        ctx["messages"] = json!([{ "role": "user", "content": prompt }]);
        added.extend(additions(&hooks.run(Stage::BeforeMessages, ctx)?["messages"], prompt));
    }
    Ok((!added.is_empty()).then(|| json!({ "additionalContext": added.join("\n\n") })))
}

/// All text but the prompt, or but what a hook put in its place.
fn additions(messages: &Value, prompt: &str) -> Vec<String> {
    let text = |message: &Value| match &message["content"] {
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let messages = messages.as_array().map_or(&[][..], Vec::as_slice);
    let mut texts: Vec<String> = messages.iter().map(text).collect();
    let from_user = || (0..messages.len()).rev().filter(|&index| messages[index]["role"] == "user");
    let own = (from_user().find(|&index| texts[index] == prompt))
        .or_else(|| from_user().find(|&index| texts[index].contains(prompt)))
        .or_else(|| from_user().next());
    if let Some(index) = own {
        let text = &texts[index];
        let around = text.strip_suffix(prompt).map(|before| (before, "")).or_else(|| text.split_once(prompt));
        texts[index] =
            around.map(|(before, after)| format!("{}\n{}", before.trim(), after.trim())).unwrap_or_default();
    }
    texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
}

fn triggered_skills(session: &Session, prompt: &str) -> Result<Vec<String>> {
    library::trust_watcher(&session.deck);
    let (mut parts, mut room) = (Vec::new(), SKILL_CHARS);
    for triggered in session.match_message(Match { message: prompt.into() })? {
        let skill = triggered.skill;
        let body = library::find(session, &skill.path)?.entry.parse(&session.deck)?.body;
        let mut part = format!("# The Capdeck skill {}\n{}\n", skill.name, skill.description);
        if !skill.tools.is_empty() {
            part += &format!("Its tools, through Capdeck's MCP server: {}.\n", skill.tools.join(", "));
        }
        if part.chars().count() + body.chars().count() <= room {
            part += &format!("Its files are in {}.\n\n{body}", skill.path);
        } else {
            part += &format!("Read its instructions with capability_read, or in {}.", skill.path);
        }
        room = room.saturating_sub(part.chars().count());
        parts.push(part);
    }
    Ok(parts)
}

fn tool_call(session: &Session, event: &Value) -> Result<Value> {
    let name = event["tool_name"].as_str().ok_or_else(|| missing("tool_name"))?;
    let args =
        event.get("tool_input").filter(|args| args.is_object()).ok_or_else(|| missing("tool_input"))?;
    Ok(call_context(session, None, name, args))
}

fn before_tool(session: &Session, event: &Value) -> Result<Option<Value>> {
    let hooks = Hooks::granted_for(session, &[Stage::BeforeToolCall])?;
    if !hooks.has(Stage::BeforeToolCall) {
        return Ok(None);
    }
    let deny = |reason: String| json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
    Ok(match hooks.before_call(None, tool_call(session, event)?) {
        Err(error) => Some(deny(error.message)),
        Ok(call) if call.ctx["name"] != event["tool_name"] => Some(deny(format!(
            "{}: it wants the tool {} instead, which a hook cannot arrange in Claude Code",
            call.changed_by.join(", "),
            call.ctx["name"]
        ))),
        // Never `allow`, which would skip the person's own prompt.
        Ok(call) => (call.ctx["args"] != event["tool_input"]).then(|| {
            let reason = format!("changed by {}", call.changed_by.join(", "));
            json!({ "permissionDecision": "ask", "permissionDecisionReason": reason, "updatedInput": call.ctx["args"] })
        }),
    })
}

fn after_tool(session: &Session, event: &Value) -> Result<Option<Value>> {
    let hooks = Hooks::granted_for(session, &[Stage::AfterToolCall])?;
    if !hooks.has(Stage::AfterToolCall) {
        return Ok(None);
    }
    let mut response = event["tool_response"].clone();
    let result =
        response.as_str().or(response["stdout"].as_str()).map_or_else(|| response.to_string(), String::from);
    let Some(changed) = hooks.after_call(tool_call(session, event)?, result, true)? else { return Ok(None) };
    // Claude Code ignores a result of another shape.
    if response.is_string() {
        response = changed.into();
    } else if response["stdout"].is_string() {
        response["stdout"] = changed.into();
    } else if let Ok(parsed) = serde_json::from_str(&changed) {
        response = parsed;
    } else {
        return Ok(Some(json!({ "additionalContext": changed })));
    }
    let mut output = json!({ "updatedToolOutput": response });
    if event["tool_name"].as_str().is_some_and(|tool| tool.starts_with("mcp__")) {
        output["updatedMCPToolOutput"] = response;
    }
    Ok(Some(output))
}

fn stop(session: &Session, top: &Session, event: &Value) -> Result<()> {
    let text = event["last_assistant_message"].as_str().unwrap_or_default();
    let mut ctx = outside_context(session);
    ctx["text"] = text.into();
    Hooks::granted_for(session, &[Stage::AfterAgentTurn])?.run(Stage::AfterAgentTurn, ctx)?;
    if event["hook_event_name"] == "SubagentStop" {
        let results = json!([{ "id": event["agent_id"], "ok": true, "text": text }]);
        let ctx = json!({ "args": {}, "ok": true, "result": { "ok": true, "results": results } });
        Hooks::granted_for(top, &[Stage::AfterSubagents])?.run(Stage::AfterSubagents, ctx)?;
    }
    Ok(())
}
