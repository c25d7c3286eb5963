//! `capdeck chat`: one turn of Try. The answer streams to standard output, its steps to standard error.

mod printer;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use capdeck_core::chat::{Chat, Offer};
use capdeck_core::commands::Nothing;
use capdeck_core::model::{self, LocalServer, SetModel};
use capdeck_core::{Error, Result, Session};
use serde_json::Value;

use self::printer::Printer;
use crate::output::{BOLD, DIM, Output, complain, to_stderr};
use crate::terminal;

#[derive(clap::Args)]
pub struct Command {
    /// What to say, or a /command
    #[arg(required_unless_present = "find_model")]
    message: Vec<String>,
    /// Go on with the conversation in this file, and keep it there
    #[arg(long, value_name = "FILE")]
    conversation: Option<PathBuf>,
    /// The tools to offer; a small model may have room only for the triggered skills' own
    #[arg(long, default_value = "all", value_parser = ["all", "triggered", "none"])]
    tools: String,
    /// Also show each request and each hook's changes
    #[arg(long)]
    trace: bool,
    /// Look for Ollama or llama.cpp on this machine, and offer to use its model
    #[arg(long, conflicts_with = "message")]
    find_model: bool,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        if self.find_model {
            return find_model(session, output);
        }
        let history = self.conversation.as_deref().map(read_conversation).transpose()?.unwrap_or_default();
        let tools: Offer = serde_json::from_value(self.tools.into())?;
        let printer = Arc::new(Mutex::new(Printer::new(self.trace)));
        let printing = printer.clone();
        let mut session = session.clone();
        if !output.json {
            session =
                session.with_progress(move |progress| drop(printing.lock().map(|mut it| it.show(progress))));
        }
        let mut turn =
            session.chat(Chat { message: self.message.join(" "), history, resume: false, tools })?;
        drop(printer.lock().map(|mut printer| printer.end_line()));
        if let Some(file) = &self.conversation
            && let Err(cause) =
                capdeck_core::write_atomically(file, &serde_json::to_vec_pretty(&turn.messages)?)
        {
            turn.error.get_or_insert(Error::invalid(format!(
                "Cannot save the conversation in {}: {cause}",
                file.display()
            )));
        }
        if let Some(error) = turn.error.as_ref().filter(|_| !output.json) {
            complain(error);
            if let Some(advice) = next_step(error, tools) {
                to_stderr(|text| text.line(advice));
            }
        }
        output.report(&turn, turn.error.is_none(), |_, _| {})
    }
}

fn next_step(error: &Error, tools: Offer) -> Option<&'static str> {
    match error.details.as_ref().and_then(|details| details["status"].as_u64()) {
        Some(400 | 413) if tools == Offer::All => {
            Some("A small model may have no room for all tools. Try --tools triggered.")
        }
        _ if error.code == model::NOT_SET => {
            Some("To use a local Ollama or llama.cpp, run: capdeck chat --find-model")
        }
        _ => None,
    }
}

fn read_conversation(file: &Path) -> Result<Vec<Value>> {
    let unfit = |cause: String| {
        Error::invalid(format!("{} holds no conversation: {cause}. Name another file.", file.display()))
    };
    match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(unfit(error.to_string())),
        Ok(bytes) if bytes.is_empty() => Ok(Vec::new()),
        Ok(bytes) => {
            let text =
                capdeck_core::formats::text::decode(&bytes).map_err(|_| unfit("it is not text".into()))?;
            serde_json::from_str(&text).map_err(|error| unfit(error.to_string()))
        }
    }
}

fn find_model(session: &Session, output: Output) -> Result<ExitCode> {
    let servers = session.find_local_models(Nothing {})?;
    let models = |server: &LocalServer| {
        let choice = |name: &String| SetModel { url: server.url.clone(), name: name.clone(), key: None };
        server.models.iter().flatten().map(choice).collect::<Vec<_>>()
    };
    let found: Vec<SetModel> = servers.iter().flat_map(models).collect();
    let status = output.report(&servers, !found.is_empty(), |servers, text| {
        for LocalServer { name, url, models } in servers {
            text.put(BOLD, name).put(DIM, format_args!("  {url}  ")).line(match models.as_deref() {
                None => "not running".into(),
                Some([]) => "running, with no model yet".into(),
                Some(models) => models.join(", "),
            });
        }
    });
    if !output.json && terminal::is_interactive() {
        let is_wanted = |choice: &SetModel| terminal::confirm(&format!("Use {}?", choice.name));
        found.into_iter().find(is_wanted).map(|choice| session.set_model(choice)).transpose()?;
    } else if !output.json && !found.is_empty() {
        let config = session.deck.home.config();
        to_stderr(|text| {
            text.line(format_args!("Set `url` and `name` under [model] in {}.", config.display()))
        });
    }
    status
}
