//! The thread that hears one worker out: its messages, what it prints, and its end.

use std::collections::VecDeque;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::Value;

use super::Worker;
use super::calls::{Ending, Event, Pause};
use super::protocol::{FromWorker, Limit, MESSAGE_BYTES, ToWorker};
use crate::RunError;
use crate::limits::IDLE_TIME;
use crate::network::Gateway;
use crate::sandbox::Streams;

/// How often a worker is checked while no call waits on it.
const IDLE_TICK: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };
/// As much as a pipe holds, so that one read gets all that was printed before a message.
const CHUNK_BYTES: usize = 64 * 1024;
const LINE_BYTES: usize = 8 * 1024;
const LAST_LINES: usize = 30;
const REQUESTS_AT_ONCE: usize = 256;

struct Listener<'a> {
    worker: &'a Arc<Worker>,
    message: Vec<u8>,
    line: Vec<u8>,
    last_lines: VecDeque<String>,
    out_of_memory: bool,
    /// The calls that wait while another holds the worker.
    held: Vec<Pause>,
    holder: u64,
    /// Each request's thread holds a clone.
    requests: Arc<()>,
}

pub fn run(worker: &Arc<Worker>, mut streams: Streams, gateway: Arc<Gateway>) {
    let mut listener = Listener {
        worker,
        message: Vec::new(),
        line: Vec::new(),
        last_lines: VecDeque::new(),
        out_of_memory: false,
        held: Vec::new(),
        holder: 0,
        requests: Arc::new(()),
    };
    let door = streams.door.take().map(|door| door.open(gateway.clone()));
    listener.listen(&mut streams);
    gateway.close();
    drop(door);
    let status = streams.warden.wait().ok();
    worker.calls.end(listener.ending(status));
}

