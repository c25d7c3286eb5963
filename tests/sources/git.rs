//! Importing from repositories, and a home that is one.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::{PermissionsExt, symlink};

use rustix::net::{AddressFamily, SocketType};
use serde_json::json;

use crate::repository::{cap, field, path, skill};
use crate::support::{Scratch, assert_holds, text};

#[test]
fn a_repository_imports_as_it_was_committed_and_is_remembered() {
    let scratch = Scratch::new();
    let pdf = skill("pdf", "One.", "Two.");
    let files = [
        ("skills/pdf/SKILL.md", &*pdf),
        ("skills/pdf/run.sh", "ls\n"),
        ("caps/notes/CAP.md", &cap("notes", "hi")),
    ];
    let repository = scratch.repository("me/kit", &files);
    std::fs::set_permissions(repository.path.join("skills/pdf/run.sh"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let commit = repository.commit(&[]);

    let preview = scratch.ok(&["import", "me/kit", "--dry-run"]);
    assert_eq!(field(&preview["imported"], "name"), ["notes", "pdf"]);
    assert!(scratch.names().is_empty());

    let picked = text(&preview["imported"][1]["source"]);
    assert_eq!(picked, "https://github.com/me/kit/skills/pdf");
    scratch.ok(&["import", "me/kit", "--only", picked]);
    assert_eq!(scratch.names(), ["pdf"]);
    assert_eq!(scratch.read("cerebellum/pdf/SKILL.md"), pdf);
    assert_eq!(
        scratch.deck.join("cerebellum/pdf/run.sh").metadata().unwrap().permissions().mode() & 0o100,
        0o100
    );
    assert_eq!(
        scratch.ok(&["source", "pdf"]),
        json!({"url": "https://github.com/me/kit", "reference": null, "path": "skills/pdf", "commit": commit, "edited": []})
    );
    assert_eq!(scratch.deck.join("cache/git").read_dir().unwrap().count(), 0);
}

#[test]
fn every_way_to_name_a_branch_tag_or_folder_gets_that_version() {
    let scratch = Scratch::new();
    let version = |word| skill("pdf", word, "");
    let repository = scratch.repository("me/kit", &[("my skills/pdf/SKILL.md", &version("tagged"))]);
    repository.git(&["tag", "--annotate", "--message=First", "v1"]);
    let first = repository.git(&["rev-parse", "HEAD"]);
    repository.git(&["switch", "--create", "feature/x"]);
    repository.commit(&[
        ("my skills/pdf/SKILL.md", &version("branch")),
        ("other/SKILL.md", &skill("other", "a", "")),
    ]);
    repository.git(&["switch", "main"]);
    repository.commit(&[("my skills/pdf/SKILL.md", &version("newest"))]);
    let bare = scratch.root.join("kit.git");
    repository.git(&["clone", "--bare", ".", path(&bare)]);

    for (source, word) in [
        (&["me/kit#v1"][..], "tagged"),
        (&["https://github.com/me/kit/tree/feature/x/my%20skills/pdf"], "branch"),
        (&[&format!("https://github.com/me/kit/blob/{first}/my%20skills/pdf/SKILL.md")], "tagged"),
        (&[&format!("file://{}#feature/x:my skills", repository.path.display())], "branch"),
        (&[path(&repository.path), "--ref", "v1"], "tagged"),
        (&[path(&bare)], "newest"),
    ] {
        let report = scratch.ok(&[&["import", "--replace"], source].concat());
        assert_eq!(field(&report["imported"], "name"), ["pdf"], "{source:?}");
        assert_eq!(scratch.read("cerebellum/pdf/SKILL.md"), version(word), "{source:?}");
        assert_eq!(field(&scratch.ok(&["update"]), "state"), ["current"], "{source:?}");
    }
}

#[test]
fn a_capability_may_be_the_whole_repository() {
    let scratch = Scratch::new();
    let repository = scratch.repository("me/notes-cap", &[("CAP.md", &cap("notes", "one"))]);
    scratch.ok(&["import", "me/notes-cap"]);
    assert!(!scratch.deck.join("caps/notes/.git").exists());
    repository.commit(&[("CAP.md", &cap("notes", "two"))]);
    scratch.ok(&["update", "--yes"]);
    assert_eq!(scratch.output("notes_say", json!({})), "two");
}

#[test]
fn links_are_followed_inside_a_repository_only() {
    let scratch = Scratch::new();
    let private = scratch.write("private/SKILL.md", skill("private", "a", "b"));
    let repository =
        scratch.repository("me/kit", &[("real/pdf/SKILL.md", &skill("pdf", "a", "b")), ("links/.keep", "")]);
    symlink("../real/pdf", repository.path.join("links/pdf")).unwrap();
    symlink(private.parent().unwrap(), repository.path.join("links/private")).unwrap();
    repository.commit(&[]);

    assert_holds(&scratch.fails(&["import", "me/kit/links"]), "leads out of the repository");
    assert_holds(&scratch.fails(&["import", "me/kit/links/private"]), "no such folder");
    assert_eq!(scratch.names(), ["pdf"]);
    assert_eq!(scratch.ok(&["source", "pdf"])["path"], "real/pdf");
}

#[test]
fn a_missing_repository_branch_or_folder_is_named() {
    let scratch = Scratch::new();
    scratch.repository("me/kit", &[("pdf/SKILL.md", &skill("pdf", "a", "b"))]);
    assert_holds(&scratch.fails(&["import", "me/typo"]), "no git repository there");
    assert_holds(&scratch.fails(&["import", "me/kit#typo"]), "no such branch");
    assert_holds(&scratch.fails(&["import", "me/kit/typo"]), "no such folder");
    assert!(scratch.names().is_empty());
}

#[test]
fn a_server_that_is_down_or_refuses_is_explained_without_the_password() {
    let scratch = Scratch::new();
    // Bound but not listening, so the port is ours and connections to it fail.
    let closed = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
    rustix::net::bind(&closed, &SocketAddr::from(([127, 0, 0, 1], 0))).unwrap();
    let down = SocketAddr::try_from(rustix::net::getsockname(&closed).unwrap()).unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let refusing = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });

    for (url, cause) in [
        (format!("http://me:hunter2@{down}/a/b"), "cannot be reached"),
        (format!("http://me:hunter2@{refusing}/a/b"), "access was refused"),
        (format!("http://{refusing}/a/b"), "access was refused"),
    ] {
        let report = scratch.fails(&["import", &url]);
        assert_holds(&report, cause);
        assert!(!report.contains("hunter2"), "{report}");
    }
}

