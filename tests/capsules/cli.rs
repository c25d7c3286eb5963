//! `capdeck capsule`, with Moss's flags.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, text};
use crate::{TEXT, assert_has, column};

fn piped(scratch: &Scratch, line: &str, input: &[u8]) -> (i32, Value) {
    scratch.call_with_input(&["capsule"].into_iter().chain(line.split(' ')).collect::<Vec<_>>(), input)
}

#[track_caller]
fn run(scratch: &Scratch, line: &str, input: &str) -> Value {
    let (status, value) = piped(scratch, line, input.as_bytes());
    assert_eq!(status, 0, "{line}: {value}");
    value
}

#[test]
fn every_tool_has_a_verb() {
    let scratch = Scratch::new();
    let run = |line: &str, input: &str| run(&scratch, line, input);
    let stored =
        run("store -w app -n auth -t Title --tags a,,b --source s --run-id r --phase p --role o", TEXT);
    let id = text(&stored["id"]);
    let expected = json!({"title": "Title", "tags": ["a", "b"], "source": "s", "role": "o", "capsule_text": TEXT.trim()});
    assert_has(&run(&format!("fetch {id}"), ""), expected);

    run("update -w app -n auth --tags=", "");
    assert_has(&run(&format!("fetch {id} --no-text"), ""), json!({"tags": null, "capsule_text": null}));
    run(&format!("update {id} --allow-thin --expected-revision 2"), "\u{feff}## Status\r\nnew\r\n");
    assert_eq!(run(&format!("append {id} --section status"), "more\n")["revision"], 4);
    run(&format!("append {id} --section status --content last"), "");
    assert_eq!(
        run("latest -w app --include-text", "")["item"]["capsule_text"],
        "## Status\r\nnew\r\n\r\nmore\r\n\r\nlast\r\n"
    );
    assert_eq!(column(&run(&format!("diff {id} --from 1 --to 2"), ""), "path"), ["Details"]);
    run(&format!("restore {id} --revision 1"), "");
    run(&format!("rename {id} --new-name login"), "");
    assert_eq!(run(&format!("history {id} -l 1"), "")["items"][0]["author"], "cli");

    assert_eq!(column(&run(&format!("fetch-many {id} -w app -n login"), "")["items"], "id"), [id, id]);
    assert_eq!(
        run(&format!("compose {id} -w app -n login --sections Status,Decisions --store-as both"), "")["parts_count"],
        2
    );
    assert_eq!(column(&run("list -w app -l 5 -o 1", "")["items"], "name"), ["login"]);
    assert_eq!(column(&run("inventory --name-prefix bo", "")["items"], "name"), ["both"]);
    assert_eq!(column(&run("search auth.ts NOT nothing --tag a", "")["items"], "name"), ["login"]);
    assert_eq!(run("bulk-update --run-id r --set-tags x,y", "")["updated"], 1);
    assert_eq!(run("bulk_delete --tag y", "")["deleted"], 1);
    run("delete -w app -n both", "");
    assert_eq!(run("export --include-deleted", "")["count"], 2);
    assert_eq!(run("purge --older-than 7d", "")["purged"], 0);
    assert_eq!(run("purge -w app", "")["purged"], 2);
}

#[test]
fn without_a_terminal_it_prints_as_moss_does() {
    let scratch = Scratch::new();
    let listed = scratch.command(&["capsule", "list"]).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&listed.stdout).unwrap()["items"], json!([]));
    let failed = scratch.command(&["capsule", "fetch", "-n", "nope"]).output().unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert_holds(&String::from_utf8_lossy(&failed.stderr), "[NOT_FOUND] capsule not found: default/nope");
}

#[test]
fn failures_have_their_code_and_exit_status() {
    let scratch = Scratch::new();
    for (line, input, code) in [
        ("store", &b""[..], "INVALID_REQUEST"),
        ("store --allow-thin", b"caf\xe9", "INVALID_REQUEST"),
        ("store", b"thin", "CAPSULE_TOO_THIN"),
        ("store", "é".repeat(12_001).as_bytes(), "CAPSULE_TOO_LARGE"),
        ("store", "é".repeat(2_000_000).as_bytes(), "CAPSULE_TOO_LARGE"),
        ("fetch X -n a", b"", "AMBIGUOUS_ADDRESSING"),
        ("fetch", b"", "INVALID_REQUEST"),
    ] {
        let (status, value) = piped(&scratch, line, input);
        assert_eq!((status, text(&value["error"]["code"])), (1, code), "{line}");
    }
    scratch.write("project/bad.jsonl", "nonsense");
    let (status, refused) = piped(&scratch, "import -p bad.jsonl", b"");
    assert_eq!((status, &refused["errors"][0]["line"]), (1, &json!(1)));
}
