//! Commands that read and change the library.

use std::process::ExitCode;

use capdeck_core::commands::{Named, Nothing};
use capdeck_core::library::{
    Compare, Detail, Kind, List, Match, Origin, Remove, Restore, Search, SetEnabled, Summary, TrashIds,
    Trashed,
};
use capdeck_core::{Error, Result, Session};
use clap::Subcommand;

use crate::output::{BAD, BOLD, DIM, Output, PLAIN, Text, WARN, excerpt, local_time};
use crate::terminal;

const WIDEST_NAME: usize = 32;

#[derive(Subcommand)]
pub enum Command {
    /// List the library
    List {
        #[arg(long)]
        kind: Option<Kind>,
        #[arg(long)]
        tag: Option<String>,
    },
    /// Search the library, best first
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Show a capability: its text, files, tools, patterns and grants
    Show { name: String },
    /// Show the skills that a message triggers
    Match {
        #[arg(required = true)]
        message: Vec<String>,
    },
    /// Offer capabilities to agents
    Enable {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Hide capabilities from agents
    Disable {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Move capabilities to the trash
    Remove {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// List the trash
    Trash {
        /// Delete all of it for good, with its history and data
        #[arg(long)]
        empty: bool,
    },
    /// Bring back what was removed, or an earlier version
    Restore {
        name: String,
        #[arg(long)]
        version: Option<u32>,
    },
    /// List a capability's versions, newest first
    History {
        name: String,
        /// Compare two versions instead
        #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
        diff: Vec<u32>,
    },
    /// Read every capability again
    Resync,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::List { kind, tag } => {
                let mut all = session.list(List { kind })?;
                if let Some(tag) = tag {
                    let paths = std::collections::HashSet::<String>::from_iter(crate::editing::tagged(
                        session, &tag,
                    )?);
                    all.retain(|one| paths.contains(&one.path));
                }
                crate::sources::warn_of_missing_folders(session)?;
                output.print(&all, |all, text| table(all.iter(), text))
            }
            Self::Search { query, limit } => {
                let found = session.search(Search { query: query.join(" "), limit: Some(limit) })?;
                output.print(&found, |found, text| table(found.iter(), text))
            }
            Self::Show { name } => output.print(&session.show(Named { name })?, detail),
            Self::Match { message } => {
                let found = session.match_message(Match { message: message.join(" ") })?;
                output.print(&found, |found, text| table(found.iter().map(|one| &one.skill), text))
            }
            Self::Enable { names } => {
                output.print(&session.set_enabled(SetEnabled { names, enabled: true })?, |changed, text| {
                    for one in changed {
                        text.line(format_args!("Enabled {}.", one.name));
                        if one.origin == Origin::Official && !one.built_in && !one.tools.is_empty() {
                            text.styled_line(
                                DIM,
                                format_args!(
                                    "To let it work in your projects: capdeck allow {} --write project",
                                    one.name
                                ),
                            );
                        }
                    }
                })
            }
            Self::Disable { names } => {
                output.print(&session.set_enabled(SetEnabled { names, enabled: false })?, |changed, text| {
                    changed.iter().for_each(|one| text.line(format_args!("Disabled {}.", one.name)));
                })
            }
            Self::Remove { names } => output.print(&session.remove(Remove { names })?, |removed, text| {
                removed.iter().for_each(|one| text.line(format_args!("Moved {} to the trash.", one.name)));
                text.styled_line(DIM, "`capdeck restore NAME` brings it back.");
            }),
            Self::Trash { empty: false } => {
                output.print(&session.trash(Nothing {})?, |items, text| trash(items, text))
            }
            Self::Trash { empty: true } => {
                let ids: Vec<String> = session.trash(Nothing {})?.into_iter().map(|item| item.id).collect();
                if !ids.is_empty() && !terminal::confirm(&format!("Delete {} for good?", count(ids.len()))) {
                    return Err(Error::cancelled());
                }
                output.print(&session.empty_trash(TrashIds { ids })?, |gone, text| {
                    text.line(format_args!("Deleted {}.", count(gone.len())))
                })
            }
            Self::Restore { name, version } => {
                output.print(&session.restore(Restore { name, version })?, |restored, text| {
                    text.line(format_args!("Restored {} at {}", restored.name, restored.path));
                })
            }
            Self::History { name, diff } => match diff[..] {
                [from, to] => output
                    .print(&session.compare_versions(Compare { name, from, to })?, |diff, text| {
                        text.diff(diff)
                    }),
                _ => output.print(&session.history(Named { name })?, |versions, text| {
                    for one in versions {
                        let cause = format!("{:?}", one.cause).to_lowercase();
                        text.put(BOLD, format_args!("{:>4}  ", one.version))
                            .line(format_args!("{}  {cause}", local_time(one.at)));
                    }
                }),
            },
            Self::Resync => output.print(&session.resync(Nothing {})?, |all, text| {
                all.iter()
                    .filter_map(|one| one.problem.as_ref())
                    .for_each(|problem| text.styled_line(BAD, problem));
                text.line(format_args!("Read {}.", count(all.len())));
            }),
        }
    }
}

pub fn count(number: usize) -> String {
    format!("{number} {}", if number == 1 { "capability" } else { "capabilities" })
}

fn table<'a>(rows: impl Iterator<Item = &'a Summary> + Clone, text: &mut Text) {
    let Some(width) = rows.clone().map(|row| row.name.chars().count().min(WIDEST_NAME)).max() else {
        return text.styled_line(DIM, "Nothing found.");
    };
    for row in rows {
        let (style, state) = match row {
            Summary { problem: Some(_), .. } => (BAD, "broken"),
            Summary { hidden_by: Some(_), .. } => (WARN, "hidden"),
            Summary { enabled: false, .. } => (WARN, "off"),
            Summary { origin: Origin::Official, .. } => (DIM, "official"),
            _ => (DIM, "unknown"),
        };
        text.put(BOLD, format_args!("{:width$}  ", excerpt(&row.name, 200)))
            .put(DIM, format_args!("{:5}  ", row.kind.as_str()));
        text.put(style, format_args!("{state:8}  "));
        text.line(
            row.problem
                .as_ref()
                .map_or_else(|| excerpt(&row.description, 70), |problem| excerpt(problem, 400)),
        );
    }
}

