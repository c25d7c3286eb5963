use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::plugins::{EVALUATE, code};
use crate::support::{Scratch, assert_holds};

const SECRET: &str = "s3cr\"et value";

#[test]
fn a_secret_reaches_only_its_owner_and_is_masked_everywhere() {
    let scratch = Scratch::new();
    scratch.plugin("owner", "", EVALUATE);
    scratch.plugin("other", "", EVALUATE);
    let (status, _) =
        scratch.call_with_input(&["secret", "set", "owner", "API_KEY"], format!("{SECRET}\r\n").as_bytes());
    assert_eq!(status, 0);

    assert_eq!(scratch.output("owner", code("return process.env.API_KEY.length")), SECRET.len().to_string());
    assert_eq!(scratch.output("other", code("return `${process.env.API_KEY}`")), "undefined");
    let spill = "const key = process.env.API_KEY; console.log(key); return JSON.stringify([key]) + encodeURIComponent(key)";
    assert_eq!(scratch.output("owner", json!({"code": spill, "copy": SECRET})), r#"["[secret]"][secret]"#);
    assert_holds(&scratch.error("owner", code("throw new Error(process.env.API_KEY)")), "[secret]");
    for args in [&["runs"][..], &["show", "owner"]] {
        assert!(!scratch.ok(args).to_string().contains("s3cr"), "{args:?}");
    }
    assert_eq!(scratch.deck.join("secrets.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    scratch.ok(&["secret", "remove", "owner", "API_KEY"]);
    assert_eq!(scratch.output("owner", code("return `${process.env.API_KEY}`")), "undefined");
    assert!(!std::fs::read_to_string(scratch.deck.join("secrets.json")).unwrap().contains("s3cr"));
}

#[test]
fn names_that_steer_the_runtime_are_refused() {
    let scratch = Scratch::new();
    scratch.plugin("owner", "", "return 1;");
    for key in ["LD_PRELOAD", "https_proxy", "NODE_OPTIONS", "A=B", "1A", ""] {
        assert_eq!(scratch.call_with_input(&["secret", "set", "owner", key], b"value").0, 1, "{key}");
    }
}

#[test]
fn an_env_file_is_masked_and_closed_to_agents() {
    let scratch = Scratch::new();
    let folder =
        scratch.plugin("dotted", "", "return fs.readFileSync(context.pluginDir + '/../.env', 'utf8');");
    scratch.write(folder.join(".env"), "TOKEN=abcdef123456\n");
    std::os::unix::fs::symlink(".env", folder.join("alias.txt")).unwrap();
    assert_eq!(scratch.output("dotted", json!({})), "TOKEN=[secret]\n");
    let mut client = scratch.mcp();
    for file in [".env", "plugin/../.env", "alias.txt", "../../capdeck.db", "/etc/hostname"] {
        for tool in ["capability_read", "skill_read_source"] {
            assert!(
                client.call(tool, json!({"name": "dotted", "file": file})).is_err(),
                "{tool} read {file}"
            );
        }
    }
}

const BOT: &str = "---\nname: bot\ndescription: A bot.\n---\n## Scripts\n### settings\n```js\n() => store({ action: 'query', table: 'config' })\n```\n### pin\n```js\n() => ({ n: 1234 })\n```\n### next_pin\n```js\nasync () => (await pin({})).n + 1\n```\n";

#[test]
fn a_caps_token_is_hidden_from_agents_and_survives_their_write_back() {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("caps/bot/CAP.md"), BOT);
    let columns = json!([{"name": "key", "type": "TEXT"}, {"name": "value", "type": "TEXT"}]);
    let request = |action: &str, data| json!({"capability": "bot", "table": "config", "action": action, "columns": columns, "data": data});
    let mut client = scratch.mcp();
    client.call_json("cap_store", request("create_table", json!(null)));
    client.call_json("cap_store", request("upsert", json!({"key": "bot_token", "value": "abc-123-xyz"})));

    let seen = client.call("execute_cap", json!({"name": "bot", "fn": "settings"})).unwrap();
    assert!(seen.contains("bot_token") && !seen.contains("abc-123-xyz"), "{seen}");
    assert!(client.call("cap_store", request("upsert", json!({"id": 1, "value": "[secret]"}))).is_err());
    assert_holds(&scratch.output("settings", json!({})), "abc-123-xyz");
}

#[test]
fn masking_keeps_json_whole_and_leaves_a_siblings_result_alone() {
    let scratch = Scratch::new();
    scratch.write(scratch.deck.join("caps/bot/CAP.md"), BOT);
    scratch.call_with_input(&["secret", "set", "bot", "PIN"], b"1234");
    assert_eq!(scratch.output("pin", json!({})), r#"{"n":"[secret]"}"#);
    assert_eq!(scratch.output("next_pin", json!({})), "1235");
}
