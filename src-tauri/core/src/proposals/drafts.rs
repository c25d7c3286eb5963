//! A pending proposal as something to run: its own identity, so scratch data and no grants or secrets.

use capdeck_formats::slug;

use super::Status;
use super::record::Stored;
use crate::activity::Record;
use crate::database::Json;
use crate::library::{self, Draft, Entry, Id, Kind, Listed, Spot, roots::Root};
use crate::versions::{Hash, Tree};
use crate::{Deck, Error, Outcome, Result, Session, files, run};

fn identity(proposal: i64) -> Id {
    Id::apart("draft", &proposal.to_string())
}

impl Stored {
    /// `None` where there is nothing sound to run.
    pub(crate) fn draft(&self, deck: &Deck) -> Result<Option<Entry>> {
        let Some(tree) = self.tree.clone().filter(|_| self.shown.conflicts.is_empty()) else {
            return Ok(None);
        };
        let files = deck.records.read(|db| Tree::load(db, &tree))?;
        Ok(Some(Entry {
            id: identity(self.shown.id),
            spot: self.spot.clone(),
            name: self.shown.name.clone(),
            description: self.description.clone(),
            definition: files.0.get(self.spot.kind.defining_file()).map(|node| node.hash.clone()),
            problem: None,
            duplicate: false,
            arrival: i64::MAX,
            tools: self.tools.clone(),
            has_patterns: false,
            draft: Some(Draft { proposal: self.shown.id, tree }),
        }))
    }
}

fn own(session: &Session) -> Result<Vec<Stored>> {
    let ids = session.connection.drafts.lock().clone();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let condition = "status = ? AND id IN (SELECT value FROM json_each(?))";
    session.deck.records.read(|db| Stored::select(db, condition, (Json(Status::Pending), Json(ids))))
}

/// This connection's drafts. One is as disabled as what it would replace.
pub(crate) fn listed(session: &Session) -> Result<Vec<Listed>> {
    let mut drafts = Vec::new();
    for stored in own(session)? {
        let enabled =
            library::listed(session, "id = ?", [stored.capability()])?.iter().all(|one| one.enabled);
        drafts.extend(stored.draft(&session.deck)?.map(|entry| Listed { entry, enabled, hidden_by: None }));
    }
    Ok(drafts)
}

/// This connection's drafts of a kind, then the entries that they do not stand in for.
pub(crate) fn before(session: &Session, kind: Kind, mut installed: Vec<Listed>) -> Result<Vec<Listed>> {
    let mut drafts = listed(session)?;
    drafts.retain(|draft| draft.entry.spot.kind == kind);
    installed.retain(|one| drafts.iter().all(|draft| draft.entry.spot != one.entry.spot));
    Ok([drafts, installed].concat())
}

fn is_named(name: &str, kind: Kind, asked: &str) -> bool {
    let (asked_kind, bare) = library::split_kind(asked);
    asked_kind.is_none_or(|asked| asked == kind) && slug::name_key(bare.trim()) == slug::name_key(name)
}

/// Like `library::find`, for reading and running: this connection's draft comes first.
pub(crate) fn find(session: &Session, name: &str) -> Result<Listed> {
    let draft = listed(session)?.into_iter().find(|one| is_named(&one.entry.name, one.entry.spot.kind, name));
    draft.map_or_else(|| library::find(session, name), Ok)
}

/// What a new save builds on.
pub(crate) struct WorkingCopy {
    pub name: String,
    pub spot: Spot,
    pub base: Option<Hash>,
    /// Empty for a capability that is neither installed nor drafted.
    pub files: Tree,
    pub proposal: Option<i64>,
}

impl WorkingCopy {
    /// This connection's draft, else the installed files, else nothing yet in `root`.
    pub fn of(session: &Session, root: &Root, name: &str) -> Result<Self> {
        let deck = &session.deck;
        let qualified = format!("{}:{name}", root.kind);
        let load = |tree: &str| deck.records.read(|db| Tree::load(db, tree));
        for stored in own(session)?
            .into_iter()
            .filter(|stored| is_named(&stored.shown.name, stored.spot.kind, &qualified))
        {
            if let Some(tree) = &stored.tree {
                let Stored { shown, spot, base, .. } = stored.clone();
                return Ok(Self {
                    name: shown.name,
                    spot,
                    base,
                    files: load(tree)?,
                    proposal: Some(shown.id),
                });
            }
        }
        match library::find(session, &qualified) {
            Ok(Listed { entry, .. }) => {
                let base = entry.snapshot(deck)?;
                Ok(Self {
                    files: load(&base)?,
                    base: Some(base),
                    name: entry.name,
                    spot: entry.spot,
                    proposal: None,
                })
            }
            Err(error) if error.code == Error::NOT_FOUND => Ok(Self {
                name: name.into(),
                spot: root.spot_for(name),
                base: None,
                files: Tree::default(),
                proposal: None,
            }),
            Err(error) => Err(error),
        }
    }
}

/// Runs a tool from files that are not proposed yet, as a draft would. Callers must take turns.
pub(crate) fn rehearse(
    session: &Session,
    entry: &Entry,
    files: &Tree,
    tool: &str,
) -> Result<(Outcome, Record)> {
    const UNNUMBERED: i64 = 0;
    let deck = &session.deck;
    let draft = Entry {
        id: identity(UNNUMBERED),
        definition: files.0.get(entry.spot.kind.defining_file()).map(|node| node.hash.clone()),
        draft: Some(Draft { proposal: UNNUMBERED, tree: deck.records.write(|db| files.save(db))? }),
        ..entry.clone()
    };
    // A rehearsal that was killed leaves its data behind.
    discard(deck, UNNUMBERED);
    let ran = run::unrecorded(session, draft, tool, &serde_json::json!({}));
    discard(deck, UNNUMBERED);
    Ok(ran)
}

/// Ends a decided proposal's workers, and deletes its scratch data and copies.
pub(super) fn discard(deck: &Deck, proposal: i64) {
    let id = identity(proposal);
    crate::run::forget(deck, &id);
    if let Err(error) = files::remove_tree(&deck.home.data_dir(&id)) {
        tracing::warn!("a draft's scratch data remains: {error}");
    }
}
