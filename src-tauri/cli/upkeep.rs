//! Checking the installation, and backing the home up.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use capdeck_core::backup::{self, Backup};
use capdeck_core::commands::Nothing;
use capdeck_core::doctor::Health;
use capdeck_core::home::Home;
use capdeck_core::{Result, Session};
use clap::Subcommand;

use crate::output::{BAD, BOLD, GOOD, Output, WARN};

#[derive(Subcommand)]
pub enum Command {
    /// Check the sandbox, runtimes, folders, database, agents and model
    Doctor,
    /// Write the whole home to one archive, or restore one into an empty home
    Backup {
        file: PathBuf,
        /// Read FILE instead of writing it
        #[arg(long)]
        restore: bool,
        /// Write over FILE if it exists
        #[arg(long, conflicts_with = "restore")]
        replace: bool,
    },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::Doctor => doctor(session, output),
            Self::Backup { file, replace, .. } => {
                output.print(&session.backup(Backup { path: file, replace })?, |done, text| {
                    text.line(format_args!("Wrote {} ({} bytes).", done.path.display(), done.bytes));
                    text.styled_line(WARN, done.note);
                })
            }
        }
    }
}

/// Takes no session, because it replaces the databases that one would hold open.
pub fn restore(file: &Path, output: Output) -> Result<ExitCode> {
    let home = Home::from_env()?;
    backup::restore(&home, file)?;
    output.print(&serde_json::json!({ "home": home.path() }), |_, text| {
        text.line(format_args!(
            "Restored into {}. Give grants and secrets again where they are needed.",
            home.path().display()
        ));
    })
}

fn doctor(session: &Session, output: Output) -> Result<ExitCode> {
    let findings = session.doctor(Nothing {})?;
    let is_sound = findings.iter().all(|finding| finding.health != Health::Failed);
    let report = serde_json::json!({ "ok": is_sound, "checks": findings, "sandbox": session.enforcement(Nothing {})? });
    output.report(&report, is_sound, |_, text| {
        for finding in &findings {
            let (style, word) = match finding.health {
                Health::Ok => (GOOD, "ok"),
                Health::Warning => (WARN, "warning"),
                Health::Failed => (BAD, "failed"),
            };
            text.put(style, format_args!("{word:9}")).put(BOLD, format_args!("{:10}", finding.subject));
            text.line(finding.text.replace('\n', &format!("\n{:19}", "")));
        }
    })
}
