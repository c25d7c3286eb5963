//! What a script can reach with and without grants: files, other caps, hosts and the model.

use serde_json::json;

use crate::server::{Server, completion};
use crate::support::{Scratch, assert_holds};
use crate::{add_cap, database, js, output, result, sh, store, with_cap};

const TOKEN: &str = "hush-hush-token";

fn with_token(name: &str, scripts: &str) -> Scratch {
    let tables = format!(
        "CREATE TABLE cap_{name}__config (key TEXT UNIQUE, value TEXT); CREATE TABLE cap_{name}__t (a)"
    );
    let scratch = with_cap(name, &format!("{scripts}{}", database(&tables)));
    store(
        &scratch,
        json!({"capability": name, "action": "upsert", "table": "config", "data": {"key": "bot_token", "value": TOKEN}}),
    );
    scratch
}

fn use_model(scratch: &Scratch, server: &Server) {
    scratch.write(
        scratch.deck.join("config.toml"),
        format!("[model]\nurl = \"http://{}/v1/\"\nname = \"small\"\n", server.address),
    );
}

#[test]
fn each_script_has_its_own_sandbox() {
    let read = r#"cat "$text""#;
    let scripts =
        [sh("standard", "", read), sh("strict", "sandbox: strict", read), sh("none", "sandbox: none", read)];
    let scratch =
        with_cap("demo", &(scripts.concat() + &js("sneak", "sandbox: strict", "(args) => standard(args)")));
    let file = json!({"text": scratch.write("project/note", "mine")}).to_string();
    assert_holds(&scratch.fails(&["run", "standard", &file]), "capdeck allow demo --read project");
    assert_holds(&scratch.fails(&["run", "none", &file]), "capdeck allow demo --unconfined");

    scratch.ok(&["allow", "demo", "--read", "project"]);
    assert_eq!(scratch.ok(&["run", "standard", &file])["output"], "mine");
    assert_eq!(scratch.call(&["run", "strict", &file]).1["output"], "");
    assert_holds(&scratch.fails(&["run", "sneak", &file]), "only strict ones");
    scratch.ok(&["allow", "demo", "--unconfined"]);
    assert_eq!(output(&scratch, "none", json!({"text": scratch.write("outside", "far")})), "far");
}