impl Listener<'_> {
    /// Returns once nothing holds the output pipe; the warden keeps it until the tree is gone.
    fn listen(&mut self, streams: &mut Streams) {
        let mut chunk = vec![0; CHUNK_BYTES];
        let (mut printing, mut talking) = (true, true);
        while printing || talking {
            let mut ready = [streams.output.as_fd(), streams.channel.as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let open = &mut ready[usize::from(!printing)..=usize::from(talking)];
            if poll(open, Some(&IDLE_TICK)).is_err() {
                continue;
            }
            let [printed, spoke] = ready.map(|fd| !fd.revents().is_empty());
            if printed {
                let size = streams.output.read(&mut chunk).unwrap_or(0);
                printing = size > 0;
                self.take_output(&chunk[..size]);
            }
            if spoke {
                let size = streams.channel.read(&mut chunk).unwrap_or(0);
                talking = size > 0;
                self.take_messages(&chunk[..size]);
            }
            if !self.held.is_empty() && self.worker.calls.get(self.holder).is_none() {
                self.held.clear();
            }
            self.mind_idle_worker();
        }
        self.flush_line();
    }

    fn mind_idle_worker(&self) {
        let Some(idle_time) = self.worker.calls.idle_time() else { return };
        if idle_time.as_secs() >= 1 {
            self.worker.enforce_limits();
        }
        if idle_time > IDLE_TIME && !self.worker.calls.is_retired() && self.worker.calls.retire() {
            let worker = self.worker.clone();
            thread::spawn(move || Worker::stop_all(&[&worker]));
        }
    }

    fn take_output(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let room = LINE_BYTES - self.line.len();
            self.line.extend(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.flush_line();
            }
        }
    }

    fn flush_line(&mut self) {
        let line = String::from_utf8_lossy(&self.line).trim_end().to_owned();
        self.line.clear();
        if line.is_empty() {
            return;
        }
        self.out_of_memory |= line.starts_with("FATAL ERROR") && line.contains("out of memory");
        if let Some(call) = self.worker.calls.responsible(None) {
            call.log(&line);
        }
        if self.last_lines.len() == LAST_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(line.chars().take(300).collect());
    }

    fn take_messages(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.message.extend(piece);
            if self.message.len() as u64 > MESSAGE_BYTES {
                self.message = Vec::new();
                self.worker.kill(RunError::OutputLimit);
            } else if piece.ends_with(b"\n") {
                match serde_json::from_slice(&std::mem::take(&mut self.message)) {
                    Ok(message) => self.handle(message),
                    Err(error) => {
                        self.worker.kill(self.crash(format!("it sent a malformed message: {error}")))
                    }
                }
            }
        }
    }

    fn handle(&mut self, message: FromWorker) {
        let calls = &self.worker.calls;
        match message {
            FromWorker::Started { call } => {
                calls.get(call).inspect(|call| call.started.store(true, Ordering::Relaxed));
                self.worker.loaded.store(true, Ordering::Relaxed);
            }
            FromWorker::Pong { call } => drop(calls.get(call).inspect(|call| call.wake(Event::Pong))),
            FromWorker::Done { call, value } => self.answer(call, Ok(value)),
            FromWorker::Exceeded { call, limit } => {
                let error = match limit {
                    // The waiting call knows its own limit, and fills it in.
                    Limit::Time => RunError::TimeLimit(Duration::ZERO),
                    Limit::Memory => RunError::MemoryLimit,
                    Limit::Output => RunError::OutputLimit,
                };
                self.answer(call, Err(error));
            }
            FromWorker::Crashed { call, how } => self.answer(call, Err(self.crash(how))),
            FromWorker::Holding { call, holding } => {
                // One holder at a time, whose own clock runs: the calls cannot excuse each other forever.
                self.held.clear();
                self.holder = call;
                if holding {
                    let others = calls.all().into_iter().filter(|other| other.id != call);
                    self.held = others.map(|other| other.pause()).collect();
                }
            }
            FromWorker::Retire => {
                if calls.retire() {
                    self.worker.kill(RunError::Cancelled);
                }
            }
            FromWorker::Request { call, request, method, params } => {
                self.serve(call, request, method, params)
            }
            FromWorker::Log { call, line } => drop(calls.responsible(call).inspect(|call| call.log(&line))),
        }
    }

    fn answer(&mut self, call: u64, result: Result<Value, RunError>) {
        self.flush_line();
        self.last_lines.clear();
        if let Some(call) = self.worker.calls.get(call) {
            call.wake(Event::Answer(result));
        }
    }

    /// On a thread of its own, because the host may wait for a person or a model.
    fn serve(&self, call: Option<u64>, request: u64, method: String, params: Value) {
        let refuse = |why: &str| self.worker.send(&ToWorker::Reply { request, result: Err(why.into()) });
        let Some(call) = self.worker.calls.responsible(call) else {
            return refuse("Capdeck answers only while a tool call is under way.");
        };
        if Arc::strong_count(&self.requests) > REQUESTS_AT_ONCE {
            return refuse(&format!("The limit is {REQUESTS_AT_ONCE} requests to Capdeck at once."));
        }
        let pause = call.host.stops_clock(&method, &params).then(|| call.pause());
        let (worker, counted) = (self.worker.clone(), self.requests.clone());
        let serving = thread::Builder::new().spawn(move || {
            let result = call.host.request(&method, params);
            drop((pause, counted, call));
            worker.send(&ToWorker::Reply { request, result });
        });
        if let Err(error) = serving {
            refuse(&error.to_string());
        }
    }

    fn crash(&self, how: String) -> RunError {
        RunError::Crashed { how, printed: Vec::from(self.last_lines.clone()).join("\n") }
    }

    fn ending(&self, status: Option<ExitStatus>) -> Ending {
        // The warden reports a signal as a shell does.
        let code = status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
        let error = match (self.worker.killed_for.get(), code) {
            (Some(why), _) => why.clone(),
            _ if self.out_of_memory => RunError::MemoryLimit,
            (_, Some(code @ 129..=159)) => self.crash(format!("signal {}", code - 128)),
            (_, code) => self.crash(format!("exit code {}", code.unwrap_or(-1))),
        };
        Ending { exited_cleanly: code == Some(0), error }
    }
}
