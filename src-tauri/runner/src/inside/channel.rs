//! The worker's end of the channel: one call at a time, whose requests to the core may overlap.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use parking_lot::Mutex;
use serde_json::Value;

use crate::pool::protocol::{CHANNEL_FD, FromWorker, ToWorker};

struct Channel {
    socket: Mutex<UnixStream>,
    last_request: AtomicU64,
    waiting: Mutex<HashMap<u64, mpsc::Sender<Result<Value, String>>>>,
}

/// One call's way to the core.
#[derive(Clone)]
pub struct Link {
    channel: Arc<Channel>,
    call: u64,
}

/// Hands each call to `begin`, which must not block, until the runner says to stop.
pub fn serve(mut begin: impl FnMut(Link, Value) -> io::Result<()>) -> io::Result<()> {
    // SAFETY: the runner opened this descriptor for the worker, and nothing else here owns it.
    let socket = unsafe { UnixStream::from_raw_fd(CHANNEL_FD) };
    rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
    let messages = BufReader::new(socket.try_clone()?).lines();
    let channel =
        Arc::new(Channel { socket: socket.into(), last_request: 0.into(), waiting: Mutex::default() });
    for message in messages {
        match serde_json::from_str(&message?)? {
            ToWorker::Call { call, args, .. } => begin(Link { channel: channel.clone(), call }, args)?,
            ToWorker::Ping { call } => channel.send(&FromWorker::Pong { call }),
            ToWorker::Reply { request, result } => {
                if let Some(asker) = channel.waiting.lock().remove(&request) {
                    asker.send(result).ok();
                }
            }
            // Exiting ends the script and all that it started.
            ToWorker::Cancel { .. } | ToWorker::Stop => break,
        }
    }
    Ok(())
}

impl Channel {
    /// If the runner is gone, the reading side notices and ends the process.
    fn send(&self, message: &FromWorker) {
        if let Ok(mut line) = serde_json::to_vec(message) {
            line.push(b'\n');
            self.socket.lock().write_all(&line).ok();
        }
    }
}

impl Link {
    pub fn started(&self) {
        self.channel.send(&FromWorker::Started { call: self.call });
    }

    /// This worker should get no further calls.
    pub fn retire(&self) {
        self.channel.send(&FromWorker::Retire);
    }

    pub fn done(&self, value: Value) {
        self.channel.send(&FromWorker::Done { call: self.call, value });
    }

    pub fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        let request = self.channel.last_request.fetch_add(1, Ordering::Relaxed);
        let (asker, answer) = mpsc::channel();
        self.channel.waiting.lock().insert(request, asker);
        self.channel.send(&FromWorker::Request {
            call: Some(self.call),
            request,
            method: method.into(),
            params,
        });
        answer.recv().map_err(|error| error.to_string())?
    }

    pub fn log(&self, line: &str) {
        let line = line[..line.floor_char_boundary(crate::limits::LOG_BYTES as usize / 2)].into();
        self.channel.send(&FromWorker::Log { call: Some(self.call), line });
    }
}
