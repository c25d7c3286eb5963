//! A cap's tables on its page, and their export. Neither shows a secret.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::tables::{self, Tables};
use super::{Installed, QueryTables};
use crate::commands::Named;
use crate::signals::Topic;
use crate::store::Store;
use crate::store::browse::{Sheet, TableSummary, TableView};
use crate::store::select::Rows;
use crate::{Error, Result, Session, files, library};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct BrowseTable {
    pub name: String,
    pub view: TableView,
    pub offset: u32,
    pub limit: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TablePage {
    #[serde(flatten)]
    pub rows: Rows,
    pub total: usize,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RowSource {
    Table(TableView),
    Sql(String),
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ExportRows {
    pub name: String,
    pub source: RowSource,
    pub file: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Exported {
    pub rows: usize,
    pub secrets_left_out: usize,
}

#[derive(Clone, Deserialize, TS)]
pub struct SetConfig {
    pub name: String,
    pub key: String,
    pub value: String,
}

fn open(session: &Session, name: &str) -> Result<Store> {
    let installed = Installed::of(&session.deck, library::find(session, name)?.entry)?;
    Store::open_to_read(&session.deck.home, tables::location(&session.deck, &installed))
}

pub(super) fn list(session: &Session, args: Named) -> Result<Vec<TableSummary>> {
    open(session, &args.name)?.tables()
}

pub(super) fn set_config(session: &Session, args: SetConfig) -> Result<()> {
    let installed = Installed::of(&session.deck, library::find(session, &args.name)?.entry)?;
    let store = Store::open(&session.deck.home, tables::location(&session.deck, &installed))?;
    store.set_config(args.key.trim(), &args.value)?;
    session.deck.announce(Topic::Store);
    Ok(())
}

pub(super) fn page(session: &Session, args: BrowseTable) -> Result<TablePage> {
    let store = open(session, &args.name)?;
    let (mut rows, total) = store.page(&args.view, args.offset as usize, args.limit as usize)?;
    store.mask(rows.rows.iter_mut().flatten())?;
    Ok(TablePage { rows: exact_in_javascript(rows), total })
}

pub(super) fn query(session: &Session, query: QueryTables) -> Result<Rows> {
    Ok(exact_in_javascript(masked_query(session, &query)?.0))
}

fn masked_query(session: &Session, query: &QueryTables) -> Result<(Rows, usize)> {
    let tables = Tables::of_caller(session);
    let (mut rows, mut masked) = (tables.query(query)?, 0);
    for at in tables.named_in(&query.sql)? {
        masked += Store::open(&session.deck.home, at)?.mask(rows.rows.iter_mut().flatten())?;
    }
    Ok((rows, masked))
}

/// The page would round an integer past 2^53, such as a chat's id, so it gets the digits as text.
fn exact_in_javascript(mut rows: Rows) -> Rows {
    let is_large = |cell: &&mut Value| cell.as_i64().is_some_and(|number| number.unsigned_abs() >= 1 << 53);
    rows.rows.iter_mut().flatten().filter(is_large).for_each(|cell| *cell = cell.to_string().into());
    rows
}

pub(super) fn export(session: &Session, args: ExportRows) -> Result<Exported> {
    let unwritable = |error| Error::invalid(format!("Cannot write {}: {error}", args.file.display()));
    let file = tempfile::NamedTempFile::new_in(files::parent(&args.file)).map_err(unwritable)?;
    let (mut sheet, mut exported) = (Sheet::new(file.as_file())?, Exported::default());
    let mut add = |rows: &Rows, masked: usize| {
        exported.rows += rows.rows.len();
        exported.secrets_left_out += masked;
        session.check_cancelled().and_then(|()| sheet.add(rows))
    };
    match args.source {
        RowSource::Sql(sql) => {
            let (rows, masked) = masked_query(session, &QueryTables { sql, args: None, limit: None })?;
            add(&rows, masked)?;
        }
        RowSource::Table(view) => {
            let store = open(session, &args.name)?;
            store.each_page(&view, |mut rows| {
                let masked = store.mask(rows.rows.iter_mut().flatten())?;
                add(&rows, masked)
            })?;
        }
    }
    drop(sheet);
    file.persist(&args.file).map_err(|failure| unwritable(failure.error))?;
    Ok(exported)
}
