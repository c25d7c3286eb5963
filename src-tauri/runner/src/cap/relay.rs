//! How `store`, `llm` and `yesmem …` in a script's shell reach the core.
//!
//! They are links to our own program. Each makes a socket pair and passes one end over a descriptor that
//! it inherited, so any number can run at once, and none can speak for another cap or a later run.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde_json::Value;

use crate::inside::{Failure, Finished, Link, Shell};

/// The names under which a script finds our program.
const HELPER_NAMES: [&str; 6] = ["capdeck", "yesmem", "store", "llm", "blob_put", "blob_get"];

/// Holds our program's path, which a sandbox without /proc does not tell.
pub const PROGRAM_VARIABLE: &str = "CAPDECK_PROGRAM";
const DESCRIPTOR_VARIABLE: &str = "CAPDECK_HOST_FD";
/// Above those that scripts redirect by number.
const LOWEST_DESCRIPTOR: RawFd = 63;

/// Serves helper commands from the first time a shell needs them until the call ends.
pub struct Relay {
    link: Link,
    open: Mutex<Option<Open>>,
}

struct Open {
    commands: tempfile::TempDir,
    inherited: OwnedFd,
    listener: Arc<UnixStream>,
}

impl Relay {
    pub fn new(link: Link) -> Self {
        Self { link, open: Mutex::default() }
    }

    /// Runs a shell that has the helper commands.
    pub fn run(&self, mut shell: Shell<'_>) -> Result<Finished, Failure> {
        shell.env.extend(self.env()?.map(|(name, value)| (name.to_owned(), value)));
        shell.run()
    }

    /// The variables that let a shell find and use the helper commands, and YesMem's name for a lasting folder.
    fn env(&self) -> io::Result<[(&'static str, String); 3]> {
        let mut slot = self.open.lock();
        let open = match &mut *slot {
            Some(open) => open,
            empty => empty.insert(self.start()?),
        };
        let path =
            format!("{}:{}", open.commands.path().display(), std::env::var("PATH").unwrap_or_default());
        let descriptor = open.inherited.as_raw_fd().to_string();
        let kept_folder = std::env::var("HOME").unwrap_or_default();
        Ok([("PATH", path), (DESCRIPTOR_VARIABLE, descriptor), ("YESMEM_JOB_DIR", kept_folder)])
    }

    /// Stops serving, and says whether a process that a shell started is still alive.
    pub fn close_and_find_strays(self) -> bool {
        let Some(Open { inherited, listener, .. }) = self.open.into_inner() else { return false };
        drop(inherited);
        let mut hang_up = [PollFd::new(&*listener, PollFlags::IN)];
        let is_closed = poll(&mut hang_up, Some(&Timespec::default())).is_ok()
            && hang_up[0].revents().contains(PollFlags::HUP);
        listener.shutdown(Shutdown::Both).ok();
        !is_closed
    }

    fn start(&self) -> io::Result<Open> {
        let commands = tempfile::Builder::new().prefix(".capdeck-").tempdir()?;
        let program = std::env::var_os(PROGRAM_VARIABLE).ok_or(io::ErrorKind::NotFound)?;
        for name in HELPER_NAMES {
            std::os::unix::fs::symlink(&program, commands.path().join(name))?;
        }
        let (listener, theirs) = UnixStream::pair()?;
        let inherited = fcntl_dupfd_cloexec(theirs, LOWEST_DESCRIPTOR)?;
        fcntl_setfd(&inherited, FdFlags::empty())?;
        let listener = Arc::new(listener);
        let (link, incoming) = (self.link.clone(), listener.clone());
        thread::Builder::new().spawn(move || {
            while let Some(helper) = receive(&incoming) {
                let link = link.clone();
                // If no thread can start, the helper sees its socket close and reports that.
                let _ = thread::Builder::new().stack_size(1 << 20).spawn(move || answer(&helper, &link));
            }
        })?;
        Ok(Open { commands, inherited, listener })
    }
}

fn receive(listener: &UnixStream) -> Option<UnixStream> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(listener, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty()).ok()?;
    let RecvAncillaryMessage::ScmRights(mut passed) = control.drain().next()? else { return None };
    let helper = passed.next()?;
    fcntl_setfd(&helper, FdFlags::CLOEXEC).ok()?;
    Some(helper.into())
}

fn answer(helper: &UnixStream, link: &Link) -> io::Result<()> {
    let (method, params): (String, Value) = read(helper)?;
    write(helper, &link.request(&method, params))
}

/// Whether this process is a helper command inside a cap's run.
pub fn is_inside_cap() -> bool {
    std::env::var_os(DESCRIPTOR_VARIABLE).is_some()
}

/// A helper command's call to a service of the core.
pub fn request_from_helper(method: &str, params: Value) -> Result<Value, String> {
    let exchange = || {
        let number = std::env::var(DESCRIPTOR_VARIABLE).ok().and_then(|number| number.parse::<u16>().ok());
        // SAFETY: the worker opened this descriptor, and nothing in this process closes it. If a script
        // closed it before we started, sending fails.
        let inherited = unsafe { BorrowedFd::borrow_raw(number.ok_or(io::ErrorKind::InvalidInput)?.into()) };
        let (ours, theirs) = UnixStream::pair()?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        let passed = [theirs.as_fd()];
        control.push(SendAncillaryMessage::ScmRights(&passed));
        sendmsg(inherited, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        drop(theirs);
        write(&ours, &(method, params))?;
        read(&ours)
    };
    exchange().unwrap_or_else(|error: io::Error| {
        Err(format!(
            "Cannot reach Capdeck from this script: {error}. The run has ended, or a program in between closed \
             the descriptor in ${DESCRIPTOR_VARIABLE}."
        ))
    })
}

fn read<T: serde::de::DeserializeOwned>(mut socket: &UnixStream) -> io::Result<T> {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn write(mut socket: &UnixStream, message: &impl serde::Serialize) -> io::Result<()> {
    socket.write_all(&serde_json::to_vec(message)?)?;
    socket.shutdown(Shutdown::Write)
}
