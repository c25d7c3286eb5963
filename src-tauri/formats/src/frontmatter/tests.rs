//! Splitting, YAML and the colon repair.

use serde_json::{Value, json};

use super::*;

fn fields(yaml: &str) -> Value {
    Value::Object(parse(&format!("---\n{yaml}\n---\n")).unwrap().fields)
}

#[test]
fn fences_may_have_blank_lines_before_and_spaces_after() {
    let found = split("\r\n \r\n---  \r\nname: a\r\n--- \r\nBody\r\n---\r\n").unwrap();
    assert_eq!(found, Split { yaml: "name: a\r\n", yaml_line: 4, body: "Body\r\n---\r\n", body_line: 6 });
}

#[test]
fn only_a_whole_unindented_fence_closes_the_block() {
    assert_eq!(fields("note: |\n  ---\n  a --- b"), json!({"note": "---\na --- b\n"}));
    for text in ["", "# Title\n---\nname: a\n---\n", "---\nname: a\n----\n", "---\nname: a\n--- x\n"] {
        assert!(split(text).unwrap_err().cause.contains("frontmatter"), "{text:?}");
    }
}

#[test]
fn scalars_follow_yaml_1_2() {
    let expected = json!({"a": "no", "b": "on", "c": "007", "d": "1_000", "e": true, "f": ".inf", "1": 2});
    assert_eq!(fields("a: no\nb: on\nc: 007\nd: 1_000\ne: true\nf: .inf\n1: 2"), expected);
}

#[test]
fn a_number_read_as_text_keeps_its_spelling() {
    let document = parse("---\nname: 1.10 # ten\nother: 0x1F\n---\n").unwrap();
    assert_eq!(document.text("name").unwrap(), "1.10");
    assert_eq!(document.text("other").unwrap(), "0x1F");
}

#[test]
fn invalid_yaml_is_reported_at_its_line_in_the_file() {
    for yaml in ["name: a\nname: b", "name: a\nhint: [a] [b]", "about: Use: this\nhint: @me"] {
        let problem = parse(&format!("\n---\n{yaml}\n---\n")).unwrap_err();
        assert!(problem.cause.contains("YAML"), "{problem:?}");
        assert_eq!(problem.line, Some(4), "{yaml}");
    }
}

#[test]
fn only_values_with_a_bare_colon_are_repaired() {
    let yaml = "about: Use when: \"x\" #1 fails\nname: a # note: b\ntext: |\n  keep: this: line\n\n  and: this: too\n\
                tools:\n  - name: t\n    description: Needs:\n  - |\n    a: b: c";
    let expected = json!({
        "about": "Use when: \"x\" #1 fails",
        "name": "a",
        "text": "keep: this: line\n\nand: this: too\n",
        "tools": [{"name": "t", "description": "Needs:"}, "a: b: c\n"],
    });
    assert_eq!(fields(yaml), expected);
    let warnings = parse(&format!("---\n{yaml}\n---\n")).unwrap().warnings;
    assert!(
        matches!(&warnings[..], [first, second] if first.contains("colon") && second.starts_with("Line 10"))
    );
}

#[test]
fn a_colon_in_a_value_of_several_lines_is_not_guessed_at() {
    assert!(parse("---\nabout: Use when: one\n  and two\n---\n").unwrap_err().cause.contains("YAML"));
}

#[test]
fn alias_bombs_and_deep_nesting_are_refused() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    for yaml in [bomb, format!("a: {}\n", "[".repeat(20_000))] {
        assert!(parse(&format!("---\n{yaml}---\n")).unwrap_err().cause.contains("YAML"));
    }
}

#[test]
fn invisible_causes_are_named() {
    for (text, cause, line) in [
        (" \n", "empty", 1),
        ("---\rname: a\r---\rBody\r", "bare CR", 1),
        ("---\nname:\u{a0}a\n---\n", "no-break space", 2),
        ("---\nname: a\ndanger_patterns:\n\u{a0}\u{a0}- pattern: x\n---\n", "no-break space", 4),
    ] {
        let problem = parse(text).unwrap_err();
        assert!(problem.cause.contains(cause) && problem.line == Some(line), "{problem:?}");
    }
    assert_eq!(fields("about: Voici\u{a0}:\u{a0}rien"), json!({"about": "Voici\u{a0}:\u{a0}rien"}));
}
