//! Making a proposal, or bringing one up to date.

use capdeck_formats::slug;

use super::record::Stored;
use super::{Action, Proposal, ProposalOrigin, Status, decide};
use crate::config::Config;
use crate::database::Json;
use crate::import::{Check, Imported};
use crate::library::{self, Entry, Kind, Spot, change};
use crate::signals::Topic;
use crate::versions::history::Cause;
use crate::versions::{Hash, Mode, Tree};
use crate::{Error, Result, Session, clock};

/// More than a person would review; it stops a runaway agent from filling the disk.
const MAX_PENDING_FROM_AGENTS: usize = 500;

pub(crate) struct Proposing {
    pub name: String,
    /// The capability's place or, for a new one, the place it would like.
    pub spot: Spot,
    /// `Entry::snapshot` of the files that it was made from; `None` for a new capability.
    pub base: Option<Hash>,
    /// `None` proposes removal.
    pub files: Option<Tree>,
    pub reason: String,
    pub origin: ProposalOrigin,
    /// Files with conflicts are not validated until the person has settled them.
    pub conflicts: Vec<String>,
}

/// Checks files as an import would, but for links that lead out of them.
pub(crate) fn validate(session: &Session, kind: Kind, name: &str, files: &Tree) -> Result<Imported> {
    let deck = &session.deck;
    fs_err::create_dir_all(deck.home.cache())?;
    let scratch = tempfile::tempdir_in(deck.home.cache())?;
    let folder =
        scratch.path().join(if capdeck_formats::cap::is_name(name) { name.into() } else { slug::slug(name) });
    if !files.0.contains_key(kind.defining_file()) {
        return Err(Error::invalid(format!("A {kind} needs its {}.", kind.defining_file())));
    }
    deck.records.read(|db| files.write_to(db, &folder))?;
    // A link is the person's own, such as a virtual environment's, since imports and agents make none.
    let real = fs_err::canonicalize(&folder)?;
    let links = files.0.iter().filter(|(_, node)| node.mode == Mode::Link).map(|(path, _)| folder.join(path));
    for link in links.filter(|link| !link.canonicalize().is_ok_and(|target| target.starts_with(&real))) {
        fs_err::remove_file(link)?;
    }
    let mut report = crate::import::check(session, Check { path: folder.to_string_lossy().into_owned() })?;
    let own_path = |text: &str| text.replace(&format!("{}/", folder.display()), "");
    if let Some(refused) = report.refused.first() {
        return Err(Error::invalid(own_path(&refused.cause)));
    }
    let mut checked = report.imported.pop().ok_or_else(|| Error::invalid("The files hold no capability."))?;
    if slug::name_key(&checked.name) != slug::name_key(name) {
        return Err(Error::invalid(format!(
            "The name would change from \"{name}\" to \"{}\". Keep it, or create a new capability.",
            checked.name
        )));
    }
    checked.warnings = checked.warnings.iter().map(|warning| own_path(warning)).collect();
    Ok(checked)
}

impl Stored {
    /// Validates the files unless conflicts remain, and gives the warnings.
    pub(super) fn take_files(&mut self, session: &Session, files: &Tree) -> Result<Vec<String>> {
        self.tree = Some(session.deck.records.write(|db| files.save(db))?);
        self.shown.updated_at = clock::seconds();
        if !self.shown.conflicts.is_empty() {
            return Ok(Vec::new());
        }
        let checked = validate(session, self.spot.kind, &self.shown.name, files)?;
        self.tools =
            checked.preview.into_iter().flat_map(|preview| preview.tools).map(|tool| tool.name).collect();
        self.description = checked.description;
        Ok(checked.warnings)
    }
}

/// Replaces the earlier one: an agent's on this connection, or any other origin's for this capability.
/// Gives the proposal and the warnings about its files.
pub(crate) fn propose(session: &Session, proposing: Proposing) -> Result<(Proposal, Vec<String>)> {
    let deck = &session.deck;
    let Proposing { name, spot, base, files, reason, origin, conflicts } = proposing;
    let is_agents = origin == ProposalOrigin::Agent;
    if library::official::is_bundled(&spot) && (is_agents || files.is_none()) {
        return Err(Error::denied(format!(
            "{name} is official, so it cannot be changed or deleted. Create one of your own."
        )));
    }
    let action = match (&base, &files) {
        (_, None) => Action::Remove,
        (None, _) => Action::Create,
        _ => Action::Change,
    };
    let shown = Proposal { conflicts, ..Proposal::new(session, name, spot.kind, action, origin, &reason) };
    let mut stored = Stored::new(shown, spot, base);
    let warnings = files.map(|files| stored.take_files(session, &files)).transpose()?.unwrap_or_default();
    if is_agents && stored.tree == stored.base {
        return Err(Error::invalid(format!("That changes nothing in {}.", stored.shown.name)));
    }
    let applies_at_once = is_agents && !Config::load(&deck.home)?.reviews_agent_changes();
    file(session, &mut stored)?;
    if applies_at_once {
        return Ok((
            decide::apply(session, stored.shown.id, Some(&stored.fingerprint()), Cause::Agent)?,
            warnings,
        ));
    }
    deck.announce(Topic::Proposals);
    Ok((stored.shown, warnings))
}

/// Stores a proposal under a new number, or under that of the one it replaces.
pub(super) fn file(session: &Session, stored: &mut Stored) -> Result<()> {
    let is_draft = stored.shown.origin == ProposalOrigin::Agent;
    let is_limited = is_draft || stored.job().is_some();
    let _lock = session.deck.home.lock(change::LOCK)?;
    session.deck.records.write(|db| {
        let pending = Stored::select(db, "status = ?", [Json(Status::Pending)])?;
        let is_earlier = |other: &&Stored| {
            other.capability() == stored.capability()
                && stored.shown.origin.replaces(&other.shown.origin)
                && (!is_draft || session.connection.drafts.lock().contains(&other.shown.id))
        };
        if let Some(Stored { shown: earlier, printed, .. }) = pending.iter().find(is_earlier) {
            (stored.shown.id, stored.shown.created_at) = (earlier.id, earlier.created_at);
            stored.printed.clone_from(printed);
            if stored.shown.reason.is_empty() {
                stored.shown.reason.clone_from(&earlier.reason);
            }
        } else if is_limited && pending.len() >= MAX_PENDING_FROM_AGENTS {
            let limit = format!("{MAX_PENDING_FROM_AGENTS} proposals wait already, which is the limit.");
            return Err(Error::denied(format!("{limit} Ask the person to decide some.")));
        }
        stored.save(db)?;
        if is_draft {
            session.connection.drafts.lock().insert(stored.shown.id);
        }
        Ok(())
    })
}

/// Auto-correct's proposal for this script, if one waits and still fits the files.
pub(crate) fn waiting_fix(session: &Session, entry: &Entry, script: &str) -> Result<Option<i64>> {
    let params = (Json(Status::Pending), &entry.id, entry.snapshot(&session.deck)?);
    let pending = session
        .deck
        .records
        .read(|db| Stored::select(db, "status = ? AND capability = ? AND base = ?", params))?;
    let fix = ProposalOrigin::AutoCorrect { script: script.into(), error: String::new() };
    Ok(pending
        .into_iter()
        .map(|stored| stored.shown)
        .find(|shown| fix.replaces(&shown.origin))
        .map(|shown| shown.id))
}
