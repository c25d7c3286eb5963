//! Commands that bring capabilities in, or check them first.

use std::process::ExitCode;

use capdeck_core::import::{ANY, Check, Import, ImportExamples, ImportReport, Preview};
use capdeck_core::{Result, Session};
use clap::Subcommand;

use crate::output::{BAD, BOLD, DIM, GOOD, Output, Text, WARN, excerpt};

/// A longer list is cut; `--json` has it whole.
const MOST_LINES: usize = 20;

#[derive(Subcommand)]
pub enum Command {
    /// Add capabilities from .md and .lua files, folders, .zip or .skill archives, and git repositories
    Import {
        /// A path, a git URL, OWNER/REPO, or a link to a folder in a repository
        #[arg(required = true, value_name = "SOURCE")]
        sources: Vec<String>,
        /// Show what would come in, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Replace capabilities of the same name, keeping their old versions in the history
        #[arg(long)]
        replace: bool,
        /// Import only this one; may be repeated
        #[arg(long, value_name = "NAME")]
        only: Vec<String>,
        /// Give a number to a name that is taken
        #[arg(long, conflicts_with = "replace")]
        keep_both: bool,
        /// Import it under this name
        #[arg(long = "as", value_name = "NAME")]
        name: Option<String>,
        /// The branch, tag or commit of a repository; also written URL#REF
        #[arg(long = "ref", value_name = "REF")]
        reference: Option<String>,
    },
    /// Import examples: coin-flip, dice-roller and color-mixer, or those named (also weather)
    Examples { names: Vec<String> },
    /// Validate a file, folder or archive without importing it
    Check { path: String },
}

#[derive(Clone, Copy)]
struct Words {
    added: &'static str,
    replaced: &'static str,
    refused: &'static str,
}

const DONE: Words = Words { added: "Imported", replaced: "Replaced", refused: "Refused" };
const PLANNED: Words = Words { added: "Would import", replaced: "Would replace", refused: "Would refuse" };
const CHECKED: Words = Words { added: "Valid", replaced: "Valid", refused: "Invalid" };

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        let (report, words) = match self {
            Self::Import { sources, dry_run, replace, only, keep_both, name, reference } => {
                let rename = name.map(|name| (ANY.into(), name)).into_iter().collect();
                let args = Import { sources, dry_run, replace, only, rename, keep_both, reference };
                (session.import(args)?, if dry_run { PLANNED } else { DONE })
            }
            Self::Examples { names } => (session.import_examples(ImportExamples { names })?, DONE),
            Self::Check { path } => (session.check(Check { path })?, CHECKED),
        };
        output.report(&report, report.refused.is_empty(), |report, text| print(report, words, text))
    }
}

fn print(report: &ImportReport, words: Words, text: &mut Text) {
    for one in &report.imported {
        text.put(GOOD, if one.replaces { words.replaced } else { words.added });
        text.put(BOLD, format_args!(" {}  ", excerpt(&one.name, 200))).styled_line(DIM, &one.path);
        one.warnings.iter().for_each(|warning| text.put(WARN, "  warning: ").line(warning));
        one.preview.iter().for_each(|shown| preview(shown, text));
    }
    for one in &report.refused {
        text.put(BAD, words.refused).styled_line(BOLD, format_args!(" {}", excerpt(&one.name, 200)));
        one.cause.lines().for_each(|line| text.line(format_args!("  {line}")));
        one.preview.iter().for_each(|shown| preview(shown, text));
    }
    let (imported, refused) = (report.imported.len(), report.refused.len());
    if imported + refused > 1 {
        let rest =
            if refused > 0 { format!(", {} {refused}", words.refused.to_lowercase()) } else { String::new() };
        text.line(format_args!("\n{} {imported}{rest}.", words.added));
    }
}

fn preview(preview: &Preview, text: &mut Text) {
    let tools = preview.tools.iter().map(|tool| format!("{}: {}", tool.name, excerpt(&tool.description, 70)));
    let patterns = preview
        .patterns
        .iter()
        .map(|one| format!("{}: {}", format!("{:?}", one.level).to_lowercase(), one.pattern));
    let files = preview.files.iter().take(MOST_LINES).map(|file| {
        format!("{} ({} bytes{})", file.path, file.size, if file.executable { ", executable" } else { "" })
    });
    let more_files =
        (preview.files.len() > MOST_LINES).then(|| format!("and {} more", preview.files.len() - MOST_LINES));
    let sections = [
        ("files", files.chain(more_files).collect()),
        ("tools", tools.collect()),
        ("patterns", patterns.collect()),
        ("requires", preview.requires.clone()),
        ("npm", preview.npm.clone()),
        ("hosts", preview.hosts.clone()),
    ];
    for (title, lines) in sections {
        for (number, line) in lines.iter().enumerate() {
            text.put(DIM, format_args!("  {:10}", if number == 0 { title } else { "" })).line(line);
        }
    }
    crate::editing::facts(&preview.facts, MOST_LINES, text);
    match preview.diff.as_deref() {
        Some([]) => text.styled_line(DIM, "  It is the same as the installed one."),
        Some(diff) => text.diff(diff),
        None => {}
    }
}
