//! What a skill needs before its first call: other capabilities, programs and npm packages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use capdeck_formats::Definition;
use capdeck_runner::{Destination, Host};
use serde_json::{Value, json};

use super::host::CallHost;
use super::{Code, catalog, launch, run_tool};
use crate::access::shell_word;
use crate::ask::{self, Question};
use crate::commands::Named;
use crate::library::{self, Entry, Kind, limits};
use crate::{Error, Result, Session, files, versions};

const MAX_LEVELS: usize = 3;
const MANIFEST: &str = "package.json";
const LOCK_FILES: [&str; 2] = ["package-lock.json", "npm-shrinkwrap.json"];
/// The key in `packages`, the program that shows the manager is there, and how it installs.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("apt", "apt-get", "sudo apt-get install"),
    ("dnf", "dnf", "sudo dnf install"),
    ("brew", "brew", "brew install"),
    ("winget_id", "winget", "winget install --id"),
];

pub(super) fn install(session: &Session, args: Named) -> Result<()> {
    let code = Code::of(&session.deck, library::find(session, &args.name)?.entry)?;
    let copy = code.runnable_copy(&session.deck)?;
    ensure(&CallHost::new(session.clone().agreeing(true), code)?, &copy).map(drop)
}

/// Gives the folder of its npm packages, which the worker must be able to read.
pub(super) fn ensure(host: &Arc<CallHost>, code_dir: &Path) -> Result<Option<PathBuf>> {
    let (session, code) = (&host.session, &host.code);
    if code.entry.spot.kind != Kind::Skill {
        return Ok(None);
    }
    // A check tool runs on behalf of a walk that already covers its requirements.
    if session.depth <= 1 && !session.connection.requirements_met.lock().contains(&code.tree) {
        meet(host, &code.entry, &code.parsed.definition, 1)?;
        session.connection.requirements_met.lock().insert(code.tree.clone());
    }
    npm_packages(host, code_dir)
}

fn meet(host: &CallHost, entry: &Entry, definition: &Definition, level: usize) -> Result<()> {
    let session = &host.session;
    for name in &definition.requires {
        let required = match library::find(session, name) {
            Err(error) if error.code == Error::NOT_FOUND => {
                program(session, entry, definition, name)?;
                continue;
            }
            found => found?,
        };
        let needed =
            |error: Error| Error { message: format!("{} requires {name}. {error}", entry.name), ..error };
        catalog::require_serving(session, &required).map_err(needed)?;
        if level < MAX_LEVELS && required.entry.id != host.code.entry.id {
            meet(host, &required.entry, &required.entry.parse(&session.deck)?, level + 1)?;
        }
        capability(host, &required.entry).map_err(needed)?;
    }
    Ok(())
}

fn program(session: &Session, entry: &Entry, definition: &Definition, name: &str) -> Result<()> {
    let find = |program: &str| session.deck.runner.find_program(program);
    if find(name).is_some() {
        return Ok(());
    }
    let offered = MANAGERS.iter().filter_map(|(key, program, command)| {
        let packages: Vec<String> =
            definition.packages.get(*key)?.split_whitespace().map(shell_word).collect();
        Some((find(program).is_none(), format!("{command} {}", packages.join(" "))))
    });
    let how =
        offered.min_by_key(|(is_absent, _)| *is_absent).map(|(_, command)| format!(" with `{command}`"));
    Err(Error::not_found(format!(
        "{} requires {name}, which is neither a capability nor a program on PATH. Install it{} and try again.",
        entry.name,
        how.unwrap_or_default()
    )))
}

fn capability(host: &CallHost, required: &Entry) -> Result<()> {
    let tool = |ending: &str| required.tools.iter().find(|tool| tool.ends_with(ending));
    let Some(check) = tool("_check") else { return Ok(()) };
    let run = |tool: &str| run_tool(&host.session, required.clone(), tool, &json!({}));
    let is_installed = |outcome: &crate::Outcome| {
        serde_json::from_str::<Value>(&outcome.output).is_ok_and(|answer| answer["installed"] == true)
    };
    let mut last = run(check);
    if let Some(install) = tool("_install_manager").or(tool("_install")).filter(|_| !is_installed(&last)) {
        consent(
            host,
            format!("Install {} for {}?", required.name, host.code.entry.name),
            format!("This runs its tool {install}."),
        )?;
        last = run(install);
        if last.success {
            last = run(check);
        }
    }
    if is_installed(&last) {
        return Ok(());
    }
    Err(Error::not_found(format!("It is not installed: {}", last.error.unwrap_or(last.output))))
}

