//! What the person can do with a proposal before deciding: try it, edit it, bring it up to date.

use capdeck_formats::text;
use serde::Deserialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use super::record::Stored;
use super::{Action, ProposalId, Review};
use crate::caps::Installed;
use crate::library::Entry;
use crate::library::change::Change;
use crate::signals::Topic;
use crate::versions::Tree;
use crate::{Error, Outcome, Result, Session, run};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ProposalFile {
    pub id: i64,
    pub file: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct EditProposal {
    pub id: i64,
    /// The `fingerprint` of the review that the edit started from.
    #[ts(optional)]
    pub seen: Option<String>,
    pub file: String,
    /// `null` deletes the file. Saving a file without conflict markers settles its conflict.
    pub content: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct TryProposal {
    pub id: i64,
    pub tool: String,
    pub args: Map<String, Value>,
}

pub fn file(session: &Session, args: ProposalFile) -> Result<String> {
    let (_, files) = session.deck.records.read(|db| Stored::load(db, args.id))?.trees(session)?;
    session.deck.records.read(|db| files.text(db, &args.file))
}

pub fn try_tool(session: &Session, args: TryProposal) -> Result<Outcome> {
    let draft = session.deck.records.read(|db| Stored::pending(db, args.id))?.draft(&session.deck)?;
    let has_script = |draft: &Entry| {
        Installed::of(&session.deck, draft.clone()).is_ok_and(|cap| cap.script(Some(&args.tool)).is_ok())
    };
    let draft = draft.filter(|draft| draft.tools.contains(&args.tool) || has_script(draft));
    let draft = draft.ok_or_else(|| {
        Error::not_found(format!("Proposal {} has no tool {} that can run.", args.id, args.tool))
    })?;
    Ok(run::run_tool(session, draft, &args.tool, &args.args.into()))
}

pub fn edit(session: &Session, args: EditProposal) -> Result<Review> {
    revise(session, args.id, |stored| {
        stored.require_seen(args.seen.as_deref())?;
        if stored.tree.is_none() || stored.job().is_some() {
            return Err(Error::invalid("This proposal has no files to edit."));
        }
        let (_, mut files) = stored.trees(session)?;
        session.deck.records.write(|db| {
            // Editors hand back LF whatever the file had.
            let old = files.text(db, &args.file).unwrap_or_default();
            let content = args.content.as_ref().map(|new| text::with_line_ends_of(&old, new));
            files.set(db, &args.file, content.as_deref())
        })?;
        let has_markers = args
            .content
            .iter()
            .flat_map(|text| text.lines())
            .any(|line| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> "));
        stored.shown.conflicts.retain(|file| has_markers || *file != args.file);
        stored.take_files(session, &files).map(drop)
    })
}

pub fn refresh(session: &Session, args: ProposalId) -> Result<Review> {
    revise(session, args.id, |stored| {
        let deck = &session.deck;
        let installed = stored.installed(session)?;
        if stored.job().is_some() {
            if let Some(why) = stored.job_staleness(session, installed.as_ref())? {
                return Err(Error::conflict(format!("{why} Otherwise, reject this proposal.")));
            }
            if let Some(entry) = installed.filter(|_| stored.shown.action == Action::Schedule) {
                stored.base = Some(entry.snapshot(deck)?);
                (stored.tree, stored.tools) = (stored.base.clone(), entry.tools);
            }
            return Ok(());
        }
        let name = &stored.shown.name;
        match (&installed, &stored.tree) {
            (None, None) => {
                return Err(Error::conflict(format!("{name} is gone already. Reject this proposal.")));
            }
            (Some(entry), _) if entry.id != stored.capability() => {
                return Err(Error::conflict(format!(
                    "An official capability is now named {name}. Reject this proposal."
                )));
            }
            _ => {}
        }
        let (base, proposed) = stored.trees(session)?;
        let was_new = stored.base.is_none();
        stored.base = installed.as_ref().map(|entry| entry.snapshot(deck)).transpose()?;
        stored.spot = installed.map_or(stored.spot.clone(), |entry| entry.spot);
        if stored.tree.is_none() {
            return Ok(());
        }
        stored.shown.action = if stored.base.is_some() { Action::Change } else { Action::Create };
        if was_new || stored.base.is_none() {
            return Ok(());
        }
        let (current, _) = stored.trees(session)?;
        let merged =
            deck.records.write(|db| Tree::merge(db, &base, &current, &proposed, ["on disk", "proposed"]))?;
        stored.shown.conflicts.extend(merged.conflicts);
        stored.shown.conflicts.sort();
        stored.shown.conflicts.dedup();
        if stored.take_files(session, &merged.tree).is_err() {
            // Two sound changes can add up to an unsound file; the person settles that like a conflict.
            stored.shown.conflicts.push(stored.spot.kind.defining_file().into());
        }
        Ok(())
    })
}

fn revise(session: &Session, id: i64, work: impl FnOnce(&mut Stored) -> Result<()>) -> Result<Review> {
    let change = Change::begin(&session.deck)?;
    let mut stored = session.deck.records.read(|db| Stored::pending(db, id))?;
    work(&mut stored)?;
    session.deck.records.write(|db| stored.save(db))?;
    drop(change);
    session.deck.announce(Topic::Proposals);
    super::review::review(session, ProposalId { id })
}
