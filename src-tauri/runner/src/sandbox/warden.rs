//! The small process above each worker. It outlives Capdeck, to end the worker's whole tree and clean up.

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::PermissionsExt;

use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{fs, thread};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait, waitpid};

use super::enter::CONTROL_FD;
use super::tree::children;
use crate::pool::protocol::CHANNEL_FD;

/// Takes the temporary folder, then the command. Standard input is the lifeline.
pub fn main(mut args: impl Iterator<Item = OsString>) -> io::Result<()> {
    let (Some(temp), Some(program)) = (args.next().map(PathBuf::from), args.next()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    // Orphans come to us, so no double fork or new session gets away.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    outlast_signals();
    let spawned = Command::new(&program).args(args).stdin(Stdio::null()).spawn();
    let worker = Pid::from_child(&spawned.map_err(|error| {
        remove_all(&temp);
        io::Error::other(format!("{}: {error}", program.display()))
    })?);
    for fd in [CHANNEL_FD, CONTROL_FD] {
        // SAFETY: they were inherited for the worker, and nothing here owns them.
        unsafe { libc::close(fd) };
    }
    thread::scope(|scope| {
        scope.spawn(|| {
            io::copy(&mut io::stdin(), &mut io::sink()).ok();
            kill_process(worker, Signal::KILL).ok();
            finish(worker, &temp, 128 + libc::SIGKILL)
        });
        loop {
            match wait(WaitOptions::empty()) {
                Ok(Some((ended, status))) if ended == worker => {
                    let signalled = status.terminating_signal().map(|signal| 128 + signal);
                    finish(worker, &temp, status.exit_status().or(signalled).unwrap_or(1))
                }
                Err(rustix::io::Errno::CHILD) => finish(worker, &temp, 1),
                _ => {}
            }
        }
    })
}

/// A signal meant for every `capdeck` process would otherwise end the warden before its tree.
fn outlast_signals() {
    extern "C" fn ignore(_: libc::c_int) {}
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: the handler does nothing. Unlike `SIG_IGN`, it is not inherited by the worker.
        unsafe { libc::signal(signal, ignore as *const () as libc::sighandler_t) };
    }
}

fn finish(worker: Pid, temp: &Path, code: i32) -> ! {
    static FINISHING: Mutex<()> = Mutex::new(());
    let _only_once = FINISHING.lock();
    kill_process_group(worker, Signal::KILL).ok();
    // Each round's orphans are the next round's children.
    loop {
        let left: Vec<Pid> =
            children(process::id()).into_iter().filter_map(|id| Pid::from_raw(id as i32)).collect();
        for &child in &left {
            kill_process(child, Signal::KILL).ok();
        }
        for &child in &left {
            waitpid(Some(child), WaitOptions::empty()).ok();
        }
        if left.is_empty() {
            break;
        }
    }
    remove_all(temp);
    process::exit(code)
}

fn remove_all(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    // The code may have left read-only folders, as Go's module cache does.
    let mut pending = vec![folder.to_owned()];
    while let Some(dir) = pending.pop() {
        fs::set_permissions(&dir, fs::Permissions::from_mode(0o700)).ok();
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        pending.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
    }
    fs::remove_dir_all(folder).ok();
}
