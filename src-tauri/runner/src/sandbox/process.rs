//! Starts the warden, and wires up the descriptors that connect Capdeck to what runs beneath it.

use std::ffi::OsString;
use std::io::{self, PipeReader, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::thread;

use rustix::io::fcntl_dupfd_cloexec;
use tempfile::TempDir;

use super::enter::{CONTROL_FD, Plan};
use super::{Footing, Tree};
use crate::helper;
use crate::network::{Gateway, Listening};
use crate::pool::protocol::CHANNEL_FD;

pub struct Process {
    pub tree: Tree,
    pub footing: Footing,
    pub streams: Streams,
}

pub struct Streams {
    pub warden: Child,
    /// The worker protocol.
    pub channel: UnixStream,
    /// Standard output and error together.
    pub output: PipeReader,
    pub door: Option<ClosedDoor>,
}

/// How a sandbox's connections reach its gateway.
pub enum Door {
    #[cfg(target_os = "linux")]
    Broker,
    Port(Listening),
}

/// What will serve the gateway, and the port that it listens on, if any.
pub struct ClosedDoor(Box<dyn FnOnce(Arc<Gateway>) + Send>, Option<SocketAddr>);

/// Dropped after the gateway has closed, it lets a listening thread notice that.
pub struct OpenDoor(Option<SocketAddr>);

impl ClosedDoor {
    pub fn open(self, gateway: Arc<Gateway>) -> OpenDoor {
        let Self(serve, port) = self;
        thread::spawn(move || serve(gateway));
        OpenDoor(port)
    }
}

impl Drop for OpenDoor {
    fn drop(&mut self) {
        self.0.map(TcpStream::connect);
    }
}

impl Process {
    pub(super) fn start(
        helper: &Path,
        temp: TempDir,
        command: Vec<OsString>,
        plan: Plan,
        door: Option<Door>,
        footing: Footing,
    ) -> io::Result<Self> {
        let (channel, their_channel) = UnixStream::pair()?;
        let (mut control, their_control) = UnixStream::pair()?;
        let (output, their_output) = io::pipe()?;
        let (their_lifeline, lifeline) = io::pipe()?;
        // Moved out of the way first, so that placing one cannot close the other.
        let placed = [
            (fcntl_dupfd_cloexec(their_channel, 10)?, CHANNEL_FD),
            (fcntl_dupfd_cloexec(their_control, 10)?, CONTROL_FD),
        ];
        let mut warden = Command::new(helper);
        warden.arg(helper::WARDEN).arg(temp.path()).args(command).env_clear().current_dir("/");
        warden.stdin(their_lifeline).stdout(their_output.try_clone()?).stderr(their_output);
        // SAFETY: `dup2` and `setsid` are async-signal-safe, and the closure owns the descriptors.
        unsafe {
            warden.pre_exec(move || {
                for (from, to) in &placed {
                    if libc::dup2(from.as_raw_fd(), *to) < 0 {
                        return Err(io::Error::last_os_error());
                    }
                }
                // A session without a terminal has none to read from or type into.
                Ok(rustix::process::setsid().map(drop)?)
            })
        };
        let plan_text = serde_json::to_vec(&plan)?;
        let child = warden.spawn()?;
        drop(warden);
        // From here on the warden removes it.
        let _ = temp.keep();
        // The plan holds secrets, so it goes by socket. A failure shows as the warden's early end.
        control.write_all(&plan_text).and_then(|()| control.shutdown(Shutdown::Write)).ok();

        // bubblewrap stays as one process outside its namespaces and one inside.
        let wrappers = if plan.method.uses_namespaces() { 2 } else { 0 };
        let warden_id = child.id();
        let door = door.map(|door| match door {
            #[cfg(target_os = "linux")]
            Door::Broker => {
                let serve =
                    move |gateway| super::linux::broker::run(&control, warden_id, &plan.access, &gateway);
                ClosedDoor(Box::new(serve), None)
            }
            Door::Port(listening) => {
                let address = listening.address;
                ClosedDoor(Box::new(move |gateway| listening.serve(&gateway)), Some(address))
            }
        });
        let tree = Tree::new(warden_id, wrappers, lifeline);
        Ok(Self { tree, footing, streams: Streams { warden: child, channel, output, door } })
    }
}
