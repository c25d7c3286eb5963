//! The last trusted step: restricts itself as planned, then becomes the program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::{Access, Method};

pub const CONTROL_FD: i32 = 4;

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub method: Method,
    pub access: Access,
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Applied only here, so that no variable can steer a step that is not yet confined.
    pub env: BTreeMap<String, String>,
}

pub fn main() -> io::Result<()> {
    // SAFETY: Capdeck placed this descriptor for this step alone.
    let mut control = unsafe { UnixStream::from_raw_fd(CONTROL_FD) };
    let mut text = Vec::new();
    control.read_to_end(&mut text)?;
    let plan: Plan = serde_json::from_slice(&text)?;
    std::env::set_current_dir(&plan.access.working_dir)?;
    // Otherwise it could join the warden's process group, and signal that.
    rustix::process::setsid()?;
    lower_limit(Resource::Core, 0)?;
    close_inherited_on_exec();
    #[cfg(target_os = "linux")]
    if let Method::Linux(layers) = &plan.method {
        layers.restrict_self(&plan.access, &control)?;
    }
    drop(control);
    let error = Command::new(&plan.program).args(plan.args).env_clear().envs(plan.env).exec();
    Err(io::Error::other(format!("{}: {error}", plan.program.display())))
}

pub(super) fn lower_limit(resource: Resource, most: u64) -> io::Result<()> {
    let most = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    Ok(setrlimit(resource, Rlimit { current: most, maximum: most })?)
}

/// A file that Capdeck's own parent left open would be a way around the sandbox.
fn close_inherited_on_exec() {
    let listing = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let open = std::fs::read_dir(listing).into_iter().flatten().flatten();
    for fd in
        open.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok()).filter(|fd| *fd > CONTROL_FD)
    {
        // SAFETY: this only sets a flag, and fails harmlessly on a descriptor that has closed.
        unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}
