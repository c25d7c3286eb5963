//! Import runs nothing, never touches its source, and leaves whole skills or none.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use capdeck_core::home::Home;
use capdeck_core::import::Import;
use capdeck_core::{Caller, Cancel, Deck, Error};

use crate::drops::*;
use crate::support::{Scratch, assert_holds, eventually, skill_text};

#[test]
fn no_code_runs_and_the_source_stays_as_it_was() {
    let scratch = Scratch::new();
    let canary = scratch.root.join("ran");
    let items = [
        ("skill.md", file(format!("\u{feff}{}", skill_text("a", TOOL)))),
        ("plugin/index.mjs", file(format!("(await import('node:fs')).writeFileSync({canary:?}, '')"))),
        ("package.json", file(format!(r#"{{"scripts": {{"install": "touch {}"}}}}"#, canary.display()))),
        (".env", file("KEY=1")),
    ];
    let source = scratch.folder("a", &items);
    scratch.drop_in(&source).only();
    assert!(!canary.exists());
    assert_eq!(snapshot(&source), tree(&items));
    assert_eq!(scratch.deck.join("cerebellum/a/.env").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_source_that_overlaps_the_library_is_refused() {
    let scratch = Scratch::new();
    scratch.drop_in(&scratch.write("a.md", skill_text("a", "")));
    let installed = scratch.deck.join("cerebellum/a");
    let agent = scratch.folder("agent", &[("README.md", file(""))]);
    symlink(&installed, agent.join("a")).unwrap();
    for source in
        [&installed, &installed.join("SKILL.md"), &agent.join("a"), &agent, &scratch.deck, &scratch.home]
    {
        assert_holds(scratch.drop_with(source, &["--replace"]).cause(), "the library");
    }
    assert_eq!(scratch.ok(&["history", "a"]).as_array().unwrap().len(), 1);
}

#[test]
fn racing_imports_give_a_name_out_once() {
    let scratch = Scratch::new();
    let source = scratch.write("a.md", skill_text("a", ""));
    let start =
        |_| scratch.command(&["import", source.to_str().unwrap(), "--json"]).stdout(Stdio::null()).spawn();
    let racers: Vec<_> = (0..4).map(start).collect();
    let winners =
        racers.into_iter().map(|racer| racer.unwrap().wait().unwrap()).filter(|status| status.success());
    assert_eq!(winners.count(), 1);
    assert_eq!(snapshot(&scratch.deck.join("cerebellum")).len(), 1);
}

#[test]
fn a_killed_import_leaves_whole_skills_and_can_be_repeated() {
    for watched in ["staging", "cerebellum"] {
        let scratch = Scratch::new();
        for number in 0..60 {
            let items = [("SKILL.md", skill(&format!("s{number}"))), ("a/1", file("1")), ("b/2", file("2"))];
            scratch.folder(&format!("drop/s{number}"), &items);
        }
        let source = scratch.root.join("drop");
        let mut import =
            scratch.command(&["import", source.to_str().unwrap()]).stdout(Stdio::null()).spawn().unwrap();
        let has_begun =
            || scratch.deck.join(watched).read_dir().is_ok_and(|mut children| children.next().is_some());
        eventually("the import began or ended", || has_begun() || import.try_wait().unwrap().is_some());
        import.kill().unwrap();
        import.wait().unwrap();

        for folder in scratch.deck.join("cerebellum").read_dir().into_iter().flatten().flatten() {
            assert_eq!(snapshot(&folder.path()), snapshot(&source.join(folder.file_name())));
        }
        scratch.drop_in(&source);
        assert_eq!(snapshot(&scratch.deck.join("cerebellum")), snapshot(&source));
        assert!(!scratch.deck.join("staging").exists());
    }
}

/// Only the window can cancel, so this calls the core as it does.
#[test]
fn a_cancel_while_copying_leaves_nothing() {
    let scratch = Scratch::new();
    for number in 0..150 {
        scratch.write(format!("drop/{number}/SKILL.md"), skill_text(&format!("s{number}"), ""));
    }
    let deck = Deck::open(Home::at(&scratch.deck).unwrap()).unwrap();
    let cancel = Cancel::default();
    let session =
        deck.session(Caller::Window, None).with_cancel(cancel.clone()).with_progress(move |progress| {
            if (progress.done, progress.total) == (100, 150) {
                cancel.cancel();
            }
        });
    let args = Import { sources: vec![scratch.root.join("drop").display().to_string()], ..Import::default() };
    assert_eq!(session.import(args.clone()).unwrap_err().code, Error::CANCELLED);
    assert_eq!(deck.session(Caller::Agent("any".into()), None).import(args).unwrap_err().code, Error::DENIED);
    assert!(snapshot(&scratch.deck.join("cerebellum")).is_empty() && !scratch.deck.join("staging").exists());
    deck.close();
}
