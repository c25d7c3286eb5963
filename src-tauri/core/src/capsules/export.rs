//! Writes capsules to a JSONL file that Moss reads too.

use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use capdeck_formats::capsule::{export_header, filled, normalise};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use ts_rs::TS;

use super::address::Among;
use super::{CapsuleFilter, paths, rows};
use crate::{Error, Result, Session, clock, files};

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct ExportCapsules {
    /// Default: a new file in the exports folder
    pub path: Option<String>,
    pub workspace: Option<String>,
    pub include_deleted: Option<bool>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsulesExported {
    pub path: PathBuf,
    pub count: usize,
    pub exported_at: i64,
}

pub(super) fn export(session: &Session, args: ExportCapsules) -> Result<CapsulesExported> {
    let named =
        args.path.filter(|path| !path.is_empty()).map(|path| destination(session, &path)).transpose()?;
    let folder =
        named.as_deref().map_or_else(|| paths::exports_folder(session), |path| files::parent(path).into());
    let cannot_write = |error: io::Error| {
        Error::invalid(format!("cannot write to {}: {}; choose another path", folder.display(), error.kind()))
    };
    std::fs::create_dir_all(&folder).map_err(cannot_write)?;
    let file = NamedTempFile::new_in(&folder).map_err(cannot_write)?;

    let exported_at = clock::seconds();
    let filter = CapsuleFilter { workspace: args.workspace, ..CapsuleFilter::default() };
    let count = rows::snapshot(session, |db| {
        let keys =
            filter.select(Among::including_deleted(args.include_deleted)).keys(db, "created_at, id")?;
        let mut lines = BufWriter::new(file.as_file());
        writeln!(lines, "{}", export_header(exported_at))?;
        for key in &keys {
            session.check_cancelled()?;
            serde_json::to_writer(&mut lines, &rows::by_key(db, *key)?.capsule.to_record())?;
            writeln!(lines)?;
        }
        lines.flush()?;
        Ok(keys.len())
    })?;
    file.as_file().sync_all()?;
    let path = match named {
        Some(path) => file.persist(&path).map(|_| path).map_err(|failure| cannot_write(failure.error))?,
        None => persist_as_new(file, &folder, &default_stem(filter.workspace.as_deref()))?,
    };
    files::sync(&folder)?;
    Ok(CapsulesExported { path, count, exported_at })
}

fn destination(session: &Session, path: &str) -> Result<PathBuf> {
    let path = paths::permitted(session, path)?;
    let Ok(existing) = path.metadata() else { return Ok(path) };
    if !existing.is_file() {
        return Err(Error::invalid(format!("{} is not a plain file; name a file to write", path.display())));
    }
    if session.caller.is_person() {
        return Ok(fs_err::canonicalize(path)?);
    }
    let mut opening = Vec::new();
    paths::open(session, &path)?.take(200).read_to_end(&mut opening)?;
    if !opening.is_empty() && !String::from_utf8_lossy(&opening).contains("\"_moss_export\"") {
        return Err(Error::invalid(format!(
            "{} exists and is not an export; choose another name",
            path.display()
        )));
    }
    Ok(path)
}

fn default_stem(workspace: Option<&str>) -> String {
    let workspace: String = filled(workspace).map_or("all".into(), normalise).chars().take(48).collect();
    let words = workspace.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    let time =
        jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%dT%H%M%S");
    format!("{}-{time}", if name.is_empty() { "unnamed" } else { &name })
}

/// A second export within one second must not replace the first.
fn persist_as_new(mut file: NamedTempFile, folder: &Path, stem: &str) -> io::Result<PathBuf> {
    let mut path = folder.join(format!("{stem}.jsonl"));
    for suffix in 2.. {
        match file.persist_noclobber(&path) {
            Ok(_) => break,
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => file = failure.file,
            Err(failure) => return Err(failure.error),
        }
        path.set_file_name(format!("{stem}-{suffix}.jsonl"));
    }
    Ok(path)
}
