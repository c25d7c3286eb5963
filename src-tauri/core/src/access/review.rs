//! Grants and secrets follow the code that the person saw. Other code asks first.

use rusqlite::Connection;

use super::{Grant, held};
use crate::ask::{self, Question};
use crate::database::Query;
use crate::diff::FileDiff;
use crate::library::Id;
use crate::run::Code;
use crate::signals::Topic;
use crate::versions::{Hash, Tree};
use crate::{Deck, Result, Session};

/// Lets this version use all that the capability holds.
pub fn approve(db: &Connection, id: &Id, tree: &str) -> Result<()> {
    db.run("UPDATE grants SET tree = ? WHERE capability = ?", (tree, id))?;
    db.run("UPDATE secrets SET tree = ? WHERE capability = ?", (tree, id)).map(drop)
}

/// How the code differs from a version that was given something it would now use.
pub fn unreviewed_changes(deck: &Deck, code: &Code) -> Result<Option<Vec<FileDiff>>> {
    let (id, kind) = (&code.entry.id, code.entry.spot.kind);
    deck.records.read(|db| {
        let sql = "SELECT tree FROM grants WHERE capability = ?1 AND tree != ?2
                   UNION SELECT tree FROM secrets WHERE capability = ?1 AND tree != ?2";
        let reviewed: Vec<Hash> = db.all(sql, (id, &code.tree), |row| row.get(0))?;
        if reviewed.is_empty() || held(deck, id)?.contains(&Grant::Edits) {
            return Ok(None);
        }
        let current = Tree::load(db, &code.tree)?;
        for hash in reviewed {
            let reviewed = Tree::load(db, &hash)?;
            if reviewed
                .changed(&current)
                .any(|path| kind.definition_is_code() || path != kind.defining_file())
            {
                return Ok(Some(reviewed.diff(&current, db)?));
            }
        }
        Ok(None)
    })
}

/// Its grants and secrets. Each completes "It can …".
pub fn uses(deck: &Deck, id: &Id) -> Result<Vec<String>> {
    let (grants, secrets) = (held(deck, id)?, super::secrets::list(deck, id)?);
    Ok(grants.iter().map(Grant::describe).chain(secrets.iter().map(super::Secret::describe)).collect())
}

/// Whether the code on disk may use all that the capability holds.
pub fn is_reviewed(deck: &Deck, entry: &crate::library::Entry) -> bool {
    let changes = Code::of(deck, entry.clone()).and_then(|code| unreviewed_changes(deck, &code));
    changes.is_ok_and(|changes| changes.is_none())
}

pub fn require(session: &Session, code: &Code) -> Result<()> {
    let deck = &session.deck;
    let Some(diff) = unreviewed_changes(deck, code)? else { return Ok(()) };
    let entry = &code.entry;
    let uses = uses(deck, &entry.id)?;
    let question =
        Question::new(session, entry, format!("The code of {} changed. Let it keep its access?", entry.name))
            .detail(format!("It can {}.", uses.join("; ")))
            .diff(diff)
            .choice("yes", "Allow this version")
            .choice("edits", "I edit this one: stop asking");
    let need = format!(
        "The code of {} changed since it was given access, and the change was not reviewed.",
        entry.name
    );
    let answer = ask::require(
        session,
        question,
        &need,
        &format!("capdeck allow {} --reviewed", entry.command_name()),
    )?;
    deck.records.write(|db| {
        if answer == "edits" {
            super::grant(db, code, &Grant::Edits)?;
        }
        approve(db, &entry.id, &code.tree)
    })?;
    deck.announce(Topic::Access);
    Ok(())
}
