//! Runs bash for a script, and collects all that it prints or fails saying why not.

use std::io::{Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Failure, MAX_OUTPUT_BYTES, over_limit};

/// Linux takes at most 128 KiB in one argument or variable.
const MAX_INLINE_BYTES: usize = 100_000;
/// How long output may pause, once bash has ended, before the command counts as done.
const QUIET: std::time::Duration = std::time::Duration::from_millis(500);

#[derive(Default)]
pub struct Shell<'a> {
    pub source: &'a str,
    /// `$0`, with which bash starts its error messages.
    pub name: &'a str,
    pub env: Vec<(String, String)>,
    pub stdin: &'a str,
    /// Sends stderr to stdout, in the order written.
    pub merge_output: bool,
    pub timeout: Option<Duration>,
}

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    /// `None` if it was stopped at its timeout.
    pub exit_code: Option<i32>,
}

impl Shell<'_> {
    pub fn run(self) -> Result<Finished, Failure> {
        let (stdout, stdout_writer) = std::io::pipe()?;
        let (stderr, stderr_writer) = std::io::pipe()?;
        let mut command = Command::new("bash");
        let mut long_source = None;
        if self.source.len() <= MAX_INLINE_BYTES {
            command.args(["--norc", "-c", "--", self.source, self.name]);
        } else {
            let file = long_source.insert(tempfile::NamedTempFile::new()?);
            file.write_all(self.source.as_bytes())?;
            command.arg(file.path());
        }
        command.envs(self.env).stdin(input(self.stdin)?);
        command.stderr(if self.merge_output {
            stdout_writer.try_clone()?
        } else {
            stderr_writer.try_clone()?
        });
        let mut child =
            command.stdout(stdout_writer).spawn().map_err(|error| format!("Cannot start bash: {error}"))?;
        // Our copies of the writing ends would keep the pipes from ever ending.
        drop((command, stderr_writer));

        let deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut output = [Vec::new(), Vec::new()];
        let ended = collect(&mut child, [stdout, stderr], &mut output, deadline);
        if !matches!(ended, Ok(true)) {
            child.kill()?;
        }
        let status = child.wait()?;
        let exit_code = status.code().or(status.signal().map(|signal| 128 + signal));
        let exit_code = if ended? { exit_code } else { None };
        let [stdout, stderr] = output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Finished { stdout, stderr, exit_code })
    }
}

/// A file and not a pipe, so that a script which never reads its input cannot block us.
fn input(text: &str) -> std::io::Result<Stdio> {
    if text.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file.into())
}

/// Reads both pipes to their ends. False if the deadline came first.
fn collect(
    child: &mut std::process::Child,
    pipes: [std::io::PipeReader; 2],
    output: &mut [Vec<u8>; 2],
    deadline: Option<Instant>,
) -> Result<bool, Failure> {
    let mut open: Vec<_> = pipes.into_iter().zip(output).collect();
    let mut buffer = vec![0; 65_536];
    while !open.is_empty() {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return Ok(false);
        }
        let mut waiting: Vec<PollFd> =
            open.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN)).collect();
        let left = Timespec::try_from(left.map_or(QUIET, |left| left.min(QUIET))).ok();
        let has_ended = child.try_wait()?.is_some();
        rustix::io::retry_on_intr(|| poll(&mut waiting, left.as_ref()))?;
        let ready: Vec<usize> =
            (0..open.len()).rev().filter(|&index| !waiting[index].revents().is_empty()).collect();
        // Only a background process still holds the pipes.
        if has_ended && ready.is_empty() {
            break;
        }
        for index in ready {
            let (pipe, bytes) = &mut open[index];
            match pipe.read(&mut buffer)? {
                0 => drop(open.remove(index)),
                count if bytes.len() + count > MAX_OUTPUT_BYTES => {
                    return Err(over_limit("The command's output"));
                }
                count => bytes.extend_from_slice(&buffer[..count]),
            }
        }
    }
    Ok(true)
}
