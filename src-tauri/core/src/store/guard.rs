//! Runs SQL that a cap or an agent had a hand in, under SQLite's authorizer and a time limit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use capdeck_formats::cap::table_prefix;
use parking_lot::Mutex;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, params_from_iter, types};

use super::values::{self, Rows};
use super::{Location, config};
use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_RESULT_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Read,
    Write,
    /// A statement of `## Database`.
    Define,
    /// Our own change to a table's shape. It is only timed.
    Migrate,
}

pub struct Guarded {
    db: Connection,
    active: Arc<Mutex<Option<(Stage, Instant)>>>,
}

struct Rules {
    prefixes: Vec<String>,
    /// Views may go by any name.
    declared: Vec<String>,
    hidden: Vec<String>,
}

impl Guarded {
    pub fn new(mut db: Connection, locations: &[Location]) -> Result<Self> {
        let guests = locations.iter().filter(|at| at.is_guest);
        let statements = locations.iter().flat_map(|at| at.declared.iter().flatten());
        let views = statements.filter(|statement| statement.object == capdeck_formats::cap::Object::View);
        let rules = Rules {
            prefixes: locations.iter().map(|at| table_prefix(&at.cap)).collect(),
            declared: views.map(|view| view.name.clone()).collect(),
            hidden: guests.map(|at| table_prefix(&at.cap) + config::TABLE).collect(),
        };
        let active: Arc<Mutex<Option<(Stage, Instant)>>> = Arc::default();
        let (for_rules, for_clock) = (active.clone(), active.clone());
        db.authorizer(Some(move |context: AuthContext<'_>| match *for_rules.lock() {
            Some((stage, _)) if !rules.allow(stage, context.action) => Authorization::Deny,
            _ => Authorization::Allow,
        }))?;
        let is_late = move || for_clock.lock().is_some_and(|(_, started)| started.elapsed() > TIME_LIMIT);
        db.progress_handler(100, Some(is_late))?;
        db.set_limit(Limit::SQLITE_LIMIT_LENGTH, 4 << 20)?;
        db.set_limit(Limit::SQLITE_LIMIT_COLUMN, 200)?;
        Ok(Self { db, active })
    }

    /// For statements that hold nothing but our own SQL and checked names.
    pub fn trusted(&self) -> &Connection {
        &self.db
    }

    pub fn run<T>(&self, stage: Stage, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        *self.active.lock() = Some((stage, Instant::now()));
        let result = work(&self.db);
        *self.active.lock() = None;
        result.map_err(explain)
    }

    /// At most `limit` rows of one statement that only reads.
    pub fn select(&self, sql: &str, params: &[types::Value], limit: usize) -> Result<Rows> {
        let (found, bytes) = self.run(Stage::Read, |db| {
            let mut statement = db.prepare(sql)?;
            let columns: Vec<String> = statement.column_names().map(String::from).collect();
            let mut cursor = statement.query(params_from_iter(params))?;
            let (mut rows, mut bytes) = (Vec::new(), 0);
            while rows.len() < limit
                && bytes <= MAX_RESULT_BYTES
                && let Some(row) = cursor.next()?
            {
                let cells = (0..columns.len()).map(|index| row.get_ref(index).map(values::to_json));
                let cells = cells.collect::<rusqlite::Result<Vec<_>>>()?;
                bytes += cells.iter().map(|cell| 16 + cell.as_str().map_or(0, str::len)).sum::<usize>();
                rows.push(cells);
            }
            Ok((Rows { columns, rows }, bytes))
        })?;
        if bytes > MAX_RESULT_BYTES {
            let megabytes = MAX_RESULT_BYTES >> 20;
            return Err(Error::invalid(format!("The result is over {megabytes} MB. Ask for fewer rows.")));
        }
        Ok(found)
    }
}

impl Rules {
    fn allow(&self, stage: Stage, action: AuthAction) -> bool {
        use AuthAction::*;
        // Creating anything makes SQLite write to its own catalogue.
        let is_catalogue = |table: &str| stage == Stage::Define && table.starts_with("sqlite_");
        match action {
            _ if stage == Stage::Migrate => true,
            Select | Recursive => true,
            Function { function_name } => !matches!(function_name, "load_extension" | "fts3_tokenizer"),
            Read { table_name, column_name } => {
                self.can_read(table_name, column_name) || is_catalogue(table_name)
            }
            _ if stage == Stage::Read => false,
            Insert { table_name } | Update { table_name, .. } | Delete { table_name } => {
                self.reaches(table_name) || is_catalogue(table_name)
            }
            _ if stage == Stage::Write => false,
            CreateTable { table_name }
            | CreateIndex { table_name, .. }
            | CreateTrigger { table_name, .. } => self.owns(table_name) || table_name == "sqlite_sequence",
            CreateView { .. } | Reindex { .. } => true,
            _ => false,
        }
    }

    fn owns(&self, table: &str) -> bool {
        let table = table.to_ascii_lowercase();
        self.prefixes.iter().any(|prefix| table.starts_with(prefix)) || self.declared.contains(&table)
    }

    fn reaches(&self, table: &str) -> bool {
        self.owns(table) && !self.hidden.contains(&table.to_ascii_lowercase())
    }

    fn can_read(&self, table: &str, column: &str) -> bool {
        let table = table.to_ascii_lowercase();
        // Counting the rows of a WITH clause is reported as a read of its name, without a column.
        let is_count = column.is_empty() && !self.owns(&table) && !table.starts_with("sqlite_");
        self.reaches(&table) || is_count || matches!(table.as_str(), "json_each" | "json_tree")
    }
}

fn explain(error: rusqlite::Error) -> Error {
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        rusqlite::Error::InvalidParameterCount(given, needed) => {
            let than = if given < needed { "fewer" } else { "more" };
            format!("`args` has {than} values than there are `?` placeholders")
        }
        other => other.to_string(),
    };
    match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => Error::invalid(format!(
            "The SQL was stopped at its time limit of {} seconds. Simplify it, or add an index.",
            TIME_LIMIT.as_secs()
        )),
        Some(ErrorCode::AuthorizationForStatementDenied) => {
            Error::denied(format!("SQL may use only the tables of the caps in reach: {cause}"))
        }
        Some(ErrorCode::DiskFull) => {
            Error::invalid("quota exceeded: the cap's tables have reached 2 GB, or the disk is full")
        }
        _ => match cause.strip_prefix("no such table: ") {
            Some(table) => Error::not_found(format!("table \"{table}\" does not exist")),
            None => Error::invalid(cause),
        },
    }
}
