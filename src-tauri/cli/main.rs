//! `capdeck`: the command line, the MCP server and the workers. It never links the web view.

mod access;
mod agent;
mod caps;
mod capsule;
mod chat;
mod editing;
mod hook;
mod import;
mod job;
mod library;
mod output;
mod proposal;
mod run;
mod sources;
mod terminal;
mod upkeep;

use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use capdeck_core::home::Home;
use capdeck_core::{Caller, Deck, Error, Result, Session};
use clap::{CommandFactory, Parser, Subcommand};

use crate::output::Output;

const WRONG_USAGE: u8 = 2;

/// The one place for what your AI agents can do. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "capdeck", version)]
struct Cli {
    /// Print one JSON value, errors included
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Library(library::Command),
    #[command(flatten)]
    Sources(sources::Command),
    #[command(flatten)]
    Editing(editing::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Access(access::Command),
    #[command(flatten)]
    Caps(caps::Command),
    /// Choose the projects whose own caps are read
    #[command(subcommand)]
    Project(caps::projects::Command),
    /// Review what agents propose
    #[command(subcommand)]
    Proposal(proposal::Command),
    /// Hand work from one agent to the next
    #[command(subcommand)]
    Capsule(Box<capsule::Command>),
    /// Connect agents, and link skills into their folders
    #[command(subcommand)]
    Agent(agent::Command),
    /// Run caps' scripts on a timetable
    #[command(subcommand)]
    Job(job::Command),
    /// Run jobs while no window is open
    Scheduler,
    /// Try a message: its skills, hooks and tool calls, with your model
    Chat(chat::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
    /// Serve the library to an agent, on standard input and output
    Mcp {
        /// List only these groups: search (always), skills, library, caps, capsules, lua
        #[arg(long, value_name = "GROUP,…", value_delimiter = ',')]
        tools: Vec<String>,
    },
    /// Answer one Claude Code hook event, from standard input
    Hook,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    if let Some(status) = capdeck_runner::helper_main().or_else(caps::standalone_main) {
        return status;
    }
    // It runs before each of an agent's tool calls, so it does not wait for the parser to be built.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return hook::main();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            Output { json: true }.error(&Error::new("USAGE", error.to_string().trim()));
            return WRONG_USAGE.into();
        }
        Err(error) => error.exit(),
    };
    let output = Output { json: cli.json };
    let status = match cli.command {
        None => open_window(),
        Some(Command::Upkeep(upkeep::Command::Backup { file, restore: true, .. })) => {
            upkeep::restore(&file, output)
        }
        Some(command) => Home::from_env().and_then(Deck::open).and_then(|deck| {
            let session = terminal::attach(deck.session(Caller::Terminal, std::env::current_dir().ok()));
            let status = dispatch(command, &session, output);
            deck.close();
            status
        }),
    };
    status.unwrap_or_else(|error| {
        output.error(&error);
        ExitCode::FAILURE
    })
}

fn dispatch(command: Command, session: &Session, output: Output) -> Result<ExitCode> {
    match command {
        Command::Import(command) => command.run(session, output),
        Command::Library(command) => command.run(session, output),
        Command::Sources(command) => command.run(session, output),
        Command::Editing(command) => command.run(session, output),
        Command::Run(command) => command.run(session, output),
        Command::Access(command) => command.run(session, output),
        Command::Caps(command) => command.run(caps::Core::Here(session), output),
        Command::Project(command) => command.run(session, output),
        Command::Proposal(command) => command.run(session, output),
        Command::Capsule(command) => command.run(session, output),
        Command::Agent(command) => command.run(session, output),
        Command::Upkeep(command) => command.run(session, output),
        Command::Mcp { tools } => capdeck_mcp::serve(&session.deck, &tools).map(|()| ExitCode::SUCCESS),
        Command::Job(command) => command.run(session, output),
        Command::Scheduler => job::scheduler(session, output),
        Command::Chat(command) => command.run(session, output),
        Command::Hook => Ok(hook::main()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "capdeck", &mut script);
            output.print(&String::from_utf8_lossy(&script), |script, text| text.line(script))
        }
    }
}

fn open_window() -> Result<ExitCode> {
    let app = std::env::current_exe()?.with_file_name("capdeck-app");
    let error = std::process::Command::new(&app).exec();
    Err(Error::not_found(format!(
        "Cannot open the window, {}: {error}. `capdeck --help` lists the commands.",
        app.display()
    )))
}
