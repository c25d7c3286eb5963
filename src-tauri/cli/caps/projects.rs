//! `capdeck project`: whose `.claude/caps` are read.

use std::path::PathBuf;
use std::process::ExitCode;

use capdeck_core::caps::Project;
use capdeck_core::commands::Nothing;
use capdeck_core::{Result, Session};
use clap::Subcommand;

use crate::output::{BAD, BOLD, DIM, Output, excerpt};

#[derive(Subcommand)]
pub enum Command {
    /// Offer the caps in a project's .claude/caps to agents that work there
    Trust { path: PathBuf },
    /// Stop reading a project's caps; their files and tables stay
    Distrust { path: PathBuf },
    /// List the trusted projects
    List,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::Trust { path } => output.print(&session.trust_project(Project { path })?, |caps, text| {
                text.line(if caps.is_empty() {
                    "Trusted. Its .claude/caps has no caps yet."
                } else {
                    "Trusted, with:"
                });
                for cap in caps {
                    text.put(BOLD, format_args!("  {}  ", cap.name));
                    match &cap.problem {
                        Some(problem) => text.styled_line(BAD, problem),
                        None => text.line(excerpt(&cap.description, 80)),
                    }
                }
            }),
            Self::Distrust { path } => {
                output.print(&session.distrust_project(Project { path })?, |_, text| {
                    text.line("Its caps are no longer read.");
                })
            }
            Self::List => output.print(&session.trusted_projects(Nothing {})?, |projects, text| {
                if projects.is_empty() {
                    text.styled_line(DIM, "No project is trusted. `capdeck project trust PATH` adds one.");
                }
                projects.iter().for_each(|project| text.line(project));
            }),
        }
    }
}
