//! SKILL.md as people write it.

use serde_json::json;

use super::*;
use crate::{Level, slug};

const TOOL: &str = "tools:\n  - name: go";

fn skill(fields: &str) -> Definition {
    parse(&format!("---\nname: a\ndescription: b\n{fields}\n---\nBody\n")).unwrap()
}

fn refusal(fields: &str) -> Problem {
    parse(&format!("---\n{fields}\n---\nBody\n")).unwrap_err()
}

#[test]
fn a_name_is_required_and_a_description_is_only_advised() {
    for fields in ["", "description: b", "name:", "name: '  '", "name: [a]"] {
        assert!(refusal(fields).cause.contains("name"), "{fields}");
    }
    let bare = parse("---\nname: 2048\n---\nBody").unwrap();
    assert_eq!(bare.name, "2048");
    assert!(bare.warnings[0].contains("description"));
}

#[test]
fn fields_for_other_agents_are_kept_as_notes() {
    let found = skill("license: MIT\nversion: 1.10\nrequires: {mcp: [post]}\ntools: [Read, Grep]");
    assert!(found.requires.is_empty() && found.tools.is_empty() && found.warnings.is_empty());
    let notes = json!({"license": "MIT", "version": "1.10", "requires": {"mcp": ["post"]}, "tools": ["Read", "Grep"]});
    assert_eq!(Value::from(found.notes), notes);
}

#[test]
fn lists_may_be_one_string() {
    let found =
        skill("triggers: a b, c,,\nrequires: [git]\nallowed_hosts: API.example.com\npackages: {apt: git}");
    assert_eq!(found.triggers, ["a b", "c"]);
    assert_eq!(found.requires, ["git"]);
    assert_eq!(found.hosts, ["api.example.com"]);
    assert_eq!(found.packages["apt"], "git");
    assert!(found.notes.is_empty());
    assert_eq!(skill("triggers: ['a, b', 404, '', ~]").triggers, ["a, b", "404"]);
}

#[test]
fn a_schema_is_kept_as_it_is() {
    let schema = json!({"type": "object", "properties": {"port": {"type": "integer"}}, "required": ["port"]});
    let tool = skill(&format!("{TOOL}\n    parameters: {schema}")).tools.remove(0);
    assert_eq!((tool.schema, tool.required), (schema, vec!["port".into()]));
    assert_eq!(skill(TOOL).tools[0].schema, json!({"type": "object", "properties": {}}));
}

#[test]
fn flat_arguments_become_a_schema_whatever_they_are_called() {
    let flat = json!({
        "url": {"required": true},
        "type": {"enum": ["tab"], "required": false},
        "properties": {"type": "object", "properties": {"x": {"type": "number", "required": true}}},
    });
    let tool = skill(&format!("{TOOL}\n    parameters: {flat}")).tools.remove(0);
    let properties = json!({
        "url": {"type": "string"},
        "type": {"enum": ["tab"], "type": "string"},
        "properties": {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]},
    });
    assert_eq!(
        tool.schema,
        json!({"type": "object", "properties": properties, "required": ["url", "properties"]})
    );
    assert_eq!(tool.required, ["url"]);
}

#[test]
fn tools_need_names_and_the_first_of_a_name_wins() {
    let problem = refusal("name: a\ntools:\n  - description: Runs.");
    assert_eq!((problem.cause.as_str(), problem.line), ("tool 1 has no name", Some(3)));
    let twice = skill("tools: [{name: go, description: First}, {name: go}]");
    assert_eq!((twice.tools.len(), twice.tools[0].description.as_str()), (1, "First"));
    assert!(twice.warnings[0].contains("twice"));
}

#[test]
fn a_missing_or_unknown_danger_level_blocks() {
    let found = skill(
        "danger_patterns: [a, {pattern: b}, {pattern: c, level: odd}, {pattern: '(?!d)', level: destructive},\n  \
         {pattern: e, level: warn}, {pattern: f, level: safe}]\nconfirm_patterns: [g, {pattern: h, reason: Why}]",
    );
    let levels: Vec<Level> = found.patterns.iter().map(|pattern| pattern.level).collect();
    let (block, confirm) = (Level::Block, Level::Confirm);
    assert_eq!(levels, [block, block, block, confirm, Level::Warn, confirm, confirm]);
    assert_eq!(found.patterns[6].reason.as_deref(), Some("Why"));
    assert!(found.warnings.is_empty());
}

#[test]
fn a_bad_pattern_is_never_dropped_silently() {
    let found = skill("danger_patterns: ['rm (']");
    assert_eq!(found.patterns.len(), 1);
    assert!(found.warnings[0].contains("does not compile"));
    assert!(refusal("name: a\ndanger_patterns:\n  - mode: force").cause.contains("no pattern"));
}

#[test]
fn no_pattern_can_overflow_the_stack() {
    let nested = format!("{}{}{}", "(".repeat(250), "|".repeat(500), ")".repeat(250));
    for pattern in [nested, "|".repeat(1000), "a|".repeat(100_000)] {
        assert!(skill(&format!("danger_patterns: ['{pattern}']")).patterns[0].compiles());
    }
}

#[test]
fn tools_need_a_plugin_and_a_skill_needs_something_to_offer() {
    let fitted = |fields: &str, body: &str, layout| {
        let mut found = Definition { body: body.into(), ..skill(fields) };
        fit(&mut found, layout).map(|()| found).map_err(|problem| problem.cause)
    };
    assert_eq!(fitted(TOOL, "", Layout::Plugin).unwrap().tools.len(), 1);
    assert!(fitted("", "", Layout::Plugin).unwrap_err().contains("body"));
    assert!(fitted(TOOL, "", Layout::LoneFile).unwrap_err().contains("body"));
    assert!(fitted(TOOL, "Body", Layout::NoPlugin).unwrap_err().contains("plugin"));
    assert!(fitted("", "Body", Layout::PluginWithoutEntry).unwrap_err().contains("entry"));
    let lone = fitted(TOOL, "Body", Layout::LoneFile).unwrap();
    assert!(lone.tools.is_empty() && lone.warnings[0].contains("plugin"));
}

fn noise(random: &mut fastrand::Rng) -> String {
    let pieces = [
        "a", "É", "周", "e\u{301}", "🎲", " ", ": ", "#", "\"", "'", "\\", "-", "---", "[", "}", "/", "..",
        "\n",
    ];
    (0..random.usize(1..40)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn any_quoted_text_survives_any_way_of_saving() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let (name, description) = (format!("n{}", noise(&mut random)), noise(&mut random));
        let plain = format!("---\nname: {}\ndescription: {}\n---\nBody\n", json!(name), json!(description));
        let found = parse(&plain).unwrap();
        assert_eq!((found.name.as_str(), found.description.as_str()), (name.trim(), description.trim()));

        let windows = format!("\u{feff}\n{plain}").replace('\n', "\r\n");
        let bytes: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(&crate::text::decode(&bytes).unwrap()).unwrap(), found);

        let folder = slug::slug(&name);
        assert_eq!(slug::slug(&folder), folder);
        assert!(folder.len() <= 200 && !folder.contains(['/', '\\', '.', ' ']), "{folder}");
    }
}

#[test]
fn any_refusal_points_at_a_line_of_the_file() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..1000 {
        let key = ["description", "tools", "triggers", "danger_patterns"][random.usize(..4)];
        let text = format!("---\nname: a\n{key}: {}\n---\nBody\n", noise(&mut random));
        if let Err(problem) = parse(&text) {
            assert!((1..=text.lines().count()).contains(&problem.line.unwrap()), "{text}");
        }
    }
}
