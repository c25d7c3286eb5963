//! The calls under way in one worker: whose host answers, and how much of each one's time is used.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;

use crate::limits::{LOG_BYTES, MIB};
use crate::network::Gatekeeper;
use crate::{Destination, Host, RunError};

/// What a waiting call is woken for.
pub enum Event {
    Pong,
    Answer(Result<Value, RunError>),
    WorkerEnded(Ending),
}

#[derive(Clone)]
pub struct Ending {
    pub exited_cleanly: bool,
    /// What it means for a call that was still under way.
    pub error: RunError,
}

pub struct ActiveCall {
    pub id: u64,
    pub host: Arc<dyn Host>,
    pub started: AtomicBool,
    logged: AtomicU64,
    clock: Mutex<Clock>,
    event: Mutex<Option<Event>>,
    woken: Condvar,
}

struct Clock {
    used: Duration,
    running_since: Instant,
    pauses: usize,
}

/// Stops a call's clock until dropped.
pub struct Pause(Arc<ActiveCall>);

impl Drop for Pause {
    fn drop(&mut self) {
        let mut clock = self.0.clock.lock();
        clock.pauses -= 1;
        clock.running_since = Instant::now();
    }
}

impl ActiveCall {
    pub fn pause(self: &Arc<Self>) -> Pause {
        let mut clock = self.clock.lock();
        if clock.pauses == 0 {
            clock.used = clock.used + clock.running_since.elapsed();
        }
        clock.pauses += 1;
        Pause(self.clone())
    }

    pub fn time_used(&self) -> Duration {
        let clock = self.clock.lock();
        if clock.pauses == 0 { clock.used + clock.running_since.elapsed() } else { clock.used }
    }

    /// An answer that is not yet collected outlives the worker's end.
    pub fn wake(&self, event: Event) {
        let mut slot = self.event.lock();
        if matches!(*slot, None | Some(Event::Pong)) {
            *slot = Some(event);
        }
        self.woken.notify_one();
    }

    pub fn next_event(&self, patience: Duration) -> Option<Event> {
        let mut slot = self.event.lock();
        self.woken.wait_while_for(&mut slot, |slot| slot.is_none(), patience);
        slot.take()
    }

    pub fn log(&self, line: &str) {
        let size = line.len() as u64 + 1;
        let before = self.logged.fetch_add(size, Ordering::Relaxed);
        if before + size <= LOG_BYTES {
            self.host.log(line);
        } else if before <= LOG_BYTES {
            self.host.log(&format!(
                "(The rest is left out: a call's log has a limit of {} MiB.)",
                LOG_BYTES / MIB
            ));
        }
    }
}

pub struct Calls {
    state: Mutex<State>,
    ended: Condvar,
}

struct State {
    active: BTreeMap<u64, Arc<ActiveCall>>,
    last_id: u64,
    last_busy: Instant,
    retired: bool,
    ending: Option<Ending>,
}

impl Calls {
    pub fn new() -> Self {
        let state = State {
            active: BTreeMap::new(),
            last_id: 0,
            last_busy: Instant::now(),
            retired: false,
            ending: None,
        };
        Self { state: Mutex::new(state), ended: Condvar::new() }
    }

    /// `None` when the worker is full or takes no more calls.
    pub fn admit(&self, host: &Arc<dyn Host>, at_once: usize) -> Option<Arc<ActiveCall>> {
        let mut state = self.state.lock();
        if state.retired || state.active.len() >= at_once {
            return None;
        }
        state.last_id += 1;
        let call = Arc::new(ActiveCall {
            id: state.last_id,
            host: host.clone(),
            started: AtomicBool::new(false),
            logged: AtomicU64::new(0),
            clock: Mutex::new(Clock { used: Duration::ZERO, running_since: Instant::now(), pauses: 0 }),
            event: Mutex::new(None),
            woken: Condvar::new(),
        });
        state.active.insert(call.id, call.clone());
        Some(call)
    }

    /// True when that was a retired worker's last call.
    pub fn release(&self, call: &ActiveCall) -> bool {
        let mut state = self.state.lock();
        state.active.remove(&call.id);
        state.last_busy = Instant::now();
        state.retired && state.active.is_empty()
    }

    /// Admits no more calls. True when none is under way.
    pub fn retire(&self) -> bool {
        let mut state = self.state.lock();
        state.retired = true;
        state.active.is_empty()
    }

    pub fn is_retired(&self) -> bool {
        self.state.lock().retired
    }

    pub fn idle_time(&self) -> Option<Duration> {
        let state = self.state.lock();
        state.active.is_empty().then(|| state.last_busy.elapsed())
    }

    pub fn all(&self) -> Vec<Arc<ActiveCall>> {
        self.state.lock().active.values().cloned().collect()
    }

    pub fn get(&self, id: u64) -> Option<Arc<ActiveCall>> {
        self.state.lock().active.get(&id).cloned()
    }

    /// The named call, else the newest: a timer or pooled connection may outlive the call that made it.
    pub fn responsible(&self, id: Option<u64>) -> Option<Arc<ActiveCall>> {
        let state = self.state.lock();
        id.and_then(|id| state.active.get(&id)).or_else(|| state.active.values().next_back()).cloned()
    }

    pub fn end(&self, ending: Ending) {
        let mut state = self.state.lock();
        state.retired = true;
        state.active.values().for_each(|call| call.wake(Event::WorkerEnded(ending.clone())));
        state.ending = Some(ending);
        self.ended.notify_all();
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().ending.is_some()
    }

    pub fn wait_for_end(&self, deadline: Instant) {
        self.ended.wait_while_until(&mut self.state.lock(), |state| state.ending.is_none(), deadline);
    }
}

impl Gatekeeper for Calls {
    fn may_connect(&self, call: Option<u64>, destination: &Destination) -> bool {
        // Any of the calls may be the one that waits for this connection.
        let _pauses: Vec<Pause> = self.all().iter().map(ActiveCall::pause).collect();
        self.responsible(call).is_some_and(|call| call.host.may_connect(destination))
    }

    fn connection_refused(&self, call: Option<u64>, destination: &Destination, cause: &str) {
        if let Some(call) = self.responsible(call) {
            call.host.connection_refused(destination, cause);
        }
    }
}
