//! Which files export and import may touch. The person may name any; an agent is held to rules.

use std::path::{Component, Path, PathBuf};

use super::CapsuleSettings;
use crate::{Error, Result, Session, files};

pub(super) fn exports_folder(session: &Session) -> PathBuf {
    session.deck.home.path().join("exports")
}

/// The absolute form of a path that this caller may use.
pub(super) fn permitted(session: &Session, path: &str) -> Result<PathBuf> {
    let given = Path::new(path);
    let absolute = std::path::absolute(given).map_err(|_| Error::invalid("path is required"))?;
    if session.caller.is_person() {
        return Ok(absolute);
    }
    if given.components().any(|part| part == Component::ParentDir) {
        return Err(Error::invalid("path must not contain directory traversal (..)"));
    }
    if given.extension().is_none_or(|extension| extension != "jsonl") {
        return Err(Error::invalid("path must have .jsonl extension"));
    }
    let settings = CapsuleSettings::load(session)?;
    let listed = settings.allowed_paths.iter().map(PathBuf::from).filter(|folder| folder.is_absolute());
    let allowed: Vec<PathBuf> = [exports_folder(session)].into_iter().chain(listed).collect();
    let resolved = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let folder = resolved(files::parent(&absolute));
    if !settings.allow_unsafe_paths && !allowed.iter().any(|allowed| resolved(allowed) == folder) {
        return Err(Error::invalid(format!(
            "file must be directly in an allowed directory: {allowed:?}; the person can add others to \
             allowed_paths under [capsules] in {}",
            session.deck.home.config().display()
        )));
    }
    // Going on with the resolved folder leaves no link for the agent to redirect afterwards.
    let path = folder.join(given.file_name().unwrap_or_default());
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::invalid("path must be a plain file, not a symlink, folder or device"));
    }
    Ok(path)
}

/// Opens a permitted path for reading.
pub(super) fn open(session: &Session, path: &Path) -> std::io::Result<fs_err::File> {
    use fs_err::os::unix::fs::OpenOptionsExt;
    use rustix::fs::OFlags;

    let flags =
        if session.caller.is_person() { OFlags::empty() } else { OFlags::NOFOLLOW | OFlags::NONBLOCK };
    fs_err::OpenOptions::new().read(true).custom_flags(flags.bits().cast_signed()).open(path)
}
