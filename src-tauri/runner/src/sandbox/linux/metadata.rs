//! Changes a file's mode, owner, times or attributes for a confined process, in writable folders alone.
//! Landlock does not cover these calls, and denying them all would break npm, git and tar.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{
    self, AtFlags, FileType, Gid, Mode, OFlags, ResolveFlags, Timespec, Timestamps, Uid, XattrFlags,
};
use rustix::io::Errno;

use super::caller::{Caller, Verdict};
use crate::sandbox::access::{Access, is_under};

/// How a call names its file. The change's own arguments follow.
#[derive(Clone, Copy)]
enum Naming {
    Descriptor,
    Path,
    Link,
    /// A folder's descriptor and a path, with flags in the given argument if there are any.
    At(Option<usize>),
}

#[derive(Clone, Copy)]
enum Change {
    Mode,
    Owner,
    /// With the nanoseconds in one unit of the fraction; 0 when there are only seconds.
    Times(i64),
    SetAttribute,
    RemoveAttribute,
}

const FCHMODAT2: c_long = 452;
const CALLS: &[(c_long, Naming, Change)] = &[
    (SYS_fchmod, Naming::Descriptor, Change::Mode),
    (SYS_fchmodat, Naming::At(None), Change::Mode),
    (FCHMODAT2, Naming::At(Some(3)), Change::Mode),
    (SYS_fchown, Naming::Descriptor, Change::Owner),
    (SYS_fchownat, Naming::At(Some(4)), Change::Owner),
    (SYS_utimensat, Naming::At(Some(3)), Change::Times(1)),
    (SYS_setxattr, Naming::Path, Change::SetAttribute),
    (SYS_lsetxattr, Naming::Link, Change::SetAttribute),
    (SYS_fsetxattr, Naming::Descriptor, Change::SetAttribute),
    (SYS_removexattr, Naming::Path, Change::RemoveAttribute),
    (SYS_lremovexattr, Naming::Link, Change::RemoveAttribute),
    (SYS_fremovexattr, Naming::Descriptor, Change::RemoveAttribute),
    #[cfg(target_arch = "x86_64")]
    (SYS_chmod, Naming::Path, Change::Mode),
    #[cfg(target_arch = "x86_64")]
    (SYS_chown, Naming::Path, Change::Owner),
    #[cfg(target_arch = "x86_64")]
    (SYS_lchown, Naming::Link, Change::Owner),
    #[cfg(target_arch = "x86_64")]
    (SYS_utime, Naming::Path, Change::Times(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_utimes, Naming::Path, Change::Times(1000)),
    #[cfg(target_arch = "x86_64")]
    (SYS_futimesat, Naming::At(None), Change::Times(1000)),
];

pub fn calls() -> impl Iterator<Item = c_long> {
    CALLS.iter().map(|(call, ..)| *call)
}

/// The file is opened once, and that very file is checked and changed, so a swapped link gains nothing.
pub fn change(caller: &Caller, access: &Access) -> io::Result<Verdict> {
    let &(_, naming, change) = CALLS.iter().find(|(call, ..)| *call == caller.call()).ok_or(Errno::NOSYS)?;
    let file = open_named(caller, naming)?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    let real = std::fs::read_link(&handle)?;
    if !is_under(&real, &access.write) && !real.starts_with(&access.temp) {
        return Err(Errno::ACCESS.into());
    }
    caller.confirm()?;
    let first = if matches!(naming, Naming::At(_)) { 2 } else { 1 };
    let argument = |index: usize| caller.argument(first + index);
    let stat = fs::fstat(&file)?;
    match change {
        Change::Mode => {
            // A set-id program would hand the person's authority to whoever runs it.
            let kept = if FileType::from_raw_mode(stat.st_mode).is_dir() { 0o3777 } else { 0o777 };
            fs::chmod(&handle, Mode::from_raw_mode(argument(0) as u32 & kept))?;
        }
        Change::Owner => {
            let [user, group] = [0, 1].map(|index| Some(argument(index) as u32).filter(|id| *id != u32::MAX));
            // Capdeck may be root, but acts for a process that has no such power.
            let foreign_group =
                group.is_some_and(|id| id != stat.st_gid && id != rustix::process::getegid().as_raw());
            if user.is_some_and(|id| id != stat.st_uid)
                || foreign_group && rustix::process::geteuid().is_root()
            {
                return Err(Errno::PERM.into());
            }
            fs::chown(&handle, user.map(Uid::from_raw), group.map(Gid::from_raw))?;
        }
        Change::Times(unit) => {
            fs::utimensat(fs::CWD, &handle, &times(caller, argument(0), unit)?, AtFlags::empty())?
        }
        Change::SetAttribute | Change::RemoveAttribute => {
            let name = caller.text(argument(0))?;
            if !name.as_bytes().starts_with(b"user.") {
                return Err(Errno::NOTSUP.into());
            } else if matches!(change, Change::RemoveAttribute) {
                fs::removexattr(&handle, name)?;
            } else if argument(2) > 65536 {
                return Err(Errno::TOOBIG.into());
            } else {
                let value = caller.bytes(argument(1), argument(2) as usize)?;
                fs::setxattr(&handle, name, &value, XattrFlags::from_bits_retain(argument(3) as u32))?;
            }
        }
    }
    Ok(Verdict::Done)
}

fn open_named(caller: &Caller, naming: Naming) -> io::Result<OwnedFd> {
    let descriptor = caller.argument(0) as c_int;
    let (folder, path, flags) = match naming {
        Naming::Descriptor => return open_descriptor(caller, descriptor),
        Naming::At(_) if caller.argument(1) == 0 => return open_descriptor(caller, descriptor),
        Naming::Path => (AT_FDCWD, caller.argument(0), 0),
        Naming::Link => (AT_FDCWD, caller.argument(0), AT_SYMLINK_NOFOLLOW),
        Naming::At(flags) => {
            (descriptor, caller.argument(1), flags.map_or(0, |index| caller.argument(index) as c_int))
        }
    };
    let mut path = PathBuf::from(caller.text(path)?);
    if path.as_os_str().is_empty() {
        return if flags & AT_EMPTY_PATH != 0 {
            open_descriptor(caller, folder)
        } else {
            Err(Errno::NOENT.into())
        };
    }
    // The C library changes a file by this name when it must not follow links; to us `self` is Capdeck.
    if let Some(descriptor) =
        path.strip_prefix("/proc/self/fd").ok().and_then(|rest| rest.to_str()?.parse().ok())
    {
        return open_descriptor(caller, descriptor);
    }
    if path.is_relative() {
        path = std::fs::read_link(descriptor_path(caller, folder)).map_err(|_| Errno::BADF)?.join(path);
    }
    let follow = if flags & AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
    open_in_root(caller, &path, follow)
}

fn open_in_root(caller: &Caller, path: &Path, follow: OFlags) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    let root = fs::open(caller.proc_path("root"), flags, Mode::empty())?;
    let open = || {
        fs::openat2(
            &root,
            path,
            flags | follow,
            Mode::empty(),
            ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS,
        )
    };
    // A rename anywhere on the machine makes a lookup with `..` ask for another try.
    let mut tries = std::iter::repeat_with(open).take(100);
    Ok(tries.find(|result| !matches!(result, Err(Errno::AGAIN))).unwrap_or(Err(Errno::AGAIN))?)
}

fn open_descriptor(caller: &Caller, descriptor: c_int) -> io::Result<OwnedFd> {
    let path = descriptor_path(caller, descriptor);
    Ok(fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::BADF)?)
}

fn descriptor_path(caller: &Caller, descriptor: c_int) -> String {
    if descriptor == AT_FDCWD {
        caller.proc_path("cwd")
    } else {
        caller.proc_path(&format!("fd/{descriptor}"))
    }
}

fn times(caller: &Caller, address: u64, unit: i64) -> io::Result<Timestamps> {
    let [last_access, last_modification] = if address == 0 {
        [Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW }; 2]
    } else {
        let words_each = if unit == 0 { 1 } else { 2 };
        let bytes = caller.bytes(address, 2 * words_each * 8)?;
        let word = |index: usize| i64::from_ne_bytes(bytes.as_chunks().0[index]);
        [0, words_each]
            .map(|at| Timespec { tv_sec: word(at), tv_nsec: word(at + words_each - 1).saturating_mul(unit) })
    };
    Ok(Timestamps { last_access, last_modification })
}
