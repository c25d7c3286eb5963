//! All that differs between runtimes: the program that serves the worker protocol, and how it is shared.

use crate::runner::Runner;
use crate::sandbox::Program;
use crate::{RunError, Runtime, WorkerSpec};

impl Runtime {
    pub(crate) fn program(self, runner: &Runner, spec: &WorkerSpec) -> Result<Program, RunError> {
        match self {
            Self::Node => runner.node()?.worker(spec),
            Self::QuickJs | Self::Bash => Err(RunError::Start(format!("this build has no {self:?} worker"))),
        }
    }

    /// How many calls one worker serves at once. Further calls get further workers.
    pub(crate) fn calls_at_once(self) -> usize {
        match self {
            Self::Node => 256,
            Self::QuickJs | Self::Bash => 1,
        }
    }
}
