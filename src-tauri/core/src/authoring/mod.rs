//! The tools with which agents write capabilities. Each validates, then proposes.

mod cap;
pub(crate) mod skill;

pub(crate) use cap::{TOOLS, saved_cap};
use serde_json::Value;

use crate::proposals::drafts::WorkingCopy;
use crate::proposals::{self, Proposal, ProposalOrigin, Proposing};
use crate::{Result, Session};

impl WorkingCopy {
    /// Proposes these files as an agent's change, and gives what to tell the agent.
    pub(crate) fn propose(self, session: &Session, reason: Option<String>) -> Result<(Proposal, Value)> {
        let Self { name, spot, base, files, .. } = self;
        let proposing = Proposing {
            name,
            spot,
            base,
            files: Some(files).filter(|files| !files.0.is_empty()),
            reason: reason.unwrap_or_default(),
            origin: ProposalOrigin::Agent,
            conflicts: Vec::new(),
        };
        let (proposal, warnings) = proposals::propose(session, proposing)?;
        let receipt = proposals::tools::receipt(&proposal, &warnings);
        Ok((proposal, receipt))
    }
}
