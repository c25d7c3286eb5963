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

const EXPORT_PAGE_ROWS: usize = 200;

impl Store {
    /// One page of the view, and the number of rows in the whole of it.
    pub fn page(&self, view: &TableView, offset: usize, limit: usize) -> Result<(Rows, usize)> {
        self.read(|| {
            let (matches, order, args) = self.clauses(view)?;
            let page = format!("SELECT * {matches} {order} LIMIT {limit} OFFSET {offset}");
            Ok((self.db.select(&page, &args, limit)?, self.count(&matches, &args)?))
        })
    }

    /// The whole view as it is now, whatever is written meanwhile. There is always a first page.
    pub fn each_page(&self, view: &TableView, mut take: impl FnMut(Rows) -> Result<()>) -> Result<()> {
        self.read(|| {
            let (matches, order, args) = self.clauses(view)?;
            let ids =
                self.db.select(&format!("SELECT id {matches} {order}"), &args, usize::MAX)?.rows.concat();
            let table = self.table(&view.table)?.sql;
            let page = format!(
                "SELECT t.* FROM json_each(?) AS wanted CROSS JOIN {table} AS t ON t.id = wanted.value"
            );
            let mut pages = ids.chunks(EXPORT_PAGE_ROWS).chain(ids.is_empty().then_some(&[][..]));
            pages.try_for_each(|ids| {
                take(self.db.select(&page, &[Value::from(ids).to_string().into()], usize::MAX)?)
            })
        })
    }

    /// FROM and WHERE, ORDER BY, and the values for them.
    fn clauses(&self, view: &TableView) -> Result<(String, String, Vec<rusqlite::types::Value>)> {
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
            Some(column) => format!("ORDER BY {} COLLATE NOCASE {direction}, id DESC", table.column(column)?),
            None => "ORDER BY id DESC".into(),
        };
        Ok((format!("FROM {} WHERE {condition}", table.sql), order, args))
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
pub struct Sheet<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> Sheet<W> {
    pub fn new(mut output: W) -> Result<Self> {
        output.write_all("\u{feff}".as_bytes())?;
        let writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(output);
        Ok(Self { writer, has_header: false })
    }

    pub fn add(&mut self, rows: &Rows) -> Result<()> {
        let header: Vec<Value> = rows.columns.iter().map(|name| name.as_str().into()).collect();
        let is_first = !std::mem::replace(&mut self.has_header, true);
        for row in is_first.then_some(&header).into_iter().chain(&rows.rows) {
            self.writer.write_record(row.iter().map(cell)).map_err(Error::internal)?;
        }
        Ok(self.writer.flush()?)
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
