//! One run of a job, timed or asked for. Two never overlap, in any processes.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Correction, JobId, StoredJob, correct, manage};
use crate::activity::{Event, Record};
use crate::caps::Installed;
use crate::home::{Home, Lock};
use crate::library::{self, Entry, Listed};
use crate::run::{self, catalog};
use crate::signals::Topic;
use crate::{Caller, Error, Result, Session, clock};

const MAX_OUTPUT_BYTES: usize = 10_000;

/// Secrets are masked throughout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct JobRun {
    /// Unix seconds.
    pub at: i64,
    pub success: bool,
    pub exit_code: Option<i32>,
    pub output: String,
    pub error: Option<String>,
    pub duration_ms: f64,
    /// What auto-correct did about a failure.
    pub correction: Option<Correction>,
}

/// The sole right to run a job.
pub(super) struct Turn {
    _sole: Lock,
    /// Apart from `_sole`, so that looking at a job never costs it a run.
    _shown: Lock,
}

impl Turn {
    pub fn take(home: &Home, id: &str) -> Result<Option<Self>> {
        let Some(sole) = home.try_lock(id)? else { return Ok(None) };
        Ok(Some(Self { _sole: sole, _shown: home.be_present(&format!("{id}-running"))? }))
    }

    pub fn require(home: &Home, id: &str) -> Result<Self> {
        Self::take(home, id)?.ok_or_else(|| Error::conflict(format!("Job {id} is running already.")))
    }
}

pub(super) fn is_running(home: &Home, id: &str) -> bool {
    home.is_present(&format!("{id}-running"))
}

/// The cap, if it serves and still has the script.
pub(super) fn runnable(session: &Session, job: &StoredJob, listed: Listed) -> Result<Entry> {
    catalog::require_serving(session, &listed)?;
    manage::script(&Installed::of(&session.deck, listed.entry.clone())?, Some(&job.spec.script))?;
    Ok(listed.entry)
}

pub fn now(session: &Session, args: JobId) -> Result<JobRun> {
    let job = session.deck.records.read(|db| StoredJob::load(db, &args.id))?;
    let turn = Turn::require(&session.deck.home, &job.spec.id)?;
    // A job's questions would reach the window, where nobody who wrote a shell script expects them.
    let can_ask = crate::ask::can_ask(session);
    perform(&if can_ask { session.clone() } else { session.clone().without_asking() }, &job, turn)
}

pub(super) fn perform(session: &Session, job: &StoredJob, turn: Turn) -> Result<JobRun> {
    let (deck, spec, at, started) = (&session.deck, &job.spec, clock::seconds(), Instant::now());
    let caller = Caller::Job { name: spec.name.clone(), sandbox: spec.sandbox };
    let session = &session.clone().with_caller(caller).with_working_dir(spec.project.clone().map(Into::into));
    deck.announce(Topic::Jobs);

    let entry = current(session, job);
    let (exit_code, mut record) = match &entry {
        Ok(entry) => {
            let (outcome, record) = run::unrecorded(session, entry.clone(), &spec.script, &json!({}));
            (outcome.exit_code, record)
        }
        Err(error) => {
            let record = Record::new(Event::Denial, session, &spec.cap, started);
            (None, Record { tool: spec.script.clone(), error: Some(error.message.clone()), ..record })
        }
    };
    record.output = head(&record.output, MAX_OUTPUT_BYTES);
    record.error = record.error.map(|error| head(&error, MAX_OUTPUT_BYTES));
    let (success, duration_ms) = (record.success, record.duration_ms);
    let (output, error) = (record.output.clone(), record.error.clone());
    let mut run = JobRun { at, success, exit_code, output, error, duration_ms, correction: None };

    let was_refused = record.event == Event::Denial;
    let is_silent =
        success && !was_refused && record.log.is_empty() && matches!(run.output.trim(), "" | "null");
    let is_same_refusal = entry.is_err() && job.last_run.as_ref().is_some_and(|last| last.error == run.error);
    if !spec.recurring || !(is_silent || is_same_refusal) {
        deck.activity.add(record);
    }
    let kept = keep(session, job, |last| *last = Some(run.clone()));
    drop(turn);
    deck.announce(Topic::Jobs);
    kept?;

    if let Some(entry) =
        entry.ok().filter(|_| !success && spec.auto_correct && !session.cancel.is_cancelled())
    {
        run.correction = Some(match was_refused {
            true => Correction::none("It was refused access, which no new script can mend."),
            false => correct::attempt(session, &entry, &spec.script, &run),
        });
        // The job may have run again meanwhile, and a failure still wants its explanation.
        keep(session, job, |last| {
            last.iter_mut()
                .filter(|last| !last.success)
                .for_each(|last| last.correction = run.correction.clone());
        })?;
        deck.announce(Topic::Jobs);
    }
    Ok(run)
}

/// The cap as it is on disk.
fn current(session: &Session, job: &StoredJob) -> Result<Entry> {
    library::refresh(&session.deck)?;
    library::check(&session.deck, &job.listed(session)?.entry.spot)?;
    runnable(session, job, job.listed(session)?)
}

/// Changes only the last run: the job may have been paused or removed since it started.
fn keep(session: &Session, job: &StoredJob, change: impl FnOnce(&mut Option<JobRun>)) -> Result<()> {
    session.deck.records.write(|db| {
        let Some(mut job) = StoredJob::find(db, &job.spec.id)? else { return Ok(()) };
        change(&mut job.last_run);
        job.update(db)
    })
}

fn head(text: &str, most: usize) -> String {
    match text.len() {
        size if size <= most => text.into(),
        size => format!("{}\n[cut: {size} bytes in all]", &text[..text.floor_char_boundary(most)]),
    }
}
