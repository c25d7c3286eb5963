//! Commands for where capabilities come from: repositories, attached folders and other tools.

use std::process::ExitCode;

use capdeck_core::adopt::{Adopt, Adopted, AssignVariable, Discovered, Variable};
use capdeck_core::commands::{Named, Nothing};
use capdeck_core::folders::{Folder, FolderPath};
use capdeck_core::sources::{CheckUpdates, GitSource, Update, UpdateState};
use capdeck_core::{Result, Session};
use clap::Subcommand;

use crate::library::count;
use crate::output::{BAD, BOLD, DIM, GOOD, Output, Text, WARN, excerpt, to_stderr};

#[derive(Subcommand)]
pub enum Command {
    /// Look for newer versions of what came from git, and propose them
    Update {
        /// By default, all
        names: Vec<String>,
        /// Accept those without conflicts
        #[arg(long, short)]
        yes: bool,
    },
    /// Show the repository and commit that a capability came from
    Source { name: String },
    /// Watch other folders in place
    #[command(subcommand)]
    Folder(FolderCommand),
    /// List what other tools on this machine hold, or bring it in
    Adopt {
        /// By default, every folder that is found
        #[arg(requires = "how")]
        paths: Vec<String>,
        /// Watch the folders where they are
        #[arg(long, group = "how")]
        watch: bool,
        /// Copy their capabilities into the library
        #[arg(long, group = "how")]
        copy: bool,
    },
    /// Variables adopted from Wolffish
    #[command(subcommand)]
    Variable(VariableCommand),
}

#[derive(Subcommand)]
pub enum FolderCommand {
    /// Watch a folder that holds capabilities side by side
    Add { path: String },
    /// Stop watching a folder; its files stay
    Remove { path: String },
    /// List the watched folders
    List,
}

#[derive(Subcommand)]
pub enum VariableCommand {
    /// List their keys
    List,
    /// Give one to a capability, as a secret
    Assign { name: String, key: String },
    /// Delete one; capabilities that were given it keep it
    Forget { key: String },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::Update { names, yes } => {
                let updates = session.check_updates(CheckUpdates { names, accept: yes })?;
                let is_failure = |one: &Update| {
                    one.state == UpdateState::Failed || (yes && one.state == UpdateState::Conflict)
                };
                output.report(&updates, !updates.iter().any(is_failure), |updates, text| {
                    print_updates(updates, text)
                })
            }
            Self::Source { name } => {
                output.print(&session.source(Named { name })?, |one, text| source(one.as_ref(), text))
            }
            Self::Folder(FolderCommand::Add { path }) => {
                output.print(&session.add_folder(FolderPath { path })?, |added, text| {
                    text.put(GOOD, "Watching ");
                    folder(&added.folder, text);
                    added.notes.iter().for_each(|note| text.line(format_args!("  {note}")));
                })
            }
            Self::Folder(FolderCommand::Remove { path }) => {
                output.print(&session.remove_folder(FolderPath { path })?, |gone, text| {
                    text.line(format_args!(
                        "No longer watching {}. Its files were left as they are.",
                        gone.path
                    ));
                })
            }
            Self::Folder(FolderCommand::List) => {
                output.print(&session.folders(Nothing {})?, |all, text| match &all[..] {
                    [] => text.styled_line(
                        DIM,
                        "No folder is attached. `capdeck adopt` finds those of other tools.",
                    ),
                    all => all.iter().for_each(|one| folder(one, text)),
                })
            }
            Self::Adopt { watch: false, copy: false, .. } => {
                output.print(&session.discover(Nothing {})?, |found, text| discovered(found, text))
            }
            Self::Adopt { mut paths, copy, .. } => {
                if paths.is_empty() {
                    paths.extend(session.discover(Nothing {})?.into_iter().map(|found| found.path));
                }
                let all = paths
                    .into_iter()
                    .map(|path| session.adopt(Adopt { path, copy }))
                    .collect::<Result<Vec<_>>>()?;
                output.report(&all, all.iter().all(|one| one.refused.is_empty()), |all, text| {
                    adopted(all, copy, text)
                })
            }
            Self::Variable(VariableCommand::List) => {
                output.print(&session.variables(Nothing {})?, |keys, text| variables(keys, text))
            }
            Self::Variable(VariableCommand::Forget { key }) => {
                output.print(&session.forget_variable(Variable { key })?, |keys, text| variables(keys, text))
            }
            Self::Variable(VariableCommand::Assign { name, key }) => {
                output.print(&session.assign_variable(AssignVariable { name, key })?, crate::access::overview)
            }
        }
    }
}

