use serde_json::json;

use crate::support::mcp::Client;
use crate::support::plugins::{EVALUATE, code, plugin_code};
use crate::support::{Scratch, assert_holds, eventually, skill_text, text};

#[test]
fn a_taken_or_unusable_tool_name_gets_another() {
    let scratch = Scratch::new();
    for name in ["zeta", "alpha"] {
        let tools = "tools: [{name: shared}, {name: capability_call}, {name: 周报.make}]\n";
        let source = scratch.write(format!("{name}/SKILL.md"), skill_text(name, tools));
        scratch.write(format!("{name}/plugin/index.mjs"), plugin_code(&format!("return '{name} ' + tool;")));
        scratch.ok(&["import", source.parent().unwrap().to_str().unwrap()]);
    }
    let mut client = scratch.mcp();
    assert_eq!(client.call("shared", json!({})).unwrap(), "zeta shared");
    assert_eq!(client.call("alpha__shared", json!({})).unwrap(), "alpha shared");
    assert_eq!(client.call("zeta__capability_call", json!({})).unwrap(), "zeta capability_call");
    let short = scratch.ok(&["show", "alpha"])["schemas"][2]["offered_as"].clone();
    assert!(client.tool_names().contains(&text(&short).into()));
    assert_eq!(client.call(text(&short), json!({})).unwrap(), "alpha 周报.make");
    scratch.ok(&["disable", "zeta"]);
    assert_eq!(client.call("shared", json!({})).unwrap(), "alpha shared");
}

#[test]
fn a_worker_stays_warm_is_cancelled_and_ends_with_the_input() {
    let scratch = Scratch::new();
    scratch.plugin("live", "", EVALUATE);
    let data = std::path::PathBuf::from(text(&scratch.ok(&["show", "live"])["data_dir"]));
    let mut client = scratch.mcp();
    for count in ["1", "2"] {
        assert_eq!(
            client.call("live", code("return globalThis.n = (globalThis.n ?? 0) + 1")).unwrap(),
            count
        );
    }
    let wait = "fs.writeFileSync('began', ''); await new Promise((done) => signal.onabort = done); fs.writeFileSync('aborted', '')";
    let call = client.begin_call("live", code(wait));
    eventually("the call begins", || data.join("began").exists());
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": call}}));
    eventually("the plugin hears of it", || data.join("aborted").exists());

    let hold = "(await import('node:child_process')).spawn('flock', ['held', 'sleep', '600']); return 'ok'";
    client.call("live", code(hold)).unwrap();
    let is_held = || std::fs::File::open(data.join("held")).is_ok_and(|file| file.try_lock().is_err());
    eventually("its child holds the lock", is_held);
    assert!(client.close().success());
    eventually("its child is gone", || !is_held());
}

#[test]
fn an_agent_toggles_skills_but_not_against_the_person() {
    let scratch = Scratch::new();
    scratch.plugin("lamp", "", "return 'lit';");
    let (mut client, lamp) = (scratch.mcp(), json!({"name": "lamp"}));
    client.call("skill_disable", lamp.clone()).unwrap();
    assert!(client.call("lamp", json!({})).is_err());
    client.call("skill_enable", lamp.clone()).unwrap();
    assert_holds(&client.call("skill_read_source", lamp.clone()).unwrap(), "return 'lit'");
    assert_holds(&client.call("skill_search", json!({"query": "LAMP job"})).unwrap(), "lamp");
    assert!(!client.call("skill_search", json!({"query": "lamp zebra"})).unwrap().contains("Does one job"));

    scratch.ok(&["disable", "lamp"]);
    client.call("skill_disable", lamp.clone()).unwrap();
    assert_holds(&client.call("skill_enable", lamp).unwrap_err(), "capdeck enable lamp");
    assert!(client.call("skill_enable", json!({"name": "capdeck-shell"})).is_err());
}

#[test]
fn a_client_that_probes_first_falls_back_to_initialize() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(scratch.command(&["mcp"]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "tester", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    assert_eq!(client.request("server/discover", json!({"_meta": meta}))["error"]["code"], -32601);
    assert_eq!(client.initialize(json!({}))["capabilities"]["tools"]["listChanged"], true);
}
