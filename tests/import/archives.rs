//! Zips as other programs write them, and zips that cannot be trusted.

use crate::drops::*;
use crate::support::{Scratch, assert_holds};

/// Swaps bytes that the zip library would not write itself.
fn patched(mut zip: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    while let Some(at) = zip.windows(from.len()).position(|window| window == from) {
        zip[at..at + from.len()].copy_from_slice(to);
    }
    zip
}

/// Where the last entry's record starts in the central directory.
pub fn last_record(zip: &[u8]) -> usize {
    zip.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap()
}

#[test]
fn backslashes_separate_folders_and_a_leading_dot_is_dropped() {
    let scratch = Scratch::new();
    let zip = zipped(&[
        ("/", file("")),
        ("./a/SKILL.md", skill("a")),
        ("a\\docs\\", file("")),
        (".\\a\\docs\\use.md", file("Use")),
    ]);
    let files = scratch.drop_in(&scratch.write("a.zip", zip)).files();
    assert_eq!(files, tree(&[("SKILL.md", skill("a")), ("docs/use.md", file("Use"))]));
}

#[test]
fn names_are_utf8_if_valid_and_otherwise_cp437_with_a_warning() {
    let zip = zipped(&[("SKILL.md", skill("a")), ("caf@@.txt", file("x"))]);
    for (raw, name, warns) in [("café".as_bytes(), "café.txt", false), (b"caf\x82s", "cafés.txt", true)] {
        let scratch = Scratch::new();
        let report = scratch.drop_in(&scratch.write("a.zip", patched(zip.clone(), b"caf@@", raw)));
        assert_eq!(report.files()[name], file("x"));
        assert_eq!(report.only()["warnings"].to_string().contains("code page"), warns);
    }
}

#[test]
fn one_unsafe_entry_refuses_the_whole_zip() {
    let scratch = Scratch::new();
    let absolute = scratch.root.join("stray").display().to_string();
    for entry in [
        "b/../../stray",
        "b\\..\\stray",
        "node_modules/../stray",
        &absolute,
        "\\stray",
        "C:/stray",
        "c:stray",
    ] {
        scratch.refuses(
            &scratch.write("a.zip", zipped(&[("a/SKILL.md", skill("a")), (entry, file("x"))])),
            "unsafe",
        );
    }
    assert!(!scratch.root.join("stray").exists());
    let dots = zipped(&[("a/SKILL.md", skill("a")), ("a/..notes..", file("x"))]);
    assert_eq!(scratch.drop_in(&scratch.write("a.zip", dots)).files().len(), 2);
}

#[test]
fn a_damaged_zip_is_refused_by_a_dry_run_too() {
    let scratch = Scratch::new();
    let whole = zipped(&[("SKILL.md", skill("a")), ("data.txt", file("original"))]);
    let through_link = zipped(&[("SKILL.md", skill("a")), ("x", Item::Link("..")), ("x/stray", file("x"))]);
    let bad_checksum = patched(whole.clone(), b"original", b"tampered");
    for bytes in [&whole[..whole.len() / 2], b"", b"Not a zip at all.", &bad_checksum, &through_link] {
        let path = scratch.write("a.zip", bytes);
        scratch.refuses(&path, "damaged");
        assert_holds(scratch.drop_with(&path, &["--dry-run"]).cause(), "damaged");
    }
}

#[test]
fn an_encrypted_zip_asks_for_no_password_and_says_why() {
    let scratch = Scratch::new();
    let mut zip = zipped(&[("SKILL.md", skill("a"))]);
    let flags = last_record(&zip) + 8;
    zip[flags] |= 1;
    scratch.refuses(&scratch.write("a.zip", zip), "password");
}

#[test]
fn another_compression_method_is_not_called_damage() {
    let scratch = Scratch::new();
    let mut zip = zipped(&[("SKILL.md", skill("a"))]);
    let method = last_record(&zip) + 10;
    (zip[8], zip[method]) = (12, 12);
    scratch.refuses(&scratch.write("a.zip", zip), "unsupported");
}

#[test]
fn a_zip_with_any_flipped_bit_gets_exactly_one_answer() {
    let items = [("SKILL.md", skill("a")), ("docs/use.md", file("Use it."))];
    let (scratch, whole, mut random) = (Scratch::new(), zipped(&items), fastrand::Rng::with_seed(3));
    let mut args = vec!["--dry-run".to_owned(), "--replace".to_owned()];
    for number in 0..200 {
        let mut zip = whole.clone();
        zip[random.usize(..whole.len())] ^= 1 << random.u8(..8);
        args.push(scratch.write(format!("{number}.zip"), zip).display().to_string());
    }
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let report = scratch.drop_with(&scratch.write("whole.zip", &whole), &args);
    assert_eq!(report.names().len() + report.refused().len(), 201);
    assert!(
        report.0["refused"].as_array().unwrap().iter().any(|refused| refused.to_string().contains("damaged"))
    );
}
