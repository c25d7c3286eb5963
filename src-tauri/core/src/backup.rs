//! The whole home as one archive, and back.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::database::Query;
use crate::home::Home;
use crate::library::change::Change;
use crate::library::{Kind, roots};
use crate::store::Location;
use crate::{Deck, Error, Result, Session, files, records};

const NOTE_FILE: &str = "ABOUT-THIS-BACKUP.txt";
/// Links by their path. Unzipping refuses those that point elsewhere, as a Python environment's do.
const LINKS_FILE: &str = "links.json";
const NOTE: &str = "This backup holds your capabilities' own files and tables whole, so it may hold secrets: \
.env files, and tokens that a cap stored. Keep it private. Keychain entries and grants are not in it.";
/// Besides each kind's folder and the records.
const KEPT: [&str; 6] = ["config.toml", roots::OFFICIAL, "data", "trash", "exports", ".gitignore"];
/// Consent is given on one machine, and is asked for again after a restore.
const LEFT_OUT: [&str; 3] = ["grants", "secrets", "trusted_projects"];
/// What any start of Capdeck makes by itself.
const MADE_BY_STARTING: [&str; 5] = ["cache", "logs", "run", roots::OFFICIAL, ".gitignore"];

commands! {
    /// Works while others use the home.
    backup(Backup) -> BackedUp = backup, Person;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Backup {
    pub path: PathBuf,
    /// Replaces a file that is already there.
    #[serde(default)]
    pub replace: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct BackedUp {
    pub path: PathBuf,
    pub bytes: u64,
    pub note: &'static str,
}

type Links = BTreeMap<String, PathBuf>;
type Archive<'a> = ZipWriter<BufWriter<&'a std::fs::File>>;

fn backup(session: &Session, args: Backup) -> Result<BackedUp> {
    let (deck, path) = (&session.deck, std::path::absolute(&args.path)?);
    let folder = fs_err::canonicalize(files::parent(&path))?;
    if folder.starts_with(deck.home.path()) {
        return Err(Error::invalid(
            "A backup cannot go into the home that it copies. Choose another folder.",
        ));
    }
    if path.exists() && !args.replace {
        return Err(Error::conflict(format!(
            "{} already exists. Choose another name, or pass --replace.",
            path.display()
        )));
    }
    let partial = tempfile::NamedTempFile::new_in(folder)?;
    let mut archive = ZipWriter::new(BufWriter::new(partial.as_file()));
    archive.start_file(NOTE_FILE, SimpleFileOptions::default())?;
    writeln!(archive, "{NOTE}\n\nTo restore it into an empty home: capdeck backup --restore FILE")?;

    let (still, mut links) = (Change::begin(deck)?, Links::new());
    add_database(deck, &mut archive, &deck.home.path().join(records::LAYOUT.file), &LEFT_OUT)?;
    for name in Kind::ALL.iter().map(|kind| kind.library_folder()).chain(KEPT) {
        add_tree(session, &mut archive, &mut links, &deck.home.path().join(name))?;
    }
    drop(still);
    archive.start_file(LINKS_FILE, SimpleFileOptions::default())?;
    serde_json::to_writer(&mut archive, &links)?;

    archive.finish()?.flush()?;
    partial.as_file().sync_all()?;
    let bytes = partial.persist(&path).map_err(Error::internal)?.metadata()?.len();
    files::sync(files::parent(&path))?;
    Ok(BackedUp { path, bytes, note: NOTE })
}

fn name_in(deck: &Deck, path: &Path) -> Result<String> {
    let name = path.strip_prefix(deck.home.path()).ok().and_then(Path::to_str);
    name.map(String::from)
        .ok_or_else(|| Error::invalid(format!("{}: the name is not UTF-8.\nFix: rename it.", path.display())))
}

fn add_tree(session: &Session, archive: &mut Archive<'_>, links: &mut Links, top: &Path) -> Result<()> {
    let deck = &session.deck;
    let is_library = Kind::ALL.iter().any(|kind| top == deck.home.path().join(kind.library_folder()));
    for entry in WalkDir::new(top).sort_by_file_name() {
        session.check_cancelled()?;
        // A running capability may delete its own files meanwhile.
        let entry = match entry {
            Err(error)
                if error.io_error().is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound) =>
            {
                continue;
            }
            entry => entry?,
        };
        let (path, name) = (entry.path(), name_in(deck, entry.path())?);
        let parts: Vec<&str> = name.split('/').collect();
        let tables = match parts[..] {
            ["data", _, file] | ["trash", _, "data", file] => file.strip_prefix(Location::FILE_NAME),
            _ => None,
        };
        let Ok(metadata) = (if entry.depth() == 0 { path.metadata() } else { path.symlink_metadata() })
        else {
            continue;
        };
        let options = SimpleFileOptions::default().unix_permissions(metadata.permissions().mode());
        match tables {
            Some("") => add_database(deck, archive, path, &[])?,
            Some(_) => {}
            // A linked capability is kept by its content, which the link would not bring back.
            None if metadata.is_symlink() && is_library && entry.depth() == 1 && path.exists() => {
                add_tree(session, archive, links, path)?
            }
            None if metadata.is_symlink() => drop(links.insert(name, fs_err::read_link(path)?)),
            None if metadata.is_dir() => archive.add_directory(name, options)?,
            None if metadata.is_file() => add_file(archive, name, path, options)?,
            None => {}
        }
    }
    Ok(())
}

fn add_file(archive: &mut Archive<'_>, name: String, path: &Path, options: SimpleFileOptions) -> Result<()> {
    let mut file = fs_err::File::open(path)?;
    archive.start_file(name, options.large_file(file.metadata()?.len() >= u64::from(u32::MAX)))?;
    std::io::copy(&mut file, archive)?;
    Ok(())
}

/// A consistent copy, whoever is writing.
fn add_database(deck: &Deck, archive: &mut Archive<'_>, path: &Path, emptied: &[&str]) -> Result<()> {
    fs_err::create_dir_all(deck.home.cache())?;
    let scratch = tempfile::tempdir_in(deck.home.cache())?;
    let copy = scratch.path().join("copy.db");
    Connection::open(path)?.run("VACUUM INTO ?", [copy.to_string_lossy()])?;
    let db = Connection::open(&copy)?;
    db.pragma_update(None, "secure_delete", true)?;
    emptied.iter().try_for_each(|table| db.execute_batch(&format!("DELETE FROM {table}")))?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    drop(db);
    add_file(archive, name_in(deck, path)?, &copy, SimpleFileOptions::default().unix_permissions(0o600))
}

/// Fills a home that holds nothing of the person's, in one step. Call it before any [`Deck`] is open.
pub fn restore(home: &Home, file: &Path) -> Result<()> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!(
            "{} is not a whole Capdeck backup: {cause}. Nothing was changed.",
            file.display()
        ))
    };
    let mut archive = ZipArchive::new(fs_err::File::open(file)?).map_err(|error| unusable(&error))?;
    if [NOTE_FILE, records::LAYOUT.file].iter().any(|name| archive.index_for_name(name).is_none()) {
        return Err(unusable(&"it holds no records"));
    }
    let Some(_watcher) = home.try_lock("watcher")? else {
        return Err(Error::conflict(
            "Capdeck is in use on this home. Close its window and your agents, then try again.",
        ));
    };
    if let Some(obstacle) = own_content(home)? {
        return Err(Error::conflict(format!(
            "The home is not empty: it has {}. Move {} aside, or set CAPDECK_HOME to a new folder.",
            obstacle.display(),
            home.path().display()
        )));
    }
    let staged =
        tempfile::Builder::new().prefix(".capdeck-restore").tempdir_in(files::parent(home.path()))?;
    archive.extract(staged.path()).map_err(|error| unusable(&error))?;
    // Opening proves that this version can read it. An archive is only a file, so it grants nothing.
    let restored = crate::database::Database::new(&Home::at(staged.path())?, &records::LAYOUT);
    restored.write(|db| {
        LEFT_OUT
            .iter()
            .chain(&["intents"])
            .try_for_each(|table| db.run(&format!("DELETE FROM {table}"), []).map(drop))
    })?;
    restored.close();
    put_links_back(staged.path()).map_err(|error| unusable(&error))?;
    [NOTE_FILE, LINKS_FILE].iter().try_for_each(|name| fs_err::remove_file(staged.path().join(name)))?;
    files::flush_tree(staged.path())?;
    files::exchange(staged.path(), home.path())?;
    Ok(files::sync(files::parent(home.path()))?)
}

