//! `schedule`, for agents. They can list and run the person's jobs; adding and deleting are proposals.

use capdeck_formats::cap::Sandbox;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::run::{self, Turn};
use super::{AddJob, Job, JobSpec, ListJobs, StoredJob, Timing, manage};
use crate::proposals::{Proposal, Reject, Status, drafts, jobs};
use crate::tools::{BuiltIn, Hint, json, schema};
use crate::{Error, Result, Session};

const MODE: &str = "bash";
const DEFAULT_PORTS: &str = "80,443";

pub const TOOLS: &[BuiltIn] = &[BuiltIn {
    name: "schedule",
    description: "Run a cap's script on a timetable. Creating or deleting a job is a proposal that the person decides.",
    hint: Hint::Unknown,
    schema: schema::<Schedule>,
    call: |session, args| {
        json(session, args, schedule).map_err(|error| Error { message: format!("Error: {error}"), ..error })
    },
}];

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    List,
    Delete,
    Run,
}

#[derive(Deserialize, JsonSchema)]
struct Schedule {
    action: Action,
    /// For delete and run
    id: Option<String>,
    name: Option<String>,
    cap_name: Option<String>,
    /// By default the cap's first handler
    script_name: Option<String>,
    /// Five fields, in local time
    cron: Option<String>,
    /// Wins over cron
    interval_seconds: Option<u32>,
    enabled: Option<bool>,
    recurring: Option<bool>,
    auto_correct: Option<bool>,
    /// strict, standard or none
    sandbox: Option<String>,
    /// Why, for the person who reviews it
    reason: Option<String>,
    #[schemars(skip)]
    mode: Option<String>,
    #[schemars(skip)]
    allowed_ports: Option<String>,
}

fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

fn only_scripts() -> Error {
    Error::denied(
        "Only a cap's script can be a job: a prompt would start an unconfined agent or shell. Save the work with save_cap, then give cap_name and script_name.",
    )
}

fn schedule(session: &Session, args: Schedule) -> Result<Value> {
    match (args.action, given(args.id.clone())) {
        (Action::Create, _) => create(session, args),
        (Action::List, _) => list(session),
        (Action::Delete, Some(id)) => delete(session, &id, args.reason),
        (Action::Run, Some(id)) => start(session, &id),
        (Action::Run, None) if args.cap_name.is_none() => Err(only_scripts()),
        (_, None) => Err(Error::invalid(
            "Give the `id` of a job; action \"list\" shows them. To run a script once, use execute_cap.",
        )),
    }
}

fn create(session: &Session, args: Schedule) -> Result<Value> {
    let is_script = given(args.mode).is_none_or(|mode| mode == MODE);
    let cap = given(args.cap_name).filter(|_| is_script).ok_or_else(only_scripts)?;
    let interval = args.interval_seconds.filter(|seconds| *seconds > 0).map(Timing::IntervalSeconds);
    let timing = interval.or(given(args.cron).map(Timing::Cron));
    let sandbox = given(args.sandbox).map(|word| serde_json::from_value::<Sandbox>(word.into()));
    let entry = drafts::find(session, &manage::qualified(&cap))?.entry;
    let request = AddJob {
        cap,
        script: args.script_name,
        timing: timing.ok_or_else(|| Error::invalid("Give `cron` or `interval_seconds`."))?,
        name: args.name,
        enabled: args.enabled,
        recurring: args.recurring,
        auto_correct: args.auto_correct,
        sandbox: sandbox.transpose().map_err(|_| Error::invalid("`sandbox` is strict, standard or none."))?,
        project: session.project().map(|project| project.to_string_lossy().into_owned()),
    };
    let spec = manage::specify(session, &entry, request)?;
    let proposal = jobs::propose_adding(session, &entry, spec.clone(), args.reason)?;
    let mut answer = decided(describe(&spec), &proposal, "created");
    if let Some(ports) = given(args.allowed_ports).filter(|ports| ports != DEFAULT_PORTS) {
        answer["allowed_ports"] = ports.into();
        answer["warnings"] =
            json!(["allowed_ports has no effect: a job reaches the hosts that the person granted its cap."]);
    }
    Ok(answer)
}

