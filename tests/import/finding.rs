//! Which skills a drop holds, and which files belong to each.

use crate::drops::*;
use crate::support::{Scratch, assert_holds};

#[test]
fn every_file_but_junk_arrives_as_it_is() {
    let kept = [
        ("SKILL.md", skill("a")),
        (".gitignore", file("out\n")),
        (".hidden/notes", file("\u{feff}kept\r\n")),
        ("scripts/__init__.py", file("")),
        ("scripts/run.sh", Item::Program(b"#!/bin/sh\n".into())),
        ("assets/résumé 周.bin", file((0..200_000).map(|n| n as u8).collect::<Vec<_>>())),
        ("examples/inner/SKILL.md", skill("inner")),
    ];
    let junk = [".DS_Store", ".git/HEAD", "scripts/.venv/x", "a/node_modules/d/SKILL.md", "__MACOSX/._a"];
    let junk = junk.into_iter().chain([".wolffish-installed", "scripts/.wolffish-tested"]);
    let items: Vec<_> = junk.map(|path| (path, skill("junk"))).chain(kept.clone()).collect();
    both_ways(&items, |scratch, drop| assert_eq!(scratch.drop_in(drop).files(), tree(&kept)));
}

#[test]
fn skills_are_found_at_any_depth_and_come_in_path_order() {
    let items = [
        ("z/SKILL.md", skill("last")),
        ("a/b/c/d/e/f/Skill.MD", skill("deep")),
        (".claude/skills/x/SKILL.md", skill("hidden")),
        ("node_modules/x/SKILL.md", skill("junk")),
        ("README.md", skill("outside")),
    ];
    both_ways(&items, |scratch, drop| {
        assert_eq!(scratch.drop_in(drop).names(), ["hidden", "deep", "last"]);
        assert_eq!(snapshot(&scratch.deck.join("cerebellum/deep")), tree(&[("SKILL.md", skill("deep"))]));
    });
}

#[test]
fn a_bad_skill_is_reported_by_name_or_folder_and_stops_no_other() {
    let items = [
        ("1/SKILL.md", skill("apple")),
        ("2/SKILL.md", file("---\nname: banana\n---\n")),
        ("3-folder/SKILL.md", file("No block.")),
        ("4/SKILL.md", skill("cherry")),
    ];
    both_ways(&items, |scratch, drop| {
        let report = scratch.drop_in(drop);
        assert_eq!((report.names(), report.refused()), (vec!["apple", "cherry"], vec!["banana", "3-folder"]));
        assert_eq!(snapshot(&scratch.deck.join("cerebellum")).len(), 2);
    });
}

#[test]
fn a_drop_without_a_skill_is_refused() {
    let items = [("README.md", skill("a")), (".git/SKILL.md", skill("b")), ("SKILL.md/x", file(""))];
    both_ways(&items, |scratch, drop| _ = scratch.refuses(drop, "no SKILL.md"));
}

#[test]
fn sources_of_every_shape_import_at_once_by_relative_paths() {
    let scratch = Scratch::new();
    let archive = |name| file(zipped(&[("SKILL.md", skill(name))]));
    let items = [
        ("a.md", skill("a")),
        ("b/SKILL.md", skill("b")),
        ("c.ZIP", archive("c")),
        ("d.Skill", archive("d")),
    ];
    scratch.folder("project", &items);
    let report = scratch.drop_with("a.md".as_ref(), &["b/", "e.txt", "./c.ZIP", "d.Skill"]);
    assert_eq!((report.names(), report.refused()), (vec!["a", "b", "c", "d"], vec!["e.txt"]));
}

#[test]
fn only_picks_by_name_or_source_and_reports_what_it_did_not_find() {
    let scratch = Scratch::new();
    let items = [
        ("1/SKILL.md", skill("a")),
        ("2/SKILL.md", file("Bad")),
        ("3/SKILL.md", skill("b")),
        ("4/SKILL.md", skill("b")),
    ];
    let drop = scratch.folder("drop", &items);
    assert_eq!(scratch.drop_with(&drop, &["--only", "A"]).only()["name"], "a");
    let second = drop.join("4").display().to_string();
    assert_eq!(scratch.drop_with(&drop, &["--only", &second]).only()["source"], second);
    assert_holds(scratch.drop_with(&drop, &["--only", "typo"]).cause(), "typo: nothing");
}

#[test]
fn a_socket_is_left_out_with_a_warning() {
    let scratch = Scratch::new();
    let drop = scratch.folder("a", &[("SKILL.md", skill("a"))]);
    let _socket = std::os::unix::net::UnixListener::bind(drop.join("live.sock")).unwrap();
    let report = scratch.drop_in(&drop);
    assert_holds(&report.only()["warnings"].to_string(), "live.sock");
    assert_eq!(report.files().len(), 1);
}
