//! Reads a JSONL export into the store: all of it, or nothing and every problem with its line.

use std::io::{ErrorKind, Read};

use capdeck_formats::capsule::{BadRecord, Capsule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::errors::FILE_TOO_LARGE;
use super::rows::{self, Stored, Writer};
use super::summary::counted;
use super::{CapsuleSettings, paths};
use crate::{Error, Result, Session};

const MAX_LINE_BYTES: usize = 1 << 20;
/// A file with more bad lines than this is no export at all.
const MAX_ERRORS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "CapsuleImportMode")]
pub enum ImportMode {
    #[default]
    #[serde(alias = "")]
    Error,
    Replace,
    Rename,
}

#[derive(Clone, Debug, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct ImportCapsules {
    pub path: String,
    /// When an id or name is taken; default error
    pub mode: Option<ImportMode>,
    /// Bring deleted capsules back as active
    pub restore_deleted: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct CapsulesImported {
    pub imported: usize,
    /// With `restore_deleted`: active capsules that the store already has as they are.
    pub skipped: usize,
    /// Of those imported, how many are in the trash.
    pub kept_deleted: usize,
    /// Of those imported, how many were deleted and are now active.
    pub restored: usize,
    pub errors: Vec<BadLine>,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct BadLine {
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub code: &'static str,
    pub message: String,
}

pub(super) fn import(session: &Session, args: ImportCapsules) -> Result<CapsulesImported> {
    let content = read(session, &args.path)?;
    let mut import = Import {
        mode: args.mode.unwrap_or_default(),
        restore_deleted: args.restore_deleted == Some(true),
        result: CapsulesImported::default(),
    };
    let mut is_refused = false;
    let outcome = rows::transact(session, |writer| {
        let mut done = 0;
        for (line, bytes) in (1..).zip(content.split(|byte| *byte == b'\n')) {
            session.check_cancelled()?;
            done += bytes.len();
            if line % 1000 == 0 {
                session.report("Importing capsules", done, content.len());
            }
            import.take_line(writer, line, bytes)?;
            if import.result.errors.len() >= MAX_ERRORS {
                break;
            }
        }
        // Failing is what rolls the transaction back.
        is_refused = !import.result.errors.is_empty();
        if is_refused { Err(Error::cancelled()) } else { Ok(()) }
    });
    let result = import.result;
    if is_refused {
        let message = format!("Nothing was imported. Lines to fix first: {}.", result.errors.len());
        return Ok(CapsulesImported { errors: result.errors, message, ..CapsulesImported::default() });
    }
    outcome.map(|()| CapsulesImported { message: describe(&result), ..result })
}

fn describe(result: &CapsulesImported) -> String {
    let mut message = format!("Imported {}.", counted(result.imported));
    if result.restored > 0 {
        message += &format!(" Restored {} that had been deleted.", result.restored);
    }
    if result.kept_deleted > 0 {
        let count = result.kept_deleted;
        message += &format!(" Kept {count} in the trash; restore them, or import with restore_deleted.");
    }
    message
}

fn read(session: &Session, given: &str) -> Result<Vec<u8>> {
    let path = paths::permitted(session, given)?;
    let unreadable = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => {
            Error::not_found(format!("file not found: {given}")).with_details(json!({ "path": given }))
        }
        _ => Error::invalid(format!("{error}; name an export file that you can read")),
    };
    let file = paths::open(session, &path).map_err(unreadable)?;
    let max_bytes = CapsuleSettings::load(session)?.max_import_bytes;
    let mut size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= max_bytes {
        size = file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)? as u64;
    }
    if size > max_bytes {
        let message = format!(
            "file exceeds maximum size: {size} bytes (max {max_bytes}); split it, or raise max_import_bytes \
             under [capsules] in config.toml"
        );
        let details = json!({ "max_bytes": max_bytes, "actual_bytes": size });
        return Err(Error::new(FILE_TOO_LARGE, message).with_details(details));
    }
    // Bytes that are not text are left for the JSON parser, which reports each line that has some.
    Ok(capdeck_formats::text::decode(&bytes).map_or(bytes, String::into_bytes))
}