#[test]
fn a_clone_of_the_home_works_at_once_and_holds_no_grants_data_or_secrets() {
    let first = Scratch::new();
    first.repository("me/kit", &[("notes/CAP.md", &cap("notes", "hi"))]);
    first.ok(&["import", "me/kit"]);
    let folder = first.plugin("greeter", "", "return process.env.TOKEN ?? 'no token';");
    first.write(folder.join(".env"), "KEY=hunter2");
    first.ok(&["new", "lua", "say"]);
    first.ok(&["allow", "greeter", "--host", "example.com"]);
    first.call_with_input(&["secret", "set", "greeter", "TOKEN"], b"hunter2");
    first.ok(&[
        "store",
        r#"{"capability":"notes","action":"upsert","table":"notes","data":{"body":"hunter2"}}"#,
    ]);
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message=Library"]] {
        first.git(&first.deck, args);
    }
    assert_eq!(
        first.git(&first.deck, &["ls-files"]).lines().collect::<Vec<_>>(),
        [
            ".gitignore",
            "caps/notes/CAP.md",
            "cerebellum/greeter/SKILL.md",
            "cerebellum/greeter/plugin/index.mjs",
            "plugins/say.lua"
        ]
    );

    let second = Scratch::new();
    second.git(&second.root, &["clone", path(&first.deck), path(&second.deck)]);
    assert_eq!(second.names(), ["greeter", "notes", "say"]);
    assert_eq!(second.output("greeter", json!({})), "no token");
    assert_eq!(second.output("notes_say", json!({})), "hi");
    assert_eq!(second.ok(&["show", "greeter"])["grants"], json!([]));
    assert_eq!(second.ok(&["query", "SELECT body FROM cap_notes__notes"])["rows"], json!([]));
    assert_eq!(second.git(&second.deck, &["status", "--porcelain"]), "");
    assert_eq!(second.deck.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
