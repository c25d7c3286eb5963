//! Adopts a Moss database: reads it, never writes it, and can be run again.

use std::path::{Path, PathBuf};

use capdeck_formats::capsule::Capsule;
use rusqlite::{Connection, OpenFlags, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use toml_edit::Value;
use ts_rs::TS;

use super::CapsuleSettings;
use super::rows::{self, Writer};
use super::summary::counted;
use crate::commands::Nothing;
use crate::config::Config;
use crate::database::{Json, Query};
use crate::{Error, Result, Session, files};

const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 1..=2;

#[derive(Clone, Debug, Serialize, TS)]
pub struct MossOffer {
    pub path: PathBuf,
    pub count: u32,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AdoptMoss {
    /// A `moss.db` or its folder; by default `~/.moss`.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct MossAdopted {
    pub adopted: usize,
    pub updated: usize,
    pub skipped: usize,
    /// The new names of capsules whose own was taken here.
    pub renamed: Vec<String>,
    /// The settings carried over from Moss's `config.json`.
    pub settings: Vec<String>,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MossSettings {
    capsule_max_chars: u32,
    allowed_paths: Vec<String>,
    allow_unsafe_paths: bool,
    disabled_tools: Vec<String>,
    disabled_types: Vec<String>,
}

pub(super) fn offer(session: &Session, _: Nothing) -> Result<Option<MossOffer>> {
    let path = default_path();
    if !path.is_file() || !CapsuleSettings::load(session)?.offer_moss {
        return Ok(None);
    }
    // A database that cannot be read makes no offer; adopting it by hand says why.
    let count = open(&path).and_then(|moss| count(&moss)).unwrap_or_default();
    Ok((count > 0).then_some(MossOffer { path, count }))
}

/// Someone who has only changed their MCP configuration learns here where their capsules are.
pub(super) fn mention_offer(session: &Session, mut error: Error) -> Error {
    if error.code == Error::NOT_FOUND && matches!(offer(session, Nothing {}), Ok(Some(_))) {
        error.message += ". Moss's capsules are not here yet: the person can run `capdeck capsule adopt`";
    }
    error
}

pub(super) fn decline(session: &Session, _: Nothing) -> Result<()> {
    Config::set(&session.deck.home, &["capsules", "offer_moss"], Some(false.into()))
}

pub(super) fn adopt(session: &Session, args: AdoptMoss) -> Result<MossAdopted> {
    let path =
        args.path.map_or_else(default_path, |path| if path.is_dir() { path.join("moss.db") } else { path });
    let moss = open(&path)?;
    let (total, settings) = (count(&moss)?, CapsuleSettings::load(session)?);
    let mut result = MossAdopted::default();
    rows::transact(session, |writer| {
        // Deleted rows go first: they free names that active ones may have taken over.
        let sql = "SELECT * FROM capsules ORDER BY deleted_at IS NULL, updated_at, id";
        let mut statement = moss.prepare(sql)?;
        for (done, capsule) in statement.query_map([], read_row)?.enumerate() {
            session.check_cancelled()?;
            if done % 1000 == 999 {
                session.report("Adopting Moss's capsules", done, total as usize);
            }
            take(writer, capsule.map_err(|error| unreadable(&path, error))?, &mut result)?;
        }
        Ok(())
    })?;
    result.message = format!(
        "Adopted {} from Moss; {} updated, {} already here.",
        counted(result.adopted),
        result.updated,
        result.skipped
    );
    if !result.renamed.is_empty() {
        result.message += &format!(" Renamed, as their names were taken: {}.", result.renamed.join(", "));
    }
    // Settings come over once; after that they are the person's to change here.
    if result.skipped + result.updated == 0 {
        match carry_settings(session, &files::parent(&path).join("config.json"), &settings) {
            Ok(carried) if carried.is_empty() => {}
            Ok(carried) => {
                result.message += &format!(" Settings carried over: {}.", carried.join(", "));
                result.settings = carried;
            }
            Err(error) => result.message += &format!(" Moss's config.json was not carried over: {error}."),
        }
    }
    if path.canonicalize().ok() == default_path().canonicalize().ok() {
        decline(session, Nothing {})?;
    }
    Ok(result)
}

fn take(writer: &Writer<'_>, mut new: Capsule, result: &mut MossAdopted) -> Result<()> {
    let db = writer.db;
    let digest = *blake3::hash(new.to_record().to_string().as_bytes()).as_bytes();
    let adopted: Option<[u8; 32]> =
        db.first("SELECT digest FROM capsule_adoptions WHERE id = ?", [&new.id], |row| row.get(0))?;
    if adopted != Some(digest) {
        db.run("INSERT OR REPLACE INTO capsule_adoptions VALUES (?, ?)", params![new.id, digest])?;
    }
    let old = rows::by_id(db, &new.id)?;
    let newer_here = old.as_ref().filter(|old| old.capsule.updated_at > new.updated_at);
    let is_known = adopted == Some(digest) || old.as_ref().is_some_and(|old| old.capsule == new);
    if is_known || (adopted.is_none() && newer_here.is_some()) {
        result.skipped += 1;
        return Ok(());
    }
    if rows::namesake(db, &new)?.is_some() {
        new.name = rows::free_name(db, &new)?;
        result.renamed.push(format!("{}/{}", new.workspace, new.name.as_ref().unwrap_or(&new.id)));
    }
    let stored = writer.save_as_dated(old.as_ref(), new, "adopted from Moss")?;
    // Changed on both sides: Moss's change goes into the history, under the later one made here.
    if let Some(newer) = newer_here {
        writer.save_as_dated(Some(&stored), newer.capsule.clone(), "kept over an older change in Moss")?;
    }
    *if old.is_some() { &mut result.updated } else { &mut result.adopted } += 1;
    Ok(())
}

fn carry_settings(session: &Session, file: &Path, current: &CapsuleSettings) -> Result<Vec<String>> {
    if !file.exists() {
        return Ok(Vec::new());
    }
    let moss: MossSettings = serde_json::from_slice(&fs_err::read(file)?)?;
    let default_chars = CapsuleSettings::default().max_chars;
    let is_own_limit = current.max_chars == default_chars
        && ![0, default_chars].contains(&(moss.capsule_max_chars as usize));
    let list = |items: Vec<String>, here: &[String]| {
        (!items.is_empty() && here.is_empty()).then(|| Value::from_iter(items))
    };
    let settings = [
        ("max_chars", is_own_limit.then(|| i64::from(moss.capsule_max_chars).into())),
        ("allowed_paths", list(moss.allowed_paths, &current.allowed_paths)),
        ("allow_unsafe_paths", moss.allow_unsafe_paths.then(|| true.into())),
        (
            "disabled_tools",
            list([moss.disabled_tools, moss.disabled_types].concat(), &current.disabled_tools),
        ),
    ];
    let given = settings.into_iter().filter(|(_, value)| value.is_some());
    given
        .map(|(key, value)| Config::set(&session.deck.home, &["capsules", key], value).map(|()| key.into()))
        .collect()
}

fn default_path() -> PathBuf {
    std::env::home_dir().unwrap_or_default().join(".moss/moss.db")
}

fn open(path: &Path) -> Result<Connection> {
    if !path.is_file() {
        let message = format!("there is no Moss database at {}; name its moss.db", path.display());
        return Err(Error::not_found(message).with_details(json!({ "path": path.to_string_lossy() })));
    }
    let opened = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(|moss| {
        let version: u32 = moss.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok((moss, version))
    });
    match opened.map_err(|error| unreadable(path, error))? {
        (moss, version) if KNOWN_VERSIONS.contains(&version) => {
            moss.prepare("SELECT workspace_raw, tags_json FROM capsules")
                .map_err(|error| unreadable(path, error))?;
            Ok(moss)
        }
        (_, version) => Err(unreadable(path, format_args!("its format is version {version}, not 1 or 2"))),
    }
}

fn count(moss: &Connection) -> Result<u32> {
    Ok(moss.query_row("SELECT count(*) FROM capsules WHERE deleted_at IS NULL", [], |row| row.get(0))?)
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "cannot read {} as a Moss database: {cause}; run `moss export` and import that file instead",
        path.display()
    ))
}

fn read_row(row: &Row<'_>) -> rusqlite::Result<Capsule> {
    // Moss stores whatever bytes were piped to it, and lets an update empty the text.
    let text = String::from_utf8_lossy(row.get_ref("capsule_text")?.as_bytes()?);
    Ok(Capsule {
        id: row.get("id")?,
        workspace: row.get("workspace_raw")?,
        name: row.get("name_raw")?,
        title: row.get("title")?,
        text: if text.is_empty() { "(empty)".into() } else { text.into_owned() },
        tags: row.get::<_, Option<Json<Option<_>>>>("tags_json")?.and_then(|tags| tags.0).unwrap_or_default(),
        source: row.get("source")?,
        run_id: row.get("run_id")?,
        phase: row.get("phase")?,
        role: row.get("role")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        deleted_at: row.get("deleted_at")?,
    })
}
