//! One read-only SELECT over the tables of one or more caps.

use std::collections::BTreeSet;

use capdeck_formats::cap::{is_name, sql};
use rusqlite::Connection;
use serde_json::Value;

use super::guard::Guarded;
pub use super::values::Rows;
use super::{Location, Store, request};
use crate::home::Home;
use crate::{Error, Result};

/// The names of the caps whose tables `statement` may be naming. `cap_a__b__c` could be `a`'s or `a__b`'s.
pub fn caps_named_in(statement: &str) -> BTreeSet<String> {
    let mut caps = BTreeSet::new();
    for name in sql::tokens(statement).iter().filter_map(sql::Token::name) {
        let Some(rest) = name.strip_prefix("cap_").filter(|rest| rest.is_ascii()) else { continue };
        let ends = (1..rest.len().min(65)).filter(|end| rest[*end..].starts_with("__"));
        caps.extend(ends.map(|end| &rest[..end]).filter(|cap| is_name(cap)).map(String::from));
    }
    caps
}

pub fn select(
    home: &Home,
    from: &[Location],
    statement: &str,
    args: &Option<Value>,
    limit: usize,
) -> Result<Rows> {
    if !sql::tokens(statement).first().is_some_and(|first| first.is("select") || first.is("with")) {
        return Err(Error::invalid("Only one read-only SELECT or WITH statement is allowed."));
    }
    let db = Connection::open_in_memory()?;
    db.busy_timeout(std::time::Duration::from_secs(30))?;
    // Held open so that attaching finds the write-ahead log in place.
    let mut stores = Vec::new();
    for (index, at) in from.iter().filter(|at| at.has_content()).enumerate() {
        stores.push(Store::open(home, at.clone())?);
        let file = at.file.as_os_str().as_encoded_bytes();
        db.execute(&format!("ATTACH CAST(? AS TEXT) AS store{index}"), [file])?;
    }
    db.pragma_update(None, "query_only", true)?;
    Guarded::new(db, from)?.select(statement, &request::arguments(args)?, limit)
}
