//! Dry runs and `capdeck check` show everything and change nothing.

use serde_json::json;

use crate::drops::*;
use crate::support::{Scratch, assert_holds, skill_text, text};

fn printed(scratch: &Scratch, args: &[&str]) -> String {
    let output = scratch.command(args).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_dry_run_shows_files_tools_patterns_and_dependencies() {
    let fields =
        format!("{TOOL}danger_patterns: [wipe]\nrequires: [ffmpeg]\nallowed_hosts: [api.example.com]\n");
    let items = [
        ("SKILL.md", file(skill_text("a", &fields))),
        ("package.json", file(r#"{"dependencies": {"left-pad": "^1"}}"#)),
        ("plugin/index.mjs", Item::Program(PLUGIN.into())),
    ];
    both_ways(&items, |scratch, drop| {
        let report = scratch.drop_with(drop, &["--dry-run"]);
        let preview = &report.only()["preview"];
        assert_eq!(
            preview["files"][2],
            json!({"path": "plugin/index.mjs", "size": PLUGIN.len(), "executable": true})
        );
        let output = printed(scratch, &["import", "--dry-run", drop.to_str().unwrap()]);
        for part in ["plugin/index.mjs", "wipe", "ffmpeg", "left-pad@^1", "api.example.com"] {
            assert_holds(&preview.to_string(), part);
            assert_holds(&output, part);
        }
        assert!(scratch.listed("a").is_none() && report.files().is_empty());
        assert_eq!(scratch.drop_in(drop).only()["path"], report.only()["path"]);
    });
}

#[test]
fn a_taken_name_shows_its_diff_without_secrets() {
    let scratch = Scratch::new();
    let version = |word| {
        [("SKILL.md", skill("a")), ("notes.md", file(word)), (".env", file(format!("KEY=secret-{word}")))]
    };
    let (old, new) = (scratch.folder("old", &version("before")), scratch.folder("new", &version("after")));
    let installed = scratch.drop_in(&old);
    assert_eq!(scratch.drop_with(&old, &["--dry-run", "--replace"]).only()["preview"]["diff"], json!([]));

    let refused = &scratch.drop_with(&new, &["--dry-run"]).0["refused"][0];
    let diff = &refused["preview"]["diff"];
    assert_eq!(refused["replaceable"], true);
    assert_eq!(
        diff.as_array().unwrap().iter().map(|file| text(&file["path"])).collect::<Vec<_>>(),
        [".env", "notes.md"]
    );
    assert!(!diff.to_string().contains("secret-"));
    assert_holds(&printed(&scratch, &["import", "--dry-run", "--replace", new.to_str().unwrap()]), "+after");
    assert_eq!(installed.files(), tree(&version("before")));
}

#[test]
fn check_validates_anywhere_and_ignores_taken_names() {
    let scratch = Scratch::new();
    let source = scratch.folder("a", &[("SKILL.md", skill("a"))]);
    let installed = scratch.drop_in(&source);
    for path in [source.to_str().unwrap(), text(&installed.only()["path"])] {
        assert_eq!(scratch.ok(&["check", path])["imported"][0]["name"], "a");
    }
    scratch.write(source.join("plugin/main.mjs"), PLUGIN);
    assert_holds(&scratch.fails(&["check", source.to_str().unwrap()]), "entry");
}

#[test]
fn names_cannot_send_commands_to_the_terminal() {
    let scratch = Scratch::new();
    let drop =
        scratch.folder("drop", &[("a/SKILL.md", skill(r#""a\e[2Jb""#)), ("b\x1b[2J/SKILL.md", file("Bad"))]);
    for flag in ["--dry-run", "--replace"] {
        let output = scratch
            .command(&["import", drop.to_str().unwrap(), flag])
            .env("CLICOLOR_FORCE", "1")
            .output()
            .unwrap();
        let output = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.contains("frontmatter") && !output.contains("\x1b[2J"), "{output:?}");
    }
}
