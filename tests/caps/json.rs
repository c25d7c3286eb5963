//! `capdeck json`.

use std::io::Write;
use std::process::Stdio;

use crate::support::Scratch;

#[test]
fn filters_flags_and_statuses() {
    let scratch = Scratch::new();
    let cases: &[(&[&str], &str, &str, i32)] = &[
        (
            &["."],
            r#"{"b": 1, "a": {"d": 12345678901234567890, "c": 1.5}}"#,
            "{\"a\":{\"c\":1.5,\"d\":12345678901234567890},\"b\":1}\n",
            0,
        ),
        (&[".rows[0].value // \"none\"", "-r"], r#"{"rows": []}"#, "none\n", 0),
        (
            &["-r", r#"[.[]? | select(.n > 1)] | sort_by(.n)[] | "n=\(.n)""#],
            r#"[{"n":3},{"n":1},{"n":2}]"#,
            "n=2\nn=3\n",
            0,
        ),
        (
            &["-n", "--arg", "a", "-r", "{$a, b: $b}", "--argjson", "b", "[1]"],
            "",
            "{\"a\":\"-r\",\"b\":[1]}\n",
            0,
        ),
        (&["-Rs", "."], "one\r\ntwo\n", "[\"one\",\"two\"]\n", 0),
        (&["-s", "add"], "1 2", "3\n", 0),
        (&["--indent", "2", "."], r#"{"a":1}"#, "{\n  \"a\": 1\n}\n", 0),
        (&["-r", "@csv, @tsv"], r#"["a\"\tb", 1, null]"#, "\"a\"\"\tb\",1,\na\"\\tb\t1\t\n", 0),
        (&["-e", ".a"], "{}", "null\n", 1),
        (&["-e", "empty"], "{}", "", 4),
        (&["."], "{", "", 1),
        (&[".["], "1", "", 1),
        (&["nope"], "1", "", 1),
        (&["--slurpfile", "."], "1", "", 2),
    ];
    for (args, input, printed, status) in cases {
        let mut command = scratch.command(&["json"]);
        let mut child = command
            .args(*args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (String::from_utf8(output.stdout).unwrap().as_str(), output.status.code()),
            (*printed, Some(*status)),
            "{args:?}"
        );
    }
    assert!(!scratch.deck.exists());
}