struct Import {
    mode: ImportMode,
    restore_deleted: bool,
    result: CapsulesImported,
}

impl Import {
    fn take_line(&mut self, writer: &Writer<'_>, line: usize, bytes: &[u8]) -> Result<()> {
        let record = match bytes.trim_ascii() {
            [] => Ok(None),
            long if long.len() > MAX_LINE_BYTES => {
                let message = format!("the line has {} bytes (max {MAX_LINE_BYTES}); shorten it", long.len());
                Err(BadRecord { code: "READ_ERROR", id: None, message })
            }
            bytes => Capsule::from_record(bytes),
        };
        match record {
            Ok(None) => {}
            Err(BadRecord { code, id, message }) => {
                self.result.errors.push(BadLine { line, id, name: None, code, message });
            }
            Ok(Some(capsule)) => {
                let (id, name) = (Some(capsule.id.clone()), capsule.name.clone());
                if let Some((code, message)) = self.take(writer, capsule)? {
                    self.result.errors.push(BadLine { line, id, name, code, message });
                }
            }
        }
        Ok(())
    }

    /// Stores the capsule, or says what it collides with.
    fn take(&mut self, writer: &Writer<'_>, mut new: Capsule) -> Result<Option<(&'static str, String)>> {
        const OTHER_MODES: &str = "import with mode \"replace\" or \"rename\"";
        let mut old = rows::by_id(writer.db, &new.id)?;
        let was_deleted = new.deleted_at.is_some();
        let is_twin = self.restore_deleted && old.as_ref().is_some_and(|old| same_content(old, &new));
        if is_twin && old.as_ref().is_some_and(|old| old.capsule.deleted_at.is_none()) {
            self.result.skipped += 1;
            return Ok(None);
        }
        if self.restore_deleted {
            new.deleted_at = None;
        }
        match self.mode {
            _ if is_twin || old.is_none() => {}
            ImportMode::Error => {
                return Ok(Some(("ID_COLLISION", format!("id {:?} already exists; {OTHER_MODES}", new.id))));
            }
            ImportMode::Replace => {}
            // Moss's way to undelete: export with the deleted, then import into the same store.
            ImportMode::Rename => (old, new.id, new.deleted_at) = (None, rows::new_id(), None),
        }
        if let Some(holder) = rows::namesake(writer.db, &new)? {
            let name = new.name.as_deref().unwrap_or_default();
            let taken = format!("name {name:?} already exists in workspace {:?}", new.workspace);
            match self.mode {
                ImportMode::Error => return Ok(Some(("NAME_COLLISION", format!("{taken}; {OTHER_MODES}")))),
                ImportMode::Replace if old.is_some() => {
                    let message = format!("{taken}, and id {:?} is a different capsule; rename one", new.id);
                    return Ok(Some(("AMBIGUOUS_COLLISION", message)));
                }
                ImportMode::Replace => (new.id, old) = (holder.capsule.id.clone(), Some(holder)),
                ImportMode::Rename => match rows::free_name(writer.db, &new)? {
                    Some(name) => new.name = Some(name),
                    None => {
                        return Ok(Some(("RENAME_FAILED", format!("{taken} with every suffix; rename it"))));
                    }
                },
            }
        }
        self.result.imported += 1;
        self.result.kept_deleted += usize::from(new.deleted_at.is_some());
        self.result.restored += usize::from(was_deleted && new.deleted_at.is_none());
        if old.as_ref().is_none_or(|old| old.capsule != new) {
            writer.save_as_dated(old.as_ref(), new, "imported")?;
        }
        Ok(None)
    }
}

fn same_content(old: &Stored, new: &Capsule) -> bool {
    *new == Capsule { updated_at: new.updated_at, deleted_at: new.deleted_at, ..old.capsule.clone() }
}
