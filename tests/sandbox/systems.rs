//! The suite again on other kinds of machine: another user, no user namespaces, Node in the home folder.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use capdeck_runner::RunError;

use crate::rig::*;

const NOBODY: u32 = 65534;
const EXPECTED: &str = "SANDBOX_TEST_NAMESPACES";
/// The tests whose outcome depends on the kind of sandbox.
const SUITE: [&str; 7] = [
    "files::",
    "processes::",
    "every_client_needs",
    "ignores_the_proxy",
    "npm_works_inside",
    "too_many_processes",
    "machine_is_as_expected",
];

/// A home folder with copies of the two binaries, which another user may not reach where they were built.
struct Machine {
    home: tempfile::TempDir,
    node_folder: Option<PathBuf>,
}

impl Machine {
    fn new() -> Self {
        let machine = Self { home: tempfile::tempdir().unwrap(), node_folder: None };
        machine.place(&std::env::current_exe().unwrap(), "tests");
        machine.place(&helper(), "capdeck");
        machine
    }

    fn place(&self, program: &Path, name: &str) -> PathBuf {
        let target = self.home.path().join(name);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        // By `cp`, because a file that this process has open for writing cannot be run by a child of it.
        let copy = || assert!(Command::new("cp").arg(program).arg(&target).status().unwrap().success());
        fs::hard_link(program.canonicalize().unwrap(), &target).unwrap_or_else(|_| copy());
        target
    }

    fn with_node_in(mut self, folder: &str) -> Self {
        let node = real_node();
        self.place(&node, &format!("{folder}/bin/node"));
        self.node_folder = Some(self.home.path().join(folder).join("bin"));
        self
    }

    fn tests(&self, root: bool, namespaces: bool) -> Command {
        let home = self.home.path();
        let is_root = rustix::process::geteuid().is_root();
        let mut command = Command::new("env");
        if has_namespaces() && (!namespaces || root && !is_root) {
            command.args(["bwrap", "--unshare-user", "--dev-bind", "/", "/"]);
            command.args((!namespaces).then_some("--disable-userns"));
            command.args(
                (root && !is_root)
                    .then_some(["--uid", "0", "--gid", "0", "--cap-add", "ALL"])
                    .into_iter()
                    .flatten(),
            );
        }
        if is_root && !root {
            chown(home, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let inherited = std::env::var_os("PATH").unwrap();
        let path =
            std::env::join_paths(self.node_folder.iter().cloned().chain(std::env::split_paths(&inherited)));
        command.arg(home.join("tests")).current_dir(home).env("HOME", home).env("PATH", path.unwrap());
        command.env("SANDBOX_TEST_HELPER", home.join("capdeck")).env_remove("TMPDIR");
        command.env(EXPECTED, (namespaces && has_namespaces()).to_string());
        command
    }
}

fn real_node() -> PathBuf {
    let printed = Command::new("node").args(["-p", "process.execPath"]).output().unwrap().stdout;
    String::from_utf8(printed).unwrap().trim().into()
}

fn has_namespaces() -> bool {
    let trial = ["--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true"];
    Command::new("bwrap").args(trial).output().is_ok_and(|output| output.status.success())
}

#[test]
fn machine_is_as_expected() {
    let expected = std::env::var(EXPECTED).map_or_else(|_| has_namespaces(), |value| value == "true");
    let enforcement = Rig::new().runner.enforcement();
    assert!(enforcement.confined && enforcement.private_tmp == expected, "{enforcement:?}");
}

#[test]
fn as_the_other_kind_of_user() {
    let machine = Machine::new().with_node_in(".nvm/versions/node/v20");
    assert_passes(machine.tests(!rustix::process::geteuid().is_root(), true).args(SUITE));
}

#[test]
fn as_root_without_user_namespaces() {
    assert_passes(Machine::new().tests(true, false).args(SUITE));
}

#[test]
fn as_an_ordinary_user_without_user_namespaces() {
    assert_passes(Machine::new().with_node_in(".local").tests(false, false).args(SUITE));
}

#[test]
fn node_in_the_home_folder_exposes_nothing_beside_it() {
    const CANARIES: [&str; 4] = ["canary", "bin/canary", "lib/canary", "share/canary"];
    if let Some(prefix) = std::env::var_os("SANDBOX_TEST_PREFIX").map(PathBuf::from) {
        let rig = Rig::new();
        assert_eq!(Path::new(&rig.value("return process.execPath")), prefix.join("bin/node"));
        return CANARIES
            .iter()
            .for_each(|name| drop(rig.denies(&format!("cat '{}'", prefix.join(name).display()))));
    }
    for (folder, namespaces) in [(".", true), (".local", true), (".local", false)] {
        let machine = Machine::new().with_node_in(folder);
        let prefix = machine.home.path().join(folder).canonicalize().unwrap();
        for canary in CANARIES.map(|name| prefix.join(name)) {
            fs::create_dir_all(canary.parent().unwrap()).and_then(|()| fs::write(canary, "secret")).unwrap();
        }
        assert_passes(
            machine
                .tests(false, namespaces)
                .arg("node_in_the_home_folder")
                .env("SANDBOX_TEST_PREFIX", prefix),
        );
    }
}

#[test]
fn node_is_found_through_the_login_shell_and_a_shim_or_reported_missing() {
    if let Ok(found) = std::env::var("SANDBOX_TEST_FOUND") {
        let result = Rig::new().run(js("return 1"));
        return match found.as_str() {
            "true" => assert!(result.unwrap().success),
            _ => assert!(
                matches!(&result, Err(error @ RunError::MissingRuntime { .. }) if error.to_string().contains("Node.js"))
            ),
        };
    }
    let home = tempfile::tempdir().unwrap();
    let script = |name: &str, body: String| {
        let path = home.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    script("node", format!("exec '{}' \"$@\"", real_node().display()));
    for (found, path) in [(true, home.path()), (false, Path::new("/nowhere"))] {
        let shell = script(
            "shell",
            format!("echo Welcome; PATH='{}'; env() {{ /usr/bin/env; }}; eval \"$4\"", path.display()),
        );
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.arg("node_is_found_through").envs([
            ("PATH", Path::new("/nowhere")),
            ("HOME", home.path()),
            ("SHELL", &shell),
        ]);
        assert_passes(again.env("SANDBOX_TEST_FOUND", found.to_string()));
    }
}
