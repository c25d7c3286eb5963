//! The actions on rows. Each runs inside the transaction that [`Store::perform`] opened.

use rusqlite::types;
use serde_json::{Map, Value, json};

use super::guard::Stage;
use super::request::{Condition, StoreRequest};
use super::schema::Table;
use super::values::{self, quoted};
use super::{MAX_CELL_BYTES, MAX_ROWS, Store};
use crate::database::Query;
use crate::{Error, Result};

type Row = Map<String, Value>;

impl Store {
    pub(super) fn query(&self, table: &Table, request: &StoreRequest) -> Result<Value> {
        let Condition { sql, args } =
            request.condition()?.unwrap_or(Condition { sql: "1".into(), args: Vec::new() });
        let (limit, offset) = (request.limit()?, request.offset()?);
        let order = order_by(table, request, "id DESC")?;
        let matches = format!("FROM {} WHERE {sql}", table.sql);
        let total = self.count(&matches, &args)?;
        let rows = self.db.select(
            &format!("SELECT * {matches} {order} LIMIT {limit} OFFSET {offset}"),
            &args,
            limit,
        )?;
        let (count, next_offset) = (rows.rows.len(), offset as usize + rows.rows.len());
        Ok(json!({
            "rows": rows.into_objects(),
            "count": count,
            "total": total,
            "has_more": next_offset < total,
            "next_offset": next_offset,
        }))
    }

    pub(super) fn count(&self, matches: &str, args: &[types::Value]) -> Result<usize> {
        let count = self.db.select(&format!("SELECT count(*) {matches}"), args, 1)?.into_first_cell();
        Ok(count.and_then(|count| count.as_u64()).unwrap_or(0) as usize)
    }

    pub(super) fn upsert(&self, table: &Table, request: &StoreRequest) -> Result<Value> {
        let mut row = request.data()?;
        row.retain(|column, value| !(column == "id" && value.is_null()));
        let id = match self.matching_id(table, &row)? {
            Some(id) => {
                row.remove("id");
                self.update(table, &id, &row)?;
                id
            }
            None => self.insert(table, &row)?,
        };
        Ok(json!({ "id": id, "status": "ok" }))
    }

    pub(super) fn delete(&self, table: &Table, request: &StoreRequest) -> Result<Value> {
        let Condition { sql, args } = required_condition(request, "delete")?;
        let affected = self.execute(&format!("DELETE FROM {} WHERE {sql}", table.sql), &args)?;
        Ok(json!({ "affected": affected, "status": "ok" }))
    }

    pub(super) fn claim(&self, table: &Table, request: &StoreRequest) -> Result<Value> {
        let Condition { sql, args } = required_condition(request, "claim_and_read")?;
        let (changes, order) = (request.set()?, order_by(table, request, "id ASC")?);
        if changes.is_empty() {
            return Err(Error::invalid("`set` must change a column, or the row could be claimed again."));
        }
        let returning = request.returning()?;
        let returned =
            returning.iter().map(|name| if name == "*" { Ok("*".into()) } else { table.column(name) });
        let returned =
            if returning.is_empty() { "*".into() } else { returned.collect::<Result<Vec<_>>>()?.join(", ") };

        let first = format!("SELECT id FROM {} WHERE {sql} {order} LIMIT 1", table.sql);
        let Some(id) = self.db.select(&first, &args, 1)?.into_first_cell() else {
            return Ok(json!({ "claimed": false }));
        };
        self.update(table, &id, &changes)?;
        let id = values::to_sql(changes.get("id").unwrap_or(&id));
        let changed =
            self.db.select(&format!("SELECT {returned} FROM {} WHERE id = ?", table.sql), &[id], 1)?;
        Ok(json!({ "claimed": true, "row": changed.into_objects().pop() }))
    }

