//! Brings capabilities into the library: find them, check each, give out names, then install in one change.

mod archive;
mod candidate;
mod contents;
mod disk;
mod examples;
mod find;
mod plan;
mod report;
mod repository;
mod source;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use capdeck_formats::slug::name_key;
use rayon::prelude::*;
use serde::Deserialize;
use ts_rs::TS;

use self::candidate::Candidate;
pub use self::examples::{Example, ImportExamples};
use self::find::Found;
use self::plan::{Names, Plan};
pub use self::report::{ImportReport, Imported, Preview, Refused};
pub(crate) use self::repository::{Checkouts, Lost, Repository};
use crate::commands::Nothing;
use crate::library::change::{Change, Placement, Target};
use crate::sources::Address;
use crate::versions::history::Cause;
use crate::{Result, Session};

/// Less work than this is over before anyone could read its progress.
const PROGRESS_STEP: usize = 100;

/// In `Import::rename`, whatever is imported.
pub const ANY: &str = "*";

commands! {
    /// Each capability is imported or refused on its own.
    import(Import) -> ImportReport = import, Person;
    /// A dry run that ignores what is installed.
    check(Check) -> ImportReport = check, Person;
    examples(Nothing) -> Vec<Example> = examples::list, Anyone;
    import_examples(ImportExamples) -> ImportReport = examples::import, Person;
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct Import {
    /// Paths of `.md` and `.lua` files, folders, and `.zip` or `.skill` archives, or addresses of git repositories.
    pub sources: Vec<String>,
    /// Installs nothing, and adds a preview to each answer.
    #[ts(as = "Option<bool>", optional)]
    pub dry_run: bool,
    /// A taken name replaces its holder, whose last version stays in the history.
    #[ts(as = "Option<bool>", optional)]
    pub replace: bool,
    /// Names, or `source` texts from a dry run. Empty means all.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub only: Vec<String>,
    /// New names, by name or `source` text.
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub rename: BTreeMap<String, String>,
    /// A taken name gets a number.
    #[ts(as = "Option<bool>", optional)]
    pub keep_both: bool,
    /// The branch, tag or commit of a repository.
    #[ts(optional)]
    pub reference: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Check {
    pub path: String,
}

pub(crate) fn import(session: &Session, args: Import) -> Result<ImportReport> {
    let previewed = std::mem::take(&mut *session.connection.checkouts.lock());
    let (mut found, mut checkouts) = (Vec::new(), if args.dry_run { Checkouts::new() } else { previewed });
    for source in &args.sources {
        // A path that is typed into the window has met no shell.
        let in_home = source.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = in_home.as_deref().unwrap_or(Path::new(source));
        // git runs unconfined, with the person's credentials.
        if let Some(address) =
            Address::parse(source, args.reference.is_some()).filter(|_| session.caller.is_person())
        {
            found.extend(repository::in_source(session, source, address, &args, &mut checkouts)?);
        } else if let Err(refused) = plan::keep_apart_from_library(&session.deck.home, path) {
            found.push(Err(refused));
        } else {
            found.extend(find::in_source(session, path, path)?);
        }
    }
    if args.dry_run {
        session.connection.checkouts.lock().clone_from(&checkouts);
    }
    install(session, found, &args)
}

pub(crate) fn check(session: &Session, args: Check) -> Result<ImportReport> {
    let path = Path::new(&args.path);
    let preview = |candidate: Result<Candidate, Refused>| {
        let candidate = candidate?;
        candidate.copy(session, None, || ())?;
        Ok(Imported { preview: Some(candidate.preview()), ..candidate.imported(&candidate.found.shown) })
    };
    let candidates = inspect(session, find::in_source(session, path, path)?, &[])?;
    let answers: Vec<_> = candidates.into_par_iter().map(preview).collect();
    session.check_cancelled()?;
    Ok(answers.into_iter().collect())
}

/// Reads and validates what was found, keeping those that `only` asks for.
fn inspect(
    session: &Session,
    found: Vec<Result<Found, Refused>>,
    only: &[String],
) -> Result<Vec<Result<Candidate, Refused>>> {
    if found.len() >= PROGRESS_STEP {
        session.report("Checking", 0, 0);
    }
    let wanted: HashSet<String> = only.iter().map(|name| name_key(name.trim())).collect();
    let matched = parking_lot::Mutex::new(HashSet::new());
    let is_wanted = |name: &str, source: &str| {
        let keys: Vec<String> =
            [name, source].into_iter().map(name_key).filter(|key| wanted.contains(key)).collect();
        matched.lock().extend(keys.iter().cloned());
        wanted.is_empty() || !keys.is_empty()
    };
    let read = |found: Result<Found, Refused>| match found {
        _ if session.cancel.is_cancelled() => None,
        Ok(found) => match Candidate::read(&session.deck, found) {
            Ok(candidate) => {
                is_wanted(&candidate.definition.name, &candidate.found.label()).then_some(Ok(candidate))
            }
            Err(refused) => is_wanted(&refused.name, &refused.source).then_some(Err(refused)),
        },
        Err(refused) => Some(Err(refused)),
    };
    let mut candidates: Vec<_> = found.into_par_iter().filter_map(read).collect();
    session.check_cancelled()?;
    let missing = only.iter().filter(|name| !matched.lock().contains(&name_key(name.trim())));
    candidates.extend(missing.map(|name| Err(Refused::not_among_sources(name))));
    Ok(candidates)
}

fn install(session: &Session, found: Vec<Result<Found, Refused>>, args: &Import) -> Result<ImportReport> {
    let candidates = inspect(session, found, &args.only)?;
    let total = candidates.iter().flatten().map(|candidate| candidate.contents.files.len()).sum();
    let change = Change::begin(&session.deck)?;
    let mut names = Names::new(session, &change, args)?;
    let plans: Vec<_> = candidates.into_iter().map(|candidate| names.plan(candidate?)).collect();

    let done = AtomicUsize::new(0);
    let count_file = || {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(PROGRESS_STEP) {
            session.report(if args.dry_run { "Reading files" } else { "Copying files" }, done, total);
        }
    };
    let carry_out = |plan: Result<Plan, Refused>| {
        let Plan { candidate, target, mut imported } = plan?;
        if args.dry_run {
            candidate.copy(session, None, count_file)?;
            imported.preview =
                Some(candidate.preview_against(imported.replaces.then_some(Path::new(&imported.path))));
            return Ok((imported, None));
        }
        let staged = change.stage(&target).map_err(|error| candidate.refuse_write(&error))?;
        candidate.copy(session, Some(&staged), count_file)?;
        Ok((imported, Some((candidate, staged, target))))
    };
    let results: Vec<Result<_, Refused>> = plans.into_par_iter().map(carry_out).collect();
    session.check_cancelled()?;

    let mut ready = Vec::new();
    let mut answer = |(imported, staged): (Imported, Option<Staged>)| {
        ready.extend(staged);
        imported
    };
    let report = results.into_iter().map(|result| result.map(&mut answer)).collect();
    if total >= PROGRESS_STEP && !ready.is_empty() {
        session.report("Saving", total, total);
    }
    commit(session, change, ready).map(|()| report)
}

/// With the folder that holds its files, and where that goes.
type Staged = (Candidate, PathBuf, Target);

fn commit(session: &Session, change: Change<'_>, ready: Vec<Staged>) -> Result<()> {
    let records = &session.deck.records;
    let mut upstreams = Vec::new();
    let has_upstreams = ready.iter().any(|(candidate, ..)| candidate.found.upstream.is_some());
    if has_upstreams {
        records.write(|db| {
            for (candidate, _, target) in &ready {
                let id = match target {
                    Target::New(spot) => spot.id(&candidate.definition.name),
                    Target::Replace(entry) => entry.id.clone(),
                };
                upstreams.extend(candidate.store_upstream(db)?.map(|upstream| (id, upstream)));
            }
            Ok(())
        })?;
    }
    let placement = |(Candidate { text, definition, .. }, staged, target): Staged| Placement {
        staged,
        source: text.into_bytes(),
        definition,
        target,
    };
    if !ready.is_empty() {
        change.commit(ready.into_iter().map(placement).collect(), Cause::Import)?;
    }
    if has_upstreams {
        records.write(|db| upstreams.iter().try_for_each(|(id, upstream)| upstream.record(db, id)))?;
        session.deck.announce(crate::signals::Topic::Library);
    }
    Ok(())
}
