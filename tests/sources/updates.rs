//! Updates arrive as proposals, and never cost the person an edit.

use serde_json::json;

use crate::repository::{Repository, cap, field, path, plugin, skill, tree};
use crate::support::{Scratch, assert_holds, text};

const FILE: &str = "skills/pdf/SKILL.md";
const INSTALLED: &str = "cerebellum/pdf/SKILL.md";

fn pdf(first: &str, last: &str) -> String {
    skill("pdf", first, last)
}

fn installed(scratch: &Scratch) -> Repository<'_> {
    let repository =
        scratch.repository("me/kit", &[(FILE, &pdf("One.", "Two.")), ("skills/pdf/old.txt", "old")]);
    scratch.ok(&["import", "me/kit"]);
    repository
}

#[track_caller]
fn expect(scratch: &Scratch, flags: &[&str], state: &str) -> String {
    let (_, updates) = scratch.call(&[&["update"], flags].concat());
    assert_eq!(field(&updates, "state"), [state], "{updates:#}");
    updates[0]["proposal"].to_string()
}

#[test]
fn a_clean_update_waits_as_a_proposal_with_its_diff() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    repository.commit(&[("README.md", "Elsewhere.")]);
    expect(&scratch, &[], "current");

    repository.git(&["rm", "skills/pdf/old.txt"]);
    let commit = repository.commit(&[(FILE, &pdf("One.", "Newer.")), ("skills/pdf/new.txt", "new")]);
    let id = expect(&scratch, &["pdf"], "available");
    assert_eq!(expect(&scratch, &[], "available"), id);
    assert_eq!(scratch.read(INSTALLED), pdf("One.", "Two."));
    assert_eq!(
        field(&scratch.ok(&["proposal", "show", &id])["diff"], "status"),
        ["changed", "added", "removed"]
    );

    scratch.ok(&["proposal", "accept", &id]);
    assert_eq!(tree(&scratch.deck.join("cerebellum/pdf")), tree(&repository.path.join("skills/pdf")));
    assert_eq!(scratch.ok(&["source", "pdf"])["commit"], commit);
    expect(&scratch, &[], "current");
}

#[test]
fn edits_and_added_files_survive_update_after_update() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    scratch.write(scratch.deck.join(INSTALLED), pdf("Mine.", "Two."));
    scratch.write(scratch.deck.join("cerebellum/pdf/notes/mine.md"), "mine");
    assert_eq!(scratch.ok(&["source", "pdf"])["edited"], json!(["SKILL.md", "notes/mine.md"]));
    for last in ["Newer.", "Newest."] {
        // Emptying the trash collects whatever content nothing points to.
        scratch.ok(&["trash", "--empty"]);
        repository.commit(&[(FILE, &pdf("One.", last))]);
        expect(&scratch, &["--yes"], "updated");
        assert_eq!(scratch.read(INSTALLED), pdf("Mine.", last));
        assert_eq!(scratch.read("cerebellum/pdf/notes/mine.md"), "mine");
    }
}

#[test]
fn a_conflict_changes_nothing_until_it_is_settled() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    scratch.write(scratch.deck.join(INSTALLED), pdf("Mine.", "Two."));
    repository.commit(&[(FILE, &pdf("Theirs.", "Two.")), ("skills/pdf/old.txt", "changed")]);
    let before = tree(&scratch.deck.join("cerebellum"));

    let id = expect(&scratch, &["--yes"], "conflict");
    assert_eq!(scratch.call(&["update", "--yes"]).0, 1);
    assert_holds(&scratch.fails(&["proposal", "accept", &id]), "conflicts in SKILL.md");
    assert_eq!(tree(&scratch.deck.join("cerebellum")), before);
    let marked = scratch.ok(&["proposal", "file", &id, "SKILL.md"]);
    assert_holds(text(&marked), "<<<<<<< yours\nMine.\n=======\nTheirs.\n>>>>>>> update\n");

    // What was settled also survives a commit that arrives before it is accepted.
    scratch.call_with_input(&["proposal", "edit", &id, "SKILL.md"], pdf("Both.", "Two.").as_bytes());
    repository.commit(&[(FILE, &pdf("Theirs.", "Newer."))]);
    expect(&scratch, &["--yes"], "updated");
    assert_eq!(scratch.read(INSTALLED), pdf("Both.", "Newer."));
    assert_eq!(scratch.read("cerebellum/pdf/old.txt"), "changed");
}

#[test]
fn a_merge_that_is_no_longer_valid_is_a_conflict() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    scratch.write(scratch.deck.join(INSTALLED), pdf("One.", "Two.").replace("name:", "version: 1\nname:"));
    repository.commit(&[(FILE, &pdf("One.", "Two.").replace("job.", "job.\nversion: 2"))]);
    expect(&scratch, &["--yes"], "conflict");
}

#[test]
fn an_upstream_that_broke_deleted_or_lost_it_leaves_it_alone() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    let before = tree(&scratch.deck.join("cerebellum"));
    repository.commit(&[(FILE, "No frontmatter."), ("README.md", "Stays.")]);
    expect(&scratch, &["--yes"], "broken");
    repository.git(&["rm", "-r", "skills"]);
    repository.commit(&[]);
    expect(&scratch, &["--yes"], "gone");
    std::fs::remove_dir_all(&repository.path).unwrap();
    assert_holds(&scratch.fails(&["update", "--yes"]), "no git repository there");
    assert_eq!(tree(&scratch.deck.join("cerebellum")), before);
    assert_eq!(scratch.ok(&["proposal", "list"]), json!([]));
}

