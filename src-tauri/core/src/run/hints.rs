//! Turns what the sandbox refused into the command that would allow it.

use std::path::{Path, PathBuf};

use capdeck_runner::WorkerSpec;

use super::Code;
use crate::access::Grant;
use crate::{Error, Outcome, Session, ask, files};

/// A sandbox that hides a file reports it as missing.
const REFUSALS: [&str; 8] = [
    "eacces",
    "eperm",
    "enoent",
    "erofs",
    "permission denied",
    "not permitted",
    "no such file",
    "read-only file system",
];
const WRITING: [&str; 9] =
    ["erofs", "read-only", "mkdir", "unlink", "rename", "chmod", "rmdir", "cannot create", "cannot remove"];
const LINES_READ: usize = 200;

/// A run that nobody could be asked about fails, even if its code swallowed the refusal.
pub(super) fn explain(outcome: &mut Outcome, denials: &[Error]) {
    if outcome.success && !denials.iter().any(|denial| denial.code == Error::NEEDS_CONSENT) {
        return;
    }
    outcome.success = false;
    for denial in denials {
        let error = outcome.error.get_or_insert_default();
        if !error.contains(&denial.message) {
            error.extend([if error.is_empty() { "" } else { "\n" }, &denial.message]);
        }
    }
}

pub(super) fn denied_file(
    session: &Session,
    code: &Code,
    spec: &WorkerSpec,
    outcome: &Outcome,
) -> Option<Error> {
    let error_lines = outcome.error.iter().flat_map(|error| error.lines().take(LINES_READ));
    let (path, grant) =
        error_lines.chain(outcome.output.lines().rev().take(LINES_READ)).find_map(|line| {
            let lower = line.to_lowercase();
            let is_write = WRITING.iter().any(|word| lower.contains(word));
            let pieces = line.split(['\'', '"', '‘', '’', '`']).flat_map(|piece| piece.split(": "));
            let mut pieces =
                pieces.filter(|piece| !piece.is_empty() && REFUSALS.iter().any(|word| lower.contains(word)));
            pieces.find_map(|piece| {
                let path = meant_path(session, spec, Path::new(piece))?;
                missing_grant(session, spec, &path, is_write).map(|grant| (path, grant))
            })
        })?;
    let advice = ask::advice(
        session,
        &ask::after_accepting(
            code.entry.draft.as_ref().map(|draft| draft.proposal),
            &grant.command(&code.entry),
        ),
    );
    let message = format!("{} is outside what {} may touch. {advice}", path.display(), code.entry.name);
    Some(Error::denied(message).with_details(serde_json::json!({ "grant": grant })))
}

/// A run without project access starts in its data folder, where the caller's relative paths are not.
fn meant_path(session: &Session, spec: &WorkerSpec, path: &Path) -> Option<PathBuf> {
    let relative = path.strip_prefix(&spec.data_dir).unwrap_or(path);
    if relative.is_absolute() {
        return Some(path.into());
    }
    Some(session.project()?.join(relative)).filter(|path| path.exists())
}

fn missing_grant(session: &Session, spec: &WorkerSpec, path: &Path, is_write: bool) -> Option<Grant> {
    let (existing, is_new) = match path.canonicalize() {
        Ok(real) => (real, false),
        Err(_) => (path.parent()?.canonicalize().ok()?, true),
    };
    let within = |folders: &[PathBuf]| folders.iter().any(|folder| existing.starts_with(folder));
    let is_system = within(&["/usr", "/bin", "/sbin", "/lib", "/proc", "/sys", "/dev"].map(PathBuf::from));
    if is_system || within(&spec.policy.write) {
        return None;
    }
    let is_write = is_write || is_new || within(&spec.policy.read);
    let grant = |path: String| if is_write { Grant::Write { path } } else { Grant::Read { path } };
    if session.project().is_some_and(|project| existing.starts_with(project)) {
        return Some(grant(Grant::PROJECT.into()));
    }
    let folder = if existing.is_dir() { &existing } else { files::parent(&existing) };
    let options = [folder, &existing].map(|path| grant(path.to_string_lossy().into_owned()));
    options.into_iter().find(|grant| grant.check(&session.deck).is_ok())
}
