//! Why a run could not finish. Each text is a whole message, with a next step.

use std::time::Duration;

use crate::limits::{MEMORY_BYTES, MIB, OUTPUT_BYTES, PROCESSES};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    #[error("This system cannot confine the code, so it was not run: {0}")]
    Unenforceable(String),

    #[error("The call was cancelled.")]
    Cancelled,

    #[error("{program} is needed to run this, but was not found. {fix}")]
    MissingRuntime { program: &'static str, fix: &'static str },

    #[error("The code crashed ({how}). The next call starts it afresh; if it crashes again, fix it or tell its author.{}", last_words(.printed))]
    Crashed { how: String, printed: String },

    #[error("The call timed out: it passed its time limit of {} s and was stopped. Give it less to do at once.", .0.as_secs_f64())]
    TimeLimit(Duration),

    #[error("The code passed its memory limit of {} MiB and was stopped. Give it less to do at once.", MEMORY_BYTES / MIB)]
    MemoryLimit,

    #[error("The result passed the output limit of {} MiB. Ask for less, or have it written to a file.", OUTPUT_BYTES / MIB)]
    OutputLimit,

    #[error(
        "The code passed its process limit of {PROCESSES} and was stopped. Have it start fewer programs at once."
    )]
    ProcessLimit,

    /// Only from a test load: in a call, this is the plugin's own failure.
    #[error("{0}")]
    Load(String),

    #[error("npm could not install the dependencies. Check the network and package.json, then run it again.{}", last_words(.0))]
    Install(String),

    #[error("The code could not be started: {0}. `capdeck doctor` checks this system.")]
    Start(String),
}

impl From<std::io::Error> for RunError {
    fn from(error: std::io::Error) -> Self {
        Self::Start(error.to_string())
    }
}

fn last_words(printed: &str) -> String {
    if printed.is_empty() { String::new() } else { format!(" It printed:\n{printed}") }
}
