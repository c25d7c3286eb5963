//! Keeps workers warm, and finds each call one that can take it.

mod calls;
mod listener;
pub(crate) mod protocol;
mod worker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use crate::{Call, Cancel, Host, RunError, WorkerSpec};
use calls::{ActiveCall, Event};
use protocol::Operation;
use worker::Attempt;
pub(crate) use worker::Worker;

/// Past this many, the worker that was idle longest makes room.
const WARM_WORKERS: usize = 24;
const ATTEMPTS: usize = 4;

type Start<'a> = &'a dyn Fn() -> Result<Arc<Worker>, RunError>;
type Seat = (Arc<Worker>, Arc<ActiveCall>);

#[derive(Default)]
pub(crate) struct Pool {
    workers: Mutex<Vec<(WorkerSpec, Arc<Worker>)>>,
    /// Held while a worker starts, so that calls which arrive together share it.
    starting: Mutex<()>,
}

impl Pool {
    pub fn perform(
        &self,
        spec: &WorkerSpec,
        operation: Operation,
        call: &Call,
        host: &Arc<dyn Host>,
        start: Start,
    ) -> Result<Value, RunError> {
        let mut attempts = 0;
        loop {
            let (worker, active) = self.seat(spec, call, host, start)?;
            let attempt = worker.perform(&active, operation, call);
            worker.release(&active);
            attempts += 1;
            match attempt {
                Attempt::Finished(result) => return result,
                Attempt::NotStarted(error) if attempts == ATTEMPTS => return Err(error),
                Attempt::NotStarted(_) => {}
            }
        }
    }

    /// Waits for a program that speaks no protocol, under the same limits as a call.
    pub fn run_to_end(
        &self,
        spec: &WorkerSpec,
        worker: Arc<Worker>,
        host: &Arc<dyn Host>,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<(), RunError> {
        let (worker, active) = self.add(spec, worker, host)?;
        worker.calls.retire();
        let result = loop {
            match worker.wait(&active, timeout, cancel, || false) {
                Ok(Some(Event::WorkerEnded(ending))) if ending.exited_cleanly => break Ok(()),
                Ok(Some(Event::WorkerEnded(ending))) => break Err(ending.error),
                Ok(_) => {}
                Err(error) => {
                    worker.kill(error.clone());
                    break Err(error);
                }
            }
        };
        worker.release(&active);
        result
    }

    pub fn retire(&self, concerns: impl Fn(&WorkerSpec, &Worker) -> bool) {
        let idle = self.select(|spec, worker| concerns(spec, worker) && worker.calls.retire());
        Worker::stop_all(&idle.iter().map(Arc::as_ref).collect::<Vec<_>>());
    }

    pub fn shutdown(&self) {
        let all = std::mem::take(&mut *self.workers.lock());
        for (_, worker) in &all {
            worker.calls.retire();
        }
        Worker::stop_all(&all.iter().map(|(_, worker)| worker.as_ref()).collect::<Vec<_>>());
    }

    fn seat(
        &self,
        spec: &WorkerSpec,
        call: &Call,
        host: &Arc<dyn Host>,
        start: Start,
    ) -> Result<Seat, RunError> {
        let queued = Instant::now();
        loop {
            if call.cancel.is_cancelled() {
                return Err(RunError::Cancelled);
            } else if let Some(seat) = self.warm_seat(spec, host) {
                return Ok(seat);
            }
            // The old version's `destroy` comes before the new one's `init`.
            self.retire(|old, worker| {
                old.owner == spec.owner
                    && old.working_dir == spec.working_dir
                    && (old != spec || !worker.footing.holds())
            });
            self.make_room();
            let starting = self.starting.lock();
            if let Some(seat) = self.warm_seat(spec, host) {
                return Ok(seat);
            } else if self.select(|other, _| other == spec).len() < spec.runtime.most_workers() {
                return self.add(spec, start()?, host);
            } else if queued.elapsed() > call.timeout {
                return Err(RunError::TimeLimit(call.timeout));
            }
            drop(starting);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn warm_seat(&self, spec: &WorkerSpec, host: &Arc<dyn Host>) -> Option<Seat> {
        let workers = self.workers.lock();
        workers.iter().filter(|(other, worker)| other == spec && worker.footing.holds()).find_map(
            |(_, worker)| {
                worker.calls.admit(host, spec.runtime.calls_at_once()).map(|active| (worker.clone(), active))
            },
        )
    }

    fn add(&self, spec: &WorkerSpec, worker: Arc<Worker>, host: &Arc<dyn Host>) -> Result<Seat, RunError> {
        let active = worker.calls.admit(host, 1).ok_or(RunError::Cancelled)?;
        worker.listen()?;
        self.workers.lock().push((spec.clone(), worker.clone()));
        Ok((worker, active))
    }

    fn make_room(&self) {
        let idle = self.select(|_, worker| worker.calls.idle_time().is_some());
        if idle.len() >= WARM_WORKERS
            && let Some(oldest) = idle.iter().max_by_key(|worker| worker.calls.idle_time())
            && oldest.calls.retire()
        {
            Worker::stop_all(&[oldest]);
        }
    }

    fn select(&self, wanted: impl Fn(&WorkerSpec, &Worker) -> bool) -> Vec<Arc<Worker>> {
        let mut workers = self.workers.lock();
        workers.retain(|(_, worker)| !worker.calls.has_ended());
        workers
            .iter()
            .filter(|(spec, worker)| wanted(spec, worker))
            .map(|(_, worker)| worker.clone())
            .collect()
    }
}
