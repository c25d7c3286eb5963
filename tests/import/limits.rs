//! Limits are inclusive, apply to each skill without its junk, and count the bytes really read.

use crate::archives::last_record;
use crate::drops::*;
use crate::support::{Scratch, skill_text};

#[test]
fn the_defining_file_may_be_one_mebibyte() {
    let scratch = Scratch::new();
    let mut text = skill_text("a", "").into_bytes();
    text.resize(MIB + 1, b'a');
    scratch.refuses(&scratch.write("a.md", &text), "limit");
    scratch.drop_in(&scratch.write("a.md", &text[..MIB])).only();

    let grows = format!("\u{feff}{}{}", skill_text("b", ""), "周".repeat(MIB / 3));
    let wide: Vec<u8> = grows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.refuses(&scratch.write("b.md", wide), "limit");
}

#[test]
fn each_skill_may_hold_fifty_mebibytes() {
    let scratch = Scratch::new();
    let drop = scratch.folder(
        "drop",
        &[("a/SKILL.md", skill("a")), ("b/SKILL.md", skill("b")), ("c/SKILL.md", skill("c"))],
    );
    let room = 50 * MIB - skill_text("a", "").len();
    for (path, size) in [("a/data", room), ("a/.git/pack", MIB), ("b/data", room + 1), ("c/data", MIB)] {
        let file = std::fs::File::create(scratch.write(drop.join(path), "")).unwrap();
        file.set_len(size as u64).unwrap();
    }
    let report = scratch.drop_in(&drop);
    assert_eq!((report.names(), report.refused()), (vec!["a", "c"], vec!["b"]));
    assert!(report.cause().contains("limit"));
}

#[test]
fn each_skill_may_hold_five_thousand_files() {
    let scratch = Scratch::new();
    let mut items = vec![("SKILL.md", skill("a")), (".DS_Store", file(""))];
    items.extend((1..5000).map(|number| (&*format!("data/{number}").leak(), file(""))));
    let report = scratch.drop_with(&scratch.write("a.zip", zipped(&items)), &["--dry-run"]);
    assert_eq!(report.only()["preview"]["files"].as_array().unwrap().len(), 5000);
    items.push(("one-more", file("")));
    scratch.refuses(&scratch.write("a.zip", zipped(&items)), "limit");
}

#[test]
fn the_sizes_that_a_zip_claims_decide_nothing() {
    let claiming = |size: u32| {
        let mut zip = zipped(&[("SKILL.md", skill("a")), ("data", file([7; 1000]))]);
        let at = last_record(&zip) + 24;
        zip[at..at + 4].copy_from_slice(&size.to_le_bytes());
        zip
    };
    let scratch = Scratch::new();
    scratch.refuses(&scratch.write("a.zip", claiming(10)), "limit");
    assert_eq!(scratch.drop_in(&scratch.write("a.zip", claiming(1 << 30))).files()["data"], file([7; 1000]));
}

#[test]
fn endless_nesting_is_refused() {
    let scratch = Scratch::new();
    let deep = format!("{}x", "d/".repeat(30_000));
    scratch.refuses(&scratch.write("a.zip", zipped(&[("SKILL.md", skill("a")), (&deep, file(""))])), "limit");
}

#[test]
fn a_small_zip_cannot_stand_for_endless_folders() {
    let scratch = Scratch::new();
    let mut items = vec![("a/SKILL.md", skill("a"))];
    items.extend((0..250).map(|number| (&*format!("{number}/{}x", "d/".repeat(100)).leak(), file(""))));
    scratch.refuses(&scratch.write("a.zip", zipped(&items)), "limit");
}
