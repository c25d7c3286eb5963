//! A cap's own tables: one SQLite file per cap, which its code reaches only through these functions.

mod blobs;
pub mod browse;
mod config;
mod copy;
mod guard;
mod request;
mod rows;
mod schema;
pub mod select;
#[cfg(test)]
mod tests;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use capdeck_formats::cap::{Statement, table_prefix};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
use serde_json::{Value, json};

pub use self::blobs::MAX_BLOB_BYTES;
pub use self::config::MASK;
use self::guard::{Guarded, Stage};
pub use self::request::{Action, StoreRequest};
pub(crate) use self::request::{require_name, structured};
pub use self::schema::check_statements;
use crate::home::Home;
use crate::{Error, Result, files};

const MAX_TABLES: usize = 10;
const MAX_ROWS: usize = 10_000;
const MAX_CELL_BYTES: usize = 65_536;
/// Triggers write past the other quotas, so the file has one too: 2 GiB in pages of 4 KiB.
const MAX_PAGES: u32 = 524_288;

/// Where a cap's tables are, and how much of them the caller may reach.
#[derive(Clone, Debug)]
pub struct Location {
    pub cap: String,
    pub file: PathBuf,
    /// The cap's `## Database`; `None` when no cap of this name is installed.
    pub declared: Option<Vec<Statement>>,
    /// Another cap is asking, so `config` is out of reach.
    pub is_guest: bool,
}

pub struct Store {
    db: Guarded,
    at: Location,
}

impl Location {
    pub const FILE_NAME: &str = "store.db";

    /// Whether it has tables, or will have once it is opened.
    pub fn has_content(&self) -> bool {
        self.file.exists() || self.declared.as_ref().is_some_and(|statements| !statements.is_empty())
    }
}

impl Store {
    /// Creates the file if needed, and brings it up to the cap's `## Database`.
    pub fn open(home: &Home, at: Location) -> Result<Self> {
        let open = || -> Result<Connection> {
            let db =
                Connection::open_with_flags(&at.file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
            db.busy_timeout(Duration::from_secs(30))?;
            db.execute_batch(&format!("PRAGMA synchronous = NORMAL; PRAGMA max_page_count = {MAX_PAGES}"))?;
            Ok(db)
        };
        let is_set_up = |db: &Connection| db.table_exists(None, schema::CATALOG).unwrap_or(false);
        let db = match at.file.exists().then(open).and_then(Result::ok).filter(is_set_up) {
            Some(db) => db,
            None => {
                // Switching to WAL does not wait for other connections, so one process does it.
                let _lock = home.lock("schema")?;
                fs_err::create_dir_all(files::parent(&at.file))?;
                let db = open()?;
                db.execute_batch(&format!("PRAGMA journal_mode = WAL; {}", schema::CREATE_CATALOG))?;
                db
            }
        };
        Self::over(db, at)
    }

    /// As [`Self::open`], but looking at a cap that has no tables leaves no file behind.
    pub fn open_to_read(home: &Home, at: Location) -> Result<Self> {
        if at.has_content() { Self::open(home, at) } else { Self::in_memory(at) }
    }

    fn in_memory(at: Location) -> Result<Self> {
        let db = Connection::open_in_memory()?;
        db.execute_batch(schema::CREATE_CATALOG)?;
        Self::over(db, at)
    }

    fn over(db: Connection, at: Location) -> Result<Self> {
        let store = Self { db: Guarded::new(db, std::slice::from_ref(&at))?, at };
        store.apply_declared()?;
        Ok(store)
    }

    /// Carries out one `cap_store` action.
    pub fn perform(&self, request: &StoreRequest) -> Result<Value> {
        let table = request.table.as_deref().unwrap_or_default();
        match request.action {
            Action::ListTables => {
                let tables = self.tables()?;
                Ok(json!({ "tables": tables, "count": tables.len() }))
            }
            Action::CreateTable => {
                self.write(|| self.create_table(table, &request.columns()?))?;
                Ok(json!({ "status": "created", "table": format!("{}.{table}", self.at.cap) }))
            }
            Action::Query => self.read(|| self.query(&self.table(table)?, request)),
            Action::Upsert => self.write(|| self.upsert(&self.table(table)?, request)),
            Action::Delete => self.write(|| self.delete(&self.table(table)?, request)),
            Action::ClaimAndRead => self.write(|| self.claim(&self.table(table)?, request)),
        }
    }

    /// The name of `table` in SQL, if the caller may use it.
    fn full_name(&self, table: &str) -> Result<String> {
        request::require_name("table", table)?;
        if self.at.is_guest && table == config::TABLE {
            return Err(Error::denied(format!(
                "The `config` table of `{}` holds its secrets, and no other cap may use it.",
                self.at.cap
            )));
        }
        Ok(table_prefix(&self.at.cap) + table)
    }

    fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    /// Takes the write lock first, so that what `work` reads cannot change before it writes.
    fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Immediate, work)
    }

    fn transaction<T>(&self, behavior: TransactionBehavior, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(self.db.trusted(), behavior)?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    fn execute(&self, sql: &str, params: &[rusqlite::types::Value]) -> Result<usize> {
        self.db.run(Stage::Write, |db| db.execute(sql, rusqlite::params_from_iter(params)))
    }
}
