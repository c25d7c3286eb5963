//! The examples that ship in the binary. They are zipped and then imported like any other zip.

use std::io::Write;
use std::path::Path;

use capdeck_formats::{skill, slug};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Import, ImportReport, find};
use crate::commands::Nothing;
use crate::{Error, Result, Session};

static EXAMPLES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/../../bundled/examples");

/// These run with no grant, so they work on a first run.
const STARTERS: [&str; 3] = ["coin-flip", "dice-roller", "color-mixer"];

#[derive(Clone, Debug, Serialize, TS)]
pub struct Example {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct ImportExamples {
    /// By default coin-flip, dice-roller and color-mixer.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub names: Vec<String>,
}

pub(super) fn list(_: &Session, _: Nothing) -> Result<Vec<Example>> {
    let describe = |folder: &Dir<'static>| {
        let file = folder.get_file(folder.path().join("SKILL.md"))?;
        let definition = skill::parse(file.contents_utf8()?).ok()?;
        Some(Example { name: definition.name, description: definition.description })
    };
    Ok(EXAMPLES.dirs().filter_map(describe).collect())
}

pub(super) fn import(session: &Session, args: ImportExamples) -> Result<ImportReport> {
    let only = if args.names.is_empty() { STARTERS.map(String::from).into() } else { args.names };
    let names: Vec<String> = list(session, Nothing {})?.into_iter().map(|example| example.name).collect();
    if let Some(unknown) = only.iter().find(|name| !names.contains(&slug::name_key(name))) {
        return Err(Error::not_found(format!(
            "No example is named \"{unknown}\". There are {}.",
            names.join(", ")
        )));
    }
    let mut zip = ZipWriter::new(tempfile::Builder::new().suffix(".zip").tempfile()?);
    pack(&mut zip, &EXAMPLES)?;
    let file = zip.finish().map_err(Error::internal)?;
    let found = find::in_source(session, file.path(), Path::new("examples.zip"))?;
    super::install(session, found, &Import { only, ..Import::default() })
}

fn pack(zip: &mut ZipWriter<tempfile::NamedTempFile>, folder: &Dir<'_>) -> Result<()> {
    for file in folder.files() {
        zip.start_file_from_path(file.path(), SimpleFileOptions::default()).map_err(Error::internal)?;
        zip.write_all(file.contents())?;
    }
    folder.dirs().try_for_each(|folder| pack(zip, folder))
}
