//! Holding, giving and taking back grants.

use std::path::{Path, PathBuf};

use capdeck_runner::{Destination, Policy};
use rusqlite::Connection;
use serde::Deserialize;
use ts_rs::TS;

use super::hosts::HostPattern;
use super::{AccessOverview, Grant, overview, review};
use crate::ask::{self, Question};
use crate::database::{Json, Query};
use crate::library::{Id, find};
use crate::run::Code;
use crate::signals::Topic;
use crate::versions::Hash;
use crate::{Deck, Error, Result, Session};

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Allow {
    pub name: String,
    pub grants: Vec<Grant>,
    /// The `version` of changed code that the person has looked at: it may use what earlier code was given.
    #[ts(optional)]
    pub reviewed: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Revoke {
    pub name: String,
    pub grants: Vec<Grant>,
}

/// A grant that ends with the connection, or sooner if the code changes or is removed.
#[derive(Clone, PartialEq)]
pub(crate) struct Lent {
    capability: Id,
    arrival: i64,
    tree: Hash,
    grant: Grant,
}

impl Lent {
    fn new(code: &Code, grant: Grant) -> Self {
        Self {
            capability: code.entry.id.clone(),
            arrival: code.entry.arrival,
            tree: code.tree.clone(),
            grant,
        }
    }

    pub(super) fn all(session: &Session, code: &Code) -> Vec<Grant> {
        let lent = session.connection.lent.lock();
        lent.iter()
            .filter(|lent| **lent == Self::new(code, lent.grant.clone()))
            .map(|lent| lent.grant.clone())
            .collect()
    }
}

pub(crate) fn held(deck: &Deck, id: &Id) -> Result<Vec<Grant>> {
    let sql = "SELECT grant FROM grants WHERE capability = ?";
    deck.records.read(|db| db.all(sql, [id], |row| Ok(row.get::<_, Json<Grant>>(0)?.0)))
}

/// What one version of a capability may do on one connection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grants(pub Vec<Grant>);

impl Grants {
    pub fn of(session: &Session, code: &Code) -> Result<Self> {
        Ok(Self([held(&session.deck, &code.entry.id)?, Lent::all(session, code)].concat()))
    }

    pub fn has(&self, grant: &Grant) -> bool {
        self.0.contains(grant)
    }

    pub fn may_connect(&self, destination: &Destination) -> bool {
        self.0.iter().any(|grant| {
            matches!(grant, Grant::Host { host } if HostPattern::parse(host).is_ok_and(|host| host.covers(destination)))
        })
    }

    /// The caller's project, if it is granted by that word or lies in a granted folder.
    pub fn project<'a>(&self, session: &'a Session) -> Option<&'a Path> {
        let policy = self.policy(session);
        let is_reachable =
            |project: &&Path| policy.read.iter().chain(&policy.write).any(|path| project.starts_with(path));
        session.project().filter(is_reachable)
    }

    pub fn policy(&self, session: &Session) -> Policy {
        // Code that can write above a granted folder could swap it for a link to anywhere.
        let is_unmoved = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real == *path);
        let folder = |grant: &Grant, path: &str| match path {
            Grant::PROJECT => session.project().map(Path::to_owned),
            _ => Some(PathBuf::from(path))
                .filter(|path| is_unmoved(path) && grant.check(&session.deck).is_ok()),
        };
        let mut policy = Policy::default();
        for grant in &self.0 {
            match grant {
                Grant::Read { path } => policy.read.extend(folder(grant, path)),
                Grant::Write { path } => policy.write.extend(folder(grant, path)),
                _ => {}
            }
        }
        policy
    }

    /// Asks for a destination, offering the wider grants that would cover it too.
    pub fn ask_for_host(session: &Session, code: &Code, destination: &Destination) -> Result<()> {
        let grant = |pattern: HostPattern| Grant::Host { host: pattern.to_string() };
        let mut options = vec![grant(HostPattern::of(destination))];
        options.extend(HostPattern::of_siblings(destination).map(grant));
        options.extend((!destination.private).then(|| Grant::Host { host: "*".into() }));
        ask_for(session, code, &options, None)
    }
}

/// Passes if the grant is held or the person gives it now. The error holds the command that would.
pub(crate) fn permit(session: &Session, code: &Code, grant: &Grant) -> Result<()> {
    if Grants::of(session, code)?.has(grant) {
        Ok(())
    } else {
        ask_for(session, code, std::slice::from_ref(grant), None)
    }
}

