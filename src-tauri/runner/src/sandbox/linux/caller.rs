//! A confined thread that is stopped in a system call, waiting for the broker's answer.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use rustix::io::Errno;

use super::check;

pub struct Caller {
    notifications: Arc<OwnedFd>,
    notice: libc::seccomp_notif,
}

pub enum Verdict {
    /// The broker did the work.
    Done,
    /// The kernel does it. Safe only when the decision read nothing from the caller's memory.
    Proceed,
}

impl Caller {
    pub fn receive(notifications: &Arc<OwnedFd>) -> io::Result<Self> {
        // SAFETY: the struct is plain numbers, and the kernel wants it zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        control(notifications, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice)?;
        Ok(Self { notifications: notifications.clone(), notice })
    }

    pub fn call(&self) -> libc::c_long {
        self.notice.data.nr.into()
    }

    pub fn argument(&self, index: usize) -> u64 {
        self.notice.data.args[index]
    }

    pub fn proc_path(&self, entry: &str) -> String {
        format!("/proc/{}/{entry}", self.notice.pid)
    }

    /// A copy of its memory. All later steps use the copy, which the caller cannot change.
    pub fn bytes(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: `local` describes `bytes`, and the kernel checks `remote`.
        let read = check(
            unsafe { libc::process_vm_readv(self.notice.pid as i32, &local, 1, &remote, 1, 0) } as i64,
        )?;
        if read as usize == length { Ok(bytes) } else { Err(Errno::FAULT.into()) }
    }

    pub fn text(&self, mut address: u64) -> io::Result<OsString> {
        const PAGE: u64 = 4096;
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            // The next page may not be mapped.
            let piece = self.bytes(address, (PAGE - address % PAGE) as usize)?;
            address += piece.len() as u64;
            text.extend(piece.iter().take_while(|&&byte| byte != 0));
            if piece.contains(&0) {
                return Ok(OsString::from_vec(text));
            }
        }
        Err(Errno::NAMETOOLONG.into())
    }

    /// Fails if the thread has gone, in which case its id may already be another's.
    pub fn confirm(&self) -> io::Result<()> {
        control(&self.notifications, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut self.notice.id.clone())
    }

    pub fn replace_descriptor(&self, theirs: u32, ours: BorrowedFd, close_on_exec: bool) -> io::Result<()> {
        let mut request = libc::seccomp_notif_addfd {
            id: self.notice.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SETFD as u32,
            srcfd: ours.as_raw_fd() as u32,
            newfd: theirs,
            newfd_flags: if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        control(&self.notifications, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }

    pub fn answer(&self, verdict: io::Result<Verdict>) {
        let (error, flags) = match verdict {
            Ok(Verdict::Done) => (0, 0),
            Ok(Verdict::Proceed) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(error) => (-error.raw_os_error().unwrap_or(libc::EACCES), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: self.notice.id, val: 0, error, flags };
        control(&self.notifications, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response).ok();
    }
}

fn control<T>(notifications: &OwnedFd, request: libc::Ioctl, argument: &mut T) -> io::Result<()> {
    // SAFETY: each request in this file is paired with the struct that it reads or writes.
    check(unsafe { libc::ioctl(notifications.as_raw_fd(), request, std::ptr::from_mut(argument)) }).map(drop)
}
