//! One sandboxed process, as the calls that wait on it see it.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use super::calls::{ActiveCall, Calls, Event};
use super::listener;
use super::protocol::{Operation, ToWorker};
use crate::limits::{MEMORY_BYTES, PROCESSES};
use crate::network::Gateway;
use crate::sandbox::{Footing, Process, Streams, Tree};
use crate::{Call, Cancel, Network, RunError};

/// How often a waiting call looks at its clock, its `Cancel` and the limits.
const TICK: Duration = Duration::from_millis(25);
/// For a plugin to react to its abort signal.
const ABORT_GRACE: Duration = Duration::from_millis(500);
/// For a plugin's `destroy`.
const STOP_GRACE: Duration = Duration::from_secs(2);
const KILL_WAIT: Duration = Duration::from_secs(5);
/// A shared worker that is silent for so long is stuck in another call.
const PING_PATIENCE: Duration = Duration::from_millis(1500);

/// A warm worker that does not start its only call in this time is stuck in what an earlier call left running.
const DEAF_AFTER: Duration = Duration::from_secs(5);

/// What `listen` hands to the worker's threads.
type Unstarted = (Streams, mpsc::Receiver<Vec<u8>>, Network);

pub struct Worker {
    pub(super) calls: Arc<Calls>,
    /// Whether any call has started, so that the code is known to load.
    pub(super) loaded: AtomicBool,
    /// Why Capdeck ended it, if it did.
    pub(super) killed_for: OnceLock<RunError>,
    pub(super) footing: Footing,
    tree: Tree,
    unstarted: Mutex<Option<Unstarted>>,
    outbox: mpsc::Sender<Vec<u8>>,
    last_measured: Mutex<Instant>,
    /// An abandoned call may still be running, so `destroy` would not get its turn.
    stuck: AtomicBool,
}

/// How a call on one worker went.
pub enum Attempt {
    Finished(Result<Value, RunError>),
    /// None of the tool's code ran, so another worker may take the call.
    NotStarted(RunError),
}

impl Worker {
    pub fn new(process: Process, network: Network) -> Arc<Self> {
        let (outbox, queue) = mpsc::channel();
        Arc::new(Self {
            calls: Arc::new(Calls::new()),
            loaded: AtomicBool::new(false),
            killed_for: OnceLock::new(),
            footing: process.footing,
            tree: process.tree,
            unstarted: Mutex::new(Some((process.streams, queue, network))),
            outbox,
            last_measured: Mutex::new(Instant::now()),
            stuck: AtomicBool::new(false),
        })
    }

    /// Separate from `new` so that the first call is admitted before the process can print or end.
    pub(super) fn listen(self: &Arc<Self>) -> std::io::Result<()> {
        let Some((streams, queue, network)) = self.unstarted.lock().take() else { return Ok(()) };
        let mut channel = streams.channel.try_clone()?;
        // Its own thread, because a worker that spins reads nothing.
        thread::Builder::new().spawn(move || queue.iter().try_for_each(|line| channel.write_all(&line)))?;
        let gateway = Gateway::new(network, self.calls.clone());
        let worker = self.clone();
        thread::Builder::new().spawn(move || listener::run(&worker, streams, gateway))?;
        Ok(())
    }

    pub(super) fn send(&self, message: &ToWorker) {
        if let Ok(mut line) = serde_json::to_vec(message) {
            line.push(b'\n');
            self.outbox.send(line).ok();
        }
    }

    pub(super) fn perform(&self, active: &ActiveCall, operation: Operation, call: &Call) -> Attempt {
        if self.calls.all().len() > 1
            && let Some(attempt) = self.check_responsive(active, call)
        {
            return attempt;
        }
        self.send(&ToWorker::Call {
            call: active.id,
            operation,
            tool: call.tool.clone(),
            args: call.args.clone(),
            timeout_ms: call.timeout.as_millis().try_into().unwrap_or(u64::MAX),
        });
        let was_warm = self.loaded.load(Ordering::Relaxed);
        let is_deaf = || {
            was_warm
                && !active.started.load(Ordering::Relaxed)
                && active.time_used() > DEAF_AFTER
                && self.calls.all().len() == 1
        };
        loop {
            match self.wait(active, call.timeout, &call.cancel, is_deaf) {
                Ok(Some(Event::Answer(Err(RunError::TimeLimit(_))))) => {
                    return Attempt::Finished(Err(RunError::TimeLimit(call.timeout)));
                }
                Ok(Some(Event::Answer(result))) => return Attempt::Finished(result),
                Ok(Some(Event::WorkerEnded(ending))) => return self.lost(active, ending.error),
                Ok(Some(Event::Pong)) => {}
                // Once it is dead, it is known whether the call started, and so whether it may be repeated.
                Ok(None) => self
                    .kill(RunError::Crashed { how: "it stopped answering".into(), printed: String::new() }),
                Err(error) => {
                    self.abandon(active, &error);
                    return Attempt::Finished(Err(error));
                }
            }
        }
    }

