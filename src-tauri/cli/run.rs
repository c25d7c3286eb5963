//! Running tools, and the record of it.

use std::process::ExitCode;

use capdeck_core::activity::{Event, Record, Runs};
use capdeck_core::commands::Named;
use capdeck_core::formats::lua::quoted;
use capdeck_core::lua::CommandLine;
use capdeck_core::{Error, Outcome, Result, Session};
use clap::Subcommand;
use serde_json::{Map, Value};

use crate::output::{BAD, BOLD, DIM, GOOD, Output, Text, WARN, complain, excerpt, local_time};

#[derive(Subcommand)]
pub enum Command {
    /// Run a tool or a slash command, confined
    Run {
        #[arg(value_name = "TOOL|/COMMAND")]
        tool: String,
        /// A tool's arguments as one JSON object, or - to read them from standard input; or a command's words,
        /// after -- if one starts with a hyphen
        #[arg(value_name = "JSON|WORD", allow_negative_numbers = true)]
        words: Vec<String>,
        /// Agree to confirmations and to installing dependencies
        #[arg(long, short)]
        yes: bool,
    },
    /// Install what a capability's tools depend on
    Install { name: String },
    /// List runs, denials and questions, newest first
    Runs {
        name: Option<String>,
        #[arg(long, default_value_t = 100)]
        limit: u32,
    },
}

/// The shell has split the words already. A single one may be a whole phrase, as in `/shell 'ls -l'`.
fn command_line(command: String, words: Vec<String>, yes: bool) -> CommandLine {
    let typed = |word: &String| if words.len() == 1 { word.clone() } else { quoted(word) };
    let is_whole_line = command.contains(char::is_whitespace);
    let line = [command].into_iter().chain(words.iter().map(typed)).collect::<Vec<_>>().join(" ");
    CommandLine { line, words: (!is_whole_line).then_some(words), yes }
}

pub fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    let parsed = if text == "-" {
        serde_json::from_reader(std::io::stdin().lock())
    } else {
        serde_json::from_str(text)
    };
    parsed.map_err(|error| {
        format!(r#"{error}. Write one JSON object in single quotes, such as '{{"sides": 20}}'"#)
    })
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::Run { tool, words, yes } if tool.starts_with('/') => {
                finish(&session.run_command(command_line(tool, words, yes))?, output)
            }
            Self::Run { tool, words, yes } => {
                match json_object(&if words.is_empty() { "{}".into() } else { words.join(" ") }) {
                    Ok(args) => finish(
                        &session.run(capdeck_core::run::Run { tool, args, yes, capability: None })?,
                        output,
                    ),
                    Err(cause) => {
                        output.error(&Error::new("USAGE", format!("Invalid arguments: {cause}.")));
                        Ok(crate::WRONG_USAGE.into())
                    }
                }
            }
            Self::Install { name } => {
                session.install_dependencies(Named { name: name.clone() })?;
                output.print(&serde_json::json!({ "name": name }), |_, text| {
                    text.line(format_args!("{name} has all it depends on."))
                })
            }
            Self::Runs { name, limit } => {
                let records = session.runs(Runs { name, limit: Some(limit), ..Runs::default() })?;
                output.print(&records, |records, text| activity(records, text))
            }
        }
    }
}

pub fn finish(outcome: &Outcome, output: Output) -> Result<ExitCode> {
    let status = output.report(outcome, outcome.success, result);
    outcome.error.iter().filter(|_| !output.json).for_each(complain);
    status
}

fn result(outcome: &Outcome, text: &mut Text) {
    if !outcome.output.is_empty() {
        text.line(outcome.output.strip_suffix('\n').unwrap_or(&outcome.output));
    }
    for image in &outcome.images {
        text.styled_line(DIM, format_args!("[An {} image; --json has its data.]", image.media_type));
    }
}

fn activity(records: &[Record], text: &mut Text) {
    if records.is_empty() {
        text.styled_line(DIM, "Nothing has run yet.");
    }
    for record in records {
        let (style, state) = match (record.event, record.success) {
            (Event::Question, _) => (WARN, "asked"),
            (Event::Broadcast, _) => (WARN, "says"),
            (Event::Denial, _) => (BAD, "denied"),
            (Event::Run, true) => (GOOD, "ok"),
            (Event::Run, false) => (BAD, "failed"),
        };
        text.put(DIM, local_time(record.at)).put(style, format_args!("  {state:6}  "));
        text.put(BOLD, if record.tool.is_empty() { &record.capability } else { &record.tool });
        text.put(DIM, format_args!("  {}  {:.0} ms  ", record.caller, record.duration_ms));
        text.line(
            record.error.as_ref().map_or_else(|| excerpt(&record.output, 80), |error| excerpt(error, 300)),
        );
    }
}
