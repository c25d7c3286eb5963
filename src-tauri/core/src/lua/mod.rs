//! Lua plugins: reading their tables, their slash commands, and their tools' permissions.

mod commands;
mod improve;
pub(crate) mod permission;
mod services;
pub(crate) mod table;

use std::sync::Arc;
use std::time::Duration;

use capdeck_formats::lua::Plugin;
use capdeck_runner::Runtime;
use capdeck_runner::lua::Request;
pub use commands::{CommandLine, Completion, SlashCommand};
pub use improve::SelfImprovement;
pub(crate) use improve::{TOOLS, hides_skill, hides_tool};
pub use permission::PermissionRule;
use serde_json::{Value, json};
pub(crate) use services::serve;

use crate::commands::Nothing;
use crate::config::Config;
use crate::run::Code;
use crate::run::host::CallHost;
use crate::run::launch::{self, Launch, Plan, Profile};
use crate::{Error, Outcome, Result};

commands! {
    slash_commands(Nothing) -> Vec<SlashCommand> = commands::list, Anyone;
    /// What can follow: commands while the first word is typed, then the plugin's own suggestions.
    complete_command(CommandLine) -> Vec<Completion> = commands::complete, Anyone;
    /// Like `run`, every failure comes back as an outcome.
    run_command(CommandLine) -> Outcome = commands::run, Anyone;
    self_improvement(Nothing) -> SelfImprovement = improve::setting, Person;
    set_self_improvement(SelfImprovement) -> SelfImprovement = improve::set, Person;
}

impl Code {
    pub(crate) fn lua(&self) -> Option<&Plugin> {
        self.parsed.definition.lua.as_ref()
    }
}

/// `tool` is a tool, which must have its permission; a `/command`; or empty, to get only a worker.
pub(crate) fn plan(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<Plan> {
    let request = match tool.chars().next() {
        None => Request::Describe,
        Some('/') => Request::Command {
            input: args["input"].as_str().unwrap_or_default().into(),
            args: crate::commands::arguments(args["args"].clone())?,
        },
        Some(_) => Request::Tool {
            allow_outside_workspace: permission::require(host, tool, args)?,
            name: tool.into(),
            args: args.clone(),
        },
    };
    let seconds = Config::load(&host.session.deck.home)?.run.timeout_seconds;
    Ok(Plan {
        runtime: Runtime::Lua,
        profile: Profile::Standard,
        args: json!(request),
        timeout: Duration::from_secs(seconds.into()),
    })
}

/// A plugin's worker, for what is not a run: hooks, completions and permission targets.
pub(crate) struct Line {
    pub host: Arc<CallHost>,
    launch: Launch,
}

impl Line {
    pub fn to(host: Arc<CallHost>) -> Result<Self> {
        Ok(Self { launch: launch::prepare(&host, "", &Value::Null)?, host })
    }

    pub fn ask(&self, request: &Request, timeout: Duration) -> Result<Value> {
        let answer = self.launch.consult(&self.host, json!(request), timeout)?;
        value_of(answer).map_err(|cause| Error::new(THREW, self.host.mask.text(&cause)))
    }
}

/// The code of an error that the plugin raised itself.
pub(crate) const THREW: &str = "PLUGIN_FAILED";

fn value_of(mut answer: Value) -> Result<Value, String> {
    match answer["error"].as_str() {
        Some(error) => Err(error.into()),
        None => Ok(answer.get_mut("value").map(Value::take).unwrap_or_default()),
    }
}
