//! Writes capabilities to a zip. Data lives elsewhere and `.env` files are left out, so it is safe to share.

use std::collections::HashSet;
use std::io::{BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::library::roots::Root;
use crate::library::{self, Entry, limits};
use crate::versions::Survey;
use crate::{Error, Result, Session, files};

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(rename = "ExportZip")]
pub struct Export {
    pub names: Vec<String>,
    pub output: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ExportedZip")]
pub struct Exported {
    pub output: String,
    pub names: Vec<String>,
    /// Each says what stayed behind, and why.
    pub left_out: Vec<String>,
}

enum Member {
    Folder,
    File(PathBuf),
    Link(PathBuf),
}

pub(super) fn export(session: &Session, args: Export) -> Result<Exported> {
    let entries = chosen(session, &args.names)?;
    let output = std::path::absolute(&args.output)?;
    let (mut members, mut left_out, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for entry in &entries {
        let mut top = Root::library(entry.spot.kind).spot_for(&entry.name).folder;
        // A cap's folder must carry its name, so a second of one name goes a level down.
        if !taken.insert(top.clone()) {
            top = format!("{}.more/{top}", members.len());
        }
        if entry.spot.kind.is_one_file() {
            let (above, file) = top.split_at(top.rfind('/').map_or(0, |slash| slash + 1));
            top = format!("{above}{}/{file}", entry.spot.kind.library_folder());
        }
        list(session, entry, &top, &mut members, &mut left_out)?;
    }
    let unwritable = |error: &dyn std::fmt::Display| {
        Error::invalid(format!(
            "Cannot write {}: {error}. Choose a file in a folder you can write to.",
            output.display()
        ))
    };
    let mut builder = tempfile::Builder::new();
    builder.permissions(std::fs::Permissions::from_mode(0o666));
    let file = builder.tempfile_in(files::parent(&output)).map_err(|error| unwritable(&error.kind()))?;
    let mut zip = ZipWriter::new(BufWriter::new(file.as_file()));
    for (done, (name, member)) in members.iter().enumerate() {
        session.check_cancelled()?;
        if done % 100 == 99 {
            session.report("Packing files", done, members.len());
        }
        pack(&mut zip, name, member)
            .map_err(|error| Error::internal(format_args!("Cannot pack {name}: {error}")))?;
    }
    zip.finish().map_err(|error| unwritable(&error))?.flush()?;
    file.as_file().sync_all()?;
    file.persist(&output).map_err(|error| unwritable(&error.error))?;
    let names = entries.into_iter().map(|entry| entry.name).collect();
    Ok(Exported { output: output.to_string_lossy().into_owned(), names, left_out })
}

fn chosen(session: &Session, names: &[String]) -> Result<Vec<Entry>> {
    let mut entries =
        names.iter().map(|name| Ok(library::find(session, name)?.entry)).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.spot.clone()));
    match entries.iter().find_map(|entry| entry.problem.as_ref()) {
        Some(problem) => {
            Err(Error::invalid(format!("Nothing was exported, as this would not import again. {problem}")))
        }
        None if entries.is_empty() => Err(Error::invalid("Name at least one capability to export.")),
        None => Ok(entries),
    }
}

fn list(
    session: &Session,
    entry: &Entry,
    top: &str,
    members: &mut Vec<(String, Member)>,
    left_out: &mut Vec<String>,
) -> Result<()> {
    let home = &session.deck.home;
    let folder = fs_err::canonicalize(entry.spot.path(home))?;
    if !crate::access::secrets::list(&session.deck, &entry.id)?.is_empty() {
        left_out.push(format!("{top}: its secrets."));
    }
    if folder.is_file() {
        members.push((top.into(), Member::File(folder)));
        return Ok(());
    }
    // Refuses what is over the limits or badly named, as an import would.
    Survey::of(&folder)?;
    let is_private = |path: &Path| {
        path.iter()
            .filter_map(|part| part.to_str())
            .any(|part| limits::is_env_file(part) || limits::is_junk(part))
    };
    let defining = library::defining_path(home, &entry.spot).map(|file| super::edit::file_name(&file));
    let walk = WalkDir::new(&folder).min_depth(1).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|child| !child.file_name().to_str().is_some_and(limits::is_junk));
    while let Some(child) = walk.next().transpose()? {
        let inside = child.path().strip_prefix(&folder).map_err(Error::internal)?;
        let name = format!("{top}/{}", inside.display());
        if is_private(inside) {
            left_out.push(format!("{name}: it may hold secrets."));
            if child.file_type().is_dir() {
                walk.skip_current_dir();
            }
        } else if child.file_type().is_dir() {
            members.push((name, Member::Folder));
        } else if child.file_type().is_file() || inside.to_str() == defining.as_deref() {
            members.push((name, Member::File(child.into_path())));
        } else if let Some(target) = target_within(child.path(), &folder).filter(|target| !is_private(target))
        {
            let up: PathBuf = inside.iter().skip(1).map(|_| "..").collect();
            members.push((name, Member::Link(up.join(target))));
        } else {
            left_out.push(format!("{name}: it is no file of the capability, or links to none."));
        }
    }
    Ok(())
}

/// Where a link ends, unless that is outside the folder or above the link.
fn target_within(link: &Path, folder: &Path) -> Option<PathBuf> {
    let real = link.canonicalize().ok().filter(|real| !link.starts_with(real))?;
    Some(real.strip_prefix(folder).ok()?.into())
}

fn pack(zip: &mut ZipWriter<impl Write + Seek>, name: &str, member: &Member) -> zip::result::ZipResult<()> {
    let options = SimpleFileOptions::default();
    match member {
        Member::Folder => zip.add_directory(name, options),
        Member::Link(target) => zip.add_symlink(name, target.to_string_lossy(), options),
        Member::File(path) => {
            let mut file = fs_err::File::open(path)?;
            let is_executable = file.metadata()?.permissions().mode() & 0o111 != 0;
            zip.start_file(name, options.unix_permissions(if is_executable { 0o755 } else { 0o644 }))?;
            Ok(std::io::copy(&mut file, zip).map(drop)?)
        }
    }
}
