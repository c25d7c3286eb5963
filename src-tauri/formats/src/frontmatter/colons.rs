//! Repairs the most common slip in frontmatter: `description: Use when: …` without quotes.

use serde_json::Value;

/// The YAML with each such one-line value quoted, line for line, and a warning for each. None if it has none.
pub(super) fn quote(yaml: &str, first_line: usize) -> Option<(String, Vec<String>)> {
    let mut repaired = String::with_capacity(yaml.len());
    let mut warnings = Vec::new();
    // Lines indented deeper than this continue a value, so they are text and not fields.
    let mut value_depth = None;
    for (line, number) in yaml.lines().zip(first_line..) {
        let content = line.trim_start_matches([' ', '-']);
        let inside_value = value_depth.is_some_and(|depth| indent(line) > depth);
        let mut quoted = None;
        if !inside_value && !content.trim().is_empty() && !content.starts_with('#') {
            let depth = line.len() - content.len();
            value_depth = match field(content) {
                Some((_, value)) if value.is_empty() || value.starts_with(['#', '&']) => None,
                Some((key, value)) => {
                    if has_bare_colon(value) {
                        quoted = Some(format!("{}{key}: {}", &line[..depth], Value::from(value)));
                        warnings.push(format!(
                            "Line {number}: `{key}` has an unquoted colon, so the rest of the line was taken \
                             as its value. Put quotes around it for stricter readers."
                        ));
                    }
                    Some(depth)
                }
                None => Some(indent(line)),
            };
        }
        repaired.push_str(quoted.as_deref().unwrap_or(line));
        repaired.push('\n');
    }
    (!warnings.is_empty()).then_some((repaired, warnings))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn field(content: &str) -> Option<(&str, &str)> {
    let (key, rest) = content.split_once(':')?;
    let is_word = key.chars().all(|letter| letter.is_alphanumeric() || "_-.$ ".contains(letter));
    (is_word && (rest.is_empty() || rest.starts_with([' ', '\t']))).then(|| (key, rest.trim()))
}

fn has_bare_colon(value: &str) -> bool {
    let before_comment = value.split(" #").next().unwrap_or_default().trim_end();
    !value.starts_with(['"', '\'', '[', '{', '|', '>'])
        && (before_comment.contains(": ") || before_comment.contains(":\t") || before_comment.ends_with(':'))
}
