//! The Node plugin contract.

use capdeck_runner::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn every_shape_of_plugin_runs() {
    for (file, source) in [
        (
            "index.mjs",
            "export default { word: 'hi', execute(tool, args) { return `${this.word} ${args.to}` } }",
        ),
        ("index.mjs", "export const handleToolCall = async (tool, args) => `hi ${args.to}`"),
        (
            "index.mjs",
            "const word = await Promise.resolve('hi'); export const run = (_, args) => `${word} ${args.to}`",
        ),
        ("index.js", "module.exports = { tools: [{ name: 'greet', handler: (args) => `hi ${args.to}` }] }"),
        ("index.cjs", "exports.tools = { greet: { fn: (args) => `hi ${args.to}` } }"),
        ("index.cjs", "exports.tools = { greet: (args) => `hi ${args.to}` }"),
        (
            "index.cjs",
            "exports.__esModule = true; exports.default = { dispatch: (_, args) => `hi ${args.to}` }",
        ),
    ] {
        let outcome = Rig::with_plugin(file, source).run(call("greet", json!({"to": "周"}))).unwrap();
        assert_eq!((outcome.success, outcome.output.as_str()), (true, "hi 周"), "{source}\n{outcome:?}");
    }
}

#[test]
fn every_shape_of_result_is_understood() {
    let rig = Rig::new();
    for (code, output) in [
        ("return 0", "0"),
        ("return {output: 'a'}", "a"),
        ("return {success: true, output: {a: 1n}}", r#"{"a":"1"}"#),
        ("return {content: [{text: 'a'}, {type: 'image'}, {text: 'b'}]}", "a\nb"),
        ("return {success: true, total: 7}", "7"),
        ("return {total: 7, rolls: [3, 4]}", r#"{"total":7,"rolls":[3,4]}"#),
        ("return '😀'.slice(0, 1)", "\u{fffd}"),
    ] {
        assert_eq!(rig.value(code), output, "{code}");
    }
    for (code, error) in [
        ("throw new Error('boom')", "boom"),
        ("throw 'text'", "text"),
        ("return null", "no result"),
        ("return {error: 'bad'}", "bad"),
        ("return {success: false}", "without saying why"),
    ] {
        let outcome = rig.js(code);
        assert!(!outcome.success && outcome.error.unwrap().contains(error), "{code}");
    }
    assert_eq!(rig.js("return {success: false, error: 'x', exitCode: 3}").exit_code, Some(3));
}

#[test]
fn an_image_over_the_limit_becomes_a_note() {
    let outcome = Rig::new().js(
        "const image = (size) => ({mediaType: 'image/png', data: Buffer.alloc(size).toString('base64')});
        return {output: 'two', images: [image(3 * 2 ** 20), image(3 * 2 ** 20 + 1)]}",
    );
    assert_eq!(outcome.images.len(), 1);
    assert_eq!(outcome.images[0].media_type, "image/png");
    assert!(outcome.output.starts_with("two\n") && outcome.output.contains("3 MiB"));
}

#[test]
fn the_context_has_what_is_always_there() {
    let rig = Rig::new();
    let context = rig.value(
        "return [context.pluginDir, context.workspaceRoot, process.env.HOME, process.cwd(), context.getCurrentConversationId(),
            context.getChannelStatus(), await context.askUser({}), await context.host.setCapabilityEnabled('a', true),
            await context.host.reload().catch((error) => error.message), typeof context.cortex]",
    );
    let (plugin, data) = (rig.root.join("code/plugin"), &rig.spec.data_dir);
    let request = json!(["host.setCapabilityEnabled", ["a", true]]);
    let expected = json!([plugin, data, data, data, null, [], {"kind": "unsupported"}, request, "needs a grant", "undefined"]);
    assert_eq!(context, expected.to_string());
}

#[test]
fn init_and_destroy_run_once_for_each_load() {
    let mut rig = Rig::with_plugin(
        "index.mjs",
        "import { appendFileSync } from 'node:fs';
        const note = async (word) => { await new Promise(setImmediate); appendFileSync('life', `${word} `); return word; };
        export default { init: () => note('init'), execute: () => note('call'), destroy: () => note('destroy').then(missing) };
        const missing = () => { throw new Error('ignored') };",
    );
    let run = |rig: &Rig| assert!(rig.run(call("any", json!({}))).unwrap().success);
    run(&rig);
    run(&rig);
    rig.spec.access_key = "changed".into();
    run(&rig);
    rig.runner.retire("test");
    run(&rig);
    rig.runner.shutdown();
    assert_eq!(rig.read("data/life"), "init call call destroy init call destroy init call destroy ");
}

#[test]
fn a_plugin_that_does_not_load_says_why_and_is_tried_again() {
    let rig = Rig::with_plugin("index.mjs", "import 'left-out'");
    assert!(rig.run(call("any", json!({}))).unwrap().error.unwrap().contains("left-out"));
    let error = rig.runner.exported_tools(&rig.spec, rig.host.clone()).unwrap_err();
    assert!(matches!(error, RunError::Load(message) if message.contains("left-out")));
    rig.write("code/plugin/index.mjs", "export const execute = () => 'mended'");
    assert_eq!(rig.run(call("any", json!({}))).unwrap().output, "mended");
}

#[test]
fn tools_and_actions_are_described_without_running_them() {
    let rig = Rig::with_plugin(
        "index.mjs",
        "export default { tools: ['bare', { name: 'full', description: 'Does it', parameters: { a: { type: 'number' } } }],
            describeAction: (tool, args) => tool === 'full' ? { title: `Do ${args.a}`, risk: 'low' } : null,
            execute: () => process.abort() }",
    );
    let tools = json!([
        {"name": "bare", "description": "", "parameters": {}},
        {"name": "full", "description": "Does it", "parameters": {"a": {"type": "number"}}},
    ]);
    assert_eq!(rig.runner.exported_tools(&rig.spec, rig.host.clone()), Ok(tools));
    let describe =
        |tool| rig.runner.describe_action(&rig.spec, call(tool, json!({"a": 1})), rig.host.clone());
    assert_eq!(describe("full"), Some(json!({"title": "Do 1", "risk": "low"})));
    assert_eq!(describe("bare"), None);
}

#[test]
fn printing_is_logged_and_fails_nothing() {
    let rig = Rig::new();
    let code = r#"console.log('{"type":"done","call":1,"value":null}'); console.error('warned');
        process.stdout.write(Buffer.from([255, 10])); process.stdout.write('unfinished'); return 'fine'"#;
    assert_eq!(rig.value(code), "fine");
    assert!(rig.host.logged("warned") && rig.host.logged("unfinished"));
    assert_eq!(
        rig.value("for (let i = 0; i < 3000; i++) console.log('x'.repeat(1000)); return 'fine'"),
        "fine"
    );
    assert!(rig.host.logged("limit of 1 MiB"));
}
