//! Moss's error codes, each with a message that says what to change.

use capdeck_formats::capsule::{Capsule, missing_sections};
use serde_json::{Value, json};

use crate::{Error, Result};

pub(super) const AMBIGUOUS: &str = "AMBIGUOUS_ADDRESSING";
pub(super) const COMPOSE_TOO_LARGE: &str = "COMPOSE_TOO_LARGE";
pub(super) const FILE_TOO_LARGE: &str = "FILE_TOO_LARGE";
const NAME_TAKEN: &str = "NAME_ALREADY_EXISTS";
pub const TOO_LARGE: &str = "CAPSULE_TOO_LARGE";
const TOO_THIN: &str = "CAPSULE_TOO_THIN";

/// Keeps every capsule's export line within what import reads.
const MAX_METADATA_BYTES: usize = 64 << 10;

/// An error as Moss's clients expect it.
pub fn error_json(error: &Error) -> Value {
    let status = match error.code {
        AMBIGUOUS | Error::INVALID => 400,
        Error::DENIED => 403,
        Error::NOT_FOUND => 404,
        NAME_TAKEN | Error::CONFLICT => 409,
        TOO_LARGE | COMPOSE_TOO_LARGE | FILE_TOO_LARGE => 413,
        TOO_THIN => 422,
        Error::CANCELLED => 499,
        _ => 500,
    };
    let mut body = json!({ "code": error.code, "message": error.message, "status": status });
    if let Some(details) = error.details.as_deref().filter(|_| status != 500) {
        body["details"] = details.clone();
    }
    json!({ "error": body })
}

pub(super) fn name_taken(capsule: &Capsule, fix: &str) -> Error {
    let (workspace, name) = (&capsule.workspace, capsule.name.as_deref().unwrap_or_default());
    Error::new(
        NAME_TAKEN,
        format!("capsule with name {name:?} already exists in workspace {workspace:?}; {fix}"),
    )
    .with_details(json!({ "workspace": workspace, "name": name }))
}

pub(super) fn check_revision(expected: Option<u32>, current: u32) -> Result<()> {
    match expected {
        Some(expected) if expected != current => Err(Error::conflict(format!(
            "the capsule is at revision {current}, not {expected}; fetch it again and redo the change"
        ))
        .with_details(json!({ "expected_revision": expected, "current_revision": current }))),
        _ => Ok(()),
    }
}

pub(super) fn check_text(text: &str, max_chars: usize, allow_thin: bool) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid("capsule_text is required and must not be empty"));
    }
    let chars = text.chars().count();
    if chars > max_chars {
        let message = format!(
            "capsule exceeds maximum size: {chars} chars (max {max_chars}); shorten it by {}, naming files \
             rather than quoting them",
            chars - max_chars
        );
        return Err(Error::new(TOO_LARGE, message).with_details(sizes(max_chars, chars)));
    }
    let missing = if allow_thin { Vec::new() } else { missing_sections(text) };
    if let Some(first) = missing.first() {
        let message = format!(
            "capsule missing required sections: {}; add each as a heading such as `## {first}`, or set allow_thin",
            missing.join(", ")
        );
        return Err(Error::new(TOO_THIN, message).with_details(json!({ "missing_sections": missing })));
    }
    Ok(())
}

pub(super) fn check_metadata(capsule: &Capsule) -> Result<()> {
    let Capsule { workspace, name, title, tags, source, run_id, phase, role, .. } = capsule;
    let fields = [name, title, source, run_id, phase, role].into_iter().flatten();
    let bytes: usize = fields.chain(tags).chain([workspace]).map(|field| field.len() + 1).sum();
    if bytes > MAX_METADATA_BYTES {
        return Err(Error::invalid(format!(
            "the name, title, tags and other labels come to {bytes} bytes (max {MAX_METADATA_BYTES}); shorten them"
        )));
    }
    Ok(())
}

pub(super) fn sizes(max_chars: usize, actual_chars: usize) -> Value {
    json!({ "max_chars": max_chars, "actual_chars": actual_chars })
}
