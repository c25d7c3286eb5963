//! Runs the real binary against a throwaway home.
#![allow(dead_code, reason = "each test binary uses a part of this")]

pub mod mcp;
pub mod plugins;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The user's `HOME`.
    pub home: PathBuf,
    /// `CAPDECK_HOME`.
    pub deck: PathBuf,
    /// The working folder of every command.
    pub project: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        for path in [&home, &project] {
            std::fs::create_dir(path).unwrap();
        }
        Self { _folder: folder, deck: home.join(".capdeck"), root, home, project }
    }

    /// Writes a file under the scratch root, or at an absolute path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.beside(env!("CARGO_BIN_EXE_capdeck"), args)
    }

    /// Another program in the same surroundings. `$CAPDECK` is our binary.
    pub fn beside(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.project).stdin(Stdio::null()).env_clear();
        command.env("CAPDECK", env!("CARGO_BIN_EXE_capdeck"));
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", &self.home)
            .env("CAPDECK_HOME", &self.deck);
        // Keeps the tests away from the keychain of whoever runs them.
        command.env("CAPDECK_KEYCHAIN", "off");
        command
    }

    /// Runs with `--json` and gives the exit status and the value printed.
    pub fn call_with_input(&self, args: &[&str], input: &[u8]) -> (i32, Value) {
        let mut command = self.command(args);
        command.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{args:?} printed no JSON: {output:?}"));
        (output.status.code().unwrap(), value)
    }

    pub fn call(&self, args: &[&str]) -> (i32, Value) {
        self.call_with_input(args, b"")
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        let (status, value) = self.call(args);
        assert_eq!(status, 0, "{args:?} failed: {value:#}");
        value
    }

    /// Expects exit status 1 and gives the message of the error or of the failed run.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let (status, value) = self.call(args);
        assert_eq!(status, 1, "{args:?} did not fail: {value:#}");
        value["error"]["message"]
            .as_str()
            .or(value["error"].as_str())
            .map_or_else(|| value.to_string(), str::to_owned)
    }

    pub fn listed(&self, name: &str) -> Option<Value> {
        self.ok(&["list"]).as_array().unwrap().iter().find(|entry| entry["name"] == name).cloned()
    }
}

/// A SKILL.md with more frontmatter in `extra`.
pub fn skill_text(name: &str, extra: &str) -> String {
    format!("---\nname: {name}\ndescription: Does one job.\n{extra}---\nFollow the steps.\n")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Waits for a condition, long enough for a loaded machine.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
