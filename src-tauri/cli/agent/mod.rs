//! `capdeck agent`: connecting agents and linking skills.

mod matrix;

use std::path::PathBuf;
use std::process::ExitCode;

use capdeck_core::agents::{
    AgentChange, AgentName, AgentStatus, Connect, CustomAgent, Disconnect, FixSkill, LinkReport, LinkSkills,
    MatrixOf, UnlinkSkills,
};
use capdeck_core::commands::Nothing;
use capdeck_core::library::{Kind, List, Origin};
use capdeck_core::{Error, Result, Session};
use clap::{Args, Subcommand};

use crate::output::{BAD, BOLD, DIM, GOOD, Output, PLAIN, Text, WARN, to_stderr};
use crate::terminal;

const OUTSIDE_SANDBOX: &str = "An agent runs a linked skill's scripts itself, outside Capdeck's sandbox.";

#[derive(Subcommand)]
pub enum Command {
    /// List the agents on this machine
    List {
        /// Also those that were not found (with --json, always)
        #[arg(long)]
        all: bool,
    },
    /// Add Capdeck to an agent's MCP servers
    Connect {
        agent: String,
        /// Also add Capdeck to Claude Code's hooks
        #[arg(long)]
        hooks: bool,
        /// List only these groups of tools, as with `capdeck mcp --tools`
        #[arg(long, value_name = "GROUP,…", value_delimiter = ',')]
        tools: Option<Vec<String>>,
        #[command(flatten)]
        review: Review,
    },
    /// Take Capdeck out of an agent's settings; linked skills stay
    Disconnect {
        agent: String,
        /// Take out only the hooks
        #[arg(long)]
        hooks: bool,
        #[command(flatten)]
        review: Review,
    },
    /// Start the server as the agent would, and list its tools
    Test { agent: String },
    /// Put skills into an agent's folder. It runs their scripts itself, outside the sandbox
    Link {
        #[command(flatten)]
        skills: Skills,
        /// Keep a copy up to date there instead of a link
        #[arg(long)]
        copy: bool,
    },
    /// Take skills out of an agent's user folder and projects, or out of one project
    Unlink {
        #[command(flatten)]
        skills: Skills,
    },
    /// Show who sees each capability, who will not and why, and what it costs
    Matrix {
        /// As the agents see it in this project
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        /// Only what was never read or run through Capdeck
        #[arg(long)]
        unused: bool,
    },
    /// Rewrite a skill's frontmatter so that strict agents load it
    Fix {
        name: String,
        /// Show the change and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Describe an agent that Capdeck does not know
    Add {
        name: String,
        /// The folder that it reads skills from
        #[arg(long, value_name = "DIR")]
        skills: String,
        /// The same within a project, such as .agent/skills
        #[arg(long, value_name = "DIR")]
        project_skills: Option<String>,
        /// Its JSON file with an mcpServers table
        #[arg(long, value_name = "FILE")]
        mcp_file: Option<String>,
    },
    /// Disconnect, unlink and forget an agent that you added
    Remove { agent: String },
}

#[derive(Args, Clone, Copy)]
pub struct Review {
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

#[derive(Args)]
pub struct Skills {
    agent: String,
    #[arg(required_unless_present = "all")]
    names: Vec<String>,
    /// Every skill but the official ones
    #[arg(long, conflicts_with = "names")]
    all: bool,
    /// In this project's folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::List { all } => {
                output.print(&session.agents(Nothing {})?, |agents, text| list(agents, all, text))
            }
            Self::Connect { agent, hooks, tools, review } => {
                let args = Connect { agent, hooks, tools, dry_run: false };
                review.apply(output, "connected", |dry_run| {
                    session.connect_agent(Connect { dry_run, ..args.clone() })
                })
            }
            Self::Disconnect { agent, hooks, review } => {
                let args = Disconnect { agent, only_hooks: hooks, dry_run: false };
                let state = if hooks { "without Capdeck's hooks" } else { "disconnected" };
                review.apply(output, state, |dry_run| {
                    session.disconnect_agent(Disconnect { dry_run, ..args.clone() })
                })
            }
            Self::Test { agent } => output.print(&session.test_agent(AgentName { agent })?, |test, text| {
                text.put(GOOD, "It works: ").line(format_args!(
                    "{} tools in {:.0} ms.",
                    test.tools.len(),
                    test.duration_ms
                ));
            }),
            Self::Link { skills, copy } => {
                let Skills { agent, names, project, .. } = skills.spelt_out(session)?;
                let report = session.link_skills(LinkSkills { agent, names, project, copy })?;
                output.report(&report, report.refused.is_empty(), |report, text| {
                    links(report, if copy { "copied" } else { "linked" }, text);
                    if !report.done.is_empty() {
                        text.styled_line(DIM, OUTSIDE_SANDBOX);
                    }
                })
            }
            Self::Unlink { skills } => {
                let Skills { agent, names, project, .. } = skills.spelt_out(session)?;
                let report = session.unlink_skills(UnlinkSkills {
                    agent,
                    names,
                    everywhere: project.is_none(),
                    project,
                })?;
                output.report(&report, report.refused.is_empty(), |report, text| {
                    links(report, "unlinked", text)
                })
            }
            Self::Matrix { project, unused } => {
                let mut matrix = session.agent_matrix(MatrixOf { project, name: None })?;
                matrix.rows.retain(|row| !unused || row.usage.uses == 0);
                output.print(&matrix, matrix::draw)
            }
            Self::Fix { name, dry_run } => {
                output.print(&session.fix_skill(FixSkill { name, dry_run })?, |diff, text| {
                    text.diff(diff);
                    if diff.is_empty() {
                        text.line("There is nothing to fix.");
                    }
                })
            }
            Self::Add { name, skills, project_skills, mcp_file } => {
                let added = session.add_agent(CustomAgent { name, skills, project_skills, mcp_file })?;
                output.print(&added, |agent, text| {
                    text.line(format_args!("Added {} as {}.", agent.name, agent.id))
                })
            }
            Self::Remove { agent } => {
                session.remove_agent(AgentName { agent: agent.clone() })?;
                output.print(&serde_json::json!({ "agent": agent }), |_, text| {
                    text.line(format_args!("Removed {agent}."))
                })
            }
        }
    }
}

