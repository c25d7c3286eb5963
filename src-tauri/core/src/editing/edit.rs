//! Editing one file: checked as it is typed, and saved only over the text that was opened.

use std::path::{Path, PathBuf};

use capdeck_formats::{Problem, slug, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::access::review;
use crate::library::change::Change;
use crate::library::limits::MAX_DEFINITION_BYTES;
use crate::library::{self, Entry};
use crate::run::Code;
use crate::versions::{self, Hash, Tree};
use crate::{Error, Result, Session, markdown};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct OpenFile {
    pub name: String,
    /// A path inside the capability; by default its defining file. It need not exist yet.
    #[ts(optional)]
    pub file: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OpenedFile {
    pub file: String,
    /// On disk.
    pub path: String,
    /// With LF line ends. Saving restores the file's own.
    pub text: String,
    /// Pass it back as `opened`. `null` while the file does not exist.
    pub version: Option<Hash>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FileEdit {
    pub name: String,
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct SaveFile {
    #[serde(flatten)]
    pub edit: FileEdit,
    pub opened: Option<Hash>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct EditCheck {
    /// Why it cannot be saved.
    pub problem: Option<EditProblem>,
    pub warnings: Vec<String>,
    /// Sanitised, for a Markdown file.
    pub html: Option<String>,
    pub description: Option<String>,
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct EditProblem {
    pub cause: String,
    pub fix: String,
    pub line: Option<usize>,
}

struct Place {
    entry: Entry,
    file: String,
    path: PathBuf,
    is_defining: bool,
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Place {
    fn find(session: &Session, name: &str, file: Option<&str>) -> Result<Self> {
        let home = &session.deck.home;
        let entry = library::find(session, name)?.entry;
        if entry.is_official() {
            return Err(Error::denied(format!(
                "{} is official. Make a copy under another name, and edit that.",
                entry.name
            )));
        }
        let defining = library::defining_path(home, &entry.spot).unwrap_or_default();
        let names = [file_name(&defining), entry.spot.kind.defining_file().into()];
        let Some(file) = file.filter(|file| !names.iter().any(|name| name.eq_ignore_ascii_case(file))) else {
            return Ok(Self { entry, file: file_name(&defining), path: defining, is_defining: true });
        };
        Tree::require_plain(file)?;
        let folder = fs_err::canonicalize(entry.spot.path(home))?;
        let path = folder.join(file);
        let nearest = path.ancestors().find(|above| above.symlink_metadata().is_ok());
        let real = nearest.and_then(|nearest| nearest.canonicalize().ok());
        if !folder.is_dir() || !real.as_ref().is_some_and(|real| real.starts_with(&folder)) {
            return Err(Error::invalid(format!("{file} is not inside {}.", entry.name)));
        }
        Ok(Self { is_defining: real == defining.canonicalize().ok(), entry, file: file.into(), path })
    }

    /// The file's hash and text, as it is on disk.
    fn read(&self) -> Result<(Option<Hash>, String)> {
        let refuse =
            |why: &str| Err(Error::invalid(format!("{} {why}. Open it with another program.", self.file)));
        match self.path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok((None, String::new())),
            Ok(metadata) if !metadata.is_file() => return refuse("is not a file"),
            Ok(metadata) if metadata.len() > MAX_DEFINITION_BYTES => return refuse("is over 1 MiB"),
            _ => {}
        }
        let bytes = fs_err::read(&self.path)?;
        match text::decode(&bytes) {
            Ok(text) if !text.contains('\0') => Ok((Some(versions::hash(&bytes)), text)),
            _ => refuse("is not UTF-8 text"),
        }
    }

    fn opened(&self) -> Result<OpenedFile> {
        let (version, text) = self.read()?;
        let path = self.path.to_string_lossy().into_owned();
        Ok(OpenedFile { file: self.file.clone(), path, text: text.replace("\r\n", "\n"), version })
    }

    fn check(&self, session: &Session, text: &str) -> Result<EditCheck, Problem> {
        if text.len() as u64 > MAX_DEFINITION_BYTES {
            return Err(Problem::new("it is over the limit of 1 MiB", "Move long parts to other files."));
        }
        if !self.is_defining {
            let is_json = self.file.ends_with(".json");
            let error = is_json.then(|| serde_json::from_str::<serde::de::IgnoredAny>(text).err()).flatten();
            return Ok(EditCheck {
                warnings: error
                    .map(|error| format!("This is not valid JSON: {error}."))
                    .into_iter()
                    .collect(),
                html: self.file.to_lowercase().ends_with(".md").then(|| markdown::render(text)),
                ..EditCheck::default()
            });
        }
        let Entry { spot, name, definition: serving, .. } = &self.entry;
        let definition = library::interpret(&session.deck, spot, text)?;
        crate::caps::check(&definition)?;
        if serving.is_some() && slug::name_key(&definition.name) != slug::name_key(name) {
            let cause = format!("its history, access and data belong to the name \"{name}\"");
            let problem = Problem::new(cause, "Keep the name, or make a copy under the new one.");
            let line = text.lines().position(|line| line.contains(&definition.name));
            return Err(Problem { line: line.map(|index| index + 1), ..problem });
        }
        Ok(EditCheck {
            problem: None,
            html: Some(markdown::render(&definition.body)),
            description: Some(definition.description),
            tools: definition.tools.into_iter().map(|tool| tool.name).collect(),
            warnings: definition.warnings,
        })
    }
}

pub(super) fn defining_file(session: &Session, args: crate::commands::Named) -> Result<String> {
    Ok(Place::find(session, &args.name, None)?.path.to_string_lossy().into_owned())
}

pub(super) fn open(session: &Session, args: OpenFile) -> Result<OpenedFile> {
    Place::find(session, &args.name, args.file.as_deref())?.opened()
}

pub(super) fn check(session: &Session, args: FileEdit) -> Result<EditCheck> {
    let checked = Place::find(session, &args.name, Some(&args.file))?.check(session, &args.text);
    Ok(checked.unwrap_or_else(|Problem { cause, fix, line }| EditCheck {
        problem: Some(EditProblem { cause, fix, line }),
        ..EditCheck::default()
    }))
}

pub(super) fn save(session: &Session, SaveFile { edit, opened }: SaveFile) -> Result<OpenedFile> {
    let deck = &session.deck;
    let change = Change::begin(deck)?;
    let place = Place::find(session, &edit.name, Some(&edit.file))?;
    place.check(session, &edit.text).map_err(|problem| Error::invalid(problem.in_file(&place.file)))?;
    // The person wrote this change, but that cannot vouch for earlier ones that nobody reviewed.
    let was_reviewed = review::is_reviewed(deck, &place.entry);
    let (version, old) = place.read()?;
    if version != opened {
        return Err(Error::conflict(format!(
            "{} changed on disk since you opened it, so it was not saved.",
            place.file
        )));
    }
    let text = text::with_line_ends_of(&old, &edit.text);
    if version.is_none() || text != old {
        change.rewrite(&place.entry, &place.path, text.as_bytes())?;
        let entry = library::find(session, &place.entry.spot.path(&deck.home).to_string_lossy())?.entry;
        // This also stores the new version whole.
        if let Some(code) = Code::of(deck, entry).ok().filter(|_| was_reviewed) {
            deck.records.write(|db| review::approve(db, &code.entry.id, &code.tree))?;
        }
    }
    place.opened()
}
