//! Links are followed to skills and within them, and never out of one.

use crate::drops::Item::Link;
use crate::drops::*;
use crate::support::Scratch;

#[test]
fn a_link_within_a_skill_becomes_a_copy() {
    let program = Item::Program(b"run".into());
    let items = [
        ("a/SKILL.md", Link("real/text.md")),
        ("a/real/text.md", skill("a")),
        ("a/real/run", program.clone()),
        ("a/alias", Link("./real")),
        ("a/chain", Link("../a/alias/run")),
    ];
    let expected = tree(&[
        ("SKILL.md", skill("a")),
        ("real/text.md", skill("a")),
        ("real/run", program.clone()),
        ("alias/text.md", skill("a")),
        ("alias/run", program.clone()),
        ("chain", program),
    ]);
    both_ways(&items, |scratch, drop| assert_eq!(scratch.drop_in(drop).files(), expected));
}

#[test]
fn a_link_that_leaves_dangles_or_loops_refuses_its_skill() {
    for target in ["../../private.txt", "../..", "../../../..", "missing", "to", ".", "..", "../other/back"] {
        let items = [
            ("private.txt", file("private")),
            ("a/SKILL.md", skill("a")),
            ("a/docs/to", Link(target)),
            ("a/other/back", Link("../docs")),
        ];
        both_ways(&items, |scratch, drop| _ = scratch.refuses(drop, "the link"));
    }
    both_ways(&[("real.md", skill("a")), ("a/SKILL.md", Link("../real.md"))], |scratch, drop| {
        scratch.refuses(drop, "the link");
    });
}

#[test]
fn an_absolute_link_in_a_zip_never_reads_the_disk() {
    let scratch = Scratch::new();
    let canary = scratch.write("canary", "private").display().to_string().leak();
    scratch.refuses(
        &scratch.write("a.zip", zipped(&[("SKILL.md", skill("a")), ("x", Link(canary))])),
        "the link",
    );
}

#[test]
fn dropped_links_and_links_to_skill_folders_are_followed() {
    let scratch = Scratch::new();
    let items = [
        ("store/a/SKILL.md", skill("a")),
        ("store/b/SKILL.md", skill("b")),
        ("store/c.md", skill("c")),
        ("shortcut", Link("store/a")),
        ("shortcut.md", Link("store/c.md")),
        ("gone", Link("nowhere")),
        ("agent/b", Link("../store/b")),
        ("agent/b-again", Link("b")),
        ("agent/everything", Link("..")),
        ("agent/dangling", Link("nowhere")),
    ];
    let folder = scratch.folder("x", &items);
    for (source, name) in [("shortcut", "a"), ("agent", "b"), ("shortcut.md", "c")] {
        assert_eq!(scratch.drop_in(&folder.join(source)).only()["name"], name);
    }
    scratch.refuses(&folder.join("gone"), "link");
}

#[test]
fn links_cannot_multiply_folders_past_the_limit() {
    let mut items = vec![("SKILL.md", skill("a")), ("24/.DS_Store", file(""))];
    for (level, side) in (0..24).flat_map(|level| [(level, "left"), (level, "right")]) {
        items.push((format!("{level}/{side}").leak(), Link(format!("../{}", level + 1).leak())));
    }
    let scratch = Scratch::new();
    scratch.refuses(&scratch.write("a.zip", zipped(&items)), "limit");
}
