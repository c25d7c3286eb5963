//! SKILL.md as people save it, and what must lie beside it.

use crate::drops::*;
use crate::support::{Scratch, assert_holds, skill_text};

#[test]
fn a_lone_file_comes_without_its_neighbours_under_any_name() {
    for name in ["SKILL.md", "skill.MD", "SKILL (1).md", "cap-table.md"] {
        let scratch = Scratch::new();
        let folder = scratch.folder("downloads", &[(name, skill("plan")), ("taxes.txt", file("private"))]);
        assert_eq!(scratch.drop_in(&folder.join(name)).files(), tree(&[("SKILL.md", skill("plan"))]));
    }
}

#[test]
fn marked_encodings_are_installed_as_plain_utf8_and_otherwise_unchanged() {
    let text = "\r\n--- \r\nname: ' Grüße '\r\ndescription: 周报\r\nextra: kept\r\n---\t\r\nBody\r\n";
    let marked = format!("\u{feff}{text}");
    let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [marked.clone().into_bytes(), little, big] {
        let scratch = Scratch::new();
        assert_eq!(scratch.drop_in(&scratch.write("a.md", bytes)).files(), tree(&[("SKILL.md", file(text))]));
        assert_eq!(scratch.listed("Grüße").unwrap()["description"], "周报");
    }
}

#[test]
fn small_faults_import_with_a_warning_and_list_as_sound() {
    for (text, word) in [
        ("---\nname: a\ndescription: Use when: asked\n---\nBody".to_owned(), "colon"),
        ("---\nname: a\n---\nBody".to_owned(), "description"),
        (skill_text("a", TOOL), "plugin"),
        (skill_text("a", "danger_patterns: ['(']\n"), "does not compile"),
    ] {
        let scratch = Scratch::new();
        let report = scratch.drop_in(&scratch.write("a.md", &text));
        assert_holds(&report.only()["warnings"].to_string(), word);
        assert_eq!(report.files()["SKILL.md"], file(text));
        let listed = scratch.listed("a").unwrap();
        assert!(listed["problem"].is_null() && listed["tools"] == serde_json::json!([]), "{listed}");
        assert_eq!(listed["origin"], "unknown");
    }
}

#[test]
fn notes_for_other_agents_and_broken_naming_rules_never_refuse() {
    let scratch = Scratch::new();
    let name = format!("Not_Standard--{}", "x".repeat(80));
    let text = skill_text(&name, "tools: [Read, Grep]\nrequires: {mcp: [post]}\n");
    assert_eq!(scratch.drop_in(&scratch.folder("other", &[("SKILL.md", file(text))])).names(), [&name]);
    assert_eq!(scratch.ok(&["show", &name])["notes"]["requires"]["mcp"][0], "post");
}

#[test]
fn each_bad_file_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    for (bytes, word) in [
        (&b"---\nname: caf\xe9\n---\nBody"[..], "line 2: the text is not valid UTF-8"),
        (b"", "frontmatter"),
        (b"# Just notes\n", "frontmatter"),
        (b"---\nname: a\n ---\nBody", "frontmatter"),
        (b"---\nname: a\nhint: [a] [b]\n---\nBody", "line 3: the frontmatter is not valid YAML"),
        (b"---\nname: ' '\n---\nBody", "name"),
        (b"---\nname: a\ntools: [{description: b}]\n---\nBody", "name"),
        (b"---\nname: a\n---\n \n", "body"),
        (b"---\nname: a\ntools: [{name: go}]\n---\n", "body"),
    ] {
        scratch.refuses(&scratch.write("a.md", bytes), word);
    }
    scratch.refuses(&scratch.write("a.pdf", "%PDF"), "unsupported");
    scratch.refuses(&scratch.root.join("missing.md"), "cannot be read");
}

#[test]
fn tools_need_a_plugin_and_a_plugin_needs_an_entry() {
    let with_tool = ("SKILL.md", file(skill_text("a", TOOL)));
    both_ways(std::slice::from_ref(&with_tool), |scratch, drop| _ = scratch.refuses(drop, "plugin"));
    both_ways(&[("SKILL.md", skill("a")), ("plugin/main.mjs", file(PLUGIN))], |scratch, drop| {
        scratch.refuses(drop, "entry");
    });
    for entry in ["plugin/index.mjs", "plugin/index.js", "plugin/index.cjs"] {
        let scratch = Scratch::new();
        scratch.drop_in(&scratch.folder("a", &[with_tool.clone(), (entry, file(PLUGIN))])).only();
        assert_eq!(scratch.listed("a").unwrap()["tools"][0], "go");
    }
}
