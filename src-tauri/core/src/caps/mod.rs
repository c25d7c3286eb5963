//! What is particular to caps: activation, their scripts' services, and the way to their tables.

pub(crate) mod activation;
mod browse;
mod check;
mod describe;
mod execute;
mod projects;
pub(crate) mod services;
mod tables;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use capdeck_formats::cap::Cap;
use serde_json::Value;

pub use self::activation::SetAutoActive;
pub use self::browse::{BrowseTable, ExportRows, Exported, RowSource, SetConfig, TablePage};
pub(crate) use self::check::check;
pub use self::describe::CapDetail;
pub(crate) use self::describe::setup_note;
pub(crate) use self::execute::{plan, temp_folder_hint};
pub use self::projects::Project;
pub(crate) use self::tables::config_secrets;
pub use self::tables::{Blob, BlobKey, QueryTables};
pub(crate) use self::tools::TOOLS;
use crate::commands::{Named, Nothing};
use crate::library::{self, Entry, Kind, Listed, roots};
use crate::proposals::drafts;
use crate::run::{Parsed, catalog};
use crate::store::StoreRequest;
use crate::store::browse::TableSummary;
use crate::store::select::Rows;
use crate::{Deck, Error, Result, Session};

commands! {
    cap_detail(Named) -> CapDetail = describe::detail, Person;
    set_auto_active(SetAutoActive) -> CapDetail = activation::set_auto_active, Person;
    /// Sets one value in a cap's `config` table, so that a token need not pass through an agent.
    set_cap_config(SetConfig) -> () = browse::set_config, Person;
    cap_store(StoreRequest) -> Value = tables::cap_store, Anyone;
    /// One read-only SELECT over any caps' tables.
    query_tables(QueryTables) -> Rows = tables::query_tables, Person;
    put_blob(Blob) -> () = tables::put_blob, Person;
    /// Base64.
    get_blob(BlobKey) -> String = tables::get_blob, Person;
    cap_tables(Named) -> Vec<TableSummary> = browse::list, Person;
    browse_table(BrowseTable) -> TablePage = browse::page, Person;
    /// As `query_tables`, but with secrets masked, to be shown.
    browse_query(QueryTables) -> Rows = browse::query, Person;
    export_rows(ExportRows) -> Exported = browse::export, Person;
    /// The projects whose `.claude/caps` are read.
    trusted_projects(Nothing) -> Vec<String> = projects::list, Person;
    trust_project(Project) -> Vec<library::Summary> = projects::trust, Person;
    distrust_project(Project) -> Vec<String> = projects::distrust, Person;
}

/// A cap with the definition that serves.
pub(crate) struct Installed {
    pub entry: Entry,
    parsed: Arc<Parsed>,
}

impl Installed {
    pub fn of(deck: &Deck, entry: Entry) -> Result<Self> {
        if entry.spot.kind != Kind::Cap {
            return Err(Error::invalid(format!("{} is a {}, not a cap.", entry.name, entry.spot.kind)));
        }
        Ok(Self { parsed: deck.run_cache.parsed(deck, &entry)?, entry })
    }

    /// One that is enabled and not hidden.
    fn serving(session: &Session, name: &str) -> Result<Self> {
        let found = find(session, name)?.ok_or_else(|| unknown(name))?;
        catalog::require_serving(session, &found)?;
        Self::of(&session.deck, found.entry)
    }

    pub fn cap(&self) -> &Cap {
        self.parsed.definition.cap.as_ref().expect("`of` admits only caps")
    }

    /// The trusted project that it lives in.
    fn project(&self, deck: &Deck) -> Result<Option<PathBuf>> {
        Ok(roots::all(deck)?
            .into_iter()
            .find(|root| root.holds(&self.entry.spot))
            .and_then(|root| root.project))
    }
}

fn all(session: &Session) -> Result<Vec<Listed>> {
    library::refresh(&session.deck)?;
    let mut found = drafts::before(session, Kind::Cap, library::listed(session, "kind = ?", [Kind::Cap])?)?;
    found.retain(|one| one.entry.spot.kind == Kind::Cap);
    Ok(found)
}

/// The one enabled cap that has a script of this name.
pub(crate) fn handler_named(session: &Session, script: &str) -> Option<Entry> {
    let has_it = |entry: &Entry| {
        Installed::of(&session.deck, entry.clone()).is_ok_and(|one| one.cap().script(script).is_some())
    };
    let mut caps = all(session).ok()?.into_iter().filter(Listed::serves).map(|one| one.entry).filter(has_it);
    caps.next().filter(|_| caps.next().is_none())
}

/// By name or path.
fn find(session: &Session, name: &str) -> Result<Option<Listed>> {
    let is_qualified = name.starts_with('/') || name.starts_with("cap:");
    match drafts::find(session, &if is_qualified { name.into() } else { format!("cap:{name}") }) {
        Ok(found) => Ok(Some(found).filter(|found| found.entry.spot.kind == Kind::Cap)),
        Err(error) if error.code == Error::NOT_FOUND => Ok(None),
        Err(error) => Err(error),
    }
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!(
        "Cap \"{name}\" not found. get_caps lists those that exist; a project's own are seen only from inside it, once the person trusts it."
    ))
}
