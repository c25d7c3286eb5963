//! The bubblewrap command that shows a run only its own files and processes.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::sandbox::access::{Access, PROTECTED, SYSTEM_FOLDERS, is_under};

const ISOLATION: &str =
    "--unshare-user --unshare-pid --unshare-ipc --unshare-net --unshare-uts --die-with-parent";
/// Mounted whole; Landlock then narrows `/etc` to a list.
const SETTINGS: [&str; 2] = ["/etc", "/sys/devices/system/cpu"];

struct Mount {
    kind: &'static str,
    source: Option<PathBuf>,
    target: PathBuf,
}

impl Mount {
    fn same_path(kind: &'static str, path: &Path) -> Self {
        Self { kind, source: Some(path.to_owned()), target: path.to_owned() }
    }
}

pub fn command(program: &Path, access: &mut Access) -> io::Result<Vec<OsString>> {
    let mut mounts = system_mounts();
    let mut private = Vec::new();
    for (name, target) in [("tmp", "/tmp"), ("shm", "/dev/shm")] {
        // On disk, so that filling it is not a way around the memory limit.
        let source = access.temp.join(name);
        fs_err::create_dir(&source)?;
        if !access.can_read(Path::new(target)) {
            mounts.push(Mount { kind: "--bind", source: Some(source), target: target.into() });
            private.push(PathBuf::from(target));
        }
    }
    if !private.contains(&"/tmp".into()) {
        mounts.push(Mount::same_path("--bind", &access.temp));
    } else {
        access.temp = "/tmp".into();
    }
    let is_mounted = |path: &Path| is_under(path, &SYSTEM_FOLDERS) || is_under(path, &SETTINGS);
    mounts.extend(
        access.read.iter().filter(|path| !is_mounted(path)).map(|path| Mount::same_path("--ro-bind", path)),
    );
    mounts.extend(access.write.iter().map(|path| Mount::same_path("--bind", path)));
    mounts.extend(access.projects.iter().flat_map(|project| protections(project)));
    if !access.can_read(&access.working_dir) {
        mounts.push(Mount { kind: "--dir", source: None, target: access.working_dir.clone() });
    }
    access.aliases.sort();
    access.aliases.dedup_by(|(inner, _), (outer, _)| inner.starts_with(outer));
    for (name, real) in access.aliases.iter().filter(|(name, _)| !is_mounted(name) && !access.can_read(name))
    {
        mounts.push(Mount { kind: "--symlink", source: Some(real.clone()), target: name.clone() });
    }
    let scaffolds = scaffolds(&mounts, &private);
    mounts.splice(
        0..0,
        scaffolds.iter().map(|path| Mount { kind: "--tmpfs", source: None, target: path.clone() }),
    );
    // A folder is mounted before what lies in it.
    mounts.sort_by(|a, b| a.target.cmp(&b.target));
    mounts.extend(scaffolds.into_iter().map(|target| Mount { kind: "--remount-ro", source: None, target }));
    access.write.extend(private);

    let mut command = vec![OsString::from(program)];
    command.extend(ISOLATION.split(' ').map(OsString::from));
    for Mount { kind, source, target } in mounts {
        command.push(kind.into());
        command.extend(source.into_iter().chain([target]).map(OsString::from));
    }
    command.push("--".into());
    Ok(command)
}

/// Folders in the private `/tmp` that only lead to a mount. They bear real folders' names, so a write
/// there must fail rather than seem to succeed and be lost.
fn scaffolds(mounts: &[Mount], private: &[PathBuf]) -> BTreeSet<PathBuf> {
    let is_top = |folder: &&Path| private.iter().any(|root| folder.parent() == Some(root));
    let is_real =
        |folder: &&Path| mounts.iter().any(|mount| mount.target == *folder && mount.source.is_some());
    let tops = mounts.iter().filter_map(|mount| mount.target.ancestors().find(is_top));
    tops.filter(|top| !is_real(top)).map(Path::to_owned).collect()
}

fn system_mounts() -> Vec<Mount> {
    let present = SYSTEM_FOLDERS
        .iter()
        .map(PathBuf::as_path)
        .chain(SETTINGS.map(Path::new))
        .filter(|path| path.exists());
    let folders = present.map(|path| match path.read_link() {
        // `/bin` and its like, where they lead into `/usr`.
        Ok(link) if link.starts_with("usr") => {
            Mount { kind: "--symlink", source: Some(link), target: path.into() }
        }
        _ => Mount::same_path("--ro-bind", path),
    });
    let fresh = [("--proc", "/proc"), ("--dev", "/dev")];
    folders.chain(fresh.map(|(kind, target)| Mount { kind, source: None, target: target.into() })).collect()
}

fn protections(project: &Path) -> Vec<Mount> {
    let git = project.join(".git");
    if git.symlink_metadata().is_ok_and(|git| git.is_dir()) {
        // Only what exists can be mounted on.
        std::fs::create_dir(git.join("hooks")).ok();
    }
    // In a linked work tree `.git` is a file, which says where the config is.
    let named = PROTECTED.iter().map(|name| project.join(name)).chain(git.is_file().then_some(git));
    let mut mounts = Vec::new();
    // A link's target is protected only within the project: a mount must never reveal more.
    for path in named.filter_map(|path| path.canonicalize().ok()).filter(|path| path.starts_with(project)) {
        // A mount point cannot be renamed, so the folders above cannot be swapped for copies.
        let above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(project));
        mounts.extend(above.map(|folder| Mount::same_path("--bind", folder)));
        mounts.push(Mount::same_path("--ro-bind", &path));
    }
    mounts.sort_by(|a, b| (&a.target, b.kind).cmp(&(&b.target, a.kind)));
    mounts.dedup_by(|next, kept| {
        next.target == kept.target || kept.kind == "--ro-bind" && next.target.starts_with(&kept.target)
    });
    mounts
}
