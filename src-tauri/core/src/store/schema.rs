//! The shape of a cap's tables: `create_table`, `## Database` and what exists now.

use std::path::PathBuf;

use capdeck_formats::Problem;
use capdeck_formats::cap::{Column, Object, STANDARD_COLUMNS, Statement, sql, table_prefix};
use serde::Serialize;
use ts_rs::TS;

use super::guard::Stage;
use super::request::{NewColumn, require_name};
use super::values::quoted;
use super::{Location, MAX_TABLES, Store};
use crate::database::Query;
use crate::{Error, Result};

/// SQLite does not record when a table was made.
pub const CATALOG: &str = "capdeck_tables";
pub const CREATE_CATALOG: &str = "CREATE TABLE IF NOT EXISTS capdeck_tables \
    (name TEXT PRIMARY KEY, created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)";

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableSummary {
    pub name: String,
    pub row_count: u32,
    pub created_at: String,
}

/// A table or view that exists and that the caller may use.
pub struct Table {
    pub name: String,
    /// Quoted for SQL.
    pub sql: String,
    pub full_name: String,
    pub columns: Vec<TableColumn>,
}

pub struct TableColumn {
    pub name: String,
    pub has_default: bool,
}

impl Table {
    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|own| own.name == column)
    }

    /// The column, quoted for SQL.
    pub fn column(&self, name: &str) -> Result<String> {
        if self.has(name) {
            return Ok(quoted(name));
        }
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        Err(Error::invalid(format!(
            "table \"{}\" has no column named \"{name}\"; its columns are {}",
            self.name,
            names.join(", ")
        )))
    }
}

/// Runs a cap's `## Database` on an empty store, to find what only SQLite can.
pub fn check_statements(cap: &str, statements: &[Statement]) -> Result<(), Problem> {
    let at = Location {
        cap: cap.into(),
        file: PathBuf::new(),
        declared: Some(statements.into()),
        is_guest: false,
    };
    Store::in_memory(at).map(drop).map_err(|error| Problem {
        line: error.details.and_then(|details| details["line"].as_u64()).map(|line| line as usize),
        ..Problem::new(error.message, "Correct that SQL statement.")
    })
}

