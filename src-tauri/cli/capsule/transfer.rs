//! The verbs that carry capsules in and out.

use std::path::PathBuf;
use std::process::ExitCode;

use capdeck_core::capsules::{AdoptMoss, ExportCapsules, ImportCapsules};
use capdeck_core::{Result, Session};
use clap::Subcommand;

use super::flags::{Trash, choice};
use crate::output::{BAD, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Write capsules to a JSONL file, in Moss's format
    Export {
        /// [default: a new file in the home's exports folder]
        #[arg(long, short)]
        path: Option<String>,
        /// Only this workspace
        #[arg(long, short)]
        workspace: Option<String>,
        #[command(flatten)]
        trash: Trash,
    },
    /// Read a JSONL export: all of it, or nothing
    Import {
        /// The file to read
        #[arg(long, short)]
        path: String,
        /// When an id or name is taken: error, replace or rename
        #[arg(long, short)]
        mode: Option<String>,
        /// Bring deleted capsules back as active
        #[arg(long)]
        restore_deleted: bool,
    },
    /// Copy the capsules of a Moss database, leaving it untouched; safe to repeat
    Adopt {
        /// A moss.db or its folder [default: ~/.moss]
        path: Option<PathBuf>,
    },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::Export { path, workspace, trash } => {
                let done = session.capsule_export(ExportCapsules {
                    path,
                    workspace,
                    include_deleted: trash.into(),
                })?;
                output.print(&done, |done, text| {
                    text.line(format_args!("Exported {} to {}.", done.count, done.path.display()))
                })
            }
            Self::Import { path, mode, restore_deleted } => {
                let args =
                    ImportCapsules { path, mode: choice(mode)?, restore_deleted: Some(restore_deleted) };
                let done = session.capsule_import(args)?;
                output.report(&done, done.errors.is_empty(), |done, text| {
                    for error in &done.errors {
                        text.put(BAD, format_args!("line {}: ", error.line)).line(&error.message);
                    }
                    text.line(&done.message);
                })
            }
            Self::Adopt { path } => output
                .print(&session.capsule_adopt_moss(AdoptMoss { path })?, |done, text| {
                    text.line(&done.message)
                }),
        }
    }
}