impl Review {
    fn apply(
        self,
        output: Output,
        state: &str,
        change: impl Fn(bool) -> Result<AgentChange>,
    ) -> Result<ExitCode> {
        let preview = |change: &AgentChange, text: &mut Text| {
            text.diff(&change.diff);
            change.notes.iter().for_each(|note| text.styled_line(DIM, note));
            if change.files.is_empty() {
                text.line(format_args!("No file changes: {} is already {state}.", change.name));
            }
        };
        if self.dry_run {
            return output.print(&change(true)?, preview);
        }
        let asked = !self.yes && terminal::is_interactive();
        if asked
            && let planned = change(true)?
            && !planned.files.is_empty()
        {
            to_stderr(|text| preview(&planned, text));
            if !terminal::confirm("Write this?") {
                return Err(Error::cancelled());
            }
        }
        output.print(&change(false)?, |change, text| {
            let restart = if change.files.is_empty() { "" } else { " Restart it if it is running." };
            text.line(format_args!("{} is {state}.{restart}", change.name));
            change.files.iter().for_each(|file| text.put(DIM, "  changed ").line(file));
            change.backups.iter().for_each(|file| text.put(DIM, "  backup  ").line(file));
            change.notes.iter().for_each(|note| text.styled_line(DIM, note));
        })
    }
}

impl Skills {
    fn spelt_out(mut self, session: &Session) -> Result<Self> {
        if self.all {
            let skills = session.list(List { kind: Some(Kind::Skill) })?.into_iter();
            let own = skills.filter(|skill| skill.origin != Origin::Official && skill.hidden_by.is_none());
            self.names = own.map(|skill| skill.path).collect();
        }
        Ok(self)
    }
}

fn list(agents: &[AgentStatus], all: bool, text: &mut Text) {
    let shown: Vec<_> = agents.iter().filter(|agent| all || agent.is_in_use()).collect();
    for agent in &shown {
        let (style, state) = match agent {
            AgentStatus { problem: Some(_), .. } => (BAD, "broken"),
            AgentStatus { connected: true, .. } => (GOOD, "connected"),
            AgentStatus { detected: false, .. } => (DIM, "not found"),
            AgentStatus { config: None, .. } => (PLAIN, "links only"),
            _ => (PLAIN, "not connected"),
        };
        text.put(BOLD, format_args!("{:<17}", agent.id)).put(style, format_args!(" {state:<14}"));
        text.put(PLAIN, format_args!("{:>5} linked  ", agent.linked));
        text.styled_line(DIM, agent.folders.first().map_or("", String::as_str));
        agent.problem.iter().for_each(|problem| text.styled_line(BAD, format_args!("  {problem}")));
    }
    if shown.len() < agents.len() {
        let others = agents.len() - shown.len();
        text.styled_line(DIM, format_args!("{others} known agents were not found; --all lists them."));
    }
}

fn links(report: &LinkReport, verb: &str, text: &mut Text) {
    for skill in &report.done {
        text.put(GOOD, format_args!("{verb} "))
            .put(BOLD, &skill.name)
            .styled_line(DIM, format_args!("  {}", skill.path));
        skill.warnings.iter().for_each(|warning| text.styled_line(WARN, format_args!("  {warning}")));
    }
    for skill in &report.refused {
        text.put(BAD, "refused ").put(BOLD, &skill.name).line(format_args!("  {}", skill.cause));
    }
    if report.done.is_empty() && report.refused.is_empty() {
        text.line(format_args!("Nothing was {verb}."));
    }
}
