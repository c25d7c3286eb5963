//! A runner in a throwaway folder, with one plugin and a host that records what it is asked.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use capdeck_runner::*;
use serde_json::{Value, json};

pub const PATIENCE: Duration = Duration::from_secs(90);

/// Runs the JavaScript in `code` as the body of an async function.
const EVALUATOR: &str = r#"
import { createRequire } from 'node:module';
const require = createRequire(import.meta.url);
const AsyncFunction = (async () => {}).constructor;
const sh = (command) => new Promise((resolve) =>
  require('child_process').execFile('bash', ['-c', command], (error, out, err) =>
    resolve({ success: !error, output: out.trim(), error: error && (err || error.message) })));
const state = {};
let context;
export default {
  init(given) { context = given; },
  execute: (_tool, { code }, signal) =>
    new AsyncFunction('require', 'fs', 'sh', 'context', 'state', 'signal', code)(require, require('fs'), sh, context, state, signal),
};
"#;

pub fn helper() -> PathBuf {
    std::env::var_os("SANDBOX_TEST_HELPER").map_or(env!("CARGO_BIN_EXE_capdeck").into(), PathBuf::from)
}

#[derive(Default)]
pub struct Recorder {
    pub granted: Mutex<Vec<String>>,
    pub asked: Mutex<Vec<String>>,
    pub refused: Mutex<Vec<String>>,
    pub lines: Mutex<Vec<String>>,
    /// How long the person takes to answer.
    pub delay: Mutex<Duration>,
}

impl Recorder {
    pub fn grant(&self, host: &str, port: u16) {
        self.granted.lock().unwrap().push(format!("{host}:{port}"));
    }

    pub fn logged(&self, text: &str) -> bool {
        self.lines.lock().unwrap().iter().any(|line| line.contains(text))
    }

    fn think(&self) {
        let delay = *self.delay.lock().unwrap();
        std::thread::sleep(delay);
    }
}

impl Host for Recorder {
    fn may_connect(&self, destination: &Destination) -> bool {
        self.asked.lock().unwrap().push(destination.to_string());
        self.think();
        self.granted.lock().unwrap().contains(&destination.to_string())
    }

    fn connection_refused(&self, destination: &Destination, cause: &str) {
        self.refused.lock().unwrap().push(format!("{destination}: {cause}"));
    }

    fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        self.think();
        if method == "host.reload" { Err("needs a grant".into()) } else { Ok(json!([method, params])) }
    }

    fn log(&self, line: &str) {
        self.lines.lock().unwrap().push(line.into());
    }
}

pub struct Rig {
    pub runner: Runner,
    pub spec: WorkerSpec,
    pub host: Arc<Recorder>,
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_variables(&[])
    }

    /// No name is ever looked up: `*.test` is this machine, and the rest is unknown.
    pub fn with_variables(variables: &[(&str, String)]) -> Self {
        let network = Network::new(
            |name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone()),
            |name| match name.ends_with(".test") {
                true => Ok(vec![[127, 0, 0, 1].into()]),
                false => Err(std::io::Error::other("no such name")),
            },
        );
        let folder = tempfile::Builder::new().prefix("capdeck é ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let spec = WorkerSpec {
            owner: "test".into(),
            runtime: Runtime::Node,
            code_dir: root.join("code"),
            data_dir: root.join("data"),
            working_dir: root.join("data"),
            policy: Policy::default(),
            env: BTreeMap::new(),
            access_key: String::new(),
        };
        let runner = Runner::with_network(Setup { helper: helper(), cache_dir: root.join("cache") }, network);
        let rig = Self { runner, spec, host: Arc::default(), root, _folder: folder };
        rig.write("code/plugin/index.mjs", EVALUATOR);
        rig
    }

    pub fn with_plugin(file: &str, source: &str) -> Self {
        let rig = Self::new();
        fs::remove_file(rig.root.join("code/plugin/index.mjs")).unwrap();
        rig.write(&format!("code/plugin/{file}"), source);
        rig
    }

    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_default()
    }

    pub fn run(&self, call: Call) -> Result<Outcome, RunError> {
        self.runner.call(&self.spec, call, self.host.clone())
    }

    pub fn js(&self, code: &str) -> Outcome {
        self.run(js(code)).unwrap()
    }

    /// The output of code that must succeed.
    #[track_caller]
    pub fn value(&self, code: &str) -> String {
        let outcome = self.js(code);
        assert!(outcome.success, "{code}\n{outcome:?}");
        outcome.output
    }

    /// Runs a command with `$ROOT` set to the rig's folder.
    pub fn sh(&self, command: &str) -> Outcome {
        self.js(&format!("return sh({})", json!(format!("export ROOT='{}'; {command}", self.root.display()))))
    }

    #[track_caller]
    pub fn allows(&self, command: &str) -> String {
        let outcome = self.sh(command);
        assert!(outcome.success, "{command}\n{outcome:?}");
        outcome.output
    }

    /// The command must fail, and not for want of a program.
    #[track_caller]
    pub fn denies(&self, command: &str) -> String {
        let outcome = self.sh(command);
        assert!(!outcome.success, "{command}\n{outcome:?}");
        let error = outcome.error.unwrap();
        assert!(!error.contains("command not found"), "{command}\n{error}");
        error
    }

    pub fn has_namespaces(&self) -> bool {
        self.runner.enforcement().private_tmp
    }
}

pub fn call(tool: &str, args: Value) -> Call {
    Call { tool: tool.into(), args, timeout: PATIENCE, cancel: Cancel::default() }
}

pub fn js(code: &str) -> Call {
    call("evaluate", json!({ "code": code }))
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never came true");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether any process holds the lock on this file, which works across process namespaces.
pub fn is_locked(file: &Path) -> bool {
    fs::File::open(file).is_ok_and(|file| file.try_lock().is_err())
}

/// Runs the named test again in a process with a home of its own. There it gives that home, here `None`.
pub fn in_scratch_home(test: &str) -> Option<PathBuf> {
    if let Some(home) = std::env::var_os("SANDBOX_TEST_HOME") {
        return Some(home.into());
    }
    let home = tempfile::tempdir().unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .args(["--exact", test])
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("TOKEN_END", "token");
    again.envs([
        ("HOME", home.path()),
        ("SANDBOX_TEST_HOME", home.path()),
        ("SANDBOX_TEST_HELPER", &helper()),
    ]);
    assert_passes(&mut again);
    None
}

#[track_caller]
pub fn assert_passes(tests: &mut Command) {
    let output = tests.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !printed.contains(" 0 passed"), "{printed}");
}
