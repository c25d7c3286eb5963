//! The verbs that look at capsules.

use std::process::ExitCode;

use capdeck_core::capsules::{
    ComposeCapsules, DiffCapsule, FetchCapsule, FetchCapsules, FetchLatest, ListCapsules, ListRevisions,
    SearchCapsules, StoreBundleAs,
};
use capdeck_core::commands::Nothing;
use capdeck_core::{Result, Session};
use clap::Subcommand;

use super::flags::{Address, Addresses, Among, Paging, Run, Trash, choice, list};
use super::print;
use crate::output::{BAD, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Print a capsule
    Fetch {
        #[command(flatten)]
        address: Address,
        /// Print an earlier revision
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
        /// Leave out the text
        #[arg(long)]
        no_text: bool,
        #[command(flatten)]
        trash: Trash,
    },
    /// Print several capsules
    #[command(alias = "fetch_many")]
    FetchMany {
        #[command(flatten)]
        items: Addresses,
        /// Leave out the text
        #[arg(long)]
        no_text: bool,
        #[command(flatten)]
        trash: Trash,
    },
    /// Print the capsule written last in a workspace
    Latest {
        /// [default: default]
        #[arg(long, short)]
        workspace: Option<String>,
        #[command(flatten)]
        run: Run,
        /// Print the text too
        #[arg(long)]
        include_text: bool,
        #[command(flatten)]
        trash: Trash,
    },
    /// List one workspace, newest first
    List {
        /// [default: default]
        #[arg(long, short)]
        workspace: Option<String>,
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        page: Paging,
        #[command(flatten)]
        trash: Trash,
    },
    /// List all workspaces, newest first
    Inventory(Among),
    /// Search text, titles, names and tags
    Search {
        /// Words, "phrases", prefix*, brackets, AND, OR, NOT
        #[arg(required = true)]
        query: Vec<String>,
        #[command(flatten)]
        among: Among,
    },
    /// Join capsules into one text
    Compose {
        #[command(flatten)]
        items: Addresses,
        /// markdown or json
        #[arg(long)]
        format: Option<String>,
        /// Only these sections, separated by commas
        #[arg(long)]
        sections: Option<String>,
        /// Store the result under this name, in --workspace
        #[arg(long, value_name = "NAME")]
        store_as: Option<String>,
        /// When that name is taken: error or replace
        #[arg(long, short, requires = "store_as")]
        mode: Option<String>,
    },
    /// List a capsule's revisions
    History {
        #[command(flatten)]
        address: Address,
        #[command(flatten)]
        page: Paging,
    },
    /// Compare two revisions; by default the last two
    Diff {
        #[command(flatten)]
        address: Address,
        /// The older revision
        #[arg(long, value_name = "N")]
        from: Option<u32>,
        /// The newer revision
        #[arg(long, value_name = "N")]
        to: Option<u32>,
    },
    /// Print the six headings of a new capsule
    Template,
}

impl Command {
    /// `asked` is what `--json` says, for the one verb whose output is meant for a file.
    pub fn run(self, session: &Session, output: Output, asked: Output) -> Result<ExitCode> {
        match self {
            Self::Fetch { address, revision, no_text, trash } => {
                let (include_text, include_deleted) = (Some(!no_text), trash.into());
                let args = FetchCapsule { address: address.into(), revision, include_text, include_deleted };
                output.print(&session.capsule_fetch(args)?, print::capsule)
            }
            Self::FetchMany { items, no_text, trash } => {
                let (include_text, include_deleted) = (Some(!no_text), trash.into());
                let args = FetchCapsules { items: items.into(), include_text, include_deleted };
                output.print(&session.capsule_fetch_many(args)?, |fetched, text| {
                    fetched.items.iter().for_each(|capsule| print::capsule(capsule, text));
                    fetched.errors.iter().for_each(|error| text.styled_line(BAD, &error.message));
                })
            }
            Self::Latest { workspace, run, include_text, trash } => {
                let (include_text, include_deleted) = (Some(include_text), trash.into());
                let args = FetchLatest { workspace, run: run.into(), include_text, include_deleted };
                output.print(&session.capsule_latest(args)?, |latest, text| match &latest.item {
                    Some(capsule) => print::capsule(capsule, text),
                    None => text.line(print::NONE),
                })
            }
            Self::List { workspace, run, page, trash } => {
                let (run, page) = (run.into(), page.into());
                let args = ListCapsules { workspace, run, page, include_deleted: trash.into() };
                output.print(&session.capsule_list(args)?, print::list)
            }
            Self::Inventory(among) => output.print(&session.capsule_inventory(among.into())?, print::list),
            Self::Search { query, among } => {
                let args = SearchCapsules { query: query.join(" "), among: among.into() };
                output.print(&session.capsule_search(args)?, print::list)
            }
            Self::Compose { items, format, sections, store_as, mode } => {
                let (workspace, mode) = (items.workspace.clone(), choice(mode)?);
                let bundle = session.capsule_compose(ComposeCapsules {
                    items: items.into(),
                    format: choice(format)?,
                    sections: sections.as_deref().map(list),
                    store_as: store_as.map(|name| StoreBundleAs { name, workspace, mode }),
                })?;
                output.print(&bundle, |bundle, text| match &bundle.stored {
                    Some(stored) => print::saved(stored, text),
                    None => text.line(&bundle.bundle_text),
                })
            }
            Self::History { address, page } => {
                let args = ListRevisions { address: address.into(), page: page.into() };
                output.print(&session.capsule_history(args)?, print::history)
            }
            Self::Diff { address, from, to } => {
                let parts = session.capsule_diff(DiffCapsule { address: address.into(), from, to })?;
                output.print(&parts, |parts, text| match parts.as_slice() {
                    [] => text.line("Nothing differs."),
                    parts => text.diff(parts),
                })
            }
            Self::Template => asked.print(&session.capsule_template(Nothing {})?, |template, text| {
                text.line(template.trim_end())
            }),
        }
    }
}
