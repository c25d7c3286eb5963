//! Safety patterns, matched as JavaScript would and never for long.

use capdeck_runner::PatternMatch::{Match, NoMatch, Undecided};

use crate::rig::Rig;

#[test]
fn patterns_are_javascript_and_ignore_case() {
    let answers =
        Rig::new().runner.match_patterns(&[r"RM\s+-rf(?!\s+build)", "(?<=é)x", "sudo"], "rm  -rf /\nÉx");
    assert_eq!(answers, [Match, Match, NoMatch]);
}

#[test]
fn a_slow_or_broken_pattern_hides_no_other() {
    let rig = Rig::new();
    let answers =
        rig.runner.match_patterns(&["a!", "^(a+)+$", "(", "b", "^a"], &format!("{}!", "a".repeat(64)));
    let [Match, Undecided(slow), Undecided(broken), NoMatch, Match] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert!(slow.contains("in time") && broken.contains("compile"), "{answers:?}");
}