fn put_links_back(folder: &Path) -> Result<()> {
    let links: Links = serde_json::from_slice(&fs_err::read(folder.join(LINKS_FILE))?)?;
    for (name, target) in links {
        let path = folder.join(&name);
        if !fs_err::canonicalize(files::parent(&path))?.starts_with(folder) {
            return Err(Error::invalid(format!("the link {name} lies outside it")));
        }
        fs_err::os::unix::fs::symlink(target, path)?;
    }
    Ok(())
}

fn own_content(home: &Home) -> Result<Option<PathBuf>> {
    for child in fs_err::read_dir(home.path())? {
        let (path, name) =
            child.map(|child| (child.path(), child.file_name().to_string_lossy().into_owned()))?;
        let is_unused = match name.strip_prefix(records::LAYOUT.file) {
            Some("") => records_are_unused(&Connection::open(&path)?)?,
            Some("-wal" | "-shm") => true,
            _ => {
                MADE_BY_STARTING.contains(&name.as_str())
                    || path.read_dir().is_ok_and(|mut inside| inside.next().is_none())
            }
        };
        if !is_unused {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn records_are_unused(db: &Connection) -> Result<bool> {
    let sql = "SELECT 1 FROM history WHERE root != ? OR version > 1
               UNION ALL SELECT 1 FROM capsules UNION ALL SELECT 1 FROM proposals UNION ALL SELECT 1 FROM secrets";
    Ok(db.first(sql, [roots::OFFICIAL], |_| Ok(()))?.is_none())
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        Self::internal(error)
    }
}
