use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::{Scratch, assert_holds, skill_text, text};

fn describe(scratch: &Scratch, name: &str, description: &str, body: &str) {
    scratch.skill_with(name, &format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"));
}

fn names(found: &Value) -> Vec<&str> {
    found.as_array().unwrap().iter().filter_map(|one| one["name"].as_str()).collect()
}

#[test]
fn one_search_serves_words_tasks_typing_and_chinese() {
    let scratch = Scratch::new();
    describe(&scratch, "sheets", "Generates xlsx workbooks.", "Pivot tables.");
    describe(&scratch, "aside", "Gardening.", "xlsx xlsx xlsx xlsx");
    describe(
        &scratch,
        "chatty",
        "What you should do if it is there, and when I can have it for me.",
        "Talk.",
    );
    describe(&scratch, "weekly", "生成每周工作报告", "Text.");
    let task = "When I have it, you should do what is there for me, if you can: /root/q3-figures.xlsx, and it is for me.";
    let mut client = scratch.mcp();
    for (query, best) in [
        (task, "sheets"),
        ("generating workbook", "sheets"),
        ("请帮我写工作报告", "weekly"),
        ("ASIDE", "aside"),
    ] {
        assert_eq!(names(&scratch.ok(&["search", query]))[0], best, "{query}");
        assert_eq!(
            names(&client.call_json("capability_search", json!({"query": query})))[0],
            best,
            "{query}"
        );
    }
    assert_eq!(names(&scratch.ok(&["search", "xlsx"])), ["sheets", "aside"], "the body alone counts last");
    for end in 3..="generates".len() {
        let found = client.call_json("capability_search", json!({"query": "generates"[..end], "limit": 50}));
        assert!(names(&found).contains(&"sheets"), "after {end} letters");
    }
    for query in ["\"", "* NOT (", "zzzzqq", ""] {
        assert!(!names(&client.call_json("capability_search", json!({"query": query}))).contains(&"sheets"));
    }
    scratch.ok(&["disable", "sheets"]);
    assert_eq!(names(&client.call_json("capability_search", json!({"query": "xlsx"}))), ["aside"]);
}

#[test]
fn always_on_skills_reach_clients_whole_or_by_name() {
    let scratch = Scratch::new();
    let always = "triggers: [\"*\"]\n";
    scratch.skill_with("style", &(skill_text("style", always) + "Write briefly."));
    scratch.skill_with("huge", &(skill_text("huge", always) + &"Long. ".repeat(2000)));
    scratch.skill_with("off", &(skill_text("off", always) + "Never shown."));
    scratch.skill_with("other", &(skill_text("other", "triggers: [a*]\n") + "Never shown."));
    scratch.ok(&["disable", "off"]);
    let answer = Client::spawn(scratch.command(&["mcp"])).initialize(json!({}));
    let instructions = text(&answer["instructions"]);
    assert_holds(&instructions[..250], "capability_search");
    assert_holds(instructions, "Write briefly.");
    assert_holds(instructions, "capability_read: huge.");
    assert!(instructions.len() <= 4096 && !instructions.contains("Never shown"));
}

#[test]
fn a_long_list_of_skills_comes_in_pages_that_miss_none() {
    let scratch = Scratch::new();
    for number in 0..200 {
        describe(&scratch, &format!("bulk-{number}"), &"Wordy text. ".repeat(30), "Body.");
    }
    let (mut client, mut seen, mut offset) = (scratch.mcp(), std::collections::HashSet::new(), json!(0));
    while !offset.is_null() {
        let page = client.call("skill_list", json!({"offset": offset})).unwrap();
        assert!(page.len() <= 10_000);
        let page: Value = serde_json::from_str(&page).unwrap();
        seen.extend(names(&page).into_iter().filter(|name| name.starts_with("bulk-")).map(str::to_owned));
        offset = page.as_array().unwrap().last().unwrap()["next_offset"].clone();
    }
    assert_eq!(seen.len(), 200);
}
