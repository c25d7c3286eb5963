//! Gives every form of capsule the same look for a reader.

use serde_json::Value;

use super::sections::{Form, sections};

/// The text with its labels and JSON keys written as Markdown headings.
pub fn as_markdown(text: &str) -> String {
    let mut markdown = String::new();
    let mut copied = 0;
    for section in sections(text) {
        match section.form {
            Form::Heading(level) => {
                markdown +=
                    &format!("{}{} {}", &text[copied..section.head.start], "#".repeat(level), section.name);
                copied = section.head.end;
            }
            Form::Label => {
                markdown += &format!("{}## {}\n", &text[copied..section.head.start], section.name);
                copied = text.len() - text[section.head.end..].trim_start_matches([' ', '\t']).len();
            }
            Form::Key => {
                let value = serde_json::from_str(&text[section.body]).unwrap_or_default();
                markdown += &format!("## {}\n{}\n\n", section.name, prose(&value));
                copied = text.len();
            }
        }
    }
    (markdown + &text[copied..]).replace('\u{feff}', "")
}

fn prose(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(|item| format!("- {}\n", prose(item))).collect()
        }
        other => format!("```json\n{other:#}\n```"),
    }
}