fn consent(host: &CallHost, title: String, detail: String) -> Result<()> {
    let (session, entry) = (&host.session, &host.code.entry);
    if session.agrees {
        return Ok(());
    }
    let need = format!(
        "{} has dependencies to install first (`capdeck run --yes` agrees to that). {detail}",
        entry.name
    );
    let question = Question::new(session, entry, title).detail(detail).choice("yes", "Install");
    ask::require(session, question, &need, &format!("capdeck install {}", entry.command_name())).map(drop)
}

fn npm_packages(host: &Arc<CallHost>, code_dir: &Path) -> Result<Option<PathBuf>> {
    let (deck, code) = (&host.session.deck, &host.code);
    let Some(manifest) = code.files.0.get(MANIFEST) else { return Ok(None) };
    let pins = LOCK_FILES.map(|file| code.files.0.get(file).map(|node| &node.hash));
    let key = versions::hash(&serde_json::to_vec(&(&manifest.hash, pins))?);
    let versions_of_it = deck.home.cache().join("packages").join(code.entry.id.folder_name());
    // The mark lies outside the folder, where install scripts cannot make it.
    let (folder, mark) =
        (versions_of_it.join(&key[..32]), versions_of_it.join(format!("{}.done", &key[..32])));
    if !mark.exists() || !folder.exists() {
        let names = listed_packages(code, &deck.records.read(|db| versions::get_text(db, &manifest.hash))?)?;
        if names.is_empty() {
            return Ok(None);
        }
        consent(
            host,
            format!("Install the npm packages of {}?", code.entry.name),
            format!("npm installs, confined: {}.", names.join(", ")),
        )?;
        let _lock = deck.home.lock("packages")?;
        if !mark.exists() || !folder.exists() {
            files::remove_tree(&versions_of_it)?;
            npm_install(host, &folder)?;
            fs_err::write(&mark, "")?;
        }
    }
    match std::os::unix::fs::symlink(folder.join("node_modules"), code_dir.join("node_modules")) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(Some(folder)),
    }
}

fn listed_packages(code: &Code, manifest: &str) -> Result<Vec<String>> {
    let manifest: Value = serde_json::from_str(manifest).map_err(|error| {
        Error::invalid(format!("{}/{MANIFEST}: {error}.\nFix: make it valid JSON.", code.entry.spot.folder))
    })?;
    let lists =
        ["dependencies", "optionalDependencies"].into_iter().filter_map(|list| manifest[list].as_object());
    Ok(lists.flatten().map(|(name, version)| format!("{name}@{}", version.as_str().unwrap_or("*"))).collect())
}

fn npm_install(host: &Arc<CallHost>, folder: &Path) -> Result<()> {
    let deck = &host.session.deck;
    // Local packages and install scripts need its other files, though not its secrets.
    let mut files = (*host.code.files).clone();
    files.0.retain(|path, _| !limits::is_env_file(path));
    deck.records.read(|db| files.write_to(db, folder))?;
    host.session.report("Installing npm packages", 0, 0);
    let installer = Arc::new(Installer { host: host.clone(), registry: deck.runner.npm_registry() });
    deck.runner
        .npm_install(folder, installer, &host.session.cancel)
        .map_err(|error| launch::translate(host, error))?;
    Ok(files::flush_tree(folder)?)
}

/// npm reaches its registry, and other hosts as the capability itself would.
struct Installer {
    host: Arc<CallHost>,
    registry: Destination,
}

impl Host for Installer {
    fn may_connect(&self, destination: &Destination) -> bool {
        *destination == self.registry || self.host.may_connect(destination)
    }

    fn connection_refused(&self, destination: &Destination, cause: &str) {
        self.host.connection_refused(destination, cause);
    }

    fn request(&self, method: &str, _: Value) -> Result<Value, String> {
        Err(format!("An install cannot use {method}."))
    }

    fn log(&self, line: &str) {
        self.host.session.report(line, 0, 0);
        self.host.log(line);
    }
}
