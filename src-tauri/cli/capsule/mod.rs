//! `capdeck capsule`: a verb for every capsule tool. Piped, it prints JSON as Moss does.

mod change;
mod flags;
mod print;
mod read;
mod transfer;

use std::io::IsTerminal;
use std::process::ExitCode;

use capdeck_core::capsules::error_json;
use capdeck_core::commands::Nothing;
use capdeck_core::{Result, Session};
use clap::Subcommand;

use crate::output::{BAD, DIM, Output, to_stderr};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Read(read::Command),
    #[command(flatten)]
    Change(change::Command),
    #[command(flatten)]
    Transfer(transfer::Command),
}

impl Command {
    pub fn run(self, session: &Session, asked: Output) -> Result<ExitCode> {
        let output = Output { json: asked.json || !std::io::stdout().is_terminal() };
        let status = match self {
            Self::Read(command) => command.run(session, output, asked),
            Self::Change(command) => command.run(session, output),
            Self::Transfer(command) => command.run(session, output),
        };
        if !output.json
            && status.is_ok()
            && let Ok(Some(offer)) = session.capsule_moss_offer(Nothing {})
        {
            let hint = format_args!("`capdeck capsule adopt` copies Moss's capsules ({}) here.", offer.count);
            to_stderr(|text| text.styled_line(DIM, hint));
        }
        status.or_else(|error| {
            if asked.json {
                return asked.report(&error_json(&error), false, |_, _| {});
            }
            to_stderr(|text| text.put(BAD.bold(), format_args!("[{}] ", error.code)).line(&error));
            Ok(ExitCode::FAILURE)
        })
    }
}
