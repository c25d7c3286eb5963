//! Section parsing, append, compose, queries and snippets, on text alone.

use super::*;

const LABELS: &str = "Goal: ship\nStatus: TBD\nDecisions: a\nTodo: b\nFiles: c\nRisks: d";
const JSON: &str = r#"{ "objective": "ship", "status": "tbd", "Decisions": ["a" ], "next actions": [],
  "files": null, "risks": "r", "big": 123456789012345678901234567890 }"#;

fn names(text: &str) -> Vec<String> {
    sections(text).into_iter().map(|section| section.name).collect()
}

fn appended(text: &str, section: &str, content: &str) -> String {
    append(text, section, content).unwrap().text
}

fn picked(text: &str, names: &[&str]) -> String {
    pick_sections(text, &names.iter().map(|name| name.to_string()).collect::<Vec<_>>())
}

fn expression(typed: &str) -> String {
    let query = Query::parse(typed).unwrap();
    format!("{}{}", if query.excludes { "!" } else { "" }, query.expression.replace('"', "'"))
}

fn snippet(typed: &str, text: &str) -> String {
    Highlighter::new(&Query::parse(typed).unwrap()).snippet(&[text])
}

#[test]
fn measures() {
    assert_eq!(normalise("  My \t\n Ünit "), "my ünit");
    assert_eq!(["", "a", "a b\nc", &"w ".repeat(10)].map(estimate_tokens), [0, 2, 4, 13]);
}

#[test]
fn all_three_forms_are_complete_however_they_were_saved() {
    let mixed = "#GOAL\n###### state \nChoices : x\n## Tasks\npaths:\n##Unknowns";
    for text in [&template(), LABELS, JSON, mixed] {
        assert_eq!(missing_sections(text), [""; 0], "{text}");
        assert_eq!(missing_sections(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), [""; 0], "{text}");
    }
}

#[test]
fn every_other_name_counts_for_its_section() {
    for names in REQUIRED {
        for name in names {
            let missing = missing_sections(&format!("## {}", name.to_uppercase()));
            assert!(missing.len() == 5 && !missing.contains(&names[0]), "{name}");
        }
    }
}

#[test]
fn mentions_are_not_sections() {
    for text in [
        "",
        "The objective: none. Our status is fine",
        "## Objective of the work\n####### Status\n  Decisions: x",
        "```\n## Objective\nStatus: x\n```",
        r#"{"next_actions": 1, "inner": {"objective": 1}}"#,
        r#"["objective"]"#,
    ] {
        assert_eq!(missing_sections(text), REQUIRED.map(|names| names[0]), "{text}");
    }
}

#[test]
fn only_closed_fences_hide_headings() {
    assert_eq!(names("# a\n   ~~~sh\n# b\n```\n# c\n~~~~\n# d\n#123\n#include <x>"), ["a", "d"]);
    assert_eq!(names("````\n# a\n```\n# b\n````\n# c"), ["c"]);
    assert_eq!(names("# a\n```\n# b"), ["a", "b"]);
    assert_eq!(names("```inline```\n# a\n```\n# b\n```"), ["a"]);
}

#[test]
fn append_keeps_one_blank_line_before_the_next_heading() {
    assert_eq!(appended("## A\nold \n\n\n## B\nb", " a ", "new\n"), "## A\nold\n\nnew\n\n## B\nb");
    assert_eq!(appended("## A\n## B", "a", "  new"), "## A\n  new\n\n## B");
    assert_eq!(appended("## A\n## B", "b", "new"), "## A\n## B\nnew\n");
    assert_eq!(appended("## A\r\nold\r\n## B", "a", "new"), "## A\r\nold\r\n\r\nnew\r\n\r\n## B");
}

#[test]
fn placeholders_are_replaced() {
    for body in ["", " - ", "(Empty)", "TBD", "(pending)", "None", "(n/a)"] {
        let expected =
            Appended { text: "### Über\nx\n".into(), section_hit: "### Über".into(), replaced: true };
        assert_eq!(append(&format!("### Über\n{body}\n"), "über", "x"), Ok(expected));
    }
    assert!(!append("## A\nnone so far", "a", "x").unwrap().replaced);
}

#[test]
fn an_exact_name_wins_over_another_name_for_the_section() {
    let text = "## State\na\n## Status\nb";
    assert_eq!(append(text, "status", "x").unwrap().section_hit, "## Status");
    assert_eq!(append(text, "Current status", "x").unwrap().section_hit, "## State");
    assert_eq!(
        append(text, "x", "x").unwrap_err().to_string(),
        "section \"x\" not found; available: State, Status"
    );
    assert_eq!(append("plain", "x", "x"), Err(AppendError::NoSections));
}

