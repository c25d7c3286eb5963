//! Takes over a table from another program's database.

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::Store;
use super::guard::Stage;
use super::values::quoted;
use crate::database::Query;
use crate::{Error, Result};

impl Store {
    /// All or nothing, and never over rows that are already here. Gives the number of rows.
    pub fn copy_table(&self, source: &Connection, name: &str) -> Result<usize> {
        let full_name = self.full_name(name)?;
        let sql =
            "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND type IN ('table', 'index') AND sql NOTNULL
                   ORDER BY type DESC";
        let definitions: Vec<String> = source.all(sql, [&full_name], |row| row.get(0))?;
        let columns: Vec<String> =
            source.all("SELECT name FROM pragma_table_info(?)", [&full_name], |row| row.get(0))?;
        let listed = columns.iter().map(|column| quoted(column)).collect::<Vec<_>>().join(", ");
        self.write(|| {
            match self.table(name) {
                Ok(table) if self.row_count(&table.sql)? > 0 => {
                    return Err(Error::conflict("it has rows here already."));
                }
                Ok(_) => {}
                Err(_) => {
                    self.enter_in_catalog(name)?;
                    for definition in &definitions {
                        self.db.run(Stage::Define, |db| db.execute(definition, []))?;
                    }
                    self.add_missing_columns(&full_name, &[])?;
                }
            }
            let insert = format!(
                "INSERT INTO {full_name} ({listed}) VALUES ({})",
                vec!["?"; columns.len()].join(", ")
            );
            let mut select = source.prepare(&format!("SELECT {listed} FROM {full_name}"))?;
            let (mut rows, mut count) = (select.query([])?, 0);
            while let Some(row) = rows.next()? {
                let cells = (0..columns.len())
                    .map(|index| row.get(index))
                    .collect::<rusqlite::Result<Vec<Value>>>()?;
                count += self.db.run(Stage::Write, |db| db.execute(&insert, params_from_iter(cells)))?;
            }
            Ok(count)
        })
    }
}