fn list(session: &Session) -> Result<Value> {
    let listed = |job: Job| {
        let mut fields = describe(&job.spec);
        let time = |seconds| jiff::Timestamp::from_second(seconds).ok().map(|time| time.to_string());
        fields["next_run"] = json!(job.next_run.and_then(time));
        if let Some(last) = job.last_run {
            fields["last_run"] = json!(time(last.at));
            fields["last_result"] = json!(last);
        }
        fields
    };
    let jobs: Vec<Value> = session.jobs(ListJobs::default())?.into_iter().map(listed).collect();
    let waiting = jobs::waiting(session)?.into_iter();
    let pending: Vec<Value> =
        waiting.map(|(proposal, spec)| decided(describe(&spec), &proposal, "")).collect();
    Ok(json!({ "count": jobs.len(), "jobs": jobs, "pending": pending }))
}

fn delete(session: &Session, id: &str, reason: Option<String>) -> Result<Value> {
    if let Some(proposal) = awaited(session, id)? {
        session.reject_proposal(Reject { id: proposal, note: Some("Withdrawn.".into()) })?;
        return Ok(json!({ "id": id, "status": "deleted" }));
    }
    let proposal = jobs::propose_deleting(session, visible(session, id)?, reason)?;
    Ok(decided(json!({ "id": id }), &proposal, "deleted"))
}

fn start(session: &Session, id: &str) -> Result<Value> {
    if let Some(proposal) = awaited(session, id)? {
        return Err(Error::denied(format!(
            "Job {id} cannot run until the person accepts proposal {proposal}."
        )));
    }
    let job = visible(session, id)?;
    if !job.spec.enabled {
        let advice = crate::ask::advice(session, &format!("capdeck job resume {id}"));
        return Err(Error::denied(format!("Job {id} is paused. {advice}")));
    }
    let turn = Turn::require(&session.deck.home, &job.spec.id)?;
    // It outlives this call, and has nothing that this connection was lent.
    let own = session.deck.session(session.caller.clone(), None).without_asking();
    std::thread::spawn(move || run::perform(&own, &job, turn));
    Ok(json!({ "status": "running", "id": id, "mode": MODE }))
}

/// The proposal that would create this job.
fn awaited(session: &Session, id: &str) -> Result<Option<i64>> {
    Ok(jobs::waiting(session)?.into_iter().find(|(_, spec)| spec.id == id).map(|(proposal, _)| proposal.id))
}

fn visible(session: &Session, id: &str) -> Result<StoredJob> {
    let is_listed = session.jobs(ListJobs::default())?.iter().any(|job| job.spec.id == id);
    let job = session.deck.records.read(|db| StoredJob::find(db, id))?.filter(|_| is_listed);
    job.ok_or_else(|| Error::not_found(format!("There is no job {id}. Action \"list\" shows them.")))
}

fn decided(mut answer: Value, proposal: &Proposal, done: &str) -> Value {
    answer["status"] = if proposal.status == Status::Pending { "pending" } else { done }.into();
    answer["proposal_id"] = proposal.id.into();
    answer
}

/// In YesMem's shape, whose fields for agent jobs stay empty.
fn describe(spec: &JobSpec) -> Value {
    let (cron, interval) = match &spec.timing {
        Timing::Cron(pattern) => (pattern.as_str(), None),
        Timing::IntervalSeconds(seconds) => ("", Some(seconds)),
    };
    json!({
        "id": spec.id, "name": spec.name, "cron": cron, "interval_seconds": interval, "mode": MODE,
        "cap_name": spec.cap, "script_name": spec.script, "enabled": spec.enabled, "recurring": spec.recurring,
        "auto_correct": spec.auto_correct, "sandbox": spec.sandbox.unwrap_or(Sandbox::Standard),
        "allowed_ports": DEFAULT_PORTS, "prompt": "", "backend": "", "model": "",
    })
}