    /// `None` when the worker can take the call.
    fn check_responsive(&self, active: &ActiveCall, call: &Call) -> Option<Attempt> {
        self.send(&ToWorker::Ping { call: active.id });
        let mut since = Instant::now();
        let is_stuck = || {
            if !self.loaded.load(Ordering::Relaxed) {
                since = Instant::now();
            }
            since.elapsed() > PING_PATIENCE.min(call.timeout / 2)
        };
        match self.wait(active, call.timeout, &call.cancel, is_stuck) {
            Ok(Some(Event::WorkerEnded(ending))) => Some(self.lost(active, ending.error)),
            Ok(Some(_)) => None,
            Ok(None) => {
                self.calls.retire();
                Some(Attempt::NotStarted(RunError::TimeLimit(call.timeout)))
            }
            Err(error) => Some(Attempt::Finished(Err(error))),
        }
    }

    fn lost(&self, active: &ActiveCall, error: RunError) -> Attempt {
        let blameless = self.loaded.load(Ordering::Relaxed) && !active.started.load(Ordering::Relaxed);
        if blameless && error != RunError::Cancelled {
            Attempt::NotStarted(error)
        } else {
            Attempt::Finished(Err(error))
        }
    }

    /// The next event, or `None` once `give_up` says so.
    pub(super) fn wait(
        &self,
        active: &ActiveCall,
        timeout: Duration,
        cancel: &Cancel,
        mut give_up: impl FnMut() -> bool,
    ) -> Result<Option<Event>, RunError> {
        loop {
            if let Some(event) = active.next_event(TICK) {
                return Ok(Some(event));
            } else if cancel.is_cancelled() {
                return Err(RunError::Cancelled);
            } else if active.time_used() >= timeout {
                return Err(RunError::TimeLimit(timeout));
            } else if give_up() {
                return Ok(None);
            }
            self.enforce_limits();
        }
    }

    /// The worker stays warm only after a cancellation that the code honoured and that left nothing running.
    fn abandon(&self, active: &ActiveCall, why: &RunError) {
        self.send(&ToWorker::Cancel { call: active.id });
        let settled = active.next_event(ABORT_GRACE).is_some();
        self.stuck.fetch_or(!settled, Ordering::Relaxed);
        if !settled || *why != RunError::Cancelled || self.tree.usage().processes > 1 {
            self.calls.retire();
        }
    }

    pub(super) fn release(&self, active: &ActiveCall) {
        if self.calls.release(active) {
            Self::stop_all(&[self]);
        }
    }

    pub(super) fn enforce_limits(&self) {
        let Some(mut last_measured) = self.last_measured.try_lock() else { return };
        if last_measured.elapsed() < TICK * 2 {
            return;
        }
        let usage = self.tree.usage();
        *last_measured = Instant::now();
        if usage.processes > PROCESSES {
            self.kill(RunError::ProcessLimit);
        } else if usage.memory_bytes > MEMORY_BYTES {
            self.kill(RunError::MemoryLimit);
        }
    }

    pub(super) fn kill(&self, why: RunError) {
        self.killed_for.set(why).ok();
        self.calls.retire();
        self.tree.end();
    }

    /// Lets the workers clean up side by side, and returns when their trees are gone.
    pub(super) fn stop_all(workers: &[&Self]) {
        let asked = Instant::now();
        for worker in workers {
            worker.killed_for.set(RunError::Cancelled).ok();
            worker.send(&ToWorker::Stop);
        }
        for worker in workers {
            if !worker.stuck.load(Ordering::Relaxed) {
                let grace = if worker.calls.idle_time().is_some() { STOP_GRACE } else { ABORT_GRACE };
                worker.calls.wait_for_end(asked + grace);
            }
            worker.tree.end();
        }
        workers.iter().for_each(|worker| worker.calls.wait_for_end(asked + STOP_GRACE + KILL_WAIT));
    }
}
