//! The verbs that change capsules. Text comes on standard input.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use capdeck_core::capsules::{
    AppendToCapsule, CapsuleSettings, DeleteCapsule, PurgeCapsules, RenameCapsule, RestoreCapsule,
    StoreCapsule, TOO_LARGE, UpdateCapsule, UpdateCapsules,
};
use capdeck_core::formats::text::decode;
use capdeck_core::{Error, Result, Session};
use clap::Subcommand;

use super::flags::{Filter, Labels, Target, choice, days, list};
use super::print;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Store the text on standard input as a capsule
    Store {
        /// [default: default]
        #[arg(long, short)]
        workspace: Option<String>,
        /// A name that is unique in the workspace
        #[arg(long, short)]
        name: Option<String>,
        #[command(flatten)]
        labels: Labels,
        /// When the name is taken: error or replace
        #[arg(long, short)]
        mode: Option<String>,
        /// Accept a text without all six sections
        #[arg(long)]
        allow_thin: bool,
        /// Replace only a capsule that is at this revision
        #[arg(long, value_name = "N")]
        expected_revision: Option<u32>,
    },
    /// Change a capsule's labels, and its text if some is piped in
    Update {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        labels: Labels,
        /// Accept a text without all six sections
        #[arg(long)]
        allow_thin: bool,
    },
    /// Add to one section of a capsule
    Append {
        #[command(flatten)]
        target: Target,
        /// The heading's text, such as Decisions
        #[arg(long, short)]
        section: String,
        /// What to add [default: standard input]
        #[arg(long, short, allow_hyphen_values = true)]
        content: Option<String>,
    },
    /// Rename a capsule, or move it to another workspace
    Rename {
        #[command(flatten)]
        target: Target,
        /// Its name from now on
        #[arg(long)]
        new_name: Option<String>,
        /// Its workspace from now on
        #[arg(long)]
        new_workspace: Option<String>,
    },
    /// Move a capsule to the trash
    Delete(Target),
    /// Undelete a capsule, or roll it back
    Restore {
        #[command(flatten)]
        target: Target,
        /// The revision to bring back
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
        /// For when its name has been reused
        #[arg(long)]
        new_name: Option<String>,
    },
    /// Set the phase, role or tags of all capsules that match; an empty value clears
    #[command(alias = "bulk_update")]
    BulkUpdate {
        #[command(flatten)]
        filter: Filter,
        /// Their new phase
        #[arg(long, value_name = "PHASE")]
        set_phase: Option<String>,
        /// Their new role
        #[arg(long, value_name = "ROLE")]
        set_role: Option<String>,
        /// Their new tags, separated by commas
        #[arg(long, value_name = "TAGS")]
        set_tags: Option<String>,
    },
    /// Move all capsules that match to the trash
    #[command(alias = "bulk_delete")]
    BulkDelete(Filter),
    /// Erase deleted capsules and their history for good
    Purge {
        /// Only this one
        id: Option<String>,
        /// Only in this workspace
        #[arg(long, short)]
        workspace: Option<String>,
        /// Only those deleted this long ago, such as 7d
        #[arg(long, value_name = "DAYS", value_parser = days)]
        older_than: Option<i64>,
    },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        let saved = match self {
            Self::Store { workspace, name, labels, mode, allow_thin, expected_revision } => session
                .capsule_store(StoreCapsule {
                    mode: choice(mode)?,
                    capsule_text: piped(session)?.ok_or_else(|| {
                        Error::invalid("capsule_text must be piped in, as with `< notes.md`")
                    })?,
                    workspace,
                    name,
                    labels: labels.into(),
                    allow_thin: Some(allow_thin),
                    expected_revision,
                }),
            Self::Update { target: Target { address, expected_revision }, labels, allow_thin } => session
                .capsule_update(UpdateCapsule {
                    address: address.into(),
                    capsule_text: piped(session)?,
                    labels: labels.into(),
                    allow_thin: Some(allow_thin),
                    expected_revision,
                }),
            Self::Rename { target: Target { address, expected_revision }, new_name, new_workspace } => {
                let address = address.into();
                session.capsule_rename(RenameCapsule { address, new_name, new_workspace, expected_revision })
            }
            Self::Restore { target: Target { address, expected_revision }, revision, new_name } => {
                let address = address.into();
                session.capsule_restore(RestoreCapsule { address, revision, new_name, expected_revision })
            }
            Self::Append { target: Target { address, expected_revision }, section, content } => {
                let content = content.map_or_else(|| piped(session).map(Option::unwrap_or_default), Ok)?;
                let args = AppendToCapsule { address: address.into(), section, content, expected_revision };
                return output.print(&session.capsule_append(args)?, |added, text| {
                    text.line(format_args!(
                        "Added under {}, as revision {}.",
                        added.section_hit, added.revision
                    ))
                });
            }
            Self::Delete(Target { address, expected_revision }) => {
                let deleted =
                    session.capsule_delete(DeleteCapsule { address: address.into(), expected_revision })?;
                return output.print(&deleted, |deleted, text| {
                    text.line(format_args!("Deleted. To undo: capdeck capsule restore {}", deleted.id))
                });
            }
            Self::BulkUpdate { filter, set_phase, set_role, set_tags } => {
                let set_tags = set_tags.as_deref().map(list);
                let args = UpdateCapsules { filter: filter.into(), set_phase, set_role, set_tags };
                return output
                    .print(&session.capsule_bulk_update(args)?, |done, text| text.line(&done.message));
            }
            Self::BulkDelete(filter) => {
                let done = session.capsule_bulk_delete(filter.into())?;
                return output.print(&done, |done, text| text.line(&done.message));
            }
            Self::Purge { id, workspace, older_than } => {
                let done =
                    session.capsule_purge(PurgeCapsules { id, workspace, older_than_days: older_than })?;
                return output.print(&done, |done, text| text.line(&done.message));
            }
        };
        output.print(&saved?, print::saved)
    }
}

/// The trimmed text on standard input, unless that is a terminal or holds nothing.
fn piped(session: &Session) -> Result<Option<String>> {
    if std::io::stdin().is_terminal() {
        return Ok(None);
    }
    // Reads well past the limit, so that the usual overrun is reported with its exact size.
    let max_chars = CapsuleSettings::load(session)?.max_chars;
    let most_bytes = max_chars.saturating_mul(4).saturating_add(1 << 20);
    let mut bytes = Vec::new();
    if std::io::stdin().take(most_bytes as u64).read_to_end(&mut bytes)? == most_bytes {
        let message =
            format!("the input is over {most_bytes} bytes, and a capsule holds {max_chars} characters");
        return Err(Error::new(TOO_LARGE, message));
    }
    let text = decode(&bytes).map_err(|problem| Error::invalid(problem.in_file("standard input")))?;
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}
