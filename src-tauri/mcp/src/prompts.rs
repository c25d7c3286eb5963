//! Slash commands as prompts.

use capdeck_core::commands::Nothing;
use capdeck_core::lua::CommandLine;
use capdeck_core::{Error, Result, Session};
use rmcp::model::{CompleteRequestParams, CompleteResult, GetPromptRequestParams, GetPromptResult, Prompt};
use serde_json::{Value, from_value, json};

const ARGUMENT: &str = "args";
const MOST_COMPLETIONS: usize = 100;

pub fn list(session: &Session) -> Result<Vec<Prompt>> {
    let argument = json!({ "name": ARGUMENT, "description": "What follows the command", "required": false });
    let prompts = session.slash_commands(Nothing {})?.into_iter().map(
        |one| json!({ "name": one.command[1..], "description": one.description, "arguments": [argument] }),
    );
    Ok(from_value(prompts.collect())?)
}

pub fn get(session: &Session, request: GetPromptRequestParams) -> Result<GetPromptResult> {
    let args = match request.arguments.unwrap_or_default().remove(ARGUMENT) {
        Some(Value::String(text)) => text,
        None | Some(Value::Null) => String::new(),
        Some(other) => other.to_string(),
    };
    let line = format!("/{} {args}", request.name).trim_end().into();
    let outcome = session.run_command(CommandLine { line, ..CommandLine::default() })?;
    if !outcome.success {
        return Err(Error::invalid(outcome.text()));
    }
    let text = outcome.message.unwrap_or(outcome.output);
    let images = outcome
        .images
        .into_iter()
        .map(|image| json!({ "type": "image", "data": image.data, "mimeType": image.media_type }));
    let contents = [json!({ "type": "text", "text": text })].into_iter().chain(images);
    let messages: Value = contents.map(|content| json!({ "role": "user", "content": content })).collect();
    Ok(from_value(json!({ "messages": messages }))?)
}

pub fn complete(session: &Session, request: &CompleteRequestParams) -> Result<CompleteResult> {
    let mut values = Vec::new();
    if let Some(name) = request.r#ref.as_prompt_name() {
        let line = format!("/{name} {}", request.argument.value);
        values.extend(
            session
                .complete_command(CommandLine { line, ..CommandLine::default() })?
                .into_iter()
                .map(|one| one.value),
        );
    }
    let total = values.len();
    values.truncate(MOST_COMPLETIONS);
    Ok(from_value(
        json!({ "completion": { "values": values, "total": total, "hasMore": total > values.len() } }),
    )?)
}
