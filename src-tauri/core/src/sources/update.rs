//! Looks for newer versions, one repository at a time, and proposes each merged with the person's edits.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Checkout, Upstream, shown};
use crate::import::{Lost, Repository};
use crate::library::{self, Entry, Kind};
use crate::proposals::{self, Accept, Proposal, ProposalOrigin, Proposing, Reject, Status, Stored};
use crate::versions::Tree;
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct CheckUpdates {
    /// Empty means all that came from git.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub names: Vec<String>,
    /// Also accepts those without conflicts.
    #[ts(as = "Option<bool>", optional)]
    pub accept: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Update {
    pub name: String,
    pub kind: Kind,
    pub path: String,
    pub source: String,
    pub state: UpdateState,
    pub proposal: Option<i64>,
    /// The files in conflict, or what went wrong.
    pub detail: Option<String>,
    /// What the new version holds once it is accepted. Each completes "It can …".
    pub grants: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum UpdateState {
    Current,
    /// A proposal waits.
    Available,
    /// A proposal waits, and cannot be accepted before its conflicts are settled.
    Conflict,
    Updated,
    /// The repository no longer holds it.
    Gone,
    /// The repository's version is invalid.
    Broken,
    Failed,
}

struct Tracked {
    entry: Entry,
    upstream: Upstream,
}

pub(super) fn check(session: &Session, args: CheckUpdates) -> Result<Vec<Update>> {
    let mut repositories: BTreeMap<_, Vec<Tracked>> = BTreeMap::new();
    for one in tracked(session, &args.names)? {
        repositories.entry((one.upstream.url.clone(), one.upstream.reference.clone())).or_default().push(one);
    }
    let mut updates = Vec::new();
    for group in repositories.into_values() {
        match from_repository(session, &group, args.accept) {
            Ok(found) => updates.extend(found),
            Err(error) => updates.extend(group.iter().map(|one| one.failed(session, &error))),
        }
        session.check_cancelled()?;
    }
    Ok(updates)
}

fn tracked(session: &Session, names: &[String]) -> Result<Vec<Tracked>> {
    let listed = match names {
        [] => library::entries(session)?,
        _ => names.iter().map(|name| library::find(session, name)).collect::<Result<_>>()?,
    };
    let mut all = Vec::new();
    for library::Listed { entry, .. } in listed {
        match session.deck.records.read(|db| Upstream::of(db, &entry.id))?.filter(|_| !entry.duplicate) {
            Some(upstream) => all.push(Tracked { entry, upstream }),
            None if names.is_empty() => {}
            None => {
                return Err(Error::invalid(format!(
                    "{} did not come from git, so there is nowhere to look. Import it from its repository with --replace.",
                    entry.name
                )));
            }
        }
    }
    Ok(all)
}

fn from_repository(session: &Session, group: &[Tracked], accept: bool) -> Result<Vec<Update>> {
    let records = &session.deck.records;
    let mut checkout = Checkout::prepare(session, group[0].upstream.address()?)?;
    let tip = Some(checkout.tip(session)?);
    let (current, behind): (Vec<_>, Vec<_>) = group.iter().partition(|one| one.upstream.commit == tip);
    let mut updates: Vec<Update> = current.iter().map(|one| one.is(session, UpdateState::Current)).collect();
    if behind.is_empty() {
        return Ok(updates);
    }
    checkout.fetch(session, &behind.iter().map(|one| one.upstream.path.as_str()).collect::<Vec<_>>())?;
    let repository = Repository::new(session, &checkout);
    let read = |one: &&Tracked| repository.read(one.entry.spot.kind, &one.upstream, &one.entry.name);
    let fetched: Vec<_> = behind.par_iter().map(read).collect();
    session.check_cancelled()?;

    // Most of a large repository is unchanged, and one transaction settles all of those.
    let mut changed = Vec::new();
    records.write(|db| {
        for (one, fetched) in behind.into_iter().zip(fetched) {
            match fetched.and_then(|fetched| fetched.store(db)) {
                Err(Lost::Gone) => updates.push(one.is(session, UpdateState::Gone)),
                Err(Lost::Broken(cause)) => {
                    updates.push(Update { detail: Some(cause), ..one.is(session, UpdateState::Broken) });
                }
                Ok(newer) if newer.base == one.upstream.base && one.pending(session)?.is_none() => {
                    newer.record(db, &one.entry.id)?;
                    updates.push(one.is(session, UpdateState::Current));
                }
                Ok(newer) => changed.push((one, newer)),
            }
        }
        Ok(())
    })?;
    for (done, (one, newer)) in changed.iter().enumerate() {
        session.check_cancelled()?;
        session.report("Comparing", done, changed.len());
        updates.push(one.update(session, newer, accept).unwrap_or_else(|error| one.failed(session, &error)));
    }
    Ok(updates)
}

impl Tracked {
    fn is(&self, session: &Session, state: UpdateState) -> Update {
        Update {
            name: self.entry.name.clone(),
            kind: self.entry.spot.kind,
            path: self.entry.spot.path(&session.deck.home).to_string_lossy().into_owned(),
            source: shown(&self.upstream.url),
            state,
            proposal: None,
            detail: None,
            grants: Vec::new(),
        }
    }

    fn failed(&self, session: &Session, error: &Error) -> Update {
        Update { detail: Some(error.message.clone()), ..self.is(session, UpdateState::Failed) }
    }

    /// The update that already waits, and the upstream that it brings.
    fn pending(&self, session: &Session) -> Result<Option<(Stored, Upstream)>> {
        session.deck.records.read(|db| {
            let waiting = (crate::database::Json(Status::Pending), &self.entry.id);
            for stored in Stored::select(db, "status = ? AND capability = ?", waiting)? {
                if let ProposalOrigin::Update { commit, .. } = &stored.shown.origin {
                    return Ok(
                        Upstream::offered(db, &self.entry.id, commit)?.map(|offered| (stored, offered))
                    );
                }
            }
            Ok(None)
        })
    }

    fn update(&self, session: &Session, newer: &Upstream, accept: bool) -> Result<Update> {
        let Some((proposal, is_untouched)) = self.propose(session, newer)? else {
            return Ok(self.is(session, UpdateState::Current));
        };
        let (state, detail) = if !proposal.conflicts.is_empty() {
            (UpdateState::Conflict, Some(proposal.conflicts.join(", ")))
        } else if accept {
            let seen = session.deck.records.read(|db| Ok(Stored::load(db, proposal.id)?.fingerprint()))?;
            session.accept_proposal(Accept { id: proposal.id, seen: Some(seen) })?;
            (UpdateState::Updated, (!is_untouched).then(|| "Your edits were kept.".into()))
        } else {
            (UpdateState::Available, (!is_untouched).then(|| "Merged with your edits.".into()))
        };
        let grants = crate::access::review::uses(&session.deck, &self.entry.id)?;
        Ok(Update { proposal: Some(proposal.id), detail, grants, ..self.is(session, state) })
    }

    /// Also says whether it is just the repository's version. `None` if nothing would change.
    fn propose(&self, session: &Session, newer: &Upstream) -> Result<Option<(Proposal, bool)>> {
        let (entry, records) = (&self.entry, &session.deck.records);
        let load =
            |hash: Option<&String>| hash.map(|hash| records.read(|db| Tree::load(db, hash))).transpose();
        let installed = Some(entry.snapshot(&session.deck)?);
        let on_disk = load(installed.as_ref())?.unwrap_or_default();
        let theirs = load(newer.base.as_ref())?.unwrap_or_default();
        let pending = self.pending(session)?;
        // What the person already did in a waiting update is carried on.
        let (base, ours) = match pending.as_ref().filter(|(stored, _)| stored.base == installed) {
            Some((stored, offered)) if offered.base == newer.base => {
                return Ok(Some((stored.shown.clone(), stored.tree == newer.base)));
            }
            Some((stored, offered)) if stored.shown.conflicts.is_empty() => {
                (load(offered.base.as_ref())?, load(stored.tree.as_ref())?.unwrap_or_default())
            }
            _ if self.upstream.base.is_some() => (load(self.upstream.base.as_ref())?, on_disk.clone()),
            _ => (self.adopted_base(session, &on_disk), on_disk.clone()),
        };
        let merged = records.write(|db| {
            newer.offer(db, &entry.id)?;
            Tree::merge(db, base.as_ref().unwrap_or(&Tree::default()), &ours, &theirs, ["yours", "update"])
        })?;
        let commit = newer.commit.clone().unwrap_or_default();
        if merged.tree == on_disk && merged.conflicts.is_empty() {
            if let Some((stored, _)) = pending {
                let note = Some("The installed files are up to date without it.".into());
                session.reject_proposal(Reject { id: stored.shown.id, note })?;
            }
            return records.write(|db| Upstream::accept(db, &entry.id, &commit)).map(|()| None);
        }
        let is_untouched = merged.tree == theirs;
        let mut conflicts = merged.conflicts;
        // Two sound changes can add up to an unsound file; the person settles that like a conflict.
        if conflicts.is_empty()
            && !is_untouched
            && proposals::validate(session, entry.spot.kind, &entry.name, &merged.tree).is_err()
        {
            conflicts.push(entry.spot.kind.defining_file().into());
        }
        let reason = match (base, is_untouched) {
            (_, true) => "A newer version is in its repository.",
            (Some(_), _) => "A newer version is in its repository. It is merged with your edits.",
            (None, _) => {
                "Its repository differs. The version that was first installed is unknown, so your edits cannot be told from the update."
            }
        };
        let proposing = Proposing {
            name: entry.name.clone(),
            spot: entry.spot.clone(),
            base: installed,
            files: Some(merged.tree),
            reason: reason.into(),
            origin: ProposalOrigin::Update { source: shown(&newer.url), commit },
            conflicts,
        };
        Ok(Some((proposals::propose(session, proposing)?.0, is_untouched)))
    }

    /// What another tool installed, if the repository still has it. That tool leaves some files out.
    fn adopted_base(&self, session: &Session, on_disk: &Tree) -> Option<Tree> {
        let checkout =
            Checkout::of_tree(session, self.upstream.address().ok()?, self.upstream.git_tree.as_ref()?)
                .ok()?;
        let whole = Upstream { path: String::new(), ..self.upstream.clone() };
        let fetched =
            Repository::new(session, &checkout).read(self.entry.spot.kind, &whole, &self.entry.name).ok()?;
        let load = |db: &_| {
            fetched.store(db).ok().and_then(|old| old.base).map(|hash| Tree::load(db, &hash)).transpose()
        };
        let mut base = session.deck.records.write(load).ok()??;
        base.0.retain(|path, _| on_disk.0.contains_key(path));
        Some(base)
    }
}
