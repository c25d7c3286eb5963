use std::fs::read_to_string;

use serde_json::json;

use crate::support::plugins::{EVALUATE, code};
use crate::support::{Scratch, assert_holds, skill_text};

#[test]
fn a_removed_skill_comes_back_with_its_git_folder_data_and_switch() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("keeper", "", EVALUATE);
    scratch.output("keeper", code("fs.writeFileSync('state', 'kept'); return 'ok'"));
    scratch.write(folder.join(".git/HEAD"), "ref");
    scratch.ok(&["disable", "keeper"]);

    scratch.ok(&["remove", "keeper"]);
    assert!(!folder.exists() && scratch.listed("keeper").is_none());
    assert_eq!(scratch.ok(&["trash"])[0]["name"], "keeper");

    assert_eq!(scratch.ok(&["restore", "keeper"])["enabled"], false);
    scratch.ok(&["enable", "keeper"]);
    assert_eq!(read_to_string(folder.join(".git/HEAD")).unwrap(), "ref");
    assert_eq!(scratch.output("keeper", code("return fs.readFileSync('state', 'utf8')")), "kept");
    assert_eq!(scratch.ok(&["trash"]), json!([]));
}

#[test]
fn a_namesake_inherits_nothing_however_the_first_went() {
    for by_hand in [false, true] {
        let scratch = Scratch::new();
        let folder = scratch.plugin("twin", "", EVALUATE);
        scratch.ok(&["allow", "twin", "--host", "example.com"]);
        scratch.call_with_input(&["secret", "set", "twin", "TOKEN"], b"first-secret");
        scratch.output("twin", code("fs.writeFileSync('state', '1'); return 'ok'"));
        if by_hand {
            std::fs::remove_dir_all(folder).unwrap();
        } else {
            scratch.ok(&["remove", "twin"]);
        }

        scratch.plugin("twin", "", EVALUATE);
        assert_eq!(scratch.ok(&["show", "twin"])["grants"], json!([]));
        assert_eq!(
            scratch.output("twin", code("return `${fs.existsSync('state')} ${process.env.TOKEN}`")),
            "false undefined"
        );

        scratch.ok(&["remove", "twin"]);
        assert_eq!(scratch.ok(&["trash"]).as_array().unwrap().len(), 2);
    }
}

#[test]
fn removing_a_linked_skill_leaves_its_target() {
    let scratch = Scratch::new();
    scratch.ok(&["list"]);
    let target = scratch.write("elsewhere/linked/SKILL.md", skill_text("linked", ""));
    let link = scratch.deck.join("cerebellum/linked");
    std::os::unix::fs::symlink(target.parent().unwrap(), &link).unwrap();
    scratch.ok(&["remove", "linked"]);
    scratch.ok(&["restore", "linked"]);
    assert!(link.is_symlink());
    scratch.ok(&["remove", "linked"]);
    scratch.ok(&["trash", "--empty"]);
    assert!(target.exists());
}

#[test]
fn a_library_on_another_volume_imports_removes_and_restores() {
    let (scratch, volume) = (Scratch::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    std::fs::create_dir(&scratch.deck).unwrap();
    std::os::unix::fs::symlink(volume.path(), scratch.deck.join("cerebellum")).unwrap();
    let folder = scratch.plugin("far", "", "return 'here';");
    scratch.write(folder.join(".git/HEAD"), "ref");
    scratch.ok(&["remove", "far"]);
    assert_eq!(volume.path().read_dir().unwrap().count(), 0);
    scratch.ok(&["restore", "far"]);
    assert_eq!(read_to_string(folder.join(".git/HEAD")).unwrap(), "ref");
    assert_eq!(scratch.output("far", json!({})), "here");
    assert_eq!(volume.path().read_dir().unwrap().count(), 1);
}

#[test]
fn emptying_erases_files_history_and_secrets_and_spares_the_rest() {
    let scratch = Scratch::new();
    scratch.plugin("gone", "", "return 'a-marker-to-erase';");
    scratch.plugin("stays", "", "return 'fine';");
    scratch.call_with_input(&["secret", "set", "gone", "TOKEN"], b"a-marker-to-erase");
    scratch.output("gone", json!({}));
    scratch.ok(&["remove", "gone"]);
    scratch.ok(&["trash", "--empty"]);

    assert_holds(&scratch.fails(&["restore", "gone"]), "No capability");
    for file in
        walkdir::WalkDir::new(&scratch.deck).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let content = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(!content.contains("a-marker-to-erase"), "{} still holds it", file.path().display());
    }
    assert_eq!(scratch.output("stays", json!({})), "fine");
}
