//! Without a namespace, keeps signals, limits and priorities to a run's own processes.

use std::io;

use libc::*;
use rustix::io::Errno;

use super::caller::{Caller, Verdict};
use crate::sandbox::tree::descendants;

/// Calls whose first argument is the process or thread that they act on, or 0 for the caller's own.
#[rustfmt::skip]
pub const BY_PROCESS_ID: [c_long; 10] = [
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
    SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
];

pub fn decide(caller: &Caller, warden: u32) -> io::Result<Verdict> {
    const IOPRIO_WHO_PROCESS: c_int = 1;
    let [first, second] = [0, 1].map(|index| caller.argument(index) as c_int);
    let call = caller.call();
    let target = if BY_PROCESS_ID.contains(&call) {
        first
    } else if first == if call == SYS_ioprio_set { IOPRIO_WHO_PROCESS } else { PRIO_PROCESS as c_int } {
        second
    } else {
        return Err(Errno::PERM.into());
    };
    let allowed = match target {
        0 => true,
        -1 => false,
        // A group lies within one session, and the run's sessions hold nobody else.
        ..0 => {
            let in_group =
                |id: &u32| stat_field(*id, GROUP).is_some_and(|group| group == target.unsigned_abs());
            descendants(warden, usize::MAX).iter().any(in_group)
        }
        _ => {
            let parent = stat_field(target as u32, PARENT).ok_or(Errno::SRCH)?;
            std::iter::successors(Some(parent), |&id| stat_field(id, PARENT))
                .take(4096)
                .any(|id| id == warden)
        }
    };
    if allowed { Ok(Verdict::Proceed) } else { Err(Errno::PERM.into()) }
}

const PARENT: usize = 1;
const GROUP: usize = 2;

/// Counted from after the name, which may hold anything.
fn stat_field(process: u32, index: usize) -> Option<u32> {
    let stat = std::fs::read(format!("/proc/{process}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(index)?.parse().ok()
}
