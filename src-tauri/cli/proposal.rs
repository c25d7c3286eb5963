//! Reviewing what agents propose.

use std::process::ExitCode;

use capdeck_core::diff::revealed;
use capdeck_core::proposals::{
    Accept, EditProposal, ListProposals, Proposal, ProposalFile, ProposalId, Reject, Review, Status,
    TryProposal,
};
use capdeck_core::{Result, Session};
use clap::Subcommand;
use serde_json::{Map, Value};

use crate::output::{BAD, BOLD, DIM, GOOD, Output, Text, WARN, excerpt, local_time};

#[derive(Subcommand)]
pub enum Command {
    /// List proposals, those that wait first
    List,
    /// Show who proposed what, with the diff
    Show { id: i64 },
    /// Apply a proposal, if it is still what you were shown
    Accept { id: i64 },
    /// Turn a proposal down
    Reject {
        id: i64,
        /// For the agent to read
        #[arg(long)]
        note: Option<String>,
    },
    /// Carry a stale proposal over to the files as they are now
    Refresh { id: i64 },
    /// Run one of a proposal's tools, with scratch data and no grants
    Try {
        id: i64,
        tool: String,
        #[arg(id = "arguments", value_name = "JSON", default_value = "{}", value_parser = crate::run::json_object)]
        args: Map<String, Value>,
    },
    /// Print one of a proposal's files
    File { id: i64, file: String },
    /// Replace one of a proposal's files with standard input
    Edit { id: i64, file: String },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        match self {
            Self::List => output.print(&session.proposals(ListProposals::default())?, |all, text| {
                all.iter().for_each(|proposal| headline(proposal, text));
                if all.is_empty() {
                    text.styled_line(DIM, "Nothing has been proposed.");
                }
            }),
            Self::Show { id } => output.print(&session.proposal(ProposalId { id })?, review),
            Self::Accept { id } => {
                output.print(&session.accept_proposal(Accept { id, seen: None })?, headline)
            }
            Self::Reject { id, note } => {
                output.print(&session.reject_proposal(Reject { id, note })?, headline)
            }
            Self::Refresh { id } => output.print(&session.refresh_proposal(ProposalId { id })?, review),
            Self::Try { id, tool, args } => {
                crate::run::finish(&session.try_proposal(TryProposal { id, tool, args })?, output)
            }
            Self::File { id, file } => {
                output.print(&session.proposal_file(ProposalFile { id, file })?, |content, text| {
                    text.line(content.strip_suffix('\n').unwrap_or(content));
                })
            }
            Self::Edit { id, file } => {
                let content = Some(std::io::read_to_string(std::io::stdin())?);
                output.print(&session.edit_proposal(EditProposal { id, seen: None, file, content })?, review)
            }
        }
    }
}

fn headline(proposal: &Proposal, text: &mut Text) {
    let (style, status) = match proposal.status {
        Status::Pending => (WARN, "pending"),
        Status::Accepted => (GOOD, "accepted"),
        Status::Rejected => (DIM, "rejected"),
    };
    text.put(BOLD, format_args!("{:>4}  ", proposal.id)).put(style, format_args!("{status:8}  "));
    text.put(BOLD, format_args!("{:?} {} {}", proposal.action, proposal.kind, excerpt(&proposal.name, 80)));
    text.styled_line(
        DIM,
        format_args!("  by {}, {}", excerpt(&proposal.proposer, 60), local_time(proposal.updated_at)),
    );
}

fn review(review: &Review, text: &mut Text) {
    let proposal = &review.proposal;
    headline(proposal, text);
    for about in [&proposal.reason, &proposal.origin.describe()].into_iter().chain(&proposal.note) {
        revealed(about).lines().for_each(|line| text.line(format_args!("      {line}")));
    }
    for change in &review.changes {
        let (style, sign) = match (&change.before, &change.after) {
            (None, _) => (GOOD, '+'),
            (_, None) => (BAD, '-'),
            _ => (WARN, '~'),
        };
        let values: Vec<String> =
            change.before.iter().chain(&change.after).map(|value| excerpt(&revealed(value), 160)).collect();
        text.put(style, format_args!("{sign} {} {}", change.subject, change.name))
            .line(format_args!(": {}", values.join(" → ")));
    }
    review
        .grants
        .iter()
        .for_each(|grant| text.styled_line(WARN, format_args!("The new code could {grant}.")));
    review.warnings.iter().for_each(|warning| text.styled_line(WARN, warning));
    if !review.tools.is_empty() {
        let state =
            if review.tested { "a tool succeeded with these files" } else { "untested with these files" };
        text.styled_line(DIM, format_args!("Draft runs: {}; {state}.", review.runs.len()));
    }
    text.line("");
    review.scheduled.iter().for_each(|script| text.line(revealed(&script.body)));
    text.diff(&review.diff);
    proposal.conflicts.iter().for_each(|file| {
        text.styled_line(
            BAD,
            format_args!("Conflict in {file}. Settle it with: capdeck proposal edit {} FILE", proposal.id),
        )
    });
    review.stale.iter().for_each(|why| {
        text.styled_line(
            BAD,
            format_args!("{why} For a fresh comparison: capdeck proposal refresh {}", proposal.id),
        )
    });
}