#[test]
fn a_capability_that_moved_is_followed() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    repository.git(&["mv", "skills", "documents"]);
    repository.commit(&[("documents/pdf/SKILL.md", &pdf("One.", "Moved."))]);
    expect(&scratch, &["--yes"], "updated");
    assert_eq!(scratch.ok(&["source", "pdf"])["path"], "documents/pdf");
}

#[test]
fn an_update_that_was_reverted_is_withdrawn() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    repository.commit(&[(FILE, &pdf("One.", "Mistake."))]);
    expect(&scratch, &[], "available");
    repository.commit(&[(FILE, &pdf("One.", "Two."))]);
    expect(&scratch, &[], "current");
    assert_eq!(field(&scratch.ok(&["proposal", "list"]), "status"), ["rejected"]);
}

#[test]
fn the_source_follows_undo_and_the_trash_but_not_a_namesake() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    repository.commit(&[(FILE, &pdf("One.", "Newer."))]);
    expect(&scratch, &["--yes"], "updated");
    scratch.ok(&["restore", "pdf"]);
    expect(&scratch, &["--yes"], "updated");

    let local = scratch.write("local/SKILL.md", pdf("Local.", "Local."));
    scratch.ok(&["import", "--replace", path(&local)]);
    assert_holds(&scratch.fails(&["update", "pdf"]), "did not come from git");
    scratch.ok(&["restore", "pdf"]);
    expect(&scratch, &[], "current");

    scratch.ok(&["remove", "pdf"]);
    scratch.ok(&["restore", "pdf"]);
    expect(&scratch, &[], "current");
    scratch.ok(&["remove", "pdf"]);
    scratch.ok(&["import", path(&local)]);
    assert_eq!(scratch.ok(&["update"]), json!([]));
}

#[test]
fn namesakes_that_are_both_kept_each_follow_their_own_repository() {
    let scratch = Scratch::new();
    let version = |word: &str| [(FILE, pdf(word, "Two.")), ("notes/CAP.md", cap("notes", word))];
    let commit = |repository: &Repository, word| {
        repository.commit(&version(word).each_ref().map(|(path, text)| (*path, text.as_str())));
    };
    let [mine, other] = ["me/kit", "you/kit"].map(|name| scratch.repository(name, &[("README.md", "")]));
    commit(&mine, "mine");
    commit(&other, "other");
    scratch.ok(&["import", "me/kit"]);
    assert_holds(&scratch.fails(&["import", "you/kit"]), "--keep-both");
    scratch.ok(&["import", "you/kit", "--keep-both"]);
    scratch.ok(&["import", "you/kit", "--only", "pdf", "--as", "Your PDF"]);
    assert_eq!(scratch.names(), ["notes", "notes_2", "pdf", "pdf-2", "Your PDF"]);

    commit(&mine, "mine again");
    commit(&other, "other again");
    assert_eq!(field(&scratch.ok(&["update", "--yes"]), "state"), ["updated"; 5]);
    assert_eq!(scratch.read(INSTALLED), pdf("mine again", "Two."));
    assert_eq!(scratch.read("cerebellum/pdf-2/SKILL.md"), skill("pdf-2", "other again", "Two."));
    assert_eq!(
        scratch.read("caps/notes_2/CAP.md"),
        cap("notes_2", "other again").replace("notes_2_say", "notes_say")
    );
}

#[test]
fn a_lua_plugin_is_kept_beside_its_namesake_and_merged_like_any_other() {
    let scratch = Scratch::new();
    let repository = scratch.repository("me/kit", &[("plugins/say.lua", &plugin("say", "one"))]);
    scratch.ok(&["import", "me/kit"]);
    scratch.ok(&["import", "https://github.com/me/kit/blob/main/plugins/say.lua", "--keep-both"]);
    let mine = |answer| plugin("say-2", answer).replace("/say", "/mine");
    scratch.write(scratch.deck.join("plugins/say-2.lua"), mine("one"));
    repository.commit(&[("plugins/say.lua", &plugin("say", "two"))]);
    assert_eq!(field(&scratch.ok(&["update", "--yes"]), "state"), ["updated"; 2]);
    assert_eq!(scratch.read("plugins/say.lua"), plugin("say", "two"));
    assert_eq!(scratch.read("plugins/say-2.lua"), mine("two"));
}

#[test]
fn a_link_that_the_person_added_is_no_conflict() {
    let scratch = Scratch::new();
    let repository = installed(&scratch);
    let (link, notes) = (scratch.deck.join("cerebellum/pdf/notes.md"), scratch.write("notes.md", "mine"));
    std::os::unix::fs::symlink(&notes, &link).unwrap();
    repository.commit(&[(FILE, &pdf("One.", "Newer."))]);
    expect(&scratch, &["--yes"], "updated");
    assert_eq!(scratch.read(INSTALLED), pdf("One.", "Newer."));
    assert_eq!(link.read_link().unwrap(), notes);
}
