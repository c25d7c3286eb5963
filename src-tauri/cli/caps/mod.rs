//! Caps' tables, blobs, JSON and the model. The same commands serve the person and, inside a run, a script.

mod json;
pub mod projects;
mod tables;

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use capdeck_core::{Error, Result, Session};
use capdeck_runner::cap::{is_inside_cap, request_from_helper};
use clap::{Parser, Subcommand};
use serde_json::{Value, json};

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Tables(tables::Command),
    /// Filter JSON from standard input, as jq does
    Json(json::Json),
    /// Ask the model in Settings one question
    LlmComplete {
        /// {"system": …, "prompt": …}; by default, standard input
        #[arg(value_name = "JSON")]
        request: Option<String>,
    },
}

/// The commands that a cap's script has.
#[derive(Parser)]
#[command(name = "capdeck")]
struct Standalone {
    /// Print one JSON value, errors included
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// Where a command is carried out.
#[derive(Clone, Copy)]
pub enum Core<'a> {
    Here(&'a Session),
    /// In the process that runs the cap, as that cap.
    BehindSandbox,
}

/// Serves a script's commands, and `json`, without opening a home. `None` leaves the command to `main`.
pub fn standalone_main() -> Option<ExitCode> {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    if !is_inside_cap() && args.get(1).is_none_or(|command| command != "json") {
        return None;
    }
    match Path::new(args.first()?).file_name().and_then(|name| name.to_str()) {
        Some("store") => args.insert(1, "store".into()),
        Some("blob_put") => args.insert(1, "cap-blob-put".into()),
        Some("blob_get") => args.insert(1, "cap-blob-get".into()),
        Some("llm") => {
            let word = |index: usize| args.get(index).map(|word| word.to_string_lossy());
            let request = json!({ "system": word(2), "prompt": word(3) }).to_string();
            args = vec!["llm".into(), "llm-complete".into(), request.into()];
        }
        _ => {}
    }
    let cli = match Standalone::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) if is_inside_cap() => error.exit(),
        Err(_) => return None,
    };
    let output = Output { json: cli.json };
    Some(cli.command.run(Core::BehindSandbox, output).unwrap_or_else(|error| {
        output.error(&error);
        ExitCode::FAILURE
    }))
}

impl Command {
    pub fn run(self, core: Core, output: Output) -> Result<ExitCode> {
        match self {
            Self::Tables(command) => command.run(core, output),
            Self::Json(filter) => filter.run().map(ExitCode::from).map_err(Error::invalid),
            Self::LlmComplete { request } => print_line(&core.call("llm_complete", json_argument(request)?)?),
        }
    }
}

impl Core<'_> {
    fn call(self, command: &str, args: Value) -> Result<Value> {
        match self {
            Self::Here(session) => Ok(serde_json::from_str(&session.dispatch(command, args)?)?),
            Self::BehindSandbox => request_from_helper(command, args).map_err(Error::invalid),
        }
    }
}

/// Scripts parse these answers, so they are JSON with or without `--json`.
fn print_line(value: &Value) -> Result<ExitCode> {
    Output { json: true }.print(value, |_, _| {})
}

/// The argument or, without one, standard input, which has no limit of 128 KiB.
fn json_argument(argument: Option<String>) -> Result<Value> {
    let text = match argument.filter(|argument| argument != "-") {
        Some(text) => text,
        None => {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes)?;
            capdeck_core::formats::text::decode(&bytes)
                .map_err(|problem| Error::invalid(problem.in_file("stdin")))?
        }
    };
    serde_json::from_str(&text).map_err(|error| {
        Error::invalid(format!("The request is not JSON: {error}. Write one object in single quotes."))
    })
}
