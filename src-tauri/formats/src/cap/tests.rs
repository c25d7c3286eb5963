//! The grammar's rules, each with the line that its error names.

use serde_json::json;

use super::*;

/// A cap whose first script's heading is on line 6.
fn cap(scripts: &str) -> String {
    format!("---\nname: demo\ndescription: A demo\n---\n## Scripts\n{scripts}\n")
}

fn js(body: &str) -> String {
    cap(&format!("### run\n```js\n{body}\n```"))
}

fn with_database(body: &str, sql: &str) -> String {
    format!("{}## Database\n```sql\n{sql}\n```\n", js(body))
}

fn warnings(text: &str) -> Vec<String> {
    parse(text, None).unwrap().warnings
}

#[track_caller]
fn assert_refused(text: &str, line: usize, cause: &str) {
    let problem = parse(text, Some("demo")).unwrap_err();
    assert!(problem.cause.contains(cause), "{problem:?}");
    assert_eq!(problem.line, Some(line), "{problem:?}");
}

const FULL: &str = "---\nname: demo\ndescription: A demo\nversion: 3\ntags: [a, b]\nauto_active: true\n---\n\n\
    ## Actions\n\n### Setup\n\nAsk for a token.\n\n## Purpose\n\nWhy.\n\n```md\n## Scripts\n```\n\n## Scripts\n\n\
    ### one\nsandbox: strict\ntimeout: 5\nallowed_hosts: Example.com, ::1\n\nCounts.\n\n```JS\nasync ({n}) =>\n  haiku(n)\n```\n\n\
    ### two\nkind: handler\n```sh\necho hi\n```\n\n## Notes\n\nKept.\n";

#[test]
fn reads_every_part() {
    let definition = parse(FULL, Some("demo")).unwrap();
    assert_eq!(definition.body, "Why.\n\n```md\n## Scripts\n```");
    assert_eq!(definition.hosts, ["::1", "example.com"]);
    assert_eq!(definition.tools.len(), 1);
    assert_eq!(definition.tools[0].description, "A demo\nCounts.");
    assert_eq!(definition.warnings, [""; 0]);
    let cap = definition.cap.unwrap();
    assert_eq!((cap.version, cap.auto_active, cap.tested), (3, true, false));
    assert_eq!(cap.actions["setup"], "Ask for a token.");
    let [one, two] = cap.scripts.as_slice() else { panic!("{:?}", cap.scripts) };
    assert_eq!((one.sandbox, one.timeout_seconds, one.calls_model), (Some(Sandbox::Strict), Some(5), true));
    assert_eq!((two.kind, two.runtime), (ScriptKind::Handler, ScriptRuntime::Bash));
    assert_eq!(&FULL[two.body_span.clone()], "echo hi\n");
    assert_eq!(&FULL[two.span.clone()], "### two\nkind: handler\n```sh\necho hi\n```\n\n");
    assert_eq!(&FULL[cap.sections[3].1.clone()], "## Notes\n\nKept.\n");
}

#[test]
fn crlf_and_a_bom_change_nothing() {
    let saved = format!("\u{feff}{}", FULL.replace('\n', "\r\n"));
    let (plain, windows) = (parse(FULL, None).unwrap(), parse(&saved, None).unwrap());
    assert_eq!((&plain.tools, &plain.body), (&windows.tools, &windows.body));
    for (plain, windows) in plain.cap.unwrap().scripts.iter().zip(&windows.cap.unwrap().scripts) {
        assert_eq!((&plain.body, plain.line), (&windows.body, windows.line));
        assert_eq!(saved[windows.body_span.clone()].replace('\r', "").trim_end(), plain.body);
    }
}

#[test]
fn refuses_a_bad_header() {
    let good = js("() => 1");
    assert_refused(&good.replace("name: demo", "name: My-Demo"), 2, "not a valid cap name");
    assert_refused(&good.replace("name: demo", "name: other"), 2, "folder");
    assert_refused(&good.replace("A demo", "\"\""), 3, "description");
    assert_refused(&good.replace("A demo", "x\nscope: global"), 4, "scope");
    assert_refused(&good.replace("A demo", "x\nversion: two"), 4, "version");
    assert_refused(&good.replace("A demo", "x\nauto_active: maybe"), 4, "auto_active");
}

