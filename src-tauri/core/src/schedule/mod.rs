//! Jobs: a cap's script on a timetable, and the attempt to mend it when it fails.

mod correct;
mod job;
mod limits;
mod manage;
mod run;
mod scheduler;
mod timing;
mod tool;

pub use correct::Correction;
pub(crate) use job::StoredJob;
pub use job::{Job, JobSpec};
pub use manage::{AddJob, JobId, ListJobs, PauseJob, Timetable};
pub use run::JobRun;
pub use scheduler::{Host, Scheduler, SchedulerStatus};
pub use timing::Timing;
pub(crate) use tool::TOOLS;

use crate::commands::Nothing;

commands! {
    /// Oldest first.
    jobs(ListJobs) -> Vec<Job> = manage::list, Anyone;
    add_job(AddJob) -> Job = manage::add, Person;
    remove_job(JobId) -> Job = manage::remove, Person;
    pause_job(PauseJob) -> Job = manage::pause, Person;
    /// Waits for the run and for its auto-correct. The timetable does not move.
    run_job(JobId) -> JobRun = run::now, Person;
    /// A timing in words, with its next few runs.
    preview_timing(Timing) -> Timetable = manage::preview, Anyone;
    scheduler_status(Nothing) -> SchedulerStatus = scheduler::status, Anyone;
}
