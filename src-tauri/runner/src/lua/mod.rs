//! The worker for Lua plugins: one plugin, in one Lua state that lasts between calls.

mod data;
mod http;
mod native;
pub(crate) mod worker;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sandbox::Program;
use crate::{RunError, Runner, helper};

/// The `args` of a call to this worker. Any of them may be answered with `{success: false, error}`.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Request {
    /// Answered with `{value}`: the plugin's table without its functions.
    Describe,
    /// Answered with an `Outcome`.
    Command { input: String, args: Vec<String> },
    /// Answered with an `Outcome`.
    Tool { name: String, args: Value, allow_outside_workspace: bool },
    /// Answered with `{value}`: what the tool's `permission_target` says.
    Target { name: String, args: Value },
    /// Answered with `{value}`: a list of `{text, value}`.
    Complete { args: Vec<String> },
    /// Answered with `{value}`: `fields` of the context, as the hook left them.
    Hook { stage: String, position: usize, ctx: Value, fields: Vec<String> },
}

/// The host's answer to [`SOURCE`], which a worker asks for once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// The name that errors give it.
    pub file: String,
    pub text: String,
}

pub const SOURCE: &str = "lua.source";

pub(crate) fn program(runner: &Runner) -> Result<Program, RunError> {
    let mut program = Program::new(fs_err::canonicalize(&runner.setup.helper)?);
    program.args.push(helper::LUA.into());
    Ok(program)
}