#[test]
fn append_handles_labels_and_json() {
    assert!(appended(LABELS, "status", "green").contains("\nStatus: green\n\nDecisions: a\n"));
    assert!(appended(LABELS, "status", "- one").contains("\nStatus:\n- one\n\nDecisions"));
    assert!(appended(LABELS, "Open questions", "e").ends_with("Risks: d\n\ne\n"));
    for (section, old, new) in [
        ("goal", r#""ship""#, r#""ship\n\n\"x\"""#),
        ("status", r#""tbd""#, r#""\"x\"""#),
        ("decisions", r#"["a" ]"#, r#"["a", "\"x\"" ]"#),
        ("todo", "[]", r#"["\"x\""]"#),
        ("files", "null", r#""\"x\"""#),
    ] {
        assert_eq!(appended(JSON, section, "\"x\""), JSON.replace(old, new));
    }
    assert_eq!(append(JSON, "big", "x"), Err(AppendError::NotText("big".into())));
}

#[test]
fn an_open_fence_may_not_swallow_later_sections() {
    let text = "## Goal\na\n## Status\n```\ncode\n```\n";
    assert_eq!(append(text, "goal", "```sh\nls"), Err(AppendError::HidesSections));
}

#[test]
fn a_section_keeps_its_subheadings_and_ends_at_any_of_the_six() {
    let decisions = "## Decisions\n### Files\nx\nStatus: agreed\n#### Why\ny\n";
    let text = format!("# Plan\nintro\n{decisions}## Status\nok\n### Next steps\nz\n## Key locations\nTBD");
    assert_eq!(picked(&text, &["decisions"]), decisions);
    assert_eq!(
        picked(&text, &["status", "nope", "key locations", "PLAN"]),
        "## Status\nok\n\n# Plan\nintro\n"
    );
}

#[test]
fn picking_covers_every_form_and_passes_free_text_whole() {
    assert_eq!(picked(LABELS, &["decisions", "status", "objective"]), "Decisions: a\n\nGoal: ship\n");
    assert_eq!(
        picked(JSON, &["risks", "status", "goal"]),
        "{\n  \"risks\": \"r\",\n  \"objective\": \"ship\"\n}"
    );
    assert_eq!(picked(LABELS, &["nope"]), "");
    assert_eq!(picked("A note.\nTODO: more", &["decisions"]), "A note.\nTODO: more");
}

#[test]
fn queries_keep_their_operators() {
    assert_eq!(expression("auth.ts rate-limit src/a*"), "('auth ts' AND 'rate limit' AND 'src a'*)");
    assert_eq!(expression("\"a OR b\"* OR (c AND d)"), "('a OR b'* OR ('c' AND 'd'))");
    assert_eq!(expression("a NOT b NOT c"), "('a' NOT ('b' OR 'c'))");
    assert_eq!(expression("NOT a"), "!'a'");
    assert_eq!(expression("NOT a b"), "('b' NOT 'a')");
    assert_eq!(expression("a OR NOT b"), "!('b' NOT 'a')");
}

#[test]
fn what_does_not_parse_is_searched_as_words() {
    for typed in ["a \"b", "(a b", "a b)", "a OR b AND", "a() - b", &format!("{}a b", "(".repeat(900))] {
        assert_eq!(expression(typed), "('a' AND 'b')", "{typed}");
    }
    assert_eq!(expression("AND"), "'and'");
    assert_eq!(Query::parse("\" * ()"), None);
}

#[test]
fn snippets_mark_matches_and_escape_the_rest() {
    assert_eq!(
        snippet("cafe auth* NOT x", "<i>Café</i> & authors x"),
        "&lt;i&gt;<b>Café</b>&lt;/i&gt; &amp; <b>authors</b> x"
    );
    let runs: Vec<_> = snippet_runs(&snippet("y", "<b>&lt; y")).filter(|(run, _)| !run.is_empty()).collect();
    assert_eq!(runs, [("<b>&lt; ".into(), false), ("y".into(), true)]);
    assert_eq!(snippet("auth.ts", "auth in src/auth.ts"), "auth in src/<b>auth.ts</b>");
    assert_eq!(snippet("认证", "我们用JWT认证用户"), "我们用JWT<b>认证</b>用户");
}

#[test]
fn snippets_show_the_passage_with_most_terms() {
    let filler = "lorem <ipsum> ".repeat(80);
    let found = snippet("red green", &format!("red {filler} green red {filler}"));
    assert!(found.starts_with("...") && found.ends_with("...") && found.len() < 320, "{found}");
    assert!(found.contains("<b>green</b> <b>red</b>"), "{found}");
}

#[test]
fn any_text_and_query_are_handled() {
    let pieces = [
        "## ", "#", "Status", "Goal", ":", "\n", "\r\n", "```", "{", "}", "\"", "(", ")", "*", " ", " OR ",
        "NOT ", "认", "é", "\u{301}", "\u{feff}", "<", "a",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut text =
        |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    for _ in 0..1000 {
        let (capsule, typed) = (text(200), text(8));
        if let Ok(result) = append(&capsule, "status", "MARK") {
            assert!(picked(&result.text, &["status"]).contains("MARK"), "{capsule:?}");
        }
        if Query::parse(&typed).is_some() {
            let found = snippet(&typed, &capsule);
            assert_eq!(found.matches("<b>").count(), found.matches("</b>").count());
            assert!(!found.replace("<b>", "").replace("</b>", "").contains('<'));
        }
    }
}

#[test]
fn every_form_reads_as_markdown() {
    assert_eq!(as_markdown("intro\nGoal:  ship\n##Status\nok"), "intro\n## Goal\nship\n## Status\nok");
    assert_eq!(as_markdown(r#"{"goal": "a\nb", "todo": ["c"]}"#), "## goal\na\nb\n\n## todo\n- c\n\n\n");
}