#[test]
fn another_caps_tables_need_a_grant_that_leaves_out_config() {
    let scratch = with_token("owner", &sh("own_file", "", "cat ../store.db"));
    let scripts = js("peek", "", "({table}) => store({capability: 'owner', action: 'query', table})")
        + &sh("select", "", r#"capdeck query "SELECT * FROM cap_owner__$text""#)
        + &js("borrow", "", "() => mcp__yesmem__execute_cap({name: 'owner'})");
    add_cap(&scratch, "guest", "", &scripts);
    assert_holds(&scratch.fails(&["run", "peek", r#"{"table":"t"}"#]), "capdeck allow guest --store owner");
    assert_holds(&scratch.fails(&["run", "select", r#"{"text":"t"}"#]), "capdeck allow guest --store owner");

    scratch.ok(&["allow", "guest", "--store", "owner"]);
    assert_eq!(result(&scratch, "peek", json!({"table": "t"}))["total"], 0);
    assert_eq!(result(&scratch, "select", json!({"text": "t"}))["rows"], json!([]));
    assert_holds(&output(&scratch, "peek", json!({"table": "config"})), "no other cap may use it");
    assert_holds(&scratch.fails(&["run", "select", r#"{"text":"config"}"#]), "in reach");
    assert_holds(&output(&scratch, "borrow", json!({})), "only its own scripts");
    assert_eq!(scratch.call(&["run", "own_file"]).1["output"], "");
}

#[test]
fn a_secret_in_config_stays_out_of_errors_activity_and_agents_rows() {
    let body = "async () => { const {rows} = await store({action: 'query', table: 'config'}); log(rows); throw rows[0].value }";
    let scratch = with_token("demo", &js("leak", "", body));
    assert_holds(&scratch.fails(&["run", "leak"]), "[secret]");
    assert!(!scratch.ok(&["runs"]).to_string().contains(TOKEN));
    let query = json!({"capability": "demo", "action": "query", "table": "config"});
    assert_eq!(scratch.mcp().call_json("cap_store", query.clone())["rows"][0]["value"], "[secret]");
    assert_eq!(store(&scratch, query)["rows"][0]["value"], TOKEN);
}

#[test]
fn hosts_need_a_grant_and_a_script_keeps_to_its_list() {
    let server = Server::start(vec![
        ("302 Found\r\nLocation: /moved", String::new()),
        ("404 Not Found", "pong".into()),
    ]);
    let fetch = "(args) => web({action: 'fetch', ...args})";
    let scratch =
        with_cap("demo", &(js("open", "", fetch) + &js("listed", "allowed_hosts: hosts.invalid", fetch)));
    let get = json!({"url": format!("http://{}/ping", server.address)});
    assert_holds(&scratch.fails(&["run", "open", &get.to_string()]), "capdeck allow demo --host 127.0.0.1");
    scratch.ok(&["allow", "demo", "--host", &server.address]);
    assert_holds(&scratch.fails(&["run", "listed", &get.to_string()]), "may connect only to hosts.invalid");
    assert!(server.requests().is_empty());

    assert_eq!(result(&scratch, "open", get.clone()), "pong");
    result(
        &scratch,
        "open",
        json!({"url": get["url"], "method": "put", "headers": {"X-Note": "hi"}, "body": {"a": 1}}),
    );
    let sent = server.requests();
    assert!(sent[1].starts_with("GET /moved "), "{sent:?}");
    assert!(
        sent[2].starts_with("PUT /ping ")
            && sent[2].contains("x-note: hi")
            && sent[2].ends_with(r#"{"a":1}"#),
        "{sent:?}"
    );
}

#[test]
fn the_model_needs_a_setting_and_consent_and_sees_no_secret() {
    let scripts = js("ask", "", "({prompt, schema}) => haiku(prompt, schema)")
        + &sh("chat", "", r#"llm any "Be brief" "$text" "" tools"#);
    let scratch = with_token("demo", &scripts);
    let prompt = json!({"prompt": format!("Use {TOKEN}")});
    assert_holds(&scratch.fails(&["run", "ask", &prompt.to_string()]), "No model is set");
    let server = Server::start(["Hello", "Hi", "[\"no\"]", "```json\n[1]\n```"].map(completion).into());
    use_model(&scratch, &server);
    assert_holds(&scratch.fails(&["run", "ask", &prompt.to_string()]), "capdeck allow demo --model");
    assert!(server.requests().is_empty());

    scratch.ok(&["allow", "demo", "--model"]);
    assert_eq!(result(&scratch, "ask", prompt), "Hello");
    assert_eq!(result(&scratch, "chat", json!({"text": TOKEN})), json!({"result": "Hi"}));
    assert_eq!(
        result(&scratch, "ask", json!({"prompt": "Count", "schema": {"items": {"type": "integer"}}})),
        json!([1])
    );
    let sent = server.requests();
    assert!(
        sent[0].starts_with("POST /v1/chat/completions ") && sent[0].contains("\"model\":\"small\""),
        "{sent:?}"
    );
    assert!(sent[1].contains("Be brief") && !sent.concat().contains(TOKEN), "{sent:?}");
}

#[test]
fn a_busy_model_server_is_retried_and_its_errors_are_explained() {
    let refusal = json!({"error": {"message": "sk-wrong is no key"}}).to_string();
    let server = Server::start(vec![
        ("429 Busy\r\nRetry-After: 0", String::new()),
        completion("Now"),
        ("429 Busy\r\nRetry-After: 3600", String::new()),
        ("401 No", refusal),
        ("200 OK", "<html>".into()),
    ]);
    let scratch = Scratch::new();
    use_model(&scratch, &server);
    let ask = || {
        let mut command = scratch.command(&["llm-complete", r#"{"prompt":"Well?"}"#, "--json"]);
        String::from_utf8(command.env("CAPDECK_MODEL_KEY", "sk-wrong").output().unwrap().stdout).unwrap()
    };
    assert_eq!(ask(), "{\"result\":\"Now\"}\n");
    assert_holds(&server.requests()[0], "authorization: Bearer sk-wrong");
    assert_holds(&ask(), "try again in 3600 seconds");
    assert_holds(&ask(), "answered 401: [secret] is no key");
    assert_holds(&ask(), "not JSON");
}

#[test]
fn a_fixed_path_in_tmp_is_private_or_the_error_names_tmpdir() {
    let scratch = with_cap("demo", &sh("go", "", r#"echo kept > "/tmp/$text"; cat "/tmp/$text""#));
    let name = format!("capdeck-test{}", scratch.root.file_name().unwrap().display());
    let (status, outcome) = scratch.call(&["run", "go", &json!({"text": name}).to_string()]);
    match status {
        0 => assert_eq!(outcome["output"], "kept\n"),
        _ => assert_holds(&outcome["error"].to_string(), "$TMPDIR"),
    }
    assert!(!std::path::Path::new("/tmp").join(name).exists());
}
