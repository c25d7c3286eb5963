//! The facts about an installed capability's files, as they are on disk.

use capdeck_formats::facts::Facts;

use crate::commands::Named;
use crate::library::{self, limits};
use crate::versions::{Mode, Survey};
use crate::{Result, Session};

pub(super) fn of(session: &Session, args: Named) -> Result<Facts> {
    let deck = &session.deck;
    let entry = library::find(session, &args.name)?.entry;
    let mut facts = Facts::default();
    let defining = entry.spot.kind.defining_file();
    if let Some(file) = library::defining_path(&deck.home, &entry.spot).filter(|file| file.is_file()) {
        let name =
            if entry.spot.kind.is_one_file() { defining.into() } else { super::edit::file_name(&file) };
        facts.add_file(&name, &fs_err::read(&file)?, false);
    }
    facts.add_scripts(defining, &entry.parse(deck).unwrap_or_default());
    let survey = Survey::of(&entry.spot.path(&deck.home))?;
    for (path, mode, _) in &survey.files {
        if *mode != Mode::Link && !limits::is_env_file(path) && !path.eq_ignore_ascii_case(defining) {
            facts.add_file(path, &survey.read(path, *mode)?, *mode == Mode::Executable);
        }
    }
    Ok(facts)
}
