//! Runs the person's own `git`, with their settings and credentials, reporting progress and heeding Cancel.

use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::address::shown;
use crate::{Caller, Error, Result, Session};

const LOOK_FOR_CANCEL: Duration = Duration::from_millis(50);
const MOST_MESSAGE_LINES: usize = 12;
/// Files arrive as they were committed, and nothing else runs.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.autocrlf=false",
    "core.eol=lf",
    "core.symlinks=true",
    "submodule.recurse=false",
    "maintenance.auto=false",
];
/// Inside a git hook these point at the person's own repository.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE"];

/// What it printed. `url` is the repository that a failure is about.
pub(super) fn run(session: &Session, folder: &Path, url: &str, args: &[&str]) -> Result<String> {
    session.check_cancelled()?;
    let git = session.deck.runner.find_program("git").ok_or_else(|| {
        Error::not_found(
            "git is not installed\nFix: Install git, or download the repository as a zip and import that.",
        )
    })?;
    let mut printed = tempfile::tempfile()?;
    let mut command = Command::new(git);
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args).current_dir(folder);
    command.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(Stdio::piped());
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command.env("LC_ALL", "C").env("GIT_CEILING_DIRECTORIES", crate::files::parent(folder));
    command.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", "120");
    let may_prompt = session.caller == Caller::Terminal && session.asker.is_some();
    if !may_prompt {
        command.env("GIT_TERMINAL_PROMPT", "0");
        // SAFETY: `setsid` is async-signal-safe. Without a terminal, ssh cannot wait at a prompt either.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    }
    let mut child = command.spawn()?;
    let (sender, lines) = mpsc::channel();
    let stderr = child.stderr.take();
    std::thread::spawn(move || stderr.map(|stderr| forward(stderr, &sender)));

    let mut said = Vec::new();
    loop {
        if session.cancel.is_cancelled() {
            let pid = Pid::from_child(&child);
            let _ = if may_prompt {
                kill_process(pid, Signal::TERM)
            } else {
                kill_process_group(pid, Signal::KILL)
            };
            child.wait()?;
            return Err(Error::cancelled());
        }
        match lines.recv_timeout(LOOK_FOR_CANCEL) {
            Ok(line) => match progress(&line) {
                Some((step, done, total)) => session.report(step, done, total),
                None if said.len() < MOST_MESSAGE_LINES && !is_chatter(&line) => said.push(line),
                None => {}
            },
            // A shared ssh connection outlives git and keeps the pipe open.
            Err(RecvTimeoutError::Timeout) if child.try_wait()?.is_none() => {}
            Err(_) => break,
        }
    }
    if !child.wait()?.success() {
        said.extend(lines.try_iter());
        return Err(explain(&said.join("\n").replace(url, &shown(url))));
    }
    let mut bytes = Vec::new();
    printed.rewind().and_then(|()| printed.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Progress lines end in a carriage return.
fn forward(stderr: ChildStderr, sender: &Sender<String>) {
    for piece in BufReader::new(stderr).split(b'\r').map_while(std::result::Result::ok) {
        for line in String::from_utf8_lossy(&piece).lines() {
            let _ = sender.send(line.trim().to_owned());
        }
    }
}

/// From a line such as `Receiving objects:  45% (9/20), 1.2 MiB`.
fn progress(line: &str) -> Option<(&'static str, usize, usize)> {
    let (done, total) = line.split_once("% (")?.1.split_once(')')?.0.split_once('/')?;
    let step = if line.starts_with("Updating") { "Unpacking" } else { "Downloading" };
    Some((step, done.parse().ok()?, total.parse().ok()?))
}

fn is_chatter(line: &str) -> bool {
    let starts = ["remote: Enumerating", "remote: Total", "warning: filtering", "hint:"];
    line.is_empty() || starts.iter().any(|start| line.starts_with(start))
}

fn explain(said: &str) -> Error {
    let lower = said.to_lowercase();
    let says = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
    let (code, cause, fix) = if says(&["couldn't find remote ref head"]) {
        (
            Error::NOT_FOUND,
            "the repository is empty or has no default branch",
            "Name a branch, as in URL#main.",
        )
    } else if says(&["couldn't find remote ref", "not our ref"]) {
        (
            Error::NOT_FOUND,
            "it has no such branch, tag or commit",
            "Check the spelling. A commit needs all its digits.",
        )
    } else if says(&[
        "could not resolve",
        "failed to connect",
        "connection refused",
        "timed out",
        "unreachable",
        "too slow",
    ]) {
        ("OFFLINE", "its server cannot be reached", "Check your connection and the address, then try again.")
    } else if says(&["host key verification"]) {
        (
            Error::DENIED,
            "ssh does not trust this server yet",
            "Connect once with ssh in a terminal, then try again.",
        )
    } else if says(&[
        "authentication failed",
        "could not read username",
        "could not read password",
        "permission denied",
        "error: 403",
    ]) {
        let fix = "Check the address. If it is private, sign in so that `git clone` works without a prompt.";
        (Error::DENIED, "access was refused, so it is private or does not exist", fix)
    } else if says(&["not found", "does not appear to be a git", "does not exist"]) {
        (Error::NOT_FOUND, "there is no git repository there", "Check the address, and that you have access.")
    } else {
        (Error::INVALID, "git could not fetch it", "Check that `git clone` works with this address.")
    };
    Error::new(code, format!("{cause}\n{said}\nFix: {fix}"))
}
