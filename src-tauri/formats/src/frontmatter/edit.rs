//! Changes one field and leaves every other byte as it is.

use serde_json::Value;

use crate::{Problem, text};

pub fn set(file: &str, key: &str, value: &Value) -> Result<String, Problem> {
    let yaml = super::split(file)?.yaml;
    let start = yaml.as_ptr().addr() - file.as_ptr().addr();
    let is_key = |line: &&str| {
        line.split_once(':').is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
    };
    let before: usize = yaml.split_inclusive('\n').take_while(|line| !is_key(line)).map(str::len).sum();
    let mut lines = yaml[before..].split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let rest: usize =
        lines.take_while(|line| line.starts_with([' ', '\t', '-', ']', '}', '\r', '\n'])).map(str::len).sum();
    let field = text::with_line_ends_of(file, &format!("{key}:{}\n", spell(value)));
    Ok([&file[..start + before], &field, &file[start + before + first + rest..]].concat())
}

/// JSON is YAML, so it is the safe spelling of anything that is not plainly a phrase.
fn spell(value: &Value) -> String {
    let is_phrase = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.trim_end() == text
            && text.chars().all(|character| character.is_alphanumeric() || " _-.,()/'".contains(character))
            && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
                .contains(&text.to_lowercase().as_str())
    };
    match value {
        Value::String(text) if is_phrase(text) => format!(" {text}"),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().map(|item| format!("\n  - {item}")).collect()
        }
        other => format!(" {other}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::set;

    #[test]
    fn only_the_field_changes() {
        let file = "---\r\nname: a\r\ntags:\r\n- x\r\n- y\r\n# kept\r\nversion: 1\r\n---\r\ntags: body\r\n";
        let changed = set(&set(file, "tags", &json!(["z"])).unwrap(), "tested", &json!(true)).unwrap();
        assert_eq!(
            changed,
            "---\r\nname: a\r\ntags: [\"z\"]\r\n# kept\r\nversion: 1\r\ntested: true\r\n---\r\ntags: body\r\n"
        );
    }

    #[test]
    fn any_text_stays_one_value() {
        for text in ["Use when: x", "a\n---\nscope: project", "true", "12", "# no", "plain words"] {
            let changed = set("---\nname: a\n---\n", "description", &json!(text)).unwrap();
            assert_eq!(
                json!(super::super::parse(&changed).unwrap().fields),
                json!({"name": "a", "description": text})
            );
        }
    }
}
