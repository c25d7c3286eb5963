//! Proposals as agents see them. An agent can read one, withdraw it, or ask the person to accept it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::record::Stored;
use super::{Proposal, Reject, Status, decide};
use crate::ask::{self, Question};
use crate::database::Json;
use crate::diff::FileDiff;
use crate::library::Kind;
use crate::tools::{BuiltIn, Hint, json, schema};
use crate::versions::history::Cause;
use crate::{Error, Result, Session};

const CATEGORIES: [(Status, &str); 3] = [
    (Status::Pending, "cap_proposed"),
    (Status::Accepted, "cap_proposed_accepted"),
    (Status::Rejected, "cap_proposed_rejected"),
];

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "proposal_status",
        description: "See whether the person accepted or rejected a proposal, and read their note.",
        hint: Hint::ReadOnly,
        schema: schema::<Numbered>,
        call: |session, args| json(session, args, |session, Numbered { id }| Ok(load(session, id)?.shown)),
    },
    BuiltIn {
        name: "list_cap_proposals",
        description: "List proposed changes to caps, with their diffs.",
        hint: Hint::ReadOnly,
        schema: schema::<ListCaps>,
        call: |session, args| json(session, args, list_caps),
    },
    BuiltIn {
        name: "cap_proposal_decide",
        description: "Reject a proposal, or ask the person to accept it.",
        hint: Hint::Destructive,
        schema: schema::<Decide>,
        call: |session, args| json(session, args, decide_as_agent),
    },
];

#[derive(Deserialize, JsonSchema)]
struct Numbered {
    id: i64,
}

#[derive(Deserialize, JsonSchema)]
struct ListCaps {
    /// cap_proposed (default), cap_proposed_accepted, cap_proposed_rejected or all
    status: Option<String>,
    project: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Decide {
    id: i64,
    decision: Decision,
    notes: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Accept,
    Reject,
}

fn load(session: &Session, id: i64) -> Result<Stored> {
    session.deck.records.read(|db| Stored::load(db, id))
}

fn category(status: Status) -> &'static str {
    CATEGORIES.iter().find(|(known, _)| *known == status).map_or("", |(_, name)| name)
}

/// The fields that every authoring tool adds to its result.
pub(crate) fn receipt(proposal: &Proposal, warnings: &[String]) -> Value {
    let next = match (proposal.status, proposal.action) {
        (Status::Pending, super::Action::Create | super::Action::Change) => {
            "It waits for the person in Capdeck. Until then its tools run as a draft, on this connection only, with scratch data and no grants or secrets: test them now, with capability_call if they are not in your list. proposal_status tells you the decision."
        }
        (Status::Pending, _) => "It waits for the person in Capdeck. proposal_status tells you the decision.",
        _ => "It was applied.",
    };
    json!({ "name": proposal.name, "status": proposal.status, "proposal_id": proposal.id, "warnings": warnings, "next": next })
}

fn list_caps(session: &Session, args: ListCaps) -> Result<Value> {
    let wanted =
        args.status.filter(|status| !status.is_empty()).unwrap_or_else(|| category(Status::Pending).into());
    let status = CATEGORIES
        .iter()
        .find(|(status, name)| *name == wanted || json!(status) == wanted)
        .map(|(status, _)| *status);
    if status.is_none() && wanted != "all" {
        return Err(Error::invalid(
            "status must be cap_proposed, cap_proposed_accepted, cap_proposed_rejected or all.",
        ));
    }
    crate::library::refresh(&session.deck)?;
    let all = session
        .deck
        .records
        .read(|db| Stored::select(db, "?1 IS NULL OR status = ?1 ORDER BY id DESC", [status.map(Json)]))?;
    let project = args.project.filter(|project| !project.is_empty());
    let in_project =
        |path: &String| project.as_ref().is_some_and(|project| std::path::Path::new(path).ends_with(project));
    let is_wanted = |stored: &Stored| {
        stored.spot.kind == Kind::Cap
            && stored.job().is_none()
            && (project.is_none() || stored.shown.project.as_ref().is_some_and(in_project))
    };
    let proposals = all
        .into_iter()
        .filter(is_wanted)
        .take(args.limit.unwrap_or(100))
        .map(|stored| describe_cap(session, stored));
    let proposals: Vec<Value> = proposals.collect::<Result<_>>()?;
    Ok(json!({ "count": proposals.len(), "proposals": proposals }))
}

fn describe_cap(session: &Session, stored: Stored) -> Result<Value> {
    let (_, files) = stored.trees(session)?;
    let content =
        session.deck.records.read(|db| files.text(db, Kind::Cap.defining_file())).unwrap_or_default();
    let review = stored.review(session)?;
    let Proposal { id, name, status, project, created_at, reason, note, origin, .. } = review.proposal;
    let origin = json!(origin);
    Ok(json!({
        "id": id, "cap_name": name, "category": category(status), "project": project, "created_at": created_at,
        "content": content, "trigger": reason, "script": origin["script"], "original_error": origin["error"],
        "diff": review.diff.iter().map(FileDiff::to_string).collect::<String>(), "stale": review.stale.is_some(),
        "status": status, "note": note,
    }))
}

fn decide_as_agent(session: &Session, args: Decide) -> Result<Value> {
    let Decide { id, decision, notes } = args;
    let (proposal, advice) = match decision {
        Decision::Reject => (session.reject_proposal(Reject { id, note: notes })?, None),
        Decision::Accept => match ask_to_accept(session, id) {
            Err(error) if matches!(error.code, Error::NEEDS_CONSENT | Error::DENIED) => {
                (load(session, id)?.shown, Some(error.message))
            }
            accepted => (accepted?, None),
        },
    };
    let mut answer = json!({ "id": id, "cap_name": proposal.name, "decision": decision, "category": category(proposal.status), "status": proposal.status });
    if let Some(advice) = advice {
        answer["message"] = advice.into();
    } else if decision == Decision::Accept {
        answer["saved"] = crate::authoring::saved_cap(session, &proposal)?;
    }
    Ok(answer)
}

fn ask_to_accept(session: &Session, id: i64) -> Result<Proposal> {
    let review = session.deck.records.read(|db| Stored::pending(db, id))?.review(session)?;
    let Proposal { name, reason, action, origin, .. } = &review.proposal;
    let mut detail = vec![format!("{action:?} {name}. {reason}"), origin.describe()];
    detail.extend(review.scheduled.map(|script| script.body));
    detail.extend(
        (!review.grants.is_empty()).then(|| format!("The new code could {}.", review.grants.join("; "))),
    );
    let question = Question::about(session, name, format!("Accept proposal {id}, for {name}?"));
    let question = question.detail(detail.join("\n").trim().into()).diff(review.diff).choice("yes", "Accept");
    ask::require(
        session,
        question,
        &format!("Proposal {id} is still pending."),
        &format!("capdeck proposal accept {id}"),
    )?;
    decide::apply(session, id, Some(&review.fingerprint), Cause::Accept)
}
