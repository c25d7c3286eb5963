//! The globals and modules that a plugin finds.

use std::os::unix::fs::PermissionsExt;

use crate::support::plugins::Site;
use crate::support::{Scratch, assert_holds, skill_text};
use crate::{EVALUATOR, code};

/// Each Lua expression, and what `tostring` makes of its values.
#[track_caller]
fn check(scratch: &Scratch, cases: &[(&str, &str)]) {
    let mut client = scratch.mcp();
    for (expression, expected) in cases {
        let source = format!(
            "local json, workspace, images = require('vendor.rxi.json'), require('agent.workspace'), require('agent.images')
             local values = table.pack({expression})
             for n = 1, values.n do values[n] = tostring(values[n]) end
             return table.concat(values, ' ')"
        );
        assert_eq!(client.call("eval", code(&source)).as_deref(), Ok(*expected), "{expression}");
    }
}

fn with_evaluator() -> Scratch {
    let scratch = Scratch::new();
    scratch.lua("eval", EVALUATOR);
    scratch
}

#[test]
fn json_images_and_text() {
    check(
        &with_evaluator(),
        &[
            ("json.encode({ b = {}, a = { 1, 2.0, 2.5, 'é\\n' } })", r#"{"a":[1,2,2.5,"é\n"],"b":[]}"#),
            (r#"json.decode('{"a":null}').a, json.decode('[1,"\\u00e9"]')[2]"#, "nil é"),
            (
                "(pcall(json.decode, '{')), (pcall(json.encode, { 1, a = 2 })), (pcall(json.encode, 0/0))",
                "false false false",
            ),
            ("(pcall(json.encode, { [2] = 1 })), (pcall(json.encode, _G))", "false false"),
            ("select(2, pcall(json.decode, '{')):match('not JSON')", "not JSON"),
            ("images.is_text('é'), images.is_text('\\0'), images.is_text('\\xff')", "true false false"),
            (
                "images.from_bytes('\\x89PNG\\r\\n\\x1a\\n').mime_type, images.from_bytes('text')",
                "image/png nil unsupported",
            ),
            ("images.from_bytes('GIF87a' .. ('x'):rep(10 << 20))", "nil too_large"),
            ("workspace.line_count(''), workspace.line_count('a\\nb\\n')", "0 3"),
            ("workspace.split_utf8_bom(workspace.utf8_bom() .. 'a')", "true a"),
            ("workspace.dirname('/a/b'), workspace.dirname('/a'), workspace.dirname('a')", "/a / ."),
            (
                "workspace.is_sensitive_path('a/.env.x'), workspace.is_sensitive_path('tokens/a')",
                "true false",
            ),
            ("capstan.path_join('a/', '/b'), math.type(capstan.now_ms())", "a/b integer"),
        ],
    );
}

#[test]
fn files_and_the_shell_reach_only_what_is_granted() {
    let scratch = with_evaluator();
    scratch.write("project/a.txt", "inside");
    let outside = scratch.write("outside/b.txt", "outside");
    std::os::unix::fs::symlink(outside.parent().unwrap(), scratch.project.join("link")).unwrap();
    check(&scratch, &[(&format!("(workspace.read_all({:?}))", scratch.project.join("a.txt")), "nil")]);
    scratch.ok(&["allow", "eval", "--write", "project"]);
    let project = scratch.project.display();
    check(
        &scratch,
        &[
            ("capstan.workdir, workspace.resolve_path('x/../a.txt')", &format!("{project} {project}/a.txt")),
            ("workspace.read_all('a.txt'), (workspace.read_all('link/b.txt'))", "inside nil"),
            (
                "workspace.model_path_allowed('new/file', 'write'), (workspace.model_path_allowed('link/c', 'write'))",
                "true false",
            ),
            ("(workspace.model_path_allowed('../project2', 'read'))", "false"),
            ("tools.shell('printf %s ' .. workspace.shell_quote([[it's $HOME]])).stdout", "it's $HOME"),
            (
                "json.encode(tools.shell('cat; printf no >&2; exit 3', 60))",
                r#"{"exit":3,"stderr":"no","stdout":"","timed_out":false}"#,
            ),
            (
                "tools.shell('cat link/b.txt').exit, io.popen('cat a.txt'):read('a'), os.execute('true')",
                "1 inside true exit 0",
            ),
            ("tools.shell('sleep 600', 0.05).timed_out", "true"),
        ],
    );
}

#[test]
fn state_and_logs_are_the_plugins_own_and_last() {
    let scratch = with_evaluator();
    check(
        &scratch,
        &[("next(capstan.state), next(capstan.config), capstan.skills_summary == ''", "nil nil true")],
    );
    let write = "capstan.secure_write_file(capstan.state_path(), 'return { n = 4 }')
                 capstan.log('test', 'noted') print('printed', 1) return capstan.state_path()";
    let state = std::path::PathBuf::from(scratch.output("eval", code(write)));
    assert!(state.starts_with(scratch.deck.join("data")));
    assert_eq!(state.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(scratch.ok(&["runs"])[0]["log"], "info [test] noted\nprinted\t1\n");
    scratch.write(scratch.deck.join("cerebellum/notes/SKILL.md"), skill_text("notes", ""));
    check(
        &scratch,
        &[
            ("capstan.state.n, workspace.read_all(capstan.log_path()):match('noted')", "4 noted"),
            ("capstan.skills_summary, #capstan.skill_roots", "- notes: Does one job. 1"),
        ],
    );
}

#[test]
fn http_needs_the_host_and_follows_redirects_and_streams() {
    let scratch = with_evaluator();
    let site = Site::serve(|path| match path {
        "/moved" => ("302 Found\r\nLocation: /".into(), Vec::new()),
        "/loop" => ("302 Found\r\nLocation: /loop".into(), Vec::new()),
        "/bad" => ("429 Too Many".into(), "slow down".into()),
        _ => ("200 OK\r\nX-Kind: plain".into(), "ok".into()),
    });
    let url = format!("'http://{}", site.address);
    let refusal = scratch.error("eval", code(&format!("return http.get({url}/')")));
    assert_eq!(site.hits(), 0);
    scratch.follow_advice(&refusal);
    let stream = |path: &str| {
        format!(
            "(http.post_stream({url}{path}', '', {{}}, function(chunk, done, err, body)
               agent.append(done and ('<%s %s>'):format(err, body) or chunk)
             end) > 0)"
        )
    };
    check(
        &scratch,
        &[
            (&format!("http.get({url}/moved', {{ Accept = 'text/plain' }})"), "200 ok"),
            (&format!("http.get({url}/loop')"), "0 "),
            (&format!("http.post({url}/bad', '')"), "429 slow down"),
            (&format!("http.post_response({url}/', '').headers['x-kind']"), "plain"),
            (&stream("/"), "true\nok<nil nil>"),
            (&stream("/bad"), "true\n<HTTP 429 slow down>"),
        ],
    );
    assert_holds(
        &scratch.output(
            "eval",
            code("http.post_stream('nowhere', '', {}, function(_, _, err) agent.append(err) end)"),
        ),
        "Connection error: ",
    );
}

#[test]
fn secrets_are_variables_and_are_masked() {
    let scratch = Scratch::new();
    scratch.lua(
        "keyed",
        &crate::command("key", "popup.info('Key', os.getenv('API_KEY')) return os.getenv('API_KEY')"),
    );
    assert_eq!(scratch.call_with_input(&["secret", "set", "keyed", "API_KEY"], b"swordfish-1234").0, 0);
    let result = scratch.ok(&["run", "/key"]);
    assert_eq!(
        (&result["output"], &result["message"]),
        (&"[secret]\nKey: [secret]".into(), &"[secret]".into())
    );
}
