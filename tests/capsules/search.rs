//! Search takes whatever people type.

use serde_json::json;

use crate::support::text;
use crate::{Agent, assert_has};

fn notes(notes: &[(&str, &str)]) -> Agent {
    let mut agent = Agent::new();
    for (name, text) in notes {
        agent.store(json!({"name": name, "capsule_text": text, "allow_thin": true}));
    }
    agent
}

#[test]
fn any_query_finds_what_it_means() {
    let mut agent = notes(&[
        ("one", "Edit src/auth.ts to add a rate-limit. Café 🦀rust"),
        ("two", "The limit on the rate of authentication"),
        ("zh", "我们决定使用JWT进行用户认证和授权。"),
        ("ja", "データベースの移行が完了しました"),
        ("ko", "사용자 인증을 구현했습니다"),
    ]);
    for (query, expected) in [
        ("auth.ts", "one"),
        ("src/a*", "one"),
        ("rate-limit", "one"),
        ("\"limit on\"", "two"),
        ("\"rate limit", "one two"),
        ("auth*", "one two"),
        ("(edit OR authentication) AND rate", "one two"),
        ("rate NOT edit", "two"),
        ("NOT rate", "ja ko zh"),
        ("NOT edit limit", "two"),
        ("rate AND", "one two"),
        ("CAFE rust", "one"),
        ("title:x", ""),
        ("'; DROP TABLE capsules; --", ""),
        ("*", ""),
        ("认证", "zh"),
        ("户", "zh"),
        ("用户认证", "zh"),
        ("使用jwt进", "zh"),
        ("认户", ""),
        ("移行", "ja"),
        ("ﾍﾞｰｽ", "ja"),
        ("인증", "ko"),
    ] {
        let mut names = crate::column(&agent.ok("search", json!({"query": query}))["items"], "name");
        names.sort();
        assert_eq!(names.join(" "), expected, "{query}");
    }
}

#[test]
fn no_query_within_the_limit_is_an_error() {
    let mut agent = notes(&[("one", "a b 认")]);
    agent.fails("INVALID_REQUEST", "search", json!({"query": " "}));
    agent.fails("INVALID_REQUEST", "search", json!({"query": "a".repeat(1001)}));
    let nested = format!("{}a{}", "a OR b NOT (".repeat(12), ")".repeat(12));
    for query in ["认".repeat(1000), "a ".repeat(500), "a NOT ".repeat(166), "NOT ".repeat(249) + "a", nested]
    {
        agent.ok("search", json!({"query": query}));
    }
    let pieces = [
        "a", "b", "认", " ", " ", " OR ", " AND ", " NOT ", "NEAR", "(", ")", "\"", "*", ":", "^", "-", "\0",
        "\u{301}", "{",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let query: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        agent.ok("search", json!({"query": query + "a"}));
    }
}

#[test]
fn titles_rank_first_then_the_newest() {
    let mut agent = Agent::new();
    for (name, title, text) in
        [("titled", "Redis", "cache notes"), ("old", "Other", "redis notes"), ("new", "Other", "redis notes")]
    {
        agent.store(json!({"name": name, "title": title, "capsule_text": text, "allow_thin": true, "tags": [format!("{name}tag")]}));
    }
    assert_eq!(agent.names("search", json!({"query": "redis"})), "titled new old");
    assert_eq!(agent.names("search", json!({"query": "oldtag"})), "old");
    let page = agent.ok("search", json!({"query": "redis", "limit": 1, "offset": 1}));
    assert_has(
        &page,
        json!({"sort": "relevance", "pagination": {"limit": 1, "offset": 1, "has_more": true, "total": 3}}),
    );
    assert_has(&page["items"][0], json!({"snippet": "<b>redis</b> notes", "capsule_text": null}));
}

#[test]
fn snippets_are_short_and_escaped() {
    let long = format!("{} <script>needle</script> {}", "前置き。".repeat(200), "filler ".repeat(200));
    let found = notes(&[("one", &long)]).ok("search", json!({"query": "needle"}));
    let snippet = text(&found["items"][0]["snippet"]);
    assert!(snippet.contains("&lt;script&gt;<b>needle</b>&lt;/script&gt;"), "{snippet}");
    assert!(snippet.starts_with("...") && snippet.ends_with("...") && snippet.len() <= 310, "{snippet}");
}

#[test]
fn search_follows_filters_and_changes() {
    let mut agent = crate::lists::assorted();
    assert_eq!(agent.names("search", json!({"query": "jwt", "workspace": "side"})), "other");
    assert_eq!(agent.names("search", json!({"query": "jwt", "tag": "api", "role": "lead"})), "Auth_1");
    agent.ok("update", json!({"name": "100%", "capsule_text": "sessions", "allow_thin": true}));
    assert_eq!(agent.names("search", json!({"query": "jwt", "run_id": "r2"})), "");
    agent.ok("delete", json!({"name": "100%"}));
    assert_eq!(agent.names("search", json!({"query": "sessions"})), "");
    assert_eq!(agent.names("search", json!({"query": "sessions", "include_deleted": true})), "100%");
}