#[test]
fn takes_a_loose_version_and_tags_with_a_warning() {
    let definition =
        parse(&js("() => 1").replace("A demo", "x\nversion: \"1.0\"\ntags: a, b"), None).unwrap();
    assert_eq!(definition.warnings.len(), 2);
    let cap = definition.cap.unwrap();
    assert_eq!((cap.version, cap.tags), (1, vec!["a".into(), "b".into()]));
}

#[test]
fn refuses_bad_sections() {
    assert_refused(&js("() => 1").replace("## Scripts", "## Script"), 5, "version 1.0");
    assert_refused(&js("() => 1").replace("## Scripts", "## scripts"), 5, "no `## Scripts`");
    assert_refused(&cap("Nothing."), 5, "no script");
    assert_refused(&cap("### Run\n```js\n() => 1\n```"), 6, "script name");
    assert_refused(&cap("### run\nProse."), 6, "no code block");
    assert_refused(&cap("### run\n```js\n() => 1"), 7, "never closed");
    assert_refused(&cap("### a\nkind: handler\n```sh\nls\n### b\n```sh\nls\n```"), 8, "never closed");
    assert_refused(&cap("### run\n```js\n() => 1\n```\n```js\n1\n```"), 10, "second code block");
    assert_refused(&cap("### a\n```js\n() => 1\n```\n### a\n```js\n() => 1\n```"), 10, "two scripts");
    assert_refused(&cap("### run\n```python\n1\n```"), 7, "names no runtime");
    assert_refused(&cap("### run\n```bash\nls\n```"), 6, "no schema");
}

#[test]
fn refuses_bad_settings() {
    let with = |settings: &str| cap(&format!("### run\n{settings}\n```js\n() => 1\n```"));
    for (setting, cause) in [
        ("colour: red", "not a script key"),
        ("Kind: tool", "not a script key"),
        ("kind: job", "not a value"),
        ("runtime: bash", "contradicts"),
        ("sandbox: off", "not a value"),
        ("schema:\n  type: object", "no value"),
        ("schema: [1]", "object"),
        ("timeout: 0", "timeout"),
        ("timeout: 1.5", "timeout"),
        ("allowed_hosts: https://a.com", "bare host"),
        ("allowed_hosts: a.com:80", "bare host"),
        ("allowed_hosts: a.com b.com", "bare host"),
    ] {
        assert_refused(&with(setting), 7, cause);
    }
    assert_refused(&with("kind: handler\nschema: {}"), 8, "handler");
    assert_refused(&with("sandbox: none").replace("A demo", "x\nscope: project"), 8, "scope: project");
    let formatted = parse(&with("\nsandbox: strict\n"), None).unwrap();
    assert_eq!(formatted.cap.unwrap().scripts[0].sandbox, Some(Sandbox::Strict));
    assert!(
        warnings(&with("kind: tool\n\nsandbox: strict"))[0].starts_with("Line 9: `sandbox:` is not read")
    );
}

#[test]
fn derives_schemas_from_the_signature() {
    for (body, properties) in [
        ("async ({url, limit = 25}) => 1", json!({"url": {}, "limit": {"default": 25}})),
        ("({dir} = {}) => 1;", json!({"dir": {}})),
        ("async function f({a: b, ...rest}) {}", json!({"a": {}})),
        ("// note\nasync function () {}", json!({})),
        (
            "({s = 'a, }', l = [-1.5, {k: null}], now = Date.now()}) => 1",
            json!({"s": {"default": "a, }"}, "l": {"default": [-1.5, {"k": null}]}, "now": {}}),
        ),
    ] {
        let tool = parse(&js(body), None).unwrap().tools.remove(0);
        assert_eq!(tool.schema, json!({"type": "object", "properties": properties}), "{body}");
    }
}

#[test]
fn refuses_javascript_that_does_not_parse() {
    assert_refused(&js("async () => {\n  let x = ;\n}"), 9, "does not parse");
    assert_refused(&js("() => {\n  let a;\n  let a;\n}"), 10, "does not parse");
    assert_refused(&js("PLACEHOLDER"), 8, "not a single function");
    assert_refused(&js("() => 1;\nsh('x')"), 9, "not a single function");
    assert_refused(&js(&format!("() => {}", "(".repeat(100_000))), 8, "nests deeper");
}

