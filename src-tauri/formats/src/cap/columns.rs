//! Checks the tables and columns that scripts name against those that the cap declares.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::javascript::Facts;
use super::sql::{self, TokenKind};
use super::{Cap, Object, STANDARD_COLUMNS, table_prefix};

/// The bare words of a WHERE or ORDER clause that are not columns.
const KEYWORDS: &str = "and or not null is in like glob regexp match between escape case when then else end \
    as asc desc nulls first last true false collate nocase binary rtrim distinct from isnull notnull \
    current_date current_time current_timestamp integer int text real blob numeric rowid";

/// Each table's columns; `None` where only a run can know them.
type Tables = HashMap<String, Option<BTreeSet<String>>>;

pub fn warnings(name: &str, cap: &Cap, facts: &[Facts]) -> Vec<String> {
    let calls = || facts.iter().flat_map(|facts| &facts.store_calls);
    let is_own = |call: &Value| call.get("capability").is_none_or(|owner| owner == name);
    let mut tables = declared(name, cap);
    let mut every_table_is_known = true;
    let mut warnings = Vec::new();

    for (call, line) in calls().filter(|(call, _)| call["action"] == "create_table") {
        let columns = created_columns(call);
        for column in columns.iter().flatten().filter(|column| STANDARD_COLUMNS.contains(&column.as_str())) {
            warnings.push(format!("Line {line}: every table has `{column}`; remove it from `columns`"));
        }
        match call["table"].as_str().filter(|_| is_own(call)) {
            // Creating a table that exists changes nothing, so the first declaration counts.
            Some(table) => _ = tables.entry(table.to_owned()).or_insert(columns),
            None => every_table_is_known = false,
        }
    }

    for (call, line) in calls().filter(|(call, _)| is_own(call) && call["action"] != "create_table") {
        let Some(table) = call["table"].as_str() else { continue };
        match tables.get(table) {
            Some(Some(columns)) => {
                let is_known =
                    |name: &String| columns.contains(name) || STANDARD_COLUMNS.contains(&name.as_str());
                warnings
                    .extend(named_columns(call).into_iter().filter(|name| !is_known(name)).map(|column| {
                    format!(
                        "Line {line}: table `{table}` has no column `{column}`; add it under `## Database`"
                    )
                }));
            }
            None if every_table_is_known && table != "blobs" => warnings.push(format!(
                "Line {line}: nothing creates table `{table}`; declare `{}{table}` under `## Database`",
                table_prefix(name)
            )),
            _ => {}
        }
    }
    warnings
}

fn declared(name: &str, cap: &Cap) -> Tables {
    let prefix = table_prefix(name);
    let readable =
        cap.database.iter().filter(|statement| matches!(statement.object, Object::Table | Object::View));
    readable
        .filter_map(|statement| {
            let columns: BTreeSet<String> =
                statement.columns.iter().map(|column| column.name.clone()).collect();
            Some((
                statement.name.strip_prefix(&prefix)?.to_owned(),
                Some(columns).filter(|all| !all.is_empty()),
            ))
        })
        .collect()
}

/// Structured parameters may be given as JSON text.
fn structured(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn created_columns(call: &Value) -> Option<BTreeSet<String>> {
    structured(&call["columns"])
        .as_array()?
        .iter()
        .map(|column| Some(column["name"].as_str()?.into()))
        .collect()
}

fn named_columns(call: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for key in ["data", "set"] {
        names.extend(structured(&call[key]).as_object().into_iter().flat_map(|row| row.keys().cloned()));
    }
    let returning = structured(&call["returning"]);
    let returned = returning.as_array().into_iter().flatten().filter_map(Value::as_str);
    names.extend(returned.filter(|name| *name != "*").map(String::from));
    for clause in [&call["where"], &call["order"]].into_iter().filter_map(Value::as_str) {
        names.extend(clause_columns(clause));
    }
    names
}

fn clause_columns(clause: &str) -> Vec<String> {
    let tokens = sql::tokens(clause);
    // A subquery names other tables and their columns.
    if tokens.iter().any(|token| token.is("select")) {
        return Vec::new();
    }
    let is_column = |(index, token): &(usize, &sql::Token)| {
        token.kind == TokenKind::Word
            && !KEYWORDS.split(' ').any(|keyword| token.is(keyword))
            && !tokens.get(index + 1).is_some_and(|next| next.is("(") || next.is("."))
    };
    tokens.iter().enumerate().filter(is_column).filter_map(|(_, token)| token.name()).collect()
}
