//! The system call filter: what Landlock leaves open is denied here, or sent to the broker.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;

use super::{check, metadata, signals};

/// The `AUDIT_ARCH` value. Calls of any other convention have other numbers, and are refused.
pub const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const ASK: u32 = SECCOMP_RET_USER_NOTIF;
const DENY: u32 = SECCOMP_RET_ERRNO | EACCES as u32;
/// Makes libraries fall back to an older call that the filter can see into.
const ABSENT: u32 = SECCOMP_RET_ERRNO | ENOSYS as u32;
/// `setxattrat`. Calls from here on, and the x32 ones, are newer than this filter's review.
const FIRST_UNKNOWN: u32 = 463;

#[rustfmt::skip]
const DENIED: &[c_long] = &[
    SYS_bind, SYS_listen,
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd, SYS_kcmp,
    SYS_migrate_pages, SYS_move_pages,
    SYS_keyctl, SYS_add_key, SYS_request_key,
    SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree, SYS_move_mount,
    SYS_fsopen, SYS_fspick, SYS_mount_setattr, SYS_open_by_handle_at,
    SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_fanotify_init, SYS_syslog,
];
/// Message queues and shared memory are named machine-wide, unless there is an IPC namespace.
#[rustfmt::skip]
const SHARED_IPC: &[c_long] = &[
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
];
/// Typing into a terminal, and changing a file that is only open for reading: its flags, version,
/// extended flags, verity and encryption policy.
const DENIED_IOCTLS: [u32; 7] =
    [TIOCSTI as u32, TIOCLINUX as u32, 0x4008_6602, 0x4008_7602, 0x401C_5820, 0x4080_6685, 0x800C_6613];
const NEW_NAMESPACES: c_int =
    CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;

/// A test of an argument's low 32 bits, which is all that the kernel reads of these.
#[derive(Clone, Copy)]
enum Test {
    Is(u32, c_int),
    HasAny(u32, c_int),
    /// A socket type, whatever its flags.
    TypeIs(c_int),
}
use Test::{HasAny, Is, TypeIs};

/// The first rule that matches decides; a call that matches none is allowed.
struct Filter(Vec<sock_filter>);

/// Returns the descriptor on which the broker hears of the calls that it decides.
pub fn install(guard_metadata: bool, guard_processes: bool) -> io::Result<OwnedFd> {
    let mut filter = Filter::new();
    filter.guard_sockets();
    filter.always(DENIED, DENY);
    filter.always(&[SYS_clone3, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register], ABSENT);
    // A listener of its own could answer in the broker's place, once Capdeck has gone.
    filter.rule(SYS_seccomp, &[HasAny(1, SECCOMP_FILTER_FLAG_NEW_LISTENER as c_int)], DENY);
    filter.rule(SYS_clone, &[HasAny(0, NEW_NAMESPACES)], DENY);
    DENIED_IOCTLS.iter().for_each(|&request| filter.rule(SYS_ioctl, &[Is(1, request as c_int)], DENY));
    if guard_metadata {
        filter.always(&metadata::calls().collect::<Vec<_>>(), ASK);
    }
    if guard_processes {
        filter.guard_processes();
    }
    filter.0.push(statement(BPF_RET, ALLOW));

    let program = sock_fprog { len: filter.0.len() as u16, filter: filter.0.as_mut_ptr() };
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: `program` points to its instructions throughout the call, which returns a new descriptor.
    unsafe {
        Ok(OwnedFd::from_raw_fd(
            check(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program))? as c_int
        ))
    }
}

impl Filter {
    fn new() -> Self {
        Self(vec![
            load(4),
            jump(BPF_JEQ, ARCHITECTURE.unwrap_or_default(), 1, 0),
            statement(BPF_RET, ABSENT),
            load(0),
            jump(BPF_JGE, FIRST_UNKNOWN, 0, 1),
            statement(BPF_RET, ABSENT),
        ])
    }

    /// Only TCP sockets, whose `connect` the broker carries out, and pairs that cannot name an address.
    fn guard_sockets(&mut self) {
        for family in [AF_INET, AF_INET6] {
            for protocol in [0, IPPROTO_TCP] {
                self.rule(SYS_socket, &[Is(0, family), TypeIs(SOCK_STREAM), Is(2, protocol)], ALLOW);
            }
        }
        for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
            self.rule(SYS_socketpair, &[Is(0, AF_UNIX), TypeIs(kind)], ALLOW);
        }
        self.always(&[SYS_socket, SYS_socketpair], DENY);
        self.always(&[SYS_connect], ASK);
        // Fast Open connects without `connect`.
        for (call, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
            self.rule(call, &[HasAny(flags, MSG_FASTOPEN)], DENY);
        }
    }

    /// For when no namespace hides the other processes.
    fn guard_processes(&mut self) {
        const F_SETOWN_EX: c_int = 15;
        const SET_OWNER_IOCTLS: [c_int; 2] = [0x8901, 0x8902];
        self.always(SHARED_IPC, DENY);
        self.always(&[SYS_pidfd_send_signal], ABSENT);
        for call in signals::BY_PROCESS_ID {
            self.rule(call, &[Is(0, 0)], ALLOW);
        }
        self.always(&signals::BY_PROCESS_ID, ASK);
        self.always(&[SYS_setpriority, SYS_ioprio_set], ASK);
        // A descriptor's owner gets signals too.
        [F_SETOWN, F_SETOWN_EX].into_iter().for_each(|command| self.rule(SYS_fcntl, &[Is(1, command)], DENY));
        SET_OWNER_IOCTLS.into_iter().for_each(|request| self.rule(SYS_ioctl, &[Is(1, request)], DENY));
    }

    fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.0.extend([jump(BPF_JEQ, call as u32, 0, 1), statement(BPF_RET, action)]);
        }
    }

    /// Starts and ends with the call's number loaded.
    fn rule(&mut self, call: c_long, tests: &[Test], action: u32) {
        // Built backwards, so that each failed test knows how far to jump.
        let mut body = vec![statement(BPF_RET, action)];
        for &test in tests.iter().rev() {
            let argument = |index: u32| load(16 + 8 * index);
            let otherwise = |condition: u32, value: c_int| jump(condition, value as u32, 0, body.len() as u8);
            let steps = match test {
                Is(index, value) => vec![argument(index), otherwise(BPF_JEQ, value)],
                HasAny(index, bits) => vec![argument(index), otherwise(BPF_JSET, bits)],
                TypeIs(kind) => {
                    vec![argument(1), statement(BPF_ALU | BPF_AND, 0xF), otherwise(BPF_JEQ, kind)]
                }
            };
            body.splice(0..0, steps);
        }
        body.push(load(0));
        self.0.push(jump(BPF_JEQ, call as u32, 0, body.len() as u8));
        self.0.extend(body);
    }
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

/// From `seccomp_data`: the number at 0, the architecture at 4, the arguments from 16.
fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn jump(condition: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { jt, jf, ..statement(BPF_JMP | condition, k) }
}
