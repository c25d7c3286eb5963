//! Adding, listing, pausing and removing jobs.

use capdeck_formats::cap::{Cap, Sandbox, Script, ScriptKind, ScriptRuntime};
use capdeck_formats::slug;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::timing::Now;
use super::{Job, JobSpec, StoredJob, Timing, run};
use crate::caps::Installed;
use crate::library::{self, Entry, change, roots};
use crate::signals::Topic;
use crate::{Error, Result, Session};

const MAX_NAME_CHARS: usize = 80;
const PREVIEWED_RUNS: usize = 3;

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AddJob {
    /// The cap's name or path.
    pub cap: String,
    /// By default its first handler, else its first script; bash comes before JavaScript.
    pub script: Option<String>,
    pub timing: Timing,
    /// By default the script's.
    pub name: Option<String>,
    pub enabled: Option<bool>,
    pub recurring: Option<bool>,
    pub auto_correct: Option<bool>,
    pub sandbox: Option<Sandbox>,
    pub project: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListJobs {
    /// Only this cap's, by name or path.
    pub cap: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct JobId {
    pub id: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct PauseJob {
    pub id: String,
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Timetable {
    pub schedule: String,
    /// Unix seconds.
    pub runs: Vec<i64>,
}

/// A name or path as `library::find` takes it, with no skill of that name in the way.
pub(super) fn qualified(cap: &str) -> String {
    if cap.starts_with('/') || library::split_kind(cap).0.is_some() {
        cap.into()
    } else {
        format!("cap:{cap}")
    }
}

/// The script that a job would run, if it can run without arguments.
pub(super) fn script<'c>(installed: &'c Installed, name: Option<&str>) -> Result<&'c Script> {
    let Cap { scripts, .. } = installed.cap();
    let preferred = scripts
        .iter()
        .min_by_key(|script| (script.runtime != ScriptRuntime::Bash, script.kind != ScriptKind::Handler));
    let script =
        installed.script(name.filter(|name| !name.is_empty()).or(preferred.map(|script| &*script.name)))?;
    match script.schema.as_ref().and_then(|schema| schema["required"][0].as_str()) {
        Some(needed) => Err(Error::invalid(format!(
            "{} needs the argument `{needed}`, and a job passes none. Add a `kind: handler` script that calls it.",
            script.name
        ))),
        None => Ok(script),
    }
}

/// Checks a request against the cap, and gives the job its id.
pub(super) fn specify(session: &Session, entry: &Entry, args: AddJob) -> Result<JobSpec> {
    args.timing.check()?;
    let installed = Installed::of(&session.deck, entry.clone())?;
    let script = script(&installed, args.script.as_deref())?.name.clone();
    let name = args.name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| script.clone());
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "A job's name is one line of at most {MAX_NAME_CHARS} characters."
        )));
    }
    let project = args.project.map(|folder| {
        let there = session.clone().with_working_dir(Some(folder.clone().into()));
        there.project().filter(|path| path.is_dir()).map(|path| path.to_string_lossy().into_owned()).ok_or_else(|| {
            Error::invalid(format!(
                "{folder} cannot be a project. Choose a folder that exists, and that is not your home or Capdeck's."
            ))
        })
    });
    Ok(JobSpec {
        id: format!("sched-{}-{:08}", slug::slug(&name), ulid::Ulid::generate().random() % 100_000_000),
        name,
        cap: entry.name.clone(),
        script,
        timing: args.timing,
        enabled: args.enabled.unwrap_or(true),
        recurring: args.recurring.unwrap_or(true),
        auto_correct: args.auto_correct.unwrap_or(true),
        sandbox: args.sandbox,
        project: project.transpose()?,
    })
}

pub fn add(session: &Session, args: AddJob) -> Result<Job> {
    // A removal in between would leave the job to the cap's next namesake.
    let _lock = session.deck.home.lock(change::LOCK)?;
    let entry = library::find(session, &qualified(&args.cap))?.entry;
    let job = StoredJob::new(specify(session, &entry, args)?, entry.spot, session.caller.label());
    session.deck.records.write(|db| job.insert(db))?;
    Ok(changed(session, job))
}

pub fn list(session: &Session, args: ListJobs) -> Result<Vec<Job>> {
    library::refresh(&session.deck)?;
    let only = args.cap.map(|cap| library::find(session, &qualified(&cap))).transpose()?;
    let only = only.map(|found| found.entry.id);
    let jobs =
        session.deck.records.read(|db| StoredJob::select(db, "?1 IS NULL OR capability = ?1", [only]))?;
    let roots = roots::visible(session)?;
    let is_visible =
        |job: &StoredJob| session.caller.is_person() || roots.iter().any(|root| root.holds(&job.spot));
    Ok(jobs.into_iter().filter(is_visible).map(|job| shown(session, job)).collect())
}

pub fn remove(session: &Session, args: JobId) -> Result<Job> {
    let job = session.deck.records.write(|db| {
        let job = StoredJob::load(db, &args.id)?;
        StoredJob::delete(db, &args.id).map(|()| job)
    })?;
    Ok(changed(session, job))
}

pub fn pause(session: &Session, args: PauseJob) -> Result<Job> {
    let job = session.deck.records.write(|db| {
        let mut job = StoredJob::load(db, &args.id)?;
        job.spec.enabled = !args.paused;
        job.update(db).map(|()| job)
    })?;
    Ok(changed(session, job))
}

pub fn preview(_: &Session, timing: Timing) -> Result<Timetable> {
    timing.check()?;
    let now = Now::system();
    let first = timing.next(timing.first_mark(&now), &now);
    let runs = std::iter::successors(first, |&ms| timing.next(Some(ms), &Now { ms, ..now.clone() }));
    Ok(Timetable {
        schedule: timing.describe(),
        runs: runs.take(PREVIEWED_RUNS).map(|ms| ms / 1000).collect(),
    })
}

fn changed(session: &Session, job: StoredJob) -> Job {
    session.deck.announce(Topic::Jobs);
    shown(session, job)
}

fn shown(session: &Session, job: StoredJob) -> Job {
    let home = &session.deck.home;
    let listed = job.listed(session);
    let spot = listed.as_ref().map_or(&job.spot, |listed| &listed.entry.spot);
    Job {
        schedule: job.spec.timing.describe(),
        path: spot.path(home).to_string_lossy().into_owned(),
        next_run: job.next(&Now::system()).map(|ms| ms / 1000),
        running: run::is_running(home, &job.spec.id),
        problem: listed
            .and_then(|listed| run::runnable(session, &job, listed))
            .err()
            .map(|error| error.message),
        created_by: job.created_by,
        last_run: job.last_run,
        spec: job.spec,
    }
}