fn trash(items: &[Trashed], text: &mut Text) {
    if items.is_empty() {
        text.styled_line(DIM, "The trash is empty.");
    }
    for item in items {
        text.put(DIM, local_time(item.removed_at))
            .put(BOLD, format_args!("  {}  ", item.name))
            .line(excerpt(&item.description, 60));
    }
}

fn detail(detail: &Detail, text: &mut Text) {
    let summary = &detail.summary;
    table([summary].into_iter(), text);
    text.styled_line(DIM, &summary.path);
    summary.problem.iter().for_each(|problem| text.styled_line(BAD, problem));
    detail.warnings.iter().for_each(|warning| text.styled_line(WARN, warning));
    let tools = detail.schemas.iter().map(|offered| {
        let alias =
            offered.offered_as.as_ref().map(|name| format!(" (offered as {name})")).unwrap_or_default();
        format!("{}{alias}: {}\n    {}", offered.tool.name, offered.tool.description, offered.tool.schema)
    });
    let patterns = detail
        .patterns
        .iter()
        .map(|one| format!("{}: {}", format!("{:?}", one.level).to_lowercase(), one.pattern));
    let files = detail.files.iter().map(|file| format!("{} ({} bytes)", file.path, file.size));
    let command = detail.lua.iter().filter_map(|plugin| plugin.command.clone());
    let stages = detail.lua.iter().flat_map(|plugin| plugin.stages());
    let sections = [
        ("Command", command.collect()),
        ("Hooks", stages.map(|stage| format!("{}: can {}", stage.name(), stage.reach())).collect()),
        ("Triggers", detail.triggers.clone()),
        ("Tools", tools.collect()),
        ("Patterns", patterns.collect()),
        ("Requires", detail.requires.clone()),
        ("Files", files.collect()),
    ];
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text.styled_line(BOLD, format_args!("\n{title}"));
        lines.iter().for_each(|line| text.line(format_args!("  {line}")));
    }
    if (!summary.tools.is_empty() || detail.lua.is_some()) && !summary.built_in {
        text.line("");
        crate::access::overview(&detail.access, text);
    }
    text.put(PLAIN, "\n").line(&detail.body);
}
