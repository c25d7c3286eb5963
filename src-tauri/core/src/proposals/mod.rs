//! Changes that wait for the person, for every kind of capability.

mod changes;
mod decide;
pub(crate) mod drafts;
pub(crate) mod jobs;
mod propose;
mod record;
mod review;
mod revise;
mod setting;
pub(crate) mod tools;

pub use changes::ChangeNote;
pub(crate) use decide::record_acceptance;
pub use decide::{Accept, Reject};
pub use jobs::Scheduled;
pub(crate) use propose::{Proposing, propose, validate, waiting_fix};
pub(crate) use record::Stored;
pub use record::{Action, Proposal, ProposalOrigin, Status};
pub use review::{ListProposals, ProposalId, Review};
pub use revise::{EditProposal, ProposalFile, TryProposal};
pub use setting::ReviewSetting;

use crate::Outcome;
use crate::commands::Nothing;

commands! {
    /// Those that wait first, oldest first; then the decided, newest first.
    proposals(ListProposals) -> Vec<Proposal> = review::list, Person;
    /// All that the person needs in order to decide.
    proposal(ProposalId) -> Review = review::review, Person;
    accept_proposal(Accept) -> Proposal = decide::accept, Person;
    reject_proposal(Reject) -> Proposal = decide::reject, Anyone;
    /// Carries a stale proposal over to the files as they are now.
    refresh_proposal(ProposalId) -> Review = revise::refresh, Person;
    proposal_file(ProposalFile) -> String = revise::file, Person;
    edit_proposal(EditProposal) -> Review = revise::edit, Person;
    /// Runs one of its tools as a draft.
    try_proposal(TryProposal) -> Outcome = revise::try_tool, Person;
    review_setting(Nothing) -> ReviewSetting = setting::get, Person;
    set_review_setting(ReviewSetting) -> ReviewSetting = setting::set, Person;
}
