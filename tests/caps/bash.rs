//! Bash's arguments, status and helper commands.

use serde_json::json;

use crate::support::{assert_holds, eventually};
use crate::{database, output, sh, store, with_cap};

#[test]
fn shell_syntax_in_an_argument_stays_text() {
    let body = r#"printf '%s|' "$text" "$TEXT" "$ARGS_text" "$ARG_text"; capdeck json -r .text; ls"#;
    let scratch = with_cap("demo", &sh("go", "", body));
    let short = "$(touch a) `touch b`; touch c \"'\\ \n${HOME} * é\n";
    for text in [short.to_owned(), short.repeat(10_000)] {
        assert!(
            output(&scratch, "go", json!({"text": text}))
                == format!("{}{text}\n", format!("{text}|").repeat(4))
        );
    }
}

#[test]
fn arguments_never_steer_the_shell() {
    let body = r#"echo "$ARGS_path $path $LIST $count ${PATH:0:1}${IFS:0:1}${BASH_ENV-unset}"; env | grep -c '^UNNAMED=' || true"#;
    let args = json!({"path": "p", "ifs": "x", "bash_env": "y", "list": [1, "a"], "count": 2, "unnamed": 1, "a b;": 1});
    assert_eq!(output(&with_cap("demo", &sh("go", "", body)), "go", args), "p p [1,\"a\"] 2 / unset\n0\n");
}

#[test]
fn a_tool_stops_at_its_first_failure_and_a_handler_does_not() {
    let body = "echo before\nno_such_command\necho after";
    let scratch =
        with_cap("demo", &format!("{}### job\nkind: handler\n```sh\n{body}\n```", sh("go", "", body)));
    let (status, outcome) = scratch.call(&["run", "go"]);
    assert_eq!((status, &outcome["output"], &outcome["exit_code"]), (1, &json!("before\n"), &json!(127)));
    assert_holds(outcome["error"].as_str().unwrap(), "CAP.md: line 11: no_such_command");
    let handled = scratch.mcp().call_json("execute_cap", json!({"name": "demo", "fn": "job"}));
    assert_eq!(handled["output"], "before\nafter");
}

#[test]
fn helper_commands_work_under_both_names_and_at_once() {
    let body = r#"
        for n in 1 2 3 4 5 6 7 8; do store "{\"action\":\"upsert\",\"table\":\"t\",\"data\":{\"n\":$n}}" >/dev/null & done; wait
        yesmem cap-store demo delete t 'n > ?' '[2]'
        yesmem query 'SELECT n FROM cap_demo__t WHERE n > ? ORDER BY n' --args '[0]' --format tsv
        yesmem store '{"capability":"demo","action":"query","table":"t"}' | yesmem json .total
        printf '\377 bytes' | blob_put --cap demo --key k
        capdeck cap-blob-get --cap demo --key k | cmp - <(printf '\377 bytes')
        store '{"action":"query","table":"none"}' 2>&1 >/dev/null | grep -o 'does not exist'
        store '{' 2>/dev/null || echo "status $?"
        test -w "$YESMEM_JOB_DIR""#;
    let scratch = with_cap(
        "demo",
        &(sh("go", "sandbox: strict", body) + &database("CREATE TABLE cap_demo__t (n INTEGER)")),
    );
    let expected =
        "{\"affected\":6,\"status\":\"ok\"}\nn\n1\n2\n2\n{\"status\":\"ok\"}\ndoes not exist\nstatus 1\n";
    assert_eq!(output(&scratch, "go", json!({})), expected);
    assert_eq!(store(&scratch, json!({"capability": "demo", "action": "list_tables"}))["count"], 2);
}

#[test]
fn what_a_script_leaves_running_ends_with_its_call() {
    let scripts = sh("leave", "", "exec 9>held; flock 9; sleep 600 >/dev/null 2>&1 &")
        + &sh("look", "", "flock -n held true");
    let scratch = with_cap("demo", &scripts);
    let mut agent = scratch.mcp();
    agent.call("leave", json!({})).unwrap();
    eventually("the lock is free", || agent.call("look", json!({})).is_ok());
}