#[test]
fn survives_long_chains() {
    for link in ["!", "a=", "a+", "(')',", "a=>"] {
        let closing = if link.starts_with('(') { ")".repeat(5_000) } else { String::new() };
        assert!(parse(&js(&format!("a => {}1{closing}", link.repeat(5_000))), None).is_ok(), "{link}");
    }
}

#[test]
fn warns_of_missing_globals_with_their_replacement() {
    let found =
        warnings(&js("async () => {\n process.env.X;\n globalThis.fetch('u');\n JSON.parse(sh('x'));\n}"));
    assert!(found[0].starts_with("Line 9:") && found[0].contains("sh('echo $NAME')"), "{found:?}");
    assert!(found[1].starts_with("Line 10:") && found[1].contains("web("), "{found:?}");
    assert!(found[2].starts_with("Line 11:") && found[2].contains("await sh"), "{found:?}");
    assert_eq!(warnings(&js("({process}) => ['fetch(', process.x, run, /* require('fs') */]")), [""; 0]);
}

#[test]
fn checks_columns_against_the_database() {
    let table = "-- hits\nCREATE TABLE cap_demo__hits (url TEXT, n DECIMAL(5, 2), UNIQUE (url, n));";
    let check = |call: &str| warnings(&with_database(&format!("({{x}}) => store({call})"), table));
    assert_eq!(
        check("{action: 'query', table: 'hits', where: \"lower(url) LIKE 'a b' AND id > n\"}"),
        [""; 0]
    );
    assert_eq!(check("{capability: x, action: 'upsert', table: 'hits', data: {other: 1}}"), [""; 0]);
    assert!(
        check("{action: 'upsert', table: 'hits', data: JSON.stringify({x})}")[0].contains("no column `x`")
    );
    assert!(check("{action: 'delete', table: 'hits', where: 'link = ?'}")[0].contains("no column `link`"));
    assert!(check("{action: 'query', table: 'hit'}")[0].contains("nothing creates table `hit`"));
    assert!(check("{action: 'create_table', table: 't', columns: [{name: 'id'}]}")[0].contains("`id`"));
    let bash = cap("### b\nkind: handler\n```sh\nstore '{\"action\":\"query\",\"table\":\"t\"}'\n```");
    assert!(warnings(&bash)[0].starts_with("Line 9: nothing creates"));
}

#[test]
fn database_holds_only_creates_of_its_own_tables() {
    let database = |sql: &str| with_database("() => 1", sql);
    let trigger = "CREATE TABLE cap_demo__t (a TEXT DEFAULT ';');\nCREATE TRIGGER x AFTER INSERT ON cap_demo__t \
        BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END;\nCREATE UNIQUE INDEX IF NOT EXISTS i ON cap_demo__t (a)";
    let statements = parse(&database(trigger), None).unwrap().cap.unwrap().database;
    let names: Vec<_> =
        statements.iter().map(|statement| (statement.name.as_str(), statement.line)).collect();
    assert_eq!(names, [("cap_demo__t", 12), ("x", 13), ("i", 14)]);
    assert_refused(&database("CREATE TABLE cap_demo__t (a);\nDROP TABLE cap_demo__t;"), 13, "not allowed");
    assert_refused(&database("CREATE VIRTUAL TABLE cap_demo__t USING fts5(a)"), 12, "not allowed");
    assert_refused(&database("CREATE TABLE cap_other__t (a)"), 12, "not a table name of this cap");
}

#[test]
fn no_cut_of_a_file_panics() {
    let text =
        format!("{FULL}## Database\n```sql\nCREATE TABLE cap_demo__é (\"a\" TEXT /* é */, [b]);\n```\n");
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..400 {
        let mut signs: Vec<char> = text.chars().collect();
        let start = random.usize(..signs.len());
        signs.drain(start..signs.len().min(start + random.usize(1..30)));
        if let Err(problem) = parse(&signs.iter().collect::<String>(), None) {
            assert!(!problem.fix.is_empty());
        }
    }
}
