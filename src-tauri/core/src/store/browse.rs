//! Tables as the person looks through them: sorted, filtered, in pages, and as CSV.

use std::io::Write;

use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::Store;
pub use super::schema::TableSummary;
use super::values::{Rows, quoted};
use crate::{Error, Result};

/// Which of a table's rows, in which order.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct TableView {
    pub table: String,
    /// Text that some cell of the row holds.
    pub filter: String,
    /// Without one, the newest row comes first.
    pub sort_by: Option<String>,
    pub descending: bool,
}

impl Store {
    /// One page of the view, and the number of rows in the whole of it.
    pub fn page(&self, view: &TableView, offset: usize, limit: usize) -> Result<(Rows, usize)> {
        self.read(|| {
            let table = self.table(&view.table)?;
            // LIKE ignores the case of ASCII letters only, so each letter becomes a GLOB class.
            let pattern: String = view.filter.chars().map(either_case).collect();
            let holds = table.columns.iter().map(|column| format!("{} GLOB ?1", quoted(&column.name)));
            let (condition, args) = match view.filter.is_empty() {
                true => ("1".into(), Vec::new()),
                false => (holds.collect::<Vec<_>>().join(" OR "), vec![format!("*{pattern}*").into()]),
            };
            let direction = if view.descending { "DESC" } else { "ASC" };
            let order = match &view.sort_by {
                Some(column) => format!("{} COLLATE NOCASE {direction}, id DESC", table.column(column)?),
                None => "id DESC".into(),
            };
            let matches = format!("FROM {} WHERE {condition}", table.sql);
            let page = format!("SELECT * {matches} ORDER BY {order} LIMIT {limit} OFFSET {offset}");
            Ok((self.db.select(&page, &args, limit)?, self.count(&matches, &args)?))
        })
    }
}

fn either_case(sign: char) -> String {
    match sign {
        '*' | '?' | '[' => format!("[{sign}]"),
        _ if sign.is_alphabetic() => {
            let others = [sign.to_lowercase().to_string(), sign.to_uppercase().to_string()];
            let single = others.into_iter().filter(|other| other.chars().count() == 1);
            format!("[{sign}{}]", single.collect::<String>())
        }
        _ => sign.into(),
    }
}

/// CSV that a spreadsheet opens as UTF-8, and in which no text runs as a formula.
pub struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub fn new(mut output: W, columns: &[String]) -> Result<Self> {
        output.write_all("\u{feff}".as_bytes())?;
        let mut sheet = Self(csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(output));
        sheet.add(&[columns.iter().map(|name| name.as_str().into()).collect()])?;
        Ok(sheet)
    }

    pub fn add(&mut self, rows: &[Vec<Value>]) -> Result<()> {
        rows.iter().try_for_each(|row| self.0.write_record(row.iter().map(cell))).map_err(Error::internal)?;
        Ok(self.0.flush()?)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let could_run = text.starts_with(['\t', '\r'])
                || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if could_run { format!("'{text}") } else { text.clone() }
        }
        number => number.to_string(),
    }
}
