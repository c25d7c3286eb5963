//! The worker for caps: JavaScript in QuickJS, and bash. It knows a script only by what a call brings.

mod bash;
mod files;
mod javascript;
mod operation;
mod relay;
pub(crate) mod worker;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::relay::{is_inside_cap, request_from_helper};
use crate::inside::{Failure, MAX_OUTPUT_BYTES, over_limit};
use crate::sandbox::Program;
use crate::{RunError, Runner, helper, programs};

/// The `args` of a call to this worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub cap: String,
    pub language: Language,
    pub body: String,
    /// The line of CAP.md on which the body starts.
    pub line: usize,
    pub args: Value,
    pub schema: Value,
    /// Bash's `set -e`.
    pub stop_on_error: bool,
    /// The cap's tools, which JavaScript calls as functions.
    pub siblings: Vec<String>,
    /// The host's methods that JavaScript calls as `mcp__capdeck__<name>`.
    pub services: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Language {
    JavaScript,
    Bash,
}

pub(crate) fn program(runner: &Runner) -> Result<Program, RunError> {
    let mut program = Program::new(fs_err::canonicalize(&runner.setup.helper)?);
    program.args.push(helper::CAP.into());
    program.env.insert(relay::PROGRAM_VARIABLE.into(), program.path.to_string_lossy().into());
    // Few scripts run node, so it is not worth starting a login shell to look for it.
    if programs::find_in("node", std::env::var_os("PATH")).is_some()
        && let Ok(node) = runner.node()
    {
        node.offer_to(&mut program);
    }
    Ok(program)
}
