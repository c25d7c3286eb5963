//! Jobs, and the scheduler that runs them while no window is open.

use std::process::ExitCode;

use capdeck_core::commands::Nothing;
use capdeck_core::formats::cap::Sandbox;
use capdeck_core::schedule::{AddJob, Host, Job, JobId, JobRun, ListJobs, PauseJob, Scheduler, Timing};
use capdeck_core::{Result, Session};
use clap::{ArgGroup, Args, Subcommand};

use crate::output::{BAD, BOLD, DIM, GOOD, Output, Text, WARN, excerpt, local_time, to_stderr};

#[derive(Subcommand)]
pub enum Command {
    /// Run a cap's script on a timetable
    Add(Add),
    /// List jobs, with their next run and last result
    List,
    /// Delete a job
    Remove { id: String },
    /// Run a job now, and wait for it and its auto-correct
    Run { id: String },
    /// Stop a job from firing
    Pause { id: String },
    /// Let a paused job fire again
    Resume { id: String },
}

#[derive(Args)]
#[command(group = ArgGroup::new("timing").required(true))]
pub struct Add {
    /// The cap
    #[arg(value_name = "NAME")]
    cap: String,
    /// By default the cap's first handler
    #[arg(long)]
    script: Option<String>,
    /// Minute, hour, day, month and weekday in local time, such as "30 9 * * 1-5"
    #[arg(long, group = "timing")]
    cron: Option<String>,
    /// Run at once, then this long after each start
    #[arg(long, group = "timing", value_name = "SECONDS")]
    every: Option<u32>,
    /// What to call the job
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Remove the job at its first timed run
    #[arg(long)]
    once: bool,
    /// Do not ask the model for a fix when it fails
    #[arg(long)]
    no_auto_correct: bool,
    /// strict, standard or none, for a script that names no sandbox
    #[arg(long, value_parser = |word: &str| serde_json::from_value::<Sandbox>(word.into()))]
    sandbox: Option<Sandbox>,
    /// The folder that the cap's `project` grants stand for
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        let jobs = match self {
            Self::Run { id } => {
                let run = session.run_job(JobId { id })?;
                return output.report(&run, run.success, result);
            }
            Self::Remove { id } => {
                let removed = session.remove_job(JobId { id })?;
                return output
                    .print(&removed, |job, text| text.line(format_args!("Removed {}.", job.spec.id)));
            }
            Self::List => {
                let jobs = session.jobs(ListJobs::default())?;
                output.print(&jobs, |jobs, text| {
                    jobs.iter().for_each(|job| describe(job, text));
                    if jobs.is_empty() {
                        text.styled_line(
                            DIM,
                            "No jobs. Add one: capdeck job add CAP --script NAME --every 3600",
                        );
                    }
                })?;
                jobs
            }
            Self::Add(add) => one(session.add_job(add.into())?, output)?,
            Self::Pause { id } => one(session.pause_job(PauseJob { id, paused: true })?, output)?,
            Self::Resume { id } => one(session.pause_job(PauseJob { id, paused: false })?, output)?,
        };
        let status = session.scheduler_status(Nothing {})?;
        if !output.json && !status.window && !status.background && jobs.iter().any(|job| job.spec.enabled) {
            to_stderr(|text| {
                text.styled_line(
                    WARN,
                    "Nothing is running jobs. Open the window, or start: capdeck scheduler",
                )
            });
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl From<Add> for AddJob {
    fn from(add: Add) -> Self {
        Self {
            cap: add.cap,
            script: add.script,
            timing: add.cron.map_or(Timing::IntervalSeconds(add.every.unwrap_or_default()), Timing::Cron),
            name: add.label,
            enabled: None,
            recurring: Some(!add.once),
            auto_correct: Some(!add.no_auto_correct),
            sandbox: add.sandbox,
            project: add.project,
        }
    }
}

/// Runs until a signal ends it; every start is on disk by then.
pub fn scheduler(session: &Session, output: Output) -> Result<ExitCode> {
    let _scheduler = Scheduler::start(&session.deck, Host::Background)?;
    let jobs = session.jobs(ListJobs::default())?.len();
    output.print(&serde_json::json!({ "status": "running", "jobs": jobs }), |_, text| {
        text.line(format_args!(
            "Running jobs ({jobs} so far) until you stop this. `capdeck job list` shows results."
        ));
    })?;
    loop {
        std::thread::park();
    }
}

fn one(job: Job, output: Output) -> Result<Vec<Job>> {
    output.print(&job, describe)?;
    Ok(vec![job])
}

fn describe(job: &Job, text: &mut Text) {
    let spec = &job.spec;
    text.put(BOLD, &spec.id).line(format_args!("  {} of {}", spec.script, spec.cap));
    let next = job.next_run.map_or("paused".into(), |at| format!("next {}", local_time(at)));
    let running = if job.running { ", running now" } else { "" };
    text.line(format_args!(
        "  {}{}; {next}{running}",
        job.schedule,
        if spec.recurring { "" } else { ", once" }
    ));
    job.problem.iter().for_each(|problem| text.styled_line(BAD, format_args!("  {problem}")));
    if let Some(last) = &job.last_run {
        let (style, word) = if last.success { (GOOD, "succeeded") } else { (BAD, "failed") };
        let detail = excerpt(last.error.as_ref().unwrap_or(&last.output), 100);
        text.put(style, format_args!("  {word}"))
            .styled_line(DIM, format_args!(" {}  {detail}", local_time(last.at)));
        last.correction.iter().for_each(|done| {
            text.styled_line(WARN, format_args!("  Auto-correct: {}", excerpt(&done.message, 300)))
        });
    }
}

fn result(run: &JobRun, text: &mut Text) {
    run.output.lines().for_each(|line| text.line(line));
    run.error.iter().for_each(|error| text.styled_line(BAD, error));
    if let Some(correction) = &run.correction {
        text.styled_line(WARN, format_args!("Auto-correct: {}", correction.message));
        correction
            .proposal
            .iter()
            .for_each(|id| text.line(format_args!("Review it: capdeck proposal show {id}")));
    }
}
