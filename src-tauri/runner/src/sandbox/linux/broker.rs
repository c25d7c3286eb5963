//! Answers the system calls that the filter sends to Capdeck, and carries out every `connect`.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};

use super::caller::{Caller, Verdict};
use super::{PROXY, metadata, signals};
use crate::Destination;
use crate::network::{Failure, Gateway};
use crate::sandbox::Access;

/// The confined side: gives Capdeck the filter's notifications, and keeps no copy.
pub fn hand_over(control: &UnixStream, notifications: OwnedFd) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    let descriptors = [notifications.as_fd()];
    rights.push(SendAncillaryMessage::ScmRights(&descriptors));
    sendmsg(control, &[IoSlice::new(&[0])], &mut rights, SendFlags::empty())?;
    Ok(())
}

fn take_over(control: &UnixStream) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    let receive = || recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut rights, RecvFlags::CMSG_CLOEXEC);
    rustix::io::retry_on_intr(receive).ok()?;
    rights.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    })
}

/// Returns when the sandbox's last process has gone.
pub fn run(control: &UnixStream, warden: u32, access: &Access, gateway: &Arc<Gateway>) {
    let Some(notifications) = take_over(control).map(Arc::new) else { return };
    loop {
        let mut ready = [PollFd::new(&notifications, PollFlags::IN)];
        if rustix::io::retry_on_intr(|| poll(&mut ready, None)).is_err()
            || ready[0].revents().contains(PollFlags::HUP)
        {
            return;
        } else if !ready[0].revents().contains(PollFlags::IN) {
            continue;
        }
        let Ok(caller) = Caller::receive(&notifications) else { continue };
        if caller.call() == libc::SYS_connect {
            connect(caller, gateway);
        } else if metadata::calls().any(|call| call == caller.call()) {
            caller.answer(metadata::change(&caller, access));
        } else {
            caller.answer(signals::decide(&caller, warden));
        }
    }
}

/// The caller's socket never connects: it is replaced by one that Capdeck made.
fn connect(caller: Caller, gateway: &Arc<Gateway>) {
    match wanted_address(&caller) {
        Ok(address) if address != PROXY => {
            let (caller, gateway) = (Arc::new(caller), gateway.clone());
            let waiting = caller.clone();
            // The person may be asked, and other calls must not wait for that.
            let connecting = thread::Builder::new().spawn(move || {
                caller.answer(match gateway.tunnel(None, &Destination::at(address.ip(), address.port())) {
                    Ok(stream) => install(&caller, &stream),
                    Err(Failure::Denied(_)) => Err(Errno::ACCESS.into()),
                    Err(Failure::Unreachable(_)) => Err(Errno::CONNREFUSED.into()),
                });
            });
            if let Err(error) = connecting {
                waiting.answer(Err(error));
            }
        }
        // Where the system forbids reading a child's memory, the proxy still works.
        Err(error) if error.raw_os_error() != Some(libc::EPERM) => caller.answer(Err(error)),
        _ => caller.answer(tcp_pair().and_then(|(theirs, ours)| {
            gateway.serve(ours, None).map_err(|_| Errno::MFILE)?;
            install(&caller, &theirs)
        })),
    }
}

fn wanted_address(caller: &Caller) -> io::Result<SocketAddr> {
    let raw = caller.bytes(caller.argument(1), (caller.argument(2) as u32).clamp(4, 28) as usize)?;
    let address = match i32::from(u16::from_ne_bytes([raw[0], raw[1]])) {
        libc::AF_INET => raw[4..].first_chunk::<4>().map(|octets| IpAddr::from(*octets)),
        libc::AF_INET6 => {
            raw.get(8..).and_then(<[u8]>::first_chunk::<16>).map(|octets| IpAddr::from(*octets))
        }
        _ => None,
    };
    Ok(SocketAddr::new(address.ok_or(Errno::ACCESS)?.to_canonical(), u16::from_be_bytes([raw[2], raw[3]])))
}

fn install(caller: &Caller, stream: &TcpStream) -> io::Result<Verdict> {
    let descriptor = caller.argument(0) as u32;
    let info = std::fs::read_to_string(caller.proc_path(&format!("fdinfo/{descriptor}")))
        .map_err(|_| Errno::BADF)?;
    let flags =
        info.lines().find_map(|line| i32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
    let flags = flags.ok_or(Errno::BADF)?;
    stream.set_nonblocking(flags & libc::O_NONBLOCK != 0)?;
    stream.set_nodelay(true)?;
    caller.replace_descriptor(descriptor, stream.as_fd(), flags & libc::O_CLOEXEC != 0)?;
    Ok(Verdict::Done)
}

/// TCP rather than a socket pair, because clients set TCP options. No port stays open for others to use.
fn tcp_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let near = TcpStream::connect(listener.local_addr()?)?;
    loop {
        let (far, peer) = listener.accept()?;
        if peer == near.local_addr()? {
            return Ok((near, far));
        }
    }
}
