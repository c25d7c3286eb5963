//! One capability that passed every check that needs no library, and the copying of its files.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use capdeck_formats::{Definition, Problem, frontmatter, text};
use rayon::prelude::*;

use super::Refused;
use super::contents::{Contents, Fault, File};
use super::find::Found;
use super::source::{Sink, over_limit};
use crate::library::Kind;
use crate::library::limits::{MAX_BYTES, MAX_DEFINITION_BYTES};
use crate::{Deck, Session};

pub(super) struct Candidate {
    pub found: Found,
    /// The defining file as it is installed: UTF-8, without a byte order mark.
    pub text: String,
    pub definition: Definition,
    pub contents: Contents,
}

impl Candidate {
    pub fn read(deck: &Deck, found: Found) -> Result<Self, Refused> {
        let mut candidate = Self {
            found,
            text: String::new(),
            definition: Definition::default(),
            contents: Contents::default(),
        };
        match candidate.validate(deck) {
            Ok(()) => {
                if let Some(upstream) = &mut candidate.found.upstream {
                    upstream.name.clone_from(&candidate.definition.name);
                }
                Ok(candidate)
            }
            Err(fault) => Err(candidate.refuse(fault)),
        }
    }

    /// The same capability under another name.
    pub fn named(mut self, deck: &Deck, name: &str) -> Result<Self, Refused> {
        if self.definition.name == name {
            return Ok(self);
        }
        let kind = self.found.kind;
        let text = kind.rename(&self.text, &self.definition.name, name);
        let parse = || {
            kind.require_name(name)?;
            let mut definition = kind.parse(deck, &text, None)?;
            kind.fit(&mut definition, self.contents.layout(&self.found))?;
            let unchanged =
                || Problem::new("its name could not be changed", "Change it in the file, and import that.");
            (definition.name == name).then_some(definition).ok_or_else(unchanged)
        };
        self.definition =
            parse().map_err(|problem| self.refuse((PathBuf::from(&self.found.file.0), problem)))?;
        self.contents.files[0].size = text.len() as u64;
        Ok(Self { text, ..self })
    }

    fn validate(&mut self, deck: &Deck) -> Result<(), Fault> {
        let file = PathBuf::from(&self.found.file.0);
        let in_file = |problem| (file.clone(), problem);
        self.contents = Contents::start(&self.found)?;
        self.text = read_text(&self.found, &self.contents.files[0].origin).map_err(in_file)?;
        // A cap that was saved under its own name would otherwise pass for a skill without tools.
        let is_unnamed =
            self.found.alone && !file.as_os_str().eq_ignore_ascii_case(Kind::Skill.defining_file());
        if is_unnamed && self.found.kind == Kind::Skill && Kind::Cap.parse(deck, &self.text, None).is_ok() {
            self.found.kind = Kind::Cap;
            self.contents = Contents::start(&self.found)?;
        }
        let found = &self.found;
        self.contents.files[0].size = self.text.len() as u64;
        let is_repository = found.upstream.as_ref().is_some_and(|upstream| upstream.path.is_empty());
        let folder = found
            .folder
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|_| !found.alone && !is_repository);
        self.definition = found.kind.parse(deck, &self.text, folder).map_err(in_file)?;
        crate::caps::check(&self.definition).map_err(in_file)?;
        self.contents.add_the_rest(found)?;
        found.kind.fit(&mut self.definition, self.contents.layout(found)).map_err(in_file)?;
        // The text holds it too, and a large bundle should not be in memory twice.
        self.definition.body = String::new();

        // What looks too large is measured now, so that nothing is written for it.
        if self.contents.files.iter().fold(0, |sum, file| file.size.saturating_add(sum)) > MAX_BYTES {
            let bytes = AtomicU64::new(0);
            self.contents.files.iter().try_for_each(|file| self.copy_file(file, None, &bytes))?;
        }
        Ok(())
    }

    /// Fills an empty folder or, without one, only proves that every file can be read within the limit.
    pub fn copy(
        &self,
        session: &Session,
        to: Option<&Path>,
        count_file: impl Fn() + Sync,
    ) -> Result<(), Refused> {
        if let Some(to) = to {
            let mut folders = self.contents.folders.iter();
            folders
                .try_for_each(|folder| fs_err::create_dir(to.join(folder)))
                .map_err(|e| self.refuse_write(&e))?;
        }
        let bytes = AtomicU64::new(0);
        let copy = |file| {
            count_file();
            // The caller drops the whole change after a cancel.
            if session.cancel.is_cancelled() { Ok(()) } else { self.copy_file(file, to, &bytes) }
        };
        self.contents.files.par_iter().try_for_each(copy).map_err(|fault| self.refuse(fault))
    }

    fn copy_file(&self, file: &File, to: Option<&Path>, bytes: &AtomicU64) -> Result<(), Fault> {
        let copy = || {
            let mut output = to.map(|to| file.mode.create(to, &file.path)).transpose().map_err(unwritable)?;
            self.pour(file, &mut |piece| {
                if bytes.fetch_add(piece.len() as u64, Ordering::Relaxed) + piece.len() as u64 > MAX_BYTES {
                    return Err(over_limit());
                }
                output.as_mut().map_or(Ok(()), |output| output.write_all(piece).map_err(unwritable))
            })
        };
        copy().map_err(|problem| (if problem == over_limit() { "" } else { &file.path }.into(), problem))
    }

    /// A file's bytes as they are installed.
    pub fn pour(&self, file: &File, sink: Sink<'_>) -> Result<(), Problem> {
        if file.path == self.found.kind.defining_file() {
            sink(self.text.as_bytes())
        } else {
            self.found.source.read(&file.origin, sink)
        }
    }

    pub fn bytes(&self, file: &File) -> crate::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let poured = self.pour(file, &mut |piece| {
            bytes.extend_from_slice(piece);
            if bytes.len() as u64 > MAX_BYTES { Err(over_limit()) } else { Ok(()) }
        });
        poured.map(|()| bytes).map_err(|problem| crate::Error::invalid(problem.in_file(&file.path)))
    }

    pub fn refuse(&self, (path, problem): Fault) -> Refused {
        let written_name =
            || frontmatter::parse(&self.text).ok()?.text("name").filter(|name| !name.is_empty());
        let mut refused = Refused::whole(&self.found.shown, &problem);
        refused.name = written_name().unwrap_or(refused.name);
        refused.cause = problem.in_file(self.found.show(path).display());
        refused
    }

    pub fn refuse_write(&self, error: &impl Display) -> Refused {
        self.refuse((PathBuf::new(), unwritable(error)))
    }
}

fn read_text(found: &Found, file: &Path) -> Result<String, Problem> {
    let bytes = found.source.read_up_to(file, MAX_DEFINITION_BYTES)?;
    // UTF-16 can grow as it becomes UTF-8.
    let text = bytes.map(|bytes| text::decode(&bytes)).transpose()?;
    text.filter(|text| text.len() as u64 <= MAX_DEFINITION_BYTES).ok_or_else(|| {
        let cause = format!("it is over the limit of {} MiB", MAX_DEFINITION_BYTES >> 20);
        Problem::new(cause, "Move long parts to files beside it.")
    })
}

fn unwritable(error: impl Display) -> Problem {
    Problem::new(
        format!("it cannot be written to the library: {error}"),
        "Check the free space, and the file's name.",
    )
}
