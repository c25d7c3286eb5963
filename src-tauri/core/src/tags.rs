//! The person's own labels. They are kept in the records, so tagging changes no file.

use std::collections::{BTreeMap, HashMap};

use capdeck_formats::slug::name_key;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::commands::Nothing;
use crate::database::Query;
use crate::library::{self, Id};
use crate::signals::Topic;
use crate::{Error, Result, Session};

const MAX_CHARS: usize = 40;

commands! {
    /// By name.
    tags(Nothing) -> Vec<Tag> = list, Person;
    /// All or nothing. Answers with those that changed, which is what Undo needs.
    set_tag(SetTag) -> Tag = set, Person;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Tag {
    pub name: String,
    /// Of the capabilities that carry it.
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct SetTag {
    pub tag: String,
    pub names: Vec<String>,
    /// False takes it off.
    pub tagged: bool,
}

fn list(session: &Session, _: Nothing) -> Result<Vec<Tag>> {
    let sql = "SELECT capability, tag FROM tags";
    let rows: Vec<(Id, String)> =
        session.deck.records.read(|db| db.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?;
    let mut paths = HashMap::new();
    if !rows.is_empty() {
        let owners = library::entries(session)?.into_iter().filter(|listed| !listed.entry.duplicate);
        paths.extend(owners.map(|listed| (listed.entry.id.clone(), listed.summary(session).path)));
    }
    let mut tags = BTreeMap::new();
    for (path, name) in rows.into_iter().filter_map(|(id, tag)| Some((paths.get(&id)?, tag))) {
        tags.entry(name_key(&name)).or_insert(Tag { name, paths: Vec::new() }).paths.push(path.clone());
    }
    Ok(tags.into_values().collect())
}

fn set(session: &Session, args: SetTag) -> Result<Tag> {
    let typed = args.tag.split_whitespace().collect::<Vec<_>>().join(" ");
    if typed.is_empty() || typed.chars().count() > MAX_CHARS || typed.contains(char::is_control) {
        return Err(Error::invalid(format!("A tag is a word or a few, of at most {MAX_CHARS} characters.")));
    }
    let found = args.names.iter().map(|name| library::find(session, name)).collect::<Result<Vec<_>>>()?;
    let changed = session.deck.records.write(|db| {
        let known: Vec<String> = db.all("SELECT DISTINCT tag FROM tags", [], |row| row.get(0))?;
        let name = known.into_iter().find(|tag| name_key(tag) == name_key(&typed)).unwrap_or(typed);
        let sql = match args.tagged {
            true => "INSERT OR IGNORE INTO tags VALUES (?, ?)",
            false => "DELETE FROM tags WHERE capability = ? AND tag = ?",
        };
        let mut paths = Vec::new();
        for listed in found {
            if db.run(sql, (&listed.entry.id, &name))? > 0 {
                paths.push(listed.summary(session).path);
            }
        }
        Ok(Tag { name, paths })
    })?;
    session.deck.announce(Topic::Library);
    Ok(changed)
}
