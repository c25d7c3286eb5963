//! Which plugins' hooks run, and on which version: the one that the person approved.

use std::sync::{Arc, OnceLock};

use capdeck_formats::lua::{self, Hook};

use crate::access::{Grant, review};
use crate::database::{Json, Query};
use crate::library::{self, Entry, Id, Kind, Listed};
use crate::lua::Line;
use crate::run::host::CallHost;
use crate::run::{Code, Parsed};
use crate::versions::{Hash, Tree, history};
use crate::{Error, Result, Session};

pub(super) struct Granted {
    pub entry: Entry,
    /// `None` where the person edits it, and the file as it is counts.
    approved: Option<(Hash, Tree)>,
    parsed: Arc<Parsed>,
    line: OnceLock<Result<Line>>,
}

/// By name.
pub(super) fn all(session: &Session) -> Result<Vec<Granted>> {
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
        if let Some(found) = plugin(session, &id)?.filter(Listed::serves) {
            all.push(Granted::new(session, found.entry, Some(tree).filter(|_| !is_edited))?);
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

impl Granted {
    fn new(session: &Session, entry: Entry, tree: Option<Hash>) -> Result<Self> {
        let deck = &session.deck;
        let load = |tree: Hash| deck.records.read(|db| Tree::load(db, &tree)).map(|files| (tree, files));
        let approved = tree.map(load).transpose()?;
        let parsed = match source(&approved).filter(|source| Some(*source) != entry.definition.as_ref()) {
            Some(older) => Arc::new(Parsed::new(library::parse_stored(deck, Kind::Lua, older)?)),
            None => deck.run_cache.parsed(deck, &entry)?,
        };
        Ok(Self { entry, approved, parsed, line: OnceLock::new() })
    }

    pub fn hooks(&self) -> &[Hook] {
        self.parsed.definition.lua.as_ref().map_or(&[], |plugin| &plugin.hooks)
    }

    pub fn line(&self, session: &Session) -> Result<&Line> {
        let open = || Line::to(CallHost::new(session.clone().deeper(), self.code(session)?)?);
        self.line.get_or_init(open).as_ref().map_err(Error::clone)
    }

    fn code(&self, session: &Session) -> Result<Code> {
        let Some((tree, files)) = self.approved.clone() else {
            return Code::of(&session.deck, self.entry.clone());
        };
        let entry = Entry { definition: source(&self.approved).cloned(), ..self.entry.clone() };
        let code =
            Code { entry, parsed: self.parsed.clone(), tree, files: files.into(), mask: Default::default() };
        // Granting hooks to changed code does not hand it what earlier code was given.
        if code.entry == self.entry {
            review::require(session, &code)?;
        }
        Ok(code)
    }
}

fn source(approved: &Option<(Hash, Tree)>) -> Option<&Hash> {
    Some(&approved.as_ref()?.1.0.get(lua::FILE)?.hash)
}
