//! All that differs between runtimes: the program that serves the worker protocol, and how it is shared.

use crate::runner::Runner;
use crate::sandbox::Program;
use crate::{RunError, Runtime, WorkerSpec, cap, lua};

impl Runtime {
    pub(crate) fn program(self, runner: &Runner, spec: &WorkerSpec) -> Result<Program, RunError> {
        match self {
            Self::Node => runner.node()?.worker(spec),
            Self::Cap => cap::program(runner),
            Self::Lua => lua::program(runner),
        }
    }

    /// How many calls one worker serves at once. Further calls get further workers.
    pub(crate) fn calls_at_once(self) -> usize {
        match self {
            Self::Node => 256,
            Self::Cap | Self::Lua => 1,
        }
    }

    /// Calls past this many workers wait their turn. A Lua plugin counts on having one set of globals.
    pub(crate) fn most_workers(self) -> usize {
        if self == Self::Lua { 1 } else { 16 }
    }
}
