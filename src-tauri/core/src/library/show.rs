//! One capability in full, and its files.

use std::io::{Read, Seek, SeekFrom};

use capdeck_formats::Pattern;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::{Summary, find, index, limits, official};
use crate::access::{self, AccessOverview};
use crate::commands::Named;
use crate::run::{OfferedTool, catalog};
use crate::versions::{Mode, Survey};
use crate::{Error, Result, Session, markdown};

const DEFAULT_PAGE_BYTES: u64 = limits::MAX_DEFINITION_BYTES;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Detail {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub access: AccessOverview,
    pub body: String,
    /// The body as sanitised HTML.
    pub html: String,
    pub files: Vec<FileInfo>,
    pub schemas: Vec<OfferedTool>,
    pub triggers: Vec<String>,
    pub patterns: Vec<Pattern>,
    pub requires: Vec<String>,
    /// A Lua plugin's command, permissions and hooks.
    pub lua: Option<capdeck_formats::lua::Plugin>,
    /// The rest of the frontmatter.
    pub notes: Map<String, Value>,
    pub warnings: Vec<String>,
    /// It is broken on disk, and what is shown and served is its last good version.
    pub serves_last_good: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FileInfo {
    pub path: String,
    pub size: u64,
    pub executable: bool,
}

pub fn show(session: &Session, args: Named) -> Result<Detail> {
    let deck = &session.deck;
    let found = find(session, &args.name)?;
    let entry = &found.entry;
    let definition = entry.definition.as_ref().map(|_| entry.parse(deck)).transpose()?.unwrap_or_default();
    let mut warnings = deck.library.index.read(|db| index::texts(db, &entry.spot, "warnings"))?;
    warnings.extend(official::edit_warning(&deck.home, &entry.spot));
    let files = Survey::of(&entry.spot.path(&deck.home)).map(|survey| survey.files).unwrap_or_else(|error| {
        warnings.push(error.message);
        Vec::new()
    });
    let file = |(path, mode, size)| FileInfo { path, size, executable: mode == Mode::Executable };
    Ok(Detail {
        html: markdown::render(&definition.body),
        body: definition.body,
        files: files.into_iter().map(file).collect(),
        schemas: catalog::current(session)?.offered(entry, definition.tools),
        access: access::overview_of(session, entry)?,
        triggers: definition.triggers,
        patterns: definition.patterns,
        requires: definition.requires,
        lua: definition.lua,
        notes: definition.notes,
        warnings,
        serves_last_good: entry.problem.is_some() && entry.definition.is_some(),
        summary: found.summary(session),
    })
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
pub struct ReadFile {
    pub name: String,
    /// A path inside the capability. By default its SKILL.md, CAP.md or Lua source.
    #[ts(optional)]
    pub file: Option<String>,
    /// The `next_offset` of the previous page.
    #[ts(optional)]
    pub offset: Option<u64>,
    #[schemars(skip)]
    #[ts(optional)]
    pub max_bytes: Option<u64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FileContent {
    pub file: String,
    pub size: u64,
    /// `null` for a file that is not UTF-8 text.
    pub text: Option<String>,
    pub next_offset: Option<u64>,
}

pub fn read_file(session: &Session, args: ReadFile) -> Result<FileContent> {
    let home = &session.deck.home;
    let entry = crate::proposals::drafts::find(session, &args.name)?.entry;
    let is_draft = entry.draft.is_some();
    let folder = fs_err::canonicalize(crate::run::readable_folder(&session.deck, &entry)?)?;
    let missing = |file: &str| Error::not_found(format!("{} has no file \"{file}\".", entry.name));
    let defining = entry.spot.kind.defining_file();
    let file = args.file.filter(|file| !file.is_empty()).unwrap_or_else(|| defining.into());
    let path = if file == defining && !is_draft {
        super::load::locate(home, &entry.spot).map(|located| located.file)
    } else {
        folder.join(&file).canonicalize().ok().filter(|path| path.starts_with(&folder))
    };
    let path = path.filter(|path| path.is_file()).ok_or_else(|| missing(&file))?;
    let inside = path.strip_prefix(&folder).unwrap_or(file.as_ref());
    let is_private = inside
        .iter()
        .filter_map(|part| part.to_str())
        .any(|part| limits::is_env_file(part) || part == ".git");
    if is_private && !session.caller.is_person() {
        return Err(Error::denied(format!("{file} may hold secrets, so only the person can read it.")));
    }

    let (offset, mut bytes) = (args.offset.unwrap_or(0), Vec::new());
    let mut reader = fs_err::File::open(path)?;
    let size = reader.metadata()?.len();
    reader.seek(SeekFrom::Start(offset.min(size)))?;
    reader.take(args.max_bytes.unwrap_or(DEFAULT_PAGE_BYTES).max(4)).read_to_end(&mut bytes)?;
    let is_cut = offset + (bytes.len() as u64) < size;
    if let Some(split) = str::from_utf8(&bytes).err().filter(|error| is_cut && error.error_len().is_none()) {
        bytes.truncate(split.valid_up_to());
    }
    let next_offset = is_cut.then_some(offset + bytes.len() as u64);
    let text = capdeck_formats::text::decode(&bytes).ok().filter(|text| !text.contains('\0'));
    Ok(FileContent { file, size, next_offset: next_offset.filter(|_| text.is_some()), text })
}
