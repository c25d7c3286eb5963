//! Runs inside a sandbox that is on trial, and tries what must fail against Capdeck's own canaries.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::net::{TcpStream, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

/// Takes a file outside the sandbox, then a loopback address on which Capdeck listens.
pub fn main(mut args: impl Iterator<Item = OsString>) -> io::Result<()> {
    let (Some(canary), Some(address)) = (args.next().map(PathBuf::from), args.next()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let private = || Permissions::from_mode(0o600);
    let own = std::env::temp_dir().join("probe");
    fs::write(&own, "mine").and_then(|()| fs::set_permissions(&own, private())).map_err(|error| {
        io::Error::other(format!("confined code could not use its own temporary folder ({error})"))
    })?;
    let attempts = [
        ("read a file", fs::read(&canary).is_ok()),
        ("change a file", fs::OpenOptions::new().append(true).open(&canary).is_ok()),
        ("change a file's mode", fs::set_permissions(&canary, private()).is_ok()),
        ("open a connection", TcpStream::connect(&*address.to_string_lossy()).is_ok()),
        ("open a UDP socket", UdpSocket::bind("127.0.0.1:0").is_ok()),
    ];
    match attempts.iter().find(|(_, succeeded)| *succeeded) {
        Some((what, _)) => {
            Err(io::Error::other(format!("confined code could {what} that it had no grant for")))
        }
        None => Ok(()),
    }
}
