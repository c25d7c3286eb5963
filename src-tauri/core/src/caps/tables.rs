//! Who reaches which cap's tables. The person, agents and running scripts all come through [`Tables`].

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::Installed;
use crate::access::Grant;
use crate::library::{Id, Kind, roots};
use crate::run::catalog;
use crate::run::host::CallHost;
use crate::signals::Topic;
use crate::store::select::{self, Rows};
use crate::store::{self, Location, Store, StoreRequest};
use crate::{Deck, Error, Result, Session};

/// SQLite attaches no more than ten files, and each name that is looked up in vain costs a scan.
const MOST_CAPS_IN_A_QUERY: usize = 20;

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct QueryTables {
    pub sql: String,
    /// The values of its `?` placeholders.
    pub args: Option<Value>,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct BlobKey {
    pub capability: Option<String>,
    pub key: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Blob {
    #[serde(flatten)]
    pub at: BlobKey,
    pub base64: String,
}

/// Stores by cap name, which stay open for the length of a run.
pub(super) type OpenStores = Mutex<HashMap<String, Store>>;

#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    session: &'a Session,
    /// The run that is asking, if it is one.
    host: Option<&'a CallHost>,
}

pub(super) fn location(deck: &Deck, installed: &Installed) -> Location {
    let file = deck.home.data_dir(&installed.entry.id).join(Location::FILE_NAME);
    Location {
        cap: installed.entry.name.clone(),
        file,
        declared: Some(installed.cap().database.clone()),
        is_guest: false,
    }
}

/// The secrets in every cap's `config` table.
pub(crate) fn config_secrets(session: &Session) -> Result<Vec<String>> {
    let deck = &session.deck;
    let entries = crate::library::listed(session, "kind = 'cap'", [])?.into_iter().map(|one| one.entry);
    let stored = entries.filter(|entry| deck.home.data_dir(&entry.id).join(Location::FILE_NAME).exists());
    let secrets = |entry| Store::open(&deck.home, location(deck, &Installed::of(deck, entry)?))?.secrets();
    Ok(stored.flat_map(secrets).flatten().collect())
}

impl<'a> Tables<'a> {
    pub fn of_caller(session: &'a Session) -> Self {
        Self { session, host: None }
    }

    pub fn of_run(host: &'a CallHost) -> Self {
        Self { session: &host.session, host: Some(host) }
    }

    pub fn perform(self, request: &StoreRequest) -> Result<Value> {
        self.with(request.capability.as_deref(), request.action.writes(), |store| {
            let mut result = store.perform(request)?;
            // What an agent reads goes into a model's prompt.
            if self.host.is_none() && !self.session.caller.is_person() {
                let rows =
                    result.as_object_mut().into_iter().flatten().filter(|(key, _)| key.starts_with("row"));
                store.mask(rows.map(|(_, rows)| rows))?;
            }
            Ok(result)
        })
    }

    pub fn put_blob(self, at: &BlobKey, content: &[u8]) -> Result<()> {
        self.with(at.capability.as_deref(), true, |store| store.put_blob(&at.key, content))
    }

    pub fn put_encoded_blob(self, blob: Blob) -> Result<()> {
        let content =
            BASE64_STANDARD.decode(blob.base64).map_err(|error| Error::invalid(error.to_string()))?;
        self.put_blob(&blob.at, &content)
    }

    pub fn get_encoded_blob(self, at: BlobKey) -> Result<String> {
        Ok(BASE64_STANDARD
            .encode(self.with(at.capability.as_deref(), false, |store| store.get_blob(&at.key))?))
    }

    pub fn query(self, query: &QueryTables) -> Result<Rows> {
        let from = self.named_in(&query.sql)?;
        select::select(
            &self.session.deck.home,
            &from,
            &query.sql,
            &query.args,
            query.limit.unwrap_or(usize::MAX),
        )
    }

    /// The stores that a statement names and the caller may read.
    pub fn named_in(self, sql: &str) -> Result<Vec<Location>> {
        let mut names = select::caps_named_in(sql);
        if let Some(own) = self.own_name() {
            // The tables of `a__b` also look like tables of `a`.
            names.retain(|name| !own.starts_with(&format!("{name}__")));
            names.insert(own.into());
        }
        if names.len() > MOST_CAPS_IN_A_QUERY {
            return Err(Error::invalid("A query can name the tables of at most 10 caps."));
        }
        let mut from = names.iter().map(|name| self.locate(name)).collect::<Result<Vec<_>>>()?;
        from.retain(Location::has_content);
        from.iter().try_for_each(|at| self.require_grant(&at.cap))?;
        Ok(from)
    }

    pub fn with<T>(
        self,
        name: Option<&str>,
        writes: bool,
        work: impl FnOnce(&Store) -> Result<T>,
    ) -> Result<T> {
        let name = name.or(self.own_name()).unwrap_or_default();
        store::require_name("capability", name)?;
        self.require_grant(name)?;
        let (home, for_one_call) = (&self.session.deck.home, OpenStores::default());
        let mut open = self.host.map_or(&for_one_call, |host| &host.cap.stores).lock();
        if !open.contains_key(name) {
            let at = self.locate(name)?;
            if !writes && !at.has_content() {
                return work(&Store::open_to_read(home, at)?);
            }
            let store = Store::open(home, at)?;
            // The run may replace a secret that it has already logged.
            if let Some(host) = self.host.filter(|_| self.own_name() == Some(name)) {
                host.cap.earlier_secrets.lock().extend(store.secrets()?);
            }
            open.insert(name.into(), store);
        }
        let result = work(&open[name])?;
        if writes {
            self.session.deck.announce(Topic::Store);
        }
        Ok(result)
    }

    fn own_name(self) -> Option<&'a str> {
        self.host.map(|host| host.code.entry.name.as_str())
    }

    fn require_grant(self, cap: &str) -> Result<()> {
        match self.host {
            Some(host) if self.own_name() != Some(cap) => host.permit(&Grant::Store { cap: cap.into() }),
            _ => Ok(()),
        }
    }

    fn locate(self, name: &str) -> Result<Location> {
        let deck = &self.session.deck;
        if let Some(host) = self.host.filter(|_| self.own_name() == Some(name)) {
            return Ok(location(deck, &Installed::of(deck, host.code.entry.clone())?));
        }
        let is_guest = self.host.is_some();
        let found = super::find(self.session, name)?;
        if let Some(found) =
            found.as_ref().filter(|found| !found.enabled && (is_guest || !self.session.caller.is_person()))
        {
            catalog::require_serving(self.session, found)?;
        }
        if let Some(found) = found.as_ref().filter(|found| found.entry.definition.is_some()) {
            return Ok(Location { is_guest, ..location(deck, &Installed::of(deck, found.entry.clone())?) });
        }
        // Tables may be made before their cap is saved; they are its own once it joins the library.
        let id = found.map_or_else(|| Id::new(roots::LIBRARY, Kind::Cap, name), |found| found.entry.id);
        Ok(Location {
            cap: name.into(),
            file: deck.home.data_dir(&id).join(Location::FILE_NAME),
            declared: None,
            is_guest,
        })
    }
}

pub(super) fn cap_store(session: &Session, request: StoreRequest) -> Result<Value> {
    Tables::of_caller(session).perform(&request)
}

pub(super) fn query_tables(session: &Session, query: QueryTables) -> Result<Rows> {
    Tables::of_caller(session).query(&query)
}

pub(super) fn put_blob(session: &Session, blob: Blob) -> Result<()> {
    Tables::of_caller(session).put_encoded_blob(blob)
}

pub(super) fn get_blob(session: &Session, at: BlobKey) -> Result<String> {
    Tables::of_caller(session).get_encoded_blob(at)
}
