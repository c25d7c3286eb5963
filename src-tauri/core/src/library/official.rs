//! The capabilities that ship in the binary, kept as plain files in `official/`.
//!
//! A missing file is put back. An upgrade replaces a file only if it is as Capdeck wrote it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};

use super::{Kind, Spot, roots};
use crate::home::Home;
use crate::versions::{self, Hash};
use crate::{Result, files};

static BUNDLE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/../../bundled/official");

/// Its tools are served by the core.
pub const BUILT_IN: &str = "skills";
/// These reach far, so the person turns them on.
const OFF_AT_FIRST: [&str; 2] = ["capdeck-shell", "capdeck-files"];

fn bundled(spot: &Spot) -> Option<&'static Dir<'static>> {
    let folder = || BUNDLE.get_dir(Path::new(spot.kind.library_folder()).join(&spot.folder));
    (spot.root == roots::OFFICIAL).then(folder).flatten()
}

pub fn is_bundled(spot: &Spot) -> bool {
    bundled(spot).is_some()
}

pub fn is_built_in(spot: &Spot) -> bool {
    spot.root == roots::OFFICIAL && spot.kind == Kind::Skill && spot.folder == BUILT_IN
}

pub fn starts_disabled(spot: &Spot) -> bool {
    spot.root == roots::OFFICIAL && OFF_AT_FIRST.contains(&spot.folder.as_str())
}

fn files_of(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_of)).collect()
}

fn folder(home: &Home) -> PathBuf {
    home.path().join(roots::OFFICIAL)
}

pub(super) fn edit_warning(home: &Home, spot: &Spot) -> Option<String> {
    let differs = |file: &&File<'_>| {
        fs_err::read(folder(home).join(file.path())).ok().as_deref() != Some(file.contents())
    };
    let edited = files_of(bundled(spot)?).into_iter().find(differs)?;
    Some(format!(
        "{} was edited, so upgrades leave it alone. Delete that file and resync to get the official one.",
        folder(home).join(edited.path()).display()
    ))
}

pub(super) fn install(home: &Home) -> Result<()> {
    let files: Vec<_> = files_of(&BUNDLE).into_iter().map(|file| (file.path(), file.contents())).collect();
    install_files(home, &files)
}

fn install_files(home: &Home, bundle: &[(&Path, &[u8])]) -> Result<()> {
    let folder = folder(home);
    let receipt_path = folder.join("installed.json");
    let receipt = || -> BTreeMap<PathBuf, Hash> {
        serde_json::from_slice(&fs_err::read(&receipt_path).unwrap_or_default()).unwrap_or_default()
    };
    let wanted: BTreeMap<PathBuf, Hash> =
        bundle.iter().map(|(path, content)| (path.to_path_buf(), versions::hash(content))).collect();
    if receipt() == wanted && wanted.keys().all(|path| folder.join(path).exists()) {
        return Ok(());
    }
    let _lock = home.lock("official")?;
    let written = receipt();
    // An empty file is what a power cut leaves of one that was not flushed yet.
    let is_ours = |path: &Path| match fs_err::read(folder.join(path)) {
        Ok(content) => content.is_empty() || written.get(path) == Some(&versions::hash(&content)),
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    };
    let replace = |path: &Path, content: &[u8]| -> std::io::Result<()> {
        fs_err::create_dir_all(files::parent(path))?;
        fs_err::write(folder.join("installing"), content)?;
        fs_err::rename(folder.join("installing"), path)
    };
    for (path, content) in bundle.iter().filter(|(path, _)| is_ours(path)) {
        replace(&folder.join(path), content)?;
    }
    for dropped in written.keys().filter(|path| !wanted.contains_key(*path) && is_ours(path)) {
        let _ = fs_err::remove_file(folder.join(dropped));
    }
    Ok(replace(&receipt_path, &serde_json::to_vec_pretty(&wanted)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_replaces_untouched_files_and_keeps_edited_ones() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path()).unwrap();
        let [untouched, edited, dropped] = ["caps/a/CAP.md", "caps/b/CAP.md", "caps/c/CAP.md"].map(Path::new);
        let read = |path| fs_err::read_to_string(folder(&home).join(path)).ok();
        install_files(&home, &[(untouched, b"1"), (edited, b"1"), (dropped, b"1")]).unwrap();
        fs_err::write(folder(&home).join(edited), "mine").unwrap();

        for release in [b"2", b"3"] {
            install_files(&home, &[(untouched, release), (edited, release)]).unwrap();
        }
        assert_eq!([untouched, edited, dropped].map(read), [Some("3".into()), Some("mine".into()), None]);
    }
}
