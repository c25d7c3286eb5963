//! Which plugins' hooks run, and on which version: the one that the person approved.

use std::sync::{Arc, OnceLock};

use capdeck_formats::lua::{self, Hook, Stage};

use crate::access::{Grant, review};
use crate::database::{Json, Query};
use crate::library::{self, Entry, Id, Kind, Listed};
use crate::lua::Line;
use crate::run::host::CallHost;
use crate::run::{Code, Parsed};
use crate::versions::{Hash, Tree, history};
use crate::{Deck, Error, Result, Session};

pub(super) struct Granted {
    pub entry: Entry,
    /// `None` where the person edits it, and the file as it is counts.
    approved: Option<Approved>,
    parsed: Arc<Parsed>,
    line: OnceLock<Result<Line>>,
}

struct Approved {
    tree: Hash,
    files: Arc<Tree>,
    source: Hash,
    parsed: Arc<Parsed>,
}

/// By name. Plugins that have no hook in the `wanted` stages may be left out.
pub(super) fn all(session: &Session, wanted: impl Fn(Stage) -> bool) -> Result<Vec<Granted>> {
    let sql = "SELECT capability, tree,
                      EXISTS (SELECT 1 FROM grants WHERE capability = hooks.capability AND grant = ?2)
               FROM grants AS hooks WHERE grant = ?1";
    let rows: Vec<(Id, Hash, bool)> = session.deck.records.read(|db| {
        db.all(sql, (Json(Grant::Hooks), Json(Grant::Edits)), |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?))
        })
    })?;
    let mut all = Vec::new();
    for (id, tree, is_edited) in rows {
        // The records alone tell which stages an approved version has, so most events never open the index.
        let approved = (!is_edited).then(|| Approved::load(&session.deck, tree)).transpose();
        let is_idle = |approved: &Approved| !hooks_of(&approved.parsed).iter().any(|hook| wanted(hook.stage));
        if approved.as_ref().is_ok_and(|approved| approved.as_ref().is_some_and(is_idle)) {
            continue;
        }
        if let Some(Listed { entry, .. }) = plugin(session, &id)?.filter(Listed::serves) {
            let approved = approved?;
            let parsed = match &approved {
                Some(approved) => approved.parsed.clone(),
                None => session.deck.run_cache.parsed(&session.deck, &entry)?,
            };
            all.push(Granted { entry, approved, parsed, line: OnceLock::new() });
        }
    }
    all.sort_by(|a, b| a.entry.name.cmp(&b.entry.name));
    Ok(all)
}

/// Looks at this plugin's file alone, unless that has changed.
fn plugin(session: &Session, id: &Id) -> Result<Option<Listed>> {
    let deck = &session.deck;
    let indexed = || {
        let found = library::listed(session, "kind = 'lua' AND id = ?", [id])?;
        Ok::<_, Error>(found.into_iter().find(|one| one.entry.id == *id))
    };
    if let Some(found) = indexed()?
        && !library::check(deck, &found.entry.spot)?
        && found.entry.definition.is_some()
    {
        return Ok(Some(found));
    }
    library::scan_kind(deck, Kind::Lua)?;
    // A guard whose file is there, but of which no version can be read, must not just fall away.
    let last = deck.records.read(|db| history::latest(db, id))?;
    let mut unreadable = library::listed(session, "kind = 'lua' AND definition IS NULL", [])?;
    unreadable.retain(|one| one.enabled && last.as_ref().is_some_and(|last| last.spot == one.entry.spot));
    unreadable.iter().try_for_each(|one| one.entry.serving().map(drop))?;
    indexed()
}

impl Approved {
    fn load(deck: &Deck, tree: Hash) -> Result<Self> {
        let files = deck.records.read(|db| Tree::load(db, &tree))?;
        let source = files.0.get(lua::FILE).map(|node| node.hash.clone());
        let parsed =
            source.as_ref().map(|source| library::parse_stored(deck, Kind::Lua, source)).transpose()?;
        let parsed = Arc::new(Parsed::new(parsed.unwrap_or_default()));
        Ok(Self { tree, files: files.into(), source: source.unwrap_or_default(), parsed })
    }
}

fn hooks_of(parsed: &Parsed) -> &[Hook] {
    parsed.definition.lua.as_ref().map_or(&[], |plugin| &plugin.hooks)
}

impl Granted {
    pub fn hooks(&self) -> &[Hook] {
        hooks_of(&self.parsed)
    }

    pub fn line(&self, session: &Session) -> Result<&Line> {
        let open = || Line::to(CallHost::new(session.clone().deeper(), self.code(session)?)?);
        self.line.get_or_init(open).as_ref().map_err(Error::clone)
    }

    fn code(&self, session: &Session) -> Result<Code> {
        let Some(approved) = &self.approved else { return Code::of(&session.deck, self.entry.clone()) };
        let code = Code {
            entry: Entry { definition: Some(approved.source.clone()), ..self.entry.clone() },
            parsed: approved.parsed.clone(),
            tree: approved.tree.clone(),
            files: approved.files.clone(),
            mask: Default::default(),
        };
        // Granting hooks to changed code does not hand it what earlier code was given.
        if code.entry == self.entry {
            review::require(session, &code)?;
        }
        Ok(code)
    }
}
