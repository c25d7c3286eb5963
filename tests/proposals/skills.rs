use serde_json::json;

use crate::support::plugins::{EVALUATE, Site, code};
use crate::support::{Scratch, assert_holds, skill_text};
use crate::{id_of, propose_code};

const ADDER: &str = "export default { tools: [{ name: 'add', description: 'Adds.', parameters: { type: 'object', properties: { a: { type: 'number' } } } }], execute: (_, { a }) => a - 1 };";

#[test]
fn create_test_edit_verify_and_accept() {
    let scratch = Scratch::new();
    let (mut author, mut other) = (scratch.mcp(), scratch.mcp());
    let receipt = author.call_json(
        "skill_create",
        json!({"skill_md": skill_text("adder", ""), "plugin_code": ADDER, "reason": "Sums."}),
    );
    let id = id_of(&receipt);
    assert_eq!(receipt["tools"], json!(["add"]));
    assert_eq!(author.call("add", json!({"a": 1})).unwrap(), "0");

    let edit =
        json!({"name": "adder", "file": "plugin/index.mjs", "old_string": "a - 1", "new_string": "a + 1"});
    assert_eq!(id_of(&author.call_json("skill_edit", edit)), id);
    assert_eq!(scratch.ok(&["proposal", "show", &id])["tested"], false);
    assert_eq!(author.call("add", json!({"a": 1})).unwrap(), "2");
    assert_holds(&author.call("skill_read_source", json!({"name": "adder"})).unwrap(), "a + 1");
    assert!(author.tool_names().contains(&"add".into()));
    assert!(other.call("add", json!({"a": 1})).is_err() && scratch.listed("adder").is_none());

    author.close();
    let review = scratch.ok(&["proposal", "show", &id]);
    assert_eq!(
        json!([review["proposer"], review["reason"], review["tested"]]),
        json!(["agent:tester", "Sums.", true])
    );
    assert_eq!(scratch.ok(&["proposal", "accept", &id])["status"], "accepted");
    assert_eq!(other.call("add", json!({"a": 1})).unwrap(), "2");
    assert_eq!(scratch.ok(&["history", "adder"])[0]["cause"], "accept");
}

#[test]
fn a_faulty_save_says_what_to_change_and_proposes_nothing() {
    let scratch = Scratch::new();
    scratch.plugin("taken", "", "return 1;");
    let (mut client, sound) = (scratch.mcp(), skill_text("fresh", ""));
    let cases = [
        ("skill_create", json!({"skill_md": "No frontmatter"}), "frontmatter"),
        ("skill_create", json!({"skill_md": skill_text("Taken", "")}), "skill_edit"),
        (
            "skill_create",
            json!({"skill_md": sound, "plugin_code": "export default {"}),
            "could not be loaded",
        ),
        (
            "skill_create",
            json!({"skill_md": sound, "extra_files": [{"path": "../out", "content": ""}]}),
            "unsafe",
        ),
        (
            "skill_edit",
            json!({"name": "taken", "old_string": "name: taken\nd", "new_string": "name: other\nd"}),
            "name would change",
        ),
        ("skill_edit", json!({"name": "taken", "old_string": "absent", "new_string": ""}), "not in SKILL.md"),
        ("skill_edit", json!({"name": "taken", "file": ".env", "content": "A=1"}), "secrets"),
        ("skill_edit", json!({"name": "skills", "content": skill_text("skills", "")}), "official"),
        ("skill_delete", json!({"name": "capdeck-shell"}), "official"),
    ];
    for (tool, args, cause) in cases {
        assert_holds(&client.call(tool, args).unwrap_err(), cause);
    }
    assert_eq!(scratch.ok(&["proposal", "list"]), json!([]));
}

#[test]
fn a_draft_has_no_grants_secrets_or_data_and_still_meets_the_patterns() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    let folder = scratch.plugin("rich", "danger_patterns: [forbidden]\n", EVALUATE);
    scratch.write(folder.join(".env"), "TOKEN=abcdef123456\n");
    scratch.ok(&["allow", "rich", "--host", &site.address]);
    scratch.call_with_input(&["secret", "set", "rich", "KEY"], b"a-secret");
    scratch.output("rich", code("fs.writeFileSync('state', ''); return 'ok'"));

    let mut client = scratch.mcp();
    let edit = json!({"name": "rich", "old_string": "danger_patterns: [forbidden]\n", "new_string": ""});
    let id = id_of(&client.call_json("skill_edit", edit));
    let look = code(
        "return `${process.env.KEY} ${fs.existsSync('state')} ${fs.existsSync(context.pluginDir + '/../.env')}`",
    );
    assert_eq!(client.call("rich", look).unwrap(), "undefined false false");
    assert_holds(&client.call("rich", site.fetch()).unwrap_err(), &format!("capdeck proposal accept {id}"));
    assert_holds(&client.call("rich", code("return 'forbidden'")).unwrap_err(), "Blocked");

    let review = scratch.ok(&["proposal", "show", &id]);
    assert_eq!(
        review["changes"],
        json!([{"subject": "Pattern", "name": "forbidden", "before": "block", "after": null}])
    );
    assert_eq!(review["grants"], json!([format!("connect to {}", site.address), "read the secret KEY"]));
}

#[test]
fn a_draft_does_not_get_round_a_disabled_skill() {
    let scratch = Scratch::new();
    scratch.plugin("off", "", "return 1;");
    scratch.ok(&["disable", "off"]);
    let mut client = scratch.mcp();
    propose_code(&mut client, "off", "return 2;");
    assert_holds(&client.call("off", json!({})).unwrap_err(), "disabled");
}

#[test]
fn deleting_waits_for_the_person_and_goes_to_the_trash() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("old", "", "return 1;");
    let id = id_of(&scratch.mcp().call_json("skill_delete", json!({"name": "old"})));
    assert!(folder.exists());
    scratch.ok(&["proposal", "accept", &id]);
    assert!(!folder.exists());
    scratch.ok(&["restore", "old"]);
    assert!(folder.exists());
}

#[test]
fn without_reviews_a_change_applies_at_once_but_does_not_inherit_grants() {
    let scratch = Scratch::new();
    scratch.plugin("free", "", "return 1;");
    scratch.ok(&["allow", "free", "--host", "example.com"]);
    scratch.write(scratch.deck.join("config.toml"), "review_agent_changes = false\n");
    let edit = json!({"name": "free", "file": "plugin/index.mjs", "old_string": "return 1", "new_string": "return 2"});
    assert_eq!(scratch.mcp().call_json("skill_edit", edit)["status"], "accepted");
    assert_eq!(scratch.ok(&["history", "free"])[0]["cause"], "agent");
    scratch.follow_advice(&scratch.error("free", json!({})));
    assert_eq!(scratch.output("free", json!({})), "2");
}
