//! Finds programs, also for a window that was started without the person's `PATH`.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const ANSWER_TIME: Duration = Duration::from_secs(10);
const MARK: &str = "CAPDECK_LOGIN_ENVIRONMENT";

#[derive(Default)]
pub(crate) struct Programs {
    login_path: OnceLock<Option<OsString>>,
}

impl Programs {
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        find_in(name, std::env::var_os("PATH"))
            .or_else(|| find_in(name, self.login_path.get_or_init(login_path).clone()))
    }
}

/// Relative entries are skipped: they would find a project's own file.
pub(crate) fn find_in(name: &str, path: Option<OsString>) -> Option<PathBuf> {
    let path = std::env::join_paths(std::env::split_paths(&path?).filter(|dir| dir.is_absolute())).ok()?;
    which::which_in(name, Some(path), "/").ok()
}

/// Interactive too, because nvm and its like set themselves up in `.bashrc` or `.zshrc`.
fn login_path() -> Option<OsString> {
    let shell = std::env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into());
    let printed = output_of(Command::new(shell).args(["-i", "-l", "-c", &format!("echo {MARK}; env")]))?;
    printed.split_once(MARK)?.1.lines().find_map(|line| line.strip_prefix("PATH=")).map(OsString::from)
}

/// What one of the person's own programs prints, unless it fails or takes too long.
pub(crate) fn output_of(command: &mut Command) -> Option<String> {
    // A file, because an agent that a shell profile starts would hold a pipe open.
    let mut file = tempfile::tempfile().ok()?;
    command.current_dir("/").stdin(Stdio::null()).stdout(file.try_clone().ok()?).stderr(Stdio::null());
    // SAFETY: `setsid` is async-signal-safe. Without it an interactive shell takes over our terminal.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let mut child = command.spawn().ok()?;
    let deadline = Instant::now() + ANSWER_TIME;
    while child.try_wait().ok()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().ok();
    child.wait().ok()?.success().then_some(())?;
    let mut printed = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut printed)).ok()?;
    Some(String::from_utf8_lossy(&printed).into_owned())
}
