//! YesMem's `caps.db`, which holds the tables of all its caps.

use std::path::Path;

use rusqlite::Connection;

use crate::database::Query;
use crate::library::{Entry, Kind};
use crate::store::{Location, Store};
use crate::{Error, Result, Session, files};

pub(super) fn bring(session: &Session, folder: &Path, entries: &[Entry]) -> Result<Vec<String>> {
    let original = files::parent(folder).join("yesmem/caps.db");
    let mut caps =
        entries.iter().filter(|entry| entry.spot.kind == Kind::Cap && entry.definition.is_some()).peekable();
    if !original.is_file() || caps.peek().is_none() {
        return Ok(Vec::new());
    }
    // Even a reader can make SQLite write beside a database, so it reads a copy.
    let home = &session.deck.home;
    fs_err::create_dir_all(home.cache())?;
    let scratch = tempfile::tempdir_in(home.cache())?;
    for name in ["caps.db", "caps.db-wal", "caps.db-journal"] {
        if original.with_file_name(name).is_file() {
            let mut copy = fs_err::File::create(scratch.path().join(name))?;
            std::io::copy(&mut fs_err::File::open(original.with_file_name(name))?, &mut copy)?;
        }
    }
    let source = Connection::open(scratch.path().join("caps.db"))?;
    let unreadable =
        |error: Error| Error::invalid(format!("No tables were copied from {}. {error}", original.display()));
    let mut notes = Vec::new();
    for entry in caps {
        let prefix = capdeck_formats::cap::table_prefix(&entry.name);
        let sql = "SELECT substr(name, length(?1) + 1) FROM sqlite_master WHERE type = 'table' AND instr(name, ?1) = 1";
        for table in source.all(sql, [&prefix], |row| row.get::<_, String>(0)).map_err(unreadable)? {
            let file = home.data_dir(&entry.id).join(Location::FILE_NAME);
            let at = Location { cap: entry.name.clone(), file, declared: None, is_guest: false };
            notes.push(match Store::open(home, at).and_then(|store| store.copy_table(&source, &table)) {
                Ok(1) => format!("Copied the row of {}.{table} from YesMem.", entry.name),
                Ok(rows) => format!("Copied {rows} rows of {}.{table} from YesMem.", entry.name),
                Err(error) => format!("{}.{table} was not copied from YesMem: {error}", entry.name),
            });
        }
    }
    Ok(notes)
}
