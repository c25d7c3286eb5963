//! A job as it is proposed, stored and shown.

use capdeck_formats::cap::Sandbox;
use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::timing::Now;
use super::{JobRun, Timing};
use crate::database::{Json, Query};
use crate::library::{self, Id, Listed, Spot};
use crate::{Error, Result, Session};

/// All that the person decides about a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct JobSpec {
    pub id: String,
    pub name: String,
    pub cap: String,
    pub script: String,
    pub timing: Timing,
    /// False while paused.
    pub enabled: bool,
    /// False removes it at its first timed run.
    pub recurring: bool,
    pub auto_correct: bool,
    /// For a script that names none of its own.
    pub sandbox: Option<Sandbox>,
    /// The folder that the cap's `project` grants stand for.
    pub project: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Job {
    #[serde(flatten)]
    pub spec: JobSpec,
    /// The timing in words.
    pub schedule: String,
    /// The cap's path.
    pub path: String,
    pub created_by: String,
    /// Unix seconds; `null` while paused.
    pub next_run: Option<i64>,
    pub last_run: Option<JobRun>,
    pub running: bool,
    /// Why it cannot run as things are.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredJob {
    pub spec: JobSpec,
    pub spot: Spot,
    pub created_by: String,
    /// Unix milliseconds of the last timed start.
    pub mark: Option<i64>,
    pub last_run: Option<JobRun>,
}

impl JobSpec {
    /// One sentence that leaves out nothing a reviewer needs.
    pub fn describe(&self) -> String {
        let mut parts = vec![format!("Job \"{}\" runs {} of {}", self.name, self.script, self.cap)];
        parts.push(self.timing.describe());
        parts.extend((!self.recurring).then(|| "Only once".into()));
        parts.extend((!self.enabled).then(|| "Paused".into()));
        parts.extend(self.project.iter().map(|project| format!("Its project is {project}")));
        parts.extend(self.sandbox.map(|sandbox| format!("Its sandbox is {}", serde_json::json!(sandbox))));
        parts.push(format!("Auto-correct is {}.", if self.auto_correct { "on" } else { "off" }));
        parts.join(". ")
    }
}

impl StoredJob {
    pub fn new(spec: JobSpec, spot: Spot, created_by: String) -> Self {
        Self { mark: spec.timing.first_mark(&Now::system()), spec, spot, created_by, last_run: None }
    }

    pub fn capability(&self) -> Id {
        self.spot.id(&self.spec.cap)
    }

    /// Leaves out the jobs of caps in the trash.
    pub(super) fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        let sql = format!("SELECT capability, job FROM jobs WHERE {condition} ORDER BY rowid");
        let rows: Vec<(Id, Json<Self>)> = db.all(&sql, params, |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows
            .into_iter()
            .filter(|(owner, job)| *owner == job.0.capability())
            .map(|(_, job)| job.0)
            .collect())
    }

    pub fn find(db: &Connection, id: &str) -> Result<Option<Self>> {
        Ok(Self::select(db, "id = ?", [id])?.pop())
    }

    pub(super) fn load(db: &Connection, id: &str) -> Result<Self> {
        let missing = || Error::not_found(format!("There is no job {id}. `capdeck job list` shows them."));
        Self::find(db, id)?.ok_or_else(missing)
    }

    pub fn insert(&self, db: &Connection) -> Result<()> {
        db.run("INSERT INTO jobs VALUES (?, ?, ?)", (&self.spec.id, self.capability(), Json(self))).map(drop)
    }

    pub(super) fn update(&self, db: &Connection) -> Result<()> {
        db.run("UPDATE jobs SET job = ? WHERE id = ?", (Json(self), &self.spec.id)).map(drop)
    }

    pub fn delete(db: &Connection, id: &str) -> Result<()> {
        db.run("DELETE FROM jobs WHERE id = ?", [id]).map(drop)
    }

    pub(super) fn next(&self, now: &Now) -> Option<i64> {
        self.spec.timing.next(self.mark, now).filter(|_| self.spec.enabled)
    }

    /// Its own cap, never a namesake, as the index last saw it.
    pub(super) fn listed(&self, session: &Session) -> Result<Listed> {
        // Looking from the cap's own folder finds a project's cap too.
        let beside = session.clone().with_working_dir(
            Some(self.spot.root.clone().into()).filter(|root: &std::path::PathBuf| root.is_absolute()),
        );
        let id = self.capability();
        let found = library::listed(&beside, "id = ?", [&id])?;
        found.into_iter().find(|one| one.entry.id == id && !one.entry.duplicate).ok_or_else(|| {
            Error::not_found(format!("The cap {} is gone. Put it back, or remove this job.", self.spec.cap))
        })
    }
}