    /// The id of the row that `row` stands for: by its own id, else by a UNIQUE key that it gives in full.
    fn matching_id(&self, table: &Table, row: &Row) -> Result<Option<Value>> {
        let unique = "SELECT group_concat(coalesce(lower(part.name), '')) \
            FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part \
            WHERE list.\"unique\" AND NOT list.partial GROUP BY list.name ORDER BY list.seq DESC";
        let keys: Vec<String> = self.db.trusted().all(unique, [&table.full_name], |found| found.get(0))?;
        for key in ["id"].into_iter().chain(keys.iter().map(String::as_str)) {
            let given =
                key.split(',').map(|column| row.get(column).map(values::to_sql)).collect::<Option<Vec<_>>>();
            let Some(given) = given else { continue };
            let equal: Vec<String> = key.split(',').map(|column| format!("{} = ?", quoted(column))).collect();
            let find = format!("SELECT id FROM {} WHERE {}", table.sql, equal.join(" AND "));
            if let Some(id) = self.db.select(&find, &given, 1)?.into_first_cell() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn insert(&self, table: &Table, row: &Row) -> Result<Value> {
        self.require_room(table, 1)?;
        let (mut columns, cells) = cells(table, row)?;
        let mut slots = vec!["?"; cells.len()];
        for column in &table.columns {
            let is_time = matches!(column.name.as_str(), "created_at" | "updated_at");
            if is_time && !column.has_default && !row.contains_key(&column.name) {
                columns.push(column.name.clone());
                slots.push("CURRENT_TIMESTAMP");
            }
        }
        let content = match slots.is_empty() {
            true => "DEFAULT VALUES".into(),
            false => format!("({}) VALUES ({})", columns.join(", "), slots.join(", ")),
        };
        let insert = format!("INSERT INTO {} {content} RETURNING id", table.sql);
        let id = self.db.run(Stage::Write, |db| {
            db.query_row(&insert, rusqlite::params_from_iter(&cells), |new| {
                new.get_ref(0).map(values::to_json)
            })
        })?;
        if !id.is_null() {
            return Ok(id);
        }
        // The table's trigger numbered the row after RETURNING looked.
        Ok(self.db.select(&format!("SELECT max(id) FROM {}", table.sql), &[], 1)?.into_first_cell().into())
    }

    fn update(&self, table: &Table, id: &Value, changes: &Row) -> Result<()> {
        let (columns, mut cells) = cells(table, changes)?;
        let mut assignments: Vec<String> = columns.iter().map(|column| format!("{column} = ?")).collect();
        if !changes.contains_key("updated_at") {
            assignments.push("updated_at = CURRENT_TIMESTAMP".into());
        }
        cells.push(values::to_sql(id));
        self.execute(&format!("UPDATE {} SET {} WHERE id = ?", table.sql, assignments.join(", ")), &cells)
            .map(drop)
    }

    pub(super) fn require_room(&self, table: &Table, new_rows: usize) -> Result<()> {
        if self.row_count(&table.sql)? + new_rows > MAX_ROWS {
            return Err(Error::invalid(format!(
                "quota exceeded: table \"{}\" holds at most {MAX_ROWS} rows; delete some first",
                table.name
            )));
        }
        Ok(())
    }
}

/// A row's columns, quoted, and its values.
fn cells(table: &Table, row: &Row) -> Result<(Vec<String>, Vec<types::Value>)> {
    let cell = |(name, value): (&String, &Value)| match values::to_sql(value) {
        types::Value::Text(text) if text == super::config::MASK => Err(Error::invalid(format!(
            "cell \"{name}\" is {text}, which only stands for a hidden value; leave the column out to keep it"
        ))),
        types::Value::Text(text) if text.len() > MAX_CELL_BYTES => Err(Error::invalid(format!(
            "cell \"{name}\" exceeds {MAX_CELL_BYTES} byte limit; store large content with cap-blob-put"
        ))),
        cell => Ok((table.column(name)?, cell)),
    };
    row.iter().map(cell).collect()
}

fn required_condition(request: &StoreRequest, action: &str) -> Result<Condition> {
    request
        .condition()?
        .ok_or_else(|| Error::invalid(format!("`where` is required for {action}; `1=1` matches all.")))
}

/// The request's order, then `default` to settle ties, unless this is a view without ids.
fn order_by(table: &Table, request: &StoreRequest, default: &str) -> Result<String> {
    let terms =
        request.order.iter().flat_map(|order| order.split(',')).filter(|term| !term.trim().is_empty());
    let checked = terms.map(|term| match term.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        [column] => table.column(column),
        [column, direction @ ("asc" | "desc")] => Ok(format!("{} {direction}", table.column(column)?)),
        _ => Err(Error::invalid(format!("invalid order \"{}\": write `column [ASC|DESC], …`", term.trim()))),
    });
    let terms = checked.chain(table.has("id").then(|| Ok(default.into()))).collect::<Result<Vec<_>>>()?;
    Ok(if terms.is_empty() { String::new() } else { format!("ORDER BY {}", terms.join(", ")) })
}