impl Store {
    pub fn tables(&self) -> Result<Vec<TableSummary>> {
        let db = self.db.trusted();
        let listed = format!("SELECT name, created_at FROM {CATALOG} ORDER BY name");
        let mut tables = Vec::new();
        for (name, created_at) in db.all(&listed, [], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))? {
            if let Ok(full_name) = self.full_name(&name) {
                let row_count = self.row_count(&quoted(&full_name))? as u32;
                tables.push(TableSummary { name, row_count, created_at });
            }
        }
        Ok(tables)
    }

    pub(super) fn row_count(&self, table_sql: &str) -> Result<usize> {
        let count = format!("SELECT count(*) FROM {table_sql}");
        Ok(self.db.run(Stage::Migrate, |db| db.query_row(&count, [], |row| row.get::<_, u32>(0)))? as usize)
    }

    pub(super) fn table(&self, name: &str) -> Result<Table> {
        let full_name = self.full_name(name)?;
        let columns = self.columns_of(&full_name)?;
        let name = format!("{}.{name}", self.at.cap);
        if columns.is_empty() {
            return Err(Error::not_found(format!(
                "table \"{name}\" does not exist; make it with create_table, or declare it under `## Database`"
            )));
        }
        Ok(Table { name, sql: quoted(&full_name), full_name, columns })
    }

    fn columns_of(&self, full_name: &str) -> Result<Vec<TableColumn>> {
        let listed = "SELECT lower(name), dflt_value NOTNULL FROM pragma_table_xinfo(?)";
        self.db
            .trusted()
            .all(listed, [full_name], |row| Ok(TableColumn { name: row.get(0)?, has_default: row.get(1)? }))
    }

    pub(super) fn create_table(&self, name: &str, columns: &[NewColumn]) -> Result<()> {
        let full_name = self.full_name(name)?;
        let declarations = columns.iter().map(declaration).collect::<Result<Vec<_>>>()?.concat();
        if self.columns_of(&full_name)?.is_empty() {
            self.enter_in_catalog(name)?;
            let create = format!(
                "CREATE TABLE {full_name} (id INTEGER PRIMARY KEY AUTOINCREMENT, {declarations}\
                 created_at DATETIME DEFAULT CURRENT_TIMESTAMP, updated_at DATETIME DEFAULT CURRENT_TIMESTAMP)"
            );
            self.migrate(&create)?;
        }
        Ok(())
    }

    pub(super) fn enter_in_catalog(&self, name: &str) -> Result<()> {
        if self.row_count(CATALOG)? >= MAX_TABLES {
            return Err(Error::invalid(format!("quota exceeded: a cap has at most {MAX_TABLES} tables")));
        }
        self.db.trusted().run(&format!("INSERT OR IGNORE INTO {CATALOG} (name) VALUES (?)"), [name]).map(drop)
    }

    /// Runs `## Database` if it changed since it last ran. No table, column or row is ever dropped.
    pub(super) fn apply_declared(&self) -> Result<()> {
        let Some(statements) = &self.at.declared else { return Ok(()) };
        let db = self.db.trusted();
        let wanted = fingerprint(statements);
        let is_applied =
            || db.pragma_query_value(None, "user_version", |row| Ok(row.get::<_, i32>(0)? == wanted));
        if is_applied()? {
            return Ok(());
        }
        self.write(|| {
            if is_applied()? {
                return Ok(());
            }
            // Views and triggers hold no data, and one that left the file must stop acting.
            let stale = "SELECT type, name FROM sqlite_master WHERE type IN ('view', 'trigger') \
                AND name NOT GLOB 'capdeck_*'";
            for (kind, name) in
                db.all(stale, [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?
            {
                self.migrate(&format!("DROP {kind} IF EXISTS {}", quoted(&name)))?;
            }
            for statement in statements {
                self.apply(statement).map_err(|error| {
                    Error::invalid(format!(
                        "`{}` in `## Database` cannot be created: {error}",
                        statement.name
                    ))
                    .with_details(serde_json::json!({ "line": statement.line }))
                })?;
            }
            Ok(db.pragma_update(None, "user_version", wanted)?)
        })
    }

    fn apply(&self, statement: &Statement) -> Result<()> {
        let define = || self.db.run(Stage::Define, |db| db.execute(&statement.sql, [])).map(drop);
        match statement.object {
            Object::View | Object::Trigger => define(),
            Object::Index => {
                self.migrate(&format!("DROP INDEX IF EXISTS {}", quoted(&statement.name)))?;
                define()
            }
            Object::Table => {
                if self.columns_of(&statement.name)?.is_empty() {
                    self.enter_in_catalog(&statement.name[table_prefix(&self.at.cap).len()..])?;
                    define()?;
                }
                self.add_missing_columns(&statement.name, &statement.columns)
            }
        }
    }

    pub(super) fn add_missing_columns(&self, table: &str, declared: &[Column]) -> Result<()> {
        let present = self.columns_of(table)?;
        let is_missing = |name: &str| !present.iter().any(|column| column.name == name);
        let add = |declaration: &str| self.migrate(&format!("ALTER TABLE {table} ADD COLUMN {declaration}"));
        let is_standard = |column: &&Column| STANDARD_COLUMNS.contains(&column.name.as_str());
        for column in declared.iter().filter(|column| is_missing(&column.name) && !is_standard(column)) {
            // Rows that exist have no value for it, so SQLite refuses most constraints on a late column.
            add(&column.sql).or_else(|_| {
                let tokens = sql::tokens(&column.sql);
                let is_type = |token: &&sql::Token| TYPES.iter().any(|name| token.is(name));
                let name = quoted(&column.name);
                add(&format!("{name} {}", tokens.get(1).filter(is_type).map_or("", |token| token.text)))?;
                if tokens.iter().any(|token| token.is("unique") || token.is("primary")) {
                    self.migrate(&format!(
                        "CREATE UNIQUE INDEX capdeck_{table}_{} ON {table} ({name})",
                        column.name
                    ))?;
                }
                Ok::<_, Error>(())
            })?;
        }
        for name in ["created_at", "updated_at"].into_iter().filter(|name| is_missing(name)) {
            add(&format!("{name} DATETIME"))?;
        }
        if is_missing("id") {
            // A primary key cannot be added, and the table may have its own: a trigger numbers the rows.
            add("id INTEGER")?;
            let _without_rowid = self.migrate(&format!("UPDATE {table} SET id = rowid"));
            self.migrate(&format!(
                "CREATE UNIQUE INDEX capdeck_{table}_id ON {table} (id);
                 CREATE TRIGGER capdeck_{table}_number AFTER INSERT ON {table} WHEN new.id ISNULL BEGIN
                     UPDATE {table} SET id = (SELECT coalesce(max(id), 0) + 1 FROM {table}) WHERE id ISNULL;
                 END"
            ))?;
        }
        Ok(())
    }

    fn migrate(&self, sql: &str) -> Result<()> {
        self.db.run(Stage::Migrate, |db| db.execute_batch(sql))
    }
}

const TYPES: [&str; 4] = ["TEXT", "INTEGER", "REAL", "BLOB"];

/// Ends with a comma.
fn declaration(column: &NewColumn) -> Result<String> {
    let NewColumn { name, unique, not_null, primary_key, .. } = column;
    require_name("column", name)?;
    if STANDARD_COLUMNS.contains(&name.as_str()) {
        return Err(Error::invalid(format!(
            "duplicate column name: {name} is added to every table; leave it out"
        )));
    }
    let kind = TYPES.iter().find(|kind| kind.eq_ignore_ascii_case(&column.r#type)).ok_or_else(|| {
        Error::invalid(format!(
            "invalid type \"{}\" for column \"{name}\": use {}",
            column.r#type,
            TYPES.join(", ")
        ))
    })?;
    let unique = if *unique || *primary_key { " UNIQUE" } else { "" };
    let not_null = if *not_null || *primary_key { " NOT NULL" } else { "" };
    Ok(format!("{} {kind}{unique}{not_null}, ", quoted(name)))
}

/// Zero for no statements, which is also what a new file holds.
fn fingerprint(statements: &[Statement]) -> i32 {
    let text: Vec<&str> = statements.iter().map(|statement| statement.sql.as_str()).collect();
    let [a, b, c, d, ..] = *blake3::hash(text.join(";").as_bytes()).as_bytes();
    if text.is_empty() { 0 } else { i32::from_le_bytes([a, b, c, d]) | 1 }
}
