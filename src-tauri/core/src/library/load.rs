//! Reads one folder of a root.

use std::io::Read;
use std::path::{Path, PathBuf};

use capdeck_formats::skill::{ENTRY_FILES, Layout};
use capdeck_formats::{Definition, Problem, text};

use super::limits::MAX_DEFINITION_BYTES;
use super::{Kind, Spot, official, roots};
use crate::Deck;
use crate::files::Stamp;
use crate::home::Home;

/// A folder's defining file, and the state of the files that decide how it loads.
pub struct Located {
    pub file: PathBuf,
    pub stamp: Option<i64>,
}

pub struct Reading {
    pub spot: Spot,
    pub stamp: Option<i64>,
    /// The file's bytes and meaning, or the whole message on why it has none.
    pub parsed: Result<(Vec<u8>, Definition), String>,
}

/// `None` for a folder that is no capability.
pub fn locate(home: &Home, spot: &Spot) -> Option<Located> {
    let (folder, mut stamp) = (spot.path(home), Stamp::default());
    if spot.kind.is_one_file() {
        spot.kind.file_stem(&spot.folder)?;
        stamp.add((), &folder.metadata().or_else(|_| folder.symlink_metadata()).ok()?);
        return Some(Located { file: folder, stamp: stamp.finish() });
    }
    // An attached folder is a root of every kind. As in an import, the first kind that fits counts.
    if spot.kind == Kind::Cap
        && !roots::is_own(&spot.root)
        && folder.join(Kind::Skill.defining_file()).exists()
    {
        return None;
    }
    let name = spot.kind.defining_file();
    let mut file = folder.join(name);
    let metadata = file.metadata().or_else(|_| {
        let mut children = folder.read_dir()?.flatten();
        let found = children.find(|child| child.file_name().eq_ignore_ascii_case(name));
        file = found.ok_or(std::io::ErrorKind::NotFound)?.path();
        file.metadata().or_else(|_| file.symlink_metadata())
    });
    stamp.add((), &metadata.ok()?);
    if let Ok(plugin) = folder.join("plugin").metadata() {
        stamp.add((), &plugin);
    }
    Some(Located { file, stamp: stamp.finish() })
}

pub fn read(deck: &Deck, spot: &Spot, located: &Located) -> Reading {
    let parse = || {
        let bytes = read_definition(&located.file)?;
        let mut definition = spot.kind.load(deck, &text::decode(&bytes)?, Some(&spot.folder))?;
        spot.kind.fit(&mut definition, layout(&deck.home, spot))?;
        Ok((bytes, definition))
    };
    let parsed = parse().map_err(|problem: Problem| problem.in_file(located.file.display()));
    Reading { spot: spot.clone(), stamp: located.stamp, parsed }
}

/// What a text would mean as the defining file at `spot`.
pub(crate) fn interpret(deck: &Deck, spot: &Spot, text: &str) -> Result<Definition, Problem> {
    let mut definition = spot.kind.parse(deck, text, Some(&spot.folder))?;
    spot.kind.fit(&mut definition, layout(&deck.home, spot))?;
    Ok(definition)
}

pub(crate) fn defining_path(home: &Home, spot: &Spot) -> Option<PathBuf> {
    locate(home, spot).map(|located| located.file)
}

/// For a path that need not be in any root.
pub(crate) fn is_capability(home: &Home, path: &Path) -> bool {
    let root = crate::files::parent(path).to_string_lossy();
    let folder = path.file_name().unwrap_or_default().to_string_lossy();
    let spot = |&kind| Spot { root: root.to_string(), kind, folder: folder.to_string() };
    Kind::ALL.iter().map(spot).any(|spot| locate(home, &spot).is_some())
}

/// Those that sit directly in a folder, by name.
pub(crate) fn capabilities_in(home: &Home, folder: &Path) -> Vec<PathBuf> {
    let children = folder.read_dir().into_iter().flatten().flatten().map(|child| child.path());
    let mut found: Vec<PathBuf> = children.filter(|path| is_capability(home, path)).collect();
    found.sort();
    found
}

fn read_definition(file: &Path) -> Result<Vec<u8>, Problem> {
    let unreadable = |error| Problem::new(format!("it cannot be read: {error}."), "make it a readable file.");
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Problem::new("it is not a regular file.", "replace it with a text file."));
    }
    if metadata.len() > MAX_DEFINITION_BYTES {
        return Err(Problem::new("it is over the limit of 1 MiB.", "move long parts to files beside it."));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    std::fs::File::open(file)
        .and_then(|file| file.take(MAX_DEFINITION_BYTES).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

pub fn layout(home: &Home, spot: &Spot) -> Layout {
    let folder = spot.path(home);
    if official::is_built_in(spot) {
        Layout::Plugin
    } else if folder.join("plugin").is_dir() {
        let has_entry = ENTRY_FILES.iter().any(|entry| folder.join(entry).is_file());
        if has_entry { Layout::Plugin } else { Layout::PluginWithoutEntry }
    } else {
        let children = folder.read_dir().into_iter().flatten().flatten();
        let mut own =
            children.filter(|child| !child.file_name().to_str().is_some_and(super::limits::is_junk));
        if own.nth(1).is_some() { Layout::NoPlugin } else { Layout::LoneFile }
    }
}
