use serde_json::{Value, json};

use crate::read;
use crate::support::{Scratch, assert_holds, skill_text, text};

fn named<'a>(list: &'a Value, key: &str, name: &str) -> (usize, &'a Value) {
    list.as_array().unwrap().iter().enumerate().find(|(_, item)| item[key] == name).unwrap()
}

fn cell<'a>(matrix: &'a Value, skill: &str, agent: &str) -> &'a Value {
    &named(&matrix["rows"], "name", skill).1["cells"][named(&matrix["agents"], "id", agent).0]
}

#[test]
fn the_matrix_tells_links_from_shared_folders_and_search() {
    let scratch = Scratch::new();
    for name in ["notes", "local", "gone"] {
        scratch.skill(name);
    }
    scratch.write("home/.config/opencode/opencode.json", "{}");
    scratch.ok(&["agent", "connect", "codex"]);
    scratch.ok(&["agent", "link", "claude-code", "notes", "gone"]);
    scratch.ok(&["agent", "link", "claude-code", "local", "--project", ".", "--copy"]);
    std::fs::remove_file(scratch.home.join(".claude/skills/gone")).unwrap();

    let sights = |matrix: &Value, skill| {
        ["claude-code", "opencode", "codex"]
            .map(|agent| text(&cell(matrix, skill, agent)["sight"]).to_owned())
    };
    let matrix = scratch.ok(&["agent", "matrix"]);
    assert_eq!(sights(&matrix, "notes"), ["linked", "shared", "search"]);
    assert_holds(text(&cell(&matrix, "notes", "opencode")["reason"]), "~/.claude/skills/notes");
    assert_eq!(sights(&matrix, "local"), ["none", "none", "search"]);
    assert_eq!(sights(&matrix, "gone"), ["blocked", "none", "search"]);
    assert_eq!(
        sights(&scratch.ok(&["agent", "matrix", "--project", "."]), "local"),
        ["copied", "shared", "search"]
    );
    scratch.ok(&["disable", "notes"]);
    assert_eq!(sights(&scratch.ok(&["agent", "matrix"]), "notes"), ["none", "none", "none"]);
}

#[test]
fn what_an_agent_refuses_is_explained_and_can_be_fixed() {
    let scratch = Scratch::new();
    let long: String = (0..80).map(|number| format!("Sentence {number} is über long. ")).collect();
    let colon = scratch
        .skill_with("colon", "---\r\nname: colon\r\ndescription: Use when: \"asked\"\r\n---\r\nBody.\r\n");
    let wordy = scratch.skill_with(
        "wordy",
        &format!("---\nname: wordy\ndescription: >\n  {long}\nlicense: MIT\n---\nBody.\n"),
    );
    scratch.write(scratch.deck.join("cerebellum/lower/skill.md"), skill_text("lower", ""));
    let report = scratch.ok(&["agent", "link", "github-copilot", "colon", "wordy", "lower"]);
    assert_holds(text(&report["done"][0]["warnings"][0]), "unquoted colon");
    scratch.ok(&["agent", "link", "gemini-cli", "colon", "wordy"]);

    let matrix = scratch.ok(&["agent", "matrix"]);
    assert_eq!(cell(&matrix, "wordy", "gemini-cli")["sight"], "linked");
    for (skill, cause) in
        [("colon", "unquoted colon"), ("wordy", "limit is 1024"), ("lower", "exactly SKILL.md")]
    {
        assert_holds(text(&cell(&matrix, skill, "github-copilot")["reason"]), cause);
        scratch.ok(&["agent", "fix", skill]);
        assert_eq!(
            cell(&scratch.ok(&["agent", "matrix"]), skill, "github-copilot")["sight"],
            "linked",
            "{skill}"
        );
        assert_eq!(scratch.ok(&["agent", "fix", skill]), json!([]));
    }
    assert_eq!(
        read(colon.join("SKILL.md")),
        "---\r\nname: colon\r\ndescription: \"Use when: \\\"asked\\\"\"\r\n---\r\nBody.\r\n"
    );
    let fixed = read(wordy.join("SKILL.md"));
    assert!(
        long.split_inclusive(". ").all(|sentence| fixed.contains(sentence.trim()))
            && fixed.contains("license: MIT")
    );
    scratch.ok(&["restore", "wordy"]);
    assert_holds(&read(wordy.join("SKILL.md")), &long);
}

#[test]
fn what_only_the_author_can_mend_is_named() {
    let scratch = Scratch::new();
    scratch.skill("周报");
    scratch.skill_with("a_b", &skill_text("a_b", "argument-hint: [optional: date]\n"));
    scratch.skill_with("a-b", &skill_text("a-b", "argument-hint: [file]\n"));
    scratch.ok(&["agent", "link", "github-copilot", "--all"]);
    let matrix = scratch.ok(&["agent", "matrix"]);
    assert_holds(text(&cell(&matrix, "周报", "github-copilot")["reason"]), "refuses its name");
    assert_holds(text(&cell(&matrix, "a_b", "github-copilot")["reason"]), "argument-hint");
    assert_eq!(cell(&matrix, "a-b", "github-copilot")["sight"], "linked");
}

#[test]
fn cost_follows_each_agents_limits_and_uses_are_counted() {
    let scratch = Scratch::new();
    for number in 0..100 {
        let name = format!("s{number:03}");
        scratch
            .skill_with(&name, &format!("---\nname: {name}\ndescription: {}\n---\nBody.\n", "d".repeat(200)));
    }
    let agents = ["gemini-cli", "claude-code", "codex"];
    for agent in agents {
        scratch.ok(&["agent", "link", agent, "--all"]);
    }
    let mut client = scratch.mcp();
    for _ in 0..2 {
        client.call("capability_read", json!({"name": "s007"})).unwrap();
    }
    client.call("skill_list", json!({})).unwrap();
    client.close();

    let matrix = scratch.ok(&["agent", "matrix"]);
    let cost = |agent| &named(&matrix["agents"], "id", agent).1["cost"];
    assert_eq!(agents.map(|agent| cost(agent)["described"].as_u64().unwrap()), [100, 57, 0]);
    assert_eq!(cost("gemini-cli")["skill_tokens"], 100 * 204 / 4);
    assert_eq!(
        ["s007", "skills", "s008"]
            .map(|name| named(&matrix["rows"], "name", name).1["uses"].as_u64().unwrap()),
        [2, 1, 0]
    );
    let unused = scratch.ok(&["agent", "matrix", "--unused"]).to_string();
    assert!(unused.contains("s008") && !unused.contains("s007"));
}
