use serde_json::json;

use crate::support::{Scratch, assert_holds, skill_text};

const GUARDS: &str = "danger_patterns: ['\"url\":\"(?!https)']\nconfirm_patterns: [publish]\n";

#[test]
fn danger_always_blocks_and_confirm_needs_a_yes() {
    let scratch = Scratch::new();
    scratch.plugin("open", GUARDS, "return 'ran';");
    assert_eq!(scratch.output("open", json!({"url": "https://a"})), "ran");
    assert_holds(
        &scratch.fails(&["run", "open", r#"{"url": "HTTP://publish"}"#, "--yes"]),
        "Blocked by open",
    );
    assert_eq!(scratch.ok(&["runs"])[0]["event"], "denial");

    let error = scratch.error("open", json!({"note": "it's PUBLISH $(time)"}));
    assert_holds(&error, "needs confirmation");
    scratch.follow_advice(&error);
    assert_eq!(scratch.ok(&["runs"])[0]["args"]["note"], "it's PUBLISH $(time)");
    assert!(scratch.mcp().call("open", json!({"note": "publish", "yes": true})).is_err());
}

#[test]
fn patterns_cover_own_tools_required_ones_and_for_a_pure_skill_all() {
    let scratch = Scratch::new();
    scratch.plugin("base", "", "return 'ran';");
    scratch.plugin("other", "", "return 'ran';");
    scratch.plugin("user", "requires: [base]\ndanger_patterns: [alpha]\n", "return 'ran';");
    scratch.write(
        scratch.deck.join("cerebellum/rules/SKILL.md"),
        skill_text("rules", "danger_patterns: [beta]\n"),
    );
    assert_holds(&scratch.error("base", json!({"x": "alpha"})), "Blocked by user");
    assert_eq!(scratch.output("other", json!({"x": "alpha"})), "ran");
    assert_holds(&scratch.error("other", json!({"x": "beta"})), "Blocked by rules");

    assert_holds(
        &scratch.mcp().call("skill_disable", json!({"name": "rules"})).unwrap_err(),
        "capdeck disable rules",
    );
    scratch.ok(&["disable", "rules"]);
    assert_eq!(scratch.output("other", json!({"x": "beta"})), "ran");
}

#[test]
fn a_pattern_that_cannot_be_decided_makes_calls_ask() {
    let scratch = Scratch::new();
    scratch.plugin("typo", "danger_patterns: ['(unclosed']\n", "return 'ran';");
    scratch.plugin("slow", "danger_patterns: ['(a+)+b']\n", "return 'ran';");
    assert_holds(&scratch.error("typo", json!({})), "could not be checked");
    assert_holds(&scratch.error("slow", json!({"x": "a".repeat(60)})), "could not be checked");
}