/// Asks for a grant that is not held, showing the call, which the person may also allow by itself.
pub(crate) fn permit_call(session: &Session, code: &Code, grant: &Grant, call: String) -> Result<()> {
    ask_for(session, code, std::slice::from_ref(grant), Some(call))
}

fn ask_for(session: &Session, code: &Code, options: &[Grant], call: Option<String>) -> Result<()> {
    let (wanted, name) = (&options[0], &code.entry.name);
    let mut question = Question::new(session, &code.entry, format!("Let {name} {}?", wanted.describe()));
    if let Some(call) = call {
        question = question.detail(call).choice("call", "Allow this call");
    }
    question = question.choice("once", "Allow for this session");
    // A draft holds no standing grants.
    if code.entry.draft.is_none() {
        question = question.choice("always", "Always allow");
        for (index, wider) in options.iter().enumerate().skip(1) {
            question =
                question.choice(format!("always-{index}"), format!("Always let it {}", wider.describe()));
        }
    }
    let refusal = |error: Error| error.with_details(serde_json::json!({ "grant": wanted }));
    let need = format!("{name} is not allowed to {}.", wanted.describe());
    let answer = ask::require(session, question, &need, &wanted.command(&code.entry)).map_err(refusal)?;
    if answer == "call" {
        return Ok(());
    } else if answer == "once" {
        session.connection.lent.lock().push(Lent::new(code, wanted.clone()));
        return Ok(());
    }
    let index: usize = answer.strip_prefix("always-").and_then(|index| index.parse().ok()).unwrap_or(0);
    // The capability may have been removed while the question was open.
    if find(session, &code.entry.full_name())?.entry.arrival != code.entry.arrival {
        return Err(Error::conflict(format!("{name} was replaced while it waited. Call it again.")));
    }
    session.deck.records.write(|db| grant(db, code, &options[index]))?;
    session.deck.announce(Topic::Access);
    Ok(())
}

pub(crate) fn grant(db: &Connection, code: &Code, grant: &Grant) -> Result<()> {
    db.run("INSERT OR REPLACE INTO grants VALUES (?, ?, ?)", (&code.entry.id, Json(grant), &code.tree))
        .map(drop)
}

pub fn allow(session: &Session, args: Allow) -> Result<AccessOverview> {
    let deck = &session.deck;
    let code = Code::of(deck, find(session, &args.name)?.entry)?;
    let grants: Vec<Grant> = args.grants.into_iter().map(Grant::normalised).collect::<Result<_>>()?;
    grants.iter().try_for_each(|grant| grant.check(deck))?;
    if args.reviewed.as_ref().is_some_and(|reviewed| *reviewed != code.tree) {
        return Err(Error::conflict(format!(
            "{} changed again since you looked. Review the new changes.",
            code.entry.name
        )));
    }
    deck.records.write(|db| {
        if args.reviewed.is_some() {
            review::approve(db, &code.entry.id, &code.tree)?;
        }
        grants.iter().try_for_each(|one| grant(db, &code, one))
    })?;
    deck.announce(Topic::Access);
    overview::of(session, &code.entry)
}

pub fn revoke(session: &Session, args: Revoke) -> Result<AccessOverview> {
    let deck = &session.deck;
    let entry = find(session, &args.name)?.entry;
    let current = Code::of(deck, entry.clone()).ok();
    let standing = held(deck, &entry.id)?;
    let lent = current.as_ref().map(|code| Lent::all(session, code)).unwrap_or_default();
    let is_held = |grant: &Grant| standing.contains(grant) || lent.contains(grant);
    let as_held = |grant: Grant| match if is_held(&grant) { grant } else { grant.normalised()? } {
        grant if is_held(&grant) => Ok(grant),
        grant => Err(Error::not_found(format!(
            "{0} has no grant to {1}, so nothing was revoked. `capdeck show {0}` lists its grants.",
            entry.command_name(),
            grant.describe()
        ))),
    };
    let grants: Vec<Grant> = args.grants.into_iter().map(as_held).collect::<Result<_>>()?;
    deck.records.write(|db| {
        // What the person edited until now was theirs; only later changes need a review.
        if let Some(code) = current.filter(|_| grants.contains(&Grant::Edits)) {
            review::approve(db, &entry.id, &code.tree)?;
        }
        let delete = "DELETE FROM grants WHERE capability = ? AND grant = ?";
        grants.iter().try_for_each(|grant| db.run(delete, (&entry.id, Json(grant))).map(drop))
    })?;
    session
        .connection
        .lent
        .lock()
        .retain(|lent| lent.capability != entry.id || !grants.contains(&lent.grant));
    deck.announce(Topic::Access);
    overview::of(session, &entry)
}
