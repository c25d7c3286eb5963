//! Commands for the person's own work: creating, editing, inspecting, tagging and exporting.

use std::process::ExitCode;

use capdeck_core::commands::{Named, Nothing};
use capdeck_core::editing::{Create, Export, FileEdit, OpenFile, SaveFile};
use capdeck_core::formats::facts::Facts;
use capdeck_core::formats::text::decode;
use capdeck_core::library::Kind;
use capdeck_core::tags::SetTag;
use capdeck_core::{Error, Result, Session};
use clap::Subcommand;

use crate::library::count;
use crate::output::{BOLD, DIM, GOOD, Output, PLAIN, Text, WARN};
use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Create a capability from a template
    New {
        kind: Kind,
        name: String,
        #[arg(long)]
        description: Option<String>,
        /// Give a skill a tool and its plugin
        #[arg(long)]
        with_tool: bool,
        /// Copy this capability instead
        #[arg(long, value_name = "NAME", conflicts_with_all = ["description", "with_tool"])]
        from: Option<String>,
    },
    /// Edit a file in $VISUAL or $EDITOR; it is checked before it is saved
    Edit {
        name: String,
        /// A path inside the capability; by default its defining file
        file: Option<String>,
    },
    /// List a capability's scripts, binaries, hosts, invisible characters and downloads that run
    Facts { name: String },
    /// Write capabilities to a zip, without secrets or data
    Export {
        #[arg(required_unless_present = "tag")]
        names: Vec<String>,
        /// Also all with this tag
        #[arg(long)]
        tag: Option<String>,
        #[arg(long, short, value_name = "FILE")]
        output: String,
    },
    /// Label capabilities
    #[command(subcommand)]
    Tag(TagCommand),
}

#[derive(Subcommand)]
pub enum TagCommand {
    /// Put a tag on capabilities
    Add {
        tag: String,
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Take a tag off capabilities; by default off all
    Remove { tag: String, names: Vec<String> },
    /// List the tags
    List,
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::New { kind, name, description, with_tool, from } => output.print(
                &session.create(Create { kind, name, description, with_tool, from })?,
                |made, text| {
                    text.put(GOOD, "Created ")
                        .put(BOLD, &made.name)
                        .styled_line(DIM, format_args!("  {}", made.path));
                    text.styled_line(DIM, "`capdeck edit NAME` opens it.");
                },
            ),
            Self::Edit { name, file } => edit(session, name, file, output),
            Self::Facts { name } => output.print(&session.facts(Named { name })?, |found, text| {
                if *found == Facts::default() {
                    text.line("No scripts, binaries, hosts, invisible characters or downloads that run.");
                }
                facts(found, usize::MAX, text);
            }),
            Self::Export { mut names, tag, output: file } => {
                names.extend(tag.map(|tag| tagged(session, &tag)).transpose()?.into_iter().flatten());
                output.print(&session.export(Export { names, output: file })?, |done, text| {
                    text.put(GOOD, "Exported ").line(format_args!(
                        "{} to {}",
                        count(done.names.len()),
                        done.output
                    ));
                    done.left_out.iter().for_each(|what| text.put(WARN, "  left out ").line(what));
                })
            }
            Self::Tag(TagCommand::Add { tag, names }) => {
                output.print(&session.set_tag(SetTag { tag, names, tagged: true })?, |tag, text| {
                    text.line(format_args!("Put {} on {}.", tag.name, count(tag.paths.len())));
                })
            }
            Self::Tag(TagCommand::Remove { tag, names }) => {
                let names = if names.is_empty() { tagged(session, &tag)? } else { names };
                output.print(&session.set_tag(SetTag { tag, names, tagged: false })?, |tag, text| {
                    text.line(format_args!("Took {} off {}.", tag.name, count(tag.paths.len())));
                })
            }
            Self::Tag(TagCommand::List) => output.print(&session.tags(Nothing {})?, |tags, text| {
                for tag in tags {
                    text.put(BOLD, &tag.name).styled_line(DIM, format_args!("  {}", count(tag.paths.len())));
                }
                let next = "`capdeck list --tag TAG` shows which.";
                text.styled_line(
                    DIM,
                    if tags.is_empty() { "No tags yet: capdeck tag add TAG NAME…" } else { next },
                );
            }),
        }
    }
}

/// The paths of the capabilities that carry a tag.
pub fn tagged(session: &Session, tag: &str) -> Result<Vec<String>> {
    let key = capdeck_core::formats::slug::name_key;
    let found = session.tags(Nothing {})?.into_iter().find(|known| key(&known.name) == key(tag.trim()));
    let missing =
        || Error::not_found(format!("Nothing is tagged \"{tag}\". `capdeck tag list` shows the tags."));
    found.map(|tag| tag.paths).ok_or_else(missing)
}

/// Edits a copy, so that agents never meet a half-finished file.
fn edit(session: &Session, name: String, file: Option<String>, output: Output) -> Result<ExitCode> {
    let opened = session.open_file(OpenFile { name: name.clone(), file })?;
    let chosen = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let editor = chosen.or_else(|| terminal::is_interactive().then(|| "vi".into()));
    let editor =
        editor.ok_or_else(|| Error::invalid(format!("Set EDITOR, or open {} yourself.", opened.path)))?;
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join(opened.file.rsplit('/').next().unwrap_or_default());
    std::fs::write(&copy, &opened.text)?;
    loop {
        // As for git, the variable is a command that may carry arguments.
        let status = std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("{editor} \"$1\""))
            .arg("sh")
            .arg(&copy)
            .status()?;
        if !status.success() {
            return Err(Error::invalid(format!("{editor} failed, so nothing was saved.")));
        }
        let save = || {
            let text = decode(&std::fs::read(&copy)?)
                .map_err(|problem| Error::invalid(problem.in_file(&opened.file)))?;
            let edit = FileEdit { name: name.clone(), file: opened.file.clone(), text };
            session.save_file(SaveFile { edit, opened: opened.version.clone() })
        };
        match save() {
            Ok(saved) => {
                return output.print(&saved, |saved, text| text.line(format_args!("Saved {}", saved.path)));
            }
            Err(error)
                if error.code == Error::INVALID
                    && terminal::is_interactive()
                    && terminal::confirm(&format!("{error}\nEdit it again?")) => {}
            Err(error) => {
                let _ = scratch.keep();
                return Err(Error::new(
                    error.code,
                    format!("{error}\nYour text is kept in {}", copy.display()),
                ));
            }
        }
    }
}

/// At most `most` of each kind.
pub fn facts(facts: &Facts, most: usize, text: &mut Text) {
    let lists = [
        ("runs a download", WARN, &facts.downloads),
        ("invisible characters", WARN, &facts.invisible),
        ("scripts", DIM, &facts.scripts),
        ("binaries", DIM, &facts.binaries),
        ("mentions hosts", DIM, &facts.hosts),
    ];
    for (title, style, list) in lists.into_iter().filter(|(.., list)| list.total > 0) {
        text.styled_line(style, format_args!("  {title}"));
        for fact in list.shown.iter().take(most) {
            let line = fact.line.map(|line| format!(":{line}")).unwrap_or_default();
            text.put(DIM, format_args!("    {}{line}  ", fact.file)).styled_line(PLAIN, &fact.text);
        }
        match list.total - list.shown.len().min(most) {
            0 => {}
            more => text.styled_line(DIM, format_args!("    and {more} more")),
        }
    }
}
