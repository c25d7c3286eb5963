//! Reads `danger_patterns` and `confirm_patterns`, as strings or as objects.

use serde_json::Value;

use crate::frontmatter::{Document, scalar};
use crate::{Level, Pattern, Problem};

pub(super) fn take(document: &mut Document) -> Result<Vec<Pattern>, Problem> {
    let mut patterns = Vec::new();
    for (key, default) in [("danger_patterns", Level::Block), ("confirm_patterns", Level::Confirm)] {
        let entries = match document.take(key) {
            None => continue,
            Some(Value::Array(entries)) => entries,
            Some(entry) => vec![entry],
        };
        for (entry, number) in entries.iter().zip(1..) {
            // Skipping an unreadable entry would let through the calls that it was meant to stop.
            let Some(pattern) = scalar(entry.get("pattern").unwrap_or(entry)).filter(|text| !text.is_empty())
            else {
                let cause = format!("entry {number} of `{key}` in the YAML has no pattern");
                let fix = "Write it as quoted text, or as `{pattern: '…', reason: …}`.";
                return Err(Problem::new(cause, fix).at(document.line_of(key)));
            };
            let stated = entry["level"].as_str().filter(|_| default == Level::Block);
            let level = match stated.map(str::to_lowercase).as_deref() {
                Some("safe") => continue,
                Some("warn") => Level::Warn,
                Some("destructive" | "confirm") => Level::Confirm,
                _ => default,
            };
            let reason = scalar(&entry["reason"]).map(|reason| reason.trim().into());
            let pattern = Pattern { pattern: pattern.into(), level, reason };
            if let Some(error) = pattern.error() {
                document.warnings.push(format!(
                    "The pattern `{}` does not compile ({error}), so calls to this skill's tools ask first.",
                    pattern.pattern
                ));
            }
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}
