//! Starts jobs when they are due. Of all windows and schedulers on a home, a lock elects one.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::StoredJob;
use super::run::{self, Turn};
use super::timing::Now;
use crate::commands::Nothing;
use crate::home::Lock;
use crate::signals::{Listener, Topic};
use crate::{Caller, Deck, Result, Session};

/// Timers stand still while the machine sleeps, and miss a change of the clock; so no wait is longer.
const LONGEST_NAP: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub enum Host {
    Window,
    /// `capdeck scheduler`
    Background,
}

/// Who would start a job that is due.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct SchedulerStatus {
    pub window: bool,
    pub background: bool,
}

/// Stands for election, and starts jobs once elected, until dropped.
pub struct Scheduler {
    _changes: Listener,
    _presence: Lock,
}

impl Host {
    fn presence(self) -> &'static str {
        match self {
            Self::Window => "scheduler-window",
            Self::Background => "scheduler-background",
        }
    }
}

pub fn status(session: &Session, _: Nothing) -> Result<SchedulerStatus> {
    let is_present = |host: Host| session.deck.home.is_present(host.presence());
    Ok(SchedulerStatus { window: is_present(Host::Window), background: is_present(Host::Background) })
}

impl Scheduler {
    pub fn start(deck: &Arc<Deck>, host: Host) -> Result<Self> {
        let (wake, woken) = mpsc::sync_channel(1);
        // A cap that returns from the trash brings its jobs along.
        let changes = deck.follow(move |topic| {
            if matches!(topic, Topic::Jobs | Topic::Library) {
                let _ = wake.try_send(());
            }
        })?;
        let presence = deck.home.be_present(host.presence())?;
        let session = deck.session(Caller::Window, None).without_asking();
        std::thread::spawn(move || match session.deck.home.lock("scheduler") {
            Ok(_elected) => serve(&session, &woken),
            Err(error) => tracing::error!("jobs will not run here: {error}"),
        });
        deck.announce(Topic::Jobs);
        Ok(Self { _changes: changes, _presence: presence })
    }
}

fn serve(session: &Session, woken: &Receiver<()>) {
    let mut nap = Some(Duration::ZERO);
    while nap.map_or_else(|| woken.recv().map_err(Into::into), |nap| woken.recv_timeout(nap))
        != Err(RecvTimeoutError::Disconnected)
    {
        nap = start_due(session, &Now::system()).unwrap_or_else(|error| {
            tracing::warn!("cannot start jobs: {error}");
            Some(LONGEST_NAP)
        });
    }
}

/// Gives the time until it should look again; `None` if no job waits.
fn start_due(session: &Session, now: &Now) -> Result<Option<Duration>> {
    let deck = &session.deck;
    let mut naps = Vec::new();
    for job in deck.records.read(|db| StoredJob::select(db, "true", []))? {
        let Some(next) = job.next(now) else { continue };
        let mut mark = job.mark;
        job.spec.timing.advance(&mut mark, now);
        if mark != job.mark
            && let Some(turn) = Turn::take(&deck.home, &job.spec.id)?
            && let Some(job) = claim(deck, &job.spec.id, now)?
        {
            let session = session.clone();
            std::thread::spawn(move || {
                if let Err(error) = run::perform(&session, &job, turn) {
                    tracing::warn!("the result of job {} was not kept: {error}", job.spec.id);
                }
            });
        }
        // One that is due runs now, and announces its end.
        let wait = u64::try_from(next - Now::system().ms).ok().map(|ms| Duration::from_millis(ms + 1));
        naps.push(if next <= now.ms { LONGEST_NAP } else { wait.unwrap_or_default().min(LONGEST_NAP) });
    }
    Ok(naps.into_iter().min())
}

/// Writes the start down before it happens, so that a successor after a crash does not repeat it.
fn claim(deck: &Deck, id: &str, now: &Now) -> Result<Option<StoredJob>> {
    deck.records.write(|db| {
        let Some(mut job) = StoredJob::find(db, id)?.filter(|job| job.spec.enabled) else { return Ok(None) };
        let is_due = job.spec.timing.advance(&mut job.mark, now);
        if is_due && !job.spec.recurring { StoredJob::delete(db, id) } else { job.update(db) }?;
        Ok(is_due.then_some(job))
    })
}