/// A list without them would otherwise look as if they were gone for good.
pub fn warn_of_missing_folders(session: &Session) -> Result<()> {
    for (path, problem) in
        session.missing_folders(Nothing {})?.into_iter().filter_map(|one| Some((one.path, one.problem?)))
    {
        to_stderr(|text| text.put(WARN, "warning: ").line(format_args!("{path}: {problem}")));
    }
    Ok(())
}

fn print_updates(updates: &[Update], text: &mut Text) {
    if updates.is_empty() {
        return text.styled_line(
            DIM,
            "Nothing came from git. `capdeck import OWNER/REPO` brings in what can be updated.",
        );
    }
    let mut last_failure = None;
    for one in updates {
        let (style, state) = match one.state {
            UpdateState::Current => continue,
            UpdateState::Available => (GOOD, "update available"),
            UpdateState::Updated => (GOOD, "updated"),
            UpdateState::Conflict => (WARN, "in conflict with your edits, so it is unchanged"),
            UpdateState::Gone => (WARN, "no longer in its repository; yours is kept"),
            UpdateState::Broken => (WARN, "broken in its repository; yours is kept"),
            UpdateState::Failed => (BAD, "not checked"),
        };
        text.put(BOLD, format_args!("{}  ", excerpt(&one.name, 200))).put(style, state);
        text.styled_line(DIM, format_args!("  {}", one.source));
        let failure = Some((&one.source, &one.detail)).filter(|_| one.state == UpdateState::Failed);
        if failure.is_none() || failure != last_failure {
            one.detail
                .iter()
                .flat_map(|detail| detail.lines())
                .for_each(|line| text.line(format_args!("  {line}")));
        }
        last_failure = failure;
        if !one.grants.is_empty() {
            text.styled_line(WARN, format_args!("  The new version can {}.", one.grants.join("; ")));
        }
        if let Some(id) = one.proposal.filter(|_| one.state != UpdateState::Updated) {
            text.styled_line(DIM, format_args!("  capdeck proposal show {id}"));
        }
    }
    match updates.iter().filter(|one| one.state == UpdateState::Current).count() {
        0 => {}
        current => text.line(format_args!("Up to date: {}.", count(current))),
    }
}

fn source(source: Option<&GitSource>, text: &mut Text) {
    let Some(source) = source else { return text.line("It did not come from git.") };
    let rows = [
        ("repository", Some(source.url.clone())),
        ("branch", source.reference.clone()),
        ("path", Some(source.path.clone())),
        ("commit", source.commit.clone()),
        ("your edits", Some(source.edited.join(", "))),
    ];
    for (title, value) in rows {
        value
            .iter()
            .filter(|value| !value.is_empty())
            .for_each(|value| text.put(DIM, format_args!("{title:12}")).line(value));
    }
}

fn folder(folder: &Folder, text: &mut Text) {
    text.put(BOLD, format_args!("{}  ", folder.path));
    match &folder.problem {
        Some(problem) => text.styled_line(WARN, problem),
        None => text.styled_line(DIM, count(folder.count)),
    }
}

const NOTHING_FOUND: &str = "Other tools on this machine hold nothing that the library lacks.";

fn discovered(found: &[Discovered], text: &mut Text) {
    for one in found {
        text.put(BOLD, &one.path)
            .styled_line(DIM, format_args!("  {}, {}", one.owner, count(one.names.len())));
        text.line(format_args!("  {}", excerpt(&one.names.join(", "), 100)));
    }
    let next =
        "`capdeck adopt --watch` uses them where they are; `--copy` copies them in. Neither changes them.";
    text.styled_line(DIM, if found.is_empty() { NOTHING_FOUND } else { next });
}

fn adopted(all: &[Adopted], copy: bool, text: &mut Text) {
    if all.is_empty() {
        text.styled_line(DIM, NOTHING_FOUND);
    }
    for one in all {
        text.put(GOOD, if copy { "Copied " } else { "Watching " }).put(BOLD, &one.path);
        text.styled_line(DIM, format_args!("  {}", count(one.count)));
        one.notes.iter().for_each(|note| text.line(format_args!("  {note}")));
        let causes = one.refused.iter().flat_map(|refused| refused.cause.lines());
        causes.for_each(|line| text.styled_line(BAD, format_args!("  {line}")));
    }
}

fn variables(keys: &[String], text: &mut Text) {
    keys.iter().for_each(|key| text.line(key));
    let next = "`capdeck variable assign NAME KEY` gives one to a capability.";
    text.styled_line(DIM, if keys.is_empty() { "There are no adopted variables." } else { next });
}
