//! Linux: Landlock, seccomp and the broker always, and bubblewrap around them where it works.

pub mod broker;
mod bubblewrap;
mod caller;
mod files;
mod metadata;
mod seccomp;
mod signals;

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::process::{Resource, Signal};
use serde::{Deserialize, Serialize};

use super::Access;
use super::enter::lower_limit;
use crate::limits::MEMORY_BYTES;

/// Where confined programs are told the proxy is. Nothing listens there: the broker knows the address.
pub const PROXY: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::new(127, 0, 0, 254), 3128));
/// The first that can stop a truncation.
const LANDLOCK_ABI: i64 = 3;
const SPARE_THREADS: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    pub bubblewrap: Option<PathBuf>,
}

impl Layers {
    /// The strongest first.
    pub fn candidates() -> Result<Vec<Self>, String> {
        // SAFETY: with this flag the call reads no memory, and gives the ABI version.
        let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1u32) };
        if abi < LANDLOCK_ABI {
            return Err("it needs Landlock, as in Linux 6.2 or later, and this kernel or container does not offer that.".into());
        }
        if !std::path::Path::new("/proc/thread-self/children").exists() {
            return Err("this kernel does not list a process's children (CONFIG_PROC_CHILDREN), so they could not be ended.".into());
        }
        if seccomp::ARCHITECTURE.is_none() {
            return Err("Capdeck has a system call filter for x86-64 and ARM64 only.".into());
        }
        let path = format!("/usr/bin:/bin:/usr/local/bin:{}", std::env::var("PATH").unwrap_or_default());
        let bubblewrap = crate::programs::find_in("bwrap", Some(path.into()));
        Ok(bubblewrap.map(Some).into_iter().chain([None]).map(|bubblewrap| Self { bubblewrap }).collect())
    }

    /// The command that goes in front of `enter`. Adjusts `access` to the view from inside.
    pub fn wrap(&self, access: &mut Access) -> io::Result<Vec<OsString>> {
        self.bubblewrap.as_ref().map_or(Ok(Vec::new()), |program| bubblewrap::command(program, access))
    }

    pub fn restrict_self(&self, access: &Access, control: &UnixStream) -> io::Result<()> {
        let namespaced = self.bubblewrap.is_some();
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        set_backstops()?;
        drop_capabilities()?;
        files::restrict(access, namespaced)
            .map_err(|error| io::Error::other(format!("Landlock: {error}")))?;
        // Read-only mounts guard metadata, except on the devices in /dev, which root owns.
        let guard_metadata = !namespaced || rustix::process::geteuid().is_root();
        let notifications = seccomp::install(guard_metadata, !namespaced)
            .map_err(|error| io::Error::other(format!("seccomp: {error}")))?;
        broker::hand_over(control, notifications)
    }
}

/// Capdeck measures memory and processes many times a second; these hold in between.
fn set_backstops() -> io::Result<()> {
    lower_limit(Resource::Data, 4 * MEMORY_BYTES)?;
    // The kernel counts all of the user's threads, so the limit starts from the machine's total.
    let load = std::fs::read_to_string("/proc/loadavg")?;
    let threads = load.split(['/', ' ']).nth(4).and_then(|total| total.parse::<u64>().ok());
    threads.map_or(Ok(()), |threads| lower_limit(Resource::Nproc, threads + SPARE_THREADS))
}

/// With `no_new_privs`, which Landlock sets, root does not get them back by running a program.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (mut header, empty_sets) = ([VERSION_3, 0], [0u32; 6]);
    // SAFETY: both arrays have the layout and size that this version of `capset` uses.
    check(unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), empty_sets.as_ptr()) }).map(drop)
}

fn check(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
