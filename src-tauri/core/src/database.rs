//! An SQLite file that many processes share, opened on first use.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::ReentrantMutex;
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

use crate::home::Home;
use crate::{Error, Result, files};

pub const WAY_BACK: &str = "Fix: move the home aside and run `capdeck backup --restore FILE`. Without a backup, move only capdeck.db aside: your capabilities and their data stay, but capsules, history, grants and jobs are in that file.";

pub struct Layout {
    /// Relative to the home.
    pub file: &'static str,
    /// Each entry raises the format version by one.
    pub migrations: &'static [&'static [&'static str]],
    /// Durable files are flushed at each commit and never replaced. Others are made anew when unusable.
    pub durable: bool,
}

pub struct Database {
    home: Home,
    layout: &'static Layout,
    path: PathBuf,
    open: ReentrantMutex<RefCell<Option<Open>>>,
}

/// A connection, and the inode of its file.
type Open = (Connection, Option<u64>);

impl Database {
    pub fn new(home: &Home, layout: &'static Layout) -> Self {
        Self {
            home: home.clone(),
            layout,
            path: home.path().join(layout.file),
            open: ReentrantMutex::default(),
        }
    }

    /// May be nested, also within [`Self::write`].
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let open = self.open.lock();
        if let Ok(mut slot) = open.try_borrow_mut() {
            let is_current = |inode: &Option<u64>| self.layout.durable || *inode == files::inode(&self.path);
            if !slot.as_ref().is_some_and(|(_, inode)| is_current(inode)) {
                *slot = None;
                *slot = Some((self.connect()?, files::inode(&self.path)));
            }
        }
        let result = work(&open.borrow().as_ref().expect("opened above").0);
        // Damage can lie in any page, so it may show only now. The next use starts afresh.
        if !self.layout.durable
            && result.as_ref().is_err_and(|error| error.code == Error::DAMAGED)
            && let Ok(mut slot) = open.try_borrow_mut()
        {
            *slot = None;
            self.delete();
        }
        result
    }

    /// One immediate transaction, rolled back on error. A nested call joins the outer one.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.read(|db| {
            if !db.is_autocommit() {
                return work(db);
            }
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            let value = work(db)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// Differs from an earlier value if any process wrote in between.
    pub fn generation(&self) -> Result<Generation> {
        self.read(|db| {
            let others: i64 = db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
            let inode = self.open.lock().borrow().as_ref().and_then(|(_, inode)| *inode);
            Ok(Generation(inode, others, db.total_changes()))
        })
    }

    /// Closing the last connection folds the write-ahead log into the file.
    pub fn close(&self) {
        self.open.lock().take();
    }

    fn connect(&self) -> Result<Connection> {
        let latest = self.layout.migrations.len();
        fs_err::create_dir_all(files::parent(&self.path))?;
        if self.path.exists()
            && let Ok((db, version)) = self.open_as_is()
            && version == latest
        {
            return Ok(db);
        }
        // Switching to WAL does not wait for other writers, so only one process may set the file up.
        let _lock = self.home.lock("schema")?;
        let (db, version) = match self.open_as_is() {
            Ok((db, version)) if version == latest || version == 0 => (db, version),
            Ok((_, version)) if self.layout.durable && version > latest => {
                return Err(Error::conflict(format!(
                    "{} was written by a newer Capdeck and was left untouched. Upgrade Capdeck to open it.",
                    self.path.display()
                )));
            }
            Ok(older) if self.layout.durable => older,
            Err(error) if self.layout.durable || !is_damage(&error) => {
                return Err(Error::internal(format_args!(
                    "Cannot open {}: {error}. It was left untouched.\n{}",
                    self.path.display(),
                    if is_damage(&error) {
                        WAY_BACK
                    } else {
                        "Fix: check the free space and the folder's owner."
                    }
                )));
            }
            unusable => {
                drop(unusable);
                self.delete();
                self.open_as_is()?
            }
        };
        if version < latest {
            let steps = self.layout.migrations[version..].concat().join("\n");
            db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")?;
            db.execute_batch(&format!("BEGIN IMMEDIATE; {steps}\nPRAGMA user_version = {latest}; COMMIT"))?;
        }
        Ok(db)
    }

    fn delete(&self) {
        for suffix in ["", "-wal", "-shm"] {
            let _ = fs_err::remove_file(self.home.path().join(format!("{}{suffix}", self.layout.file)));
        }
    }

    fn open_as_is(&self) -> rusqlite::Result<(Connection, usize)> {
        let db = Connection::open(&self.path)?;
        db.busy_timeout(Duration::from_secs(60))?;
        db.set_prepared_statement_cache_capacity(64);
        db.pragma_update(None, "synchronous", if self.layout.durable { "FULL" } else { "OFF" })?;
        db.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 4194304",
        )?;
        let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok((db, version as usize))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Generation(Option<u64>, i64, u64);

pub fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Stores any serde value in a text column.
pub struct Json<T>(pub T);

impl<T: serde::Serialize> rusqlite::ToSql for Json<T> {
    fn to_sql(&self, assign: rusqlite::types::Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0)?.to_sql(assign)
    }
}

impl<T: serde::de::DeserializeOwned> rusqlite::types::FromSql for Json<T> {
    fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(rusqlite::types::FromSqlError::other)
    }
}

/// Cached statements, with rows mapped in one call.
pub trait Query {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;
    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>>;
    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>>;
}

impl Query for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, map)?.collect::<rusqlite::Result<_>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, map)?.next().transpose()?)
    }
}
