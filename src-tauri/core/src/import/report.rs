//! What an import answers: what came in, what did not and why, and the preview of a dry run.

use std::collections::BTreeMap;
use std::path::Path;

use capdeck_formats::facts::Facts;
use capdeck_formats::{Pattern, Problem, Tool, text};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::candidate::Candidate;
use super::contents::File;
use crate::Result;
use crate::diff::FileDiff;
use crate::library::limits::{self, MAX_DEFINITION_BYTES};
use crate::library::{FileInfo, Kind};
use crate::versions::{self, Mode, Survey};

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ImportReport {
    pub imported: Vec<Imported>,
    pub refused: Vec<Refused>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Imported {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    /// Its folder in the library.
    pub path: String,
    /// Where it was found. Accepted by `only`.
    pub source: String,
    pub warnings: Vec<String>,
    pub replaces: bool,
    pub from_git: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub preview: Option<Preview>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Refused {
    pub source: String,
    /// Its own name or, failing that, its folder's or file's.
    pub name: String,
    /// The file, the cause and the fix.
    pub cause: String,
    /// Only its name is in the way, and `replace` would let it in.
    pub replaceable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub preview: Option<Box<Preview>>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Preview {
    pub files: Vec<FileInfo>,
    pub tools: Vec<Tool>,
    pub patterns: Vec<Pattern>,
    pub requires: Vec<String>,
    /// What its `package.json` installs on first use, as `name@range`.
    pub npm: Vec<String>,
    /// The hosts it will ask for.
    pub hosts: Vec<String>,
    /// A Lua plugin's command, permissions and hooks.
    pub lua: Option<capdeck_formats::lua::Plugin>,
    pub facts: Facts,
    /// From the installed holder of its name to this one.
    pub diff: Option<Vec<FileDiff>>,
}

impl FromIterator<Result<Imported, Refused>> for ImportReport {
    fn from_iter<T: IntoIterator<Item = Result<Imported, Refused>>>(answers: T) -> Self {
        let mut report = Self::default();
        for answer in answers {
            match answer {
                Ok(imported) => report.imported.push(imported),
                Err(refused) => report.refused.push(refused),
            }
        }
        report
    }
}

impl Refused {
    pub(super) fn whole(source: &Path, problem: &Problem) -> Self {
        Self {
            source: source.to_string_lossy().into_owned(),
            name: source.file_name().unwrap_or(source.as_os_str()).to_string_lossy().into_owned(),
            cause: problem.in_file(source.display()),
            replaceable: false,
            preview: None,
        }
    }

    pub(super) fn not_among_sources(name: &str) -> Self {
        let problem = Problem::new("nothing in the sources has this name", "See their names with --dry-run.");
        Self { name: name.into(), ..Self::whole(Path::new(name), &problem) }
    }
}

impl Candidate {
    pub(super) fn imported(&self, path: &Path) -> Imported {
        let own = self.definition.warnings.iter().chain(&self.contents.warnings).cloned();
        Imported {
            name: self.definition.name.clone(),
            kind: self.found.kind,
            description: self.definition.description.clone(),
            path: path.to_string_lossy().into_owned(),
            source: self.found.label(),
            warnings: own.chain(self.found.source.warning().map(String::from)).collect(),
            replaces: false,
            from_git: self.found.upstream.is_some(),
            preview: None,
        }
    }

    pub(super) fn preview(&self) -> Preview {
        let info = |file: &File| FileInfo {
            path: file.path.clone(),
            size: file.size,
            executable: file.mode == Mode::Executable,
        };
        Preview {
            files: self.contents.files.iter().map(info).collect(),
            tools: self.definition.tools.clone(),
            patterns: self.definition.patterns.clone(),
            requires: self.definition.requires.clone(),
            npm: self.npm_dependencies().unwrap_or_default(),
            hosts: self.definition.hosts.clone(),
            lua: self.definition.lua.clone(),
            facts: self.facts(),
            diff: None,
        }
    }

    /// A side that cannot be read gives no diff; the import itself says why.
    pub(super) fn preview_against(&self, installed: Option<&Path>) -> Preview {
        Preview { diff: installed.and_then(|folder| self.diff(folder).ok()), ..self.preview() }
    }

    fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        facts.add_scripts(self.found.kind.defining_file(), &self.definition);
        for file in self.contents.files.iter().filter(|file| !limits::is_env_file(&file.path)) {
            facts.add_file(&file.path, &self.bytes(file).unwrap_or_default(), file.mode == Mode::Executable);
        }
        facts
    }

    fn npm_dependencies(&self) -> Option<Vec<String>> {
        let file = self.contents.files.iter().find(|file| file.path == "package.json")?;
        let bytes = self.found.source.read_up_to(&file.origin, MAX_DEFINITION_BYTES).ok()??;
        let manifest: Value = serde_json::from_str(&text::decode(&bytes).ok()?).ok()?;
        let dependencies = ["dependencies", "optionalDependencies"].map(|key| manifest[key].as_object());
        let spec = |(name, range): (&String, &Value)| format!("{name}@{}", range.as_str().unwrap_or("*"));
        Some(dependencies.into_iter().flatten().flatten().map(spec).collect())
    }

    fn diff(&self, installed: &Path) -> Result<Vec<FileDiff>> {
        let survey = Survey::of(installed)?;
        let mut pairs: BTreeMap<&str, (Option<Mode>, Option<&File>)> = BTreeMap::new();
        pairs.extend(survey.files.iter().map(|(path, mode, _)| (path.as_str(), (Some(*mode), None))));
        for file in &self.contents.files {
            pairs.entry(&file.path).or_default().1 = Some(file);
        }
        let read_new = |file: &File| self.bytes(file).map(|bytes| (bytes, file.mode));
        let mut diffs = Vec::new();
        for (path, (old, new)) in pairs {
            let before = old.map(|mode| survey.read(path, mode).map(|bytes| (bytes, mode))).transpose()?;
            let after = new.map(read_new).transpose()?;
            diffs.extend((before != after).then(|| versions::compare(path, before, after)));
        }
        Ok(diffs)
    }
}
