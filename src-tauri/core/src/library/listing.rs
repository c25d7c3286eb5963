//! The library as one caller sees it: which entries are visible, enabled or hidden by a namesake.

use std::collections::HashSet;
use std::path::Path;

use capdeck_formats::slug;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::switches::Switches;
use super::{Entry, Kind, Spot, index, official, roots, scan};
use crate::{Error, Result, Session, files};

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
pub struct List {
    #[ts(optional)]
    pub kind: Option<Kind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Official,
    Unknown,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Summary {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    /// Unique, and accepted wherever a name is.
    pub path: String,
    pub origin: Origin,
    pub enabled: bool,
    pub tools: Vec<String>,
    pub problem: Option<String>,
    /// The path of a namesake that serves in its place.
    pub hidden_by: Option<String>,
    /// Part of Capdeck itself, so it cannot be disabled.
    pub built_in: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub entry: Entry,
    pub enabled: bool,
    pub hidden_by: Option<Spot>,
}

impl Listed {
    pub fn serves(&self) -> bool {
        self.enabled && self.hidden_by.is_none() && self.entry.definition.is_some()
    }

    pub fn summary(self, session: &Session) -> Summary {
        let path = |spot: &Spot| spot.path(&session.deck.home).to_string_lossy().into_owned();
        let Self { entry, enabled, hidden_by } = self;
        Summary {
            origin: if entry.is_official() { Origin::Official } else { Origin::Unknown },
            built_in: official::is_built_in(&entry.spot),
            path: path(&entry.spot),
            hidden_by: hidden_by.as_ref().map(path),
            kind: entry.spot.kind,
            name: entry.name,
            description: entry.description,
            tools: entry.tools,
            problem: entry.problem,
            enabled,
        }
    }
}

/// Entries whose row meets `condition`, with their namesakes, by name. It does not look at the disk.
pub(crate) fn listed(
    session: &Session,
    condition: &str,
    params: impl rusqlite::Params,
) -> Result<Vec<Listed>> {
    let with_namesakes = format!("key IN (SELECT key FROM entries WHERE {condition})");
    resolve(session, session.deck.library.index.read(|db| index::select(db, &with_namesakes, params))?)
}

/// The whole library, as it is on disk.
pub(crate) fn entries(session: &Session) -> Result<Vec<Listed>> {
    scan::refresh(&session.deck)?;
    resolve(session, session.deck.library.index.read(|db| index::select(db, "true", []))?)
}

fn resolve(session: &Session, entries: Vec<Entry>) -> Result<Vec<Listed>> {
    let roots = roots::visible(session)?;
    let switches = Switches::of(&session.deck, &entries)?;
    let rank = |entry: &Entry| {
        let root = roots.iter().position(|root| root.holds(&entry.spot));
        let root = root.filter(|_| !crate::lua::hides_skill(&session.deck, &entry.spot))?;
        Some((
            slug::name_key(&entry.name),
            entry.spot.kind,
            entry.definition.is_none(),
            root,
            entry.duplicate,
        ))
    };
    let mut ranked: Vec<_> = entries.into_iter().filter_map(|entry| Some((rank(&entry)?, entry))).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    let (mut echoes, mut placed) = (HashSet::new(), None);
    for namesakes in ranked.chunk_by(|(a, _), (b, _)| (&a.0, a.1) == (&b.0, b.1)).filter(|all| all.len() > 1)
    {
        let placed = match &mut placed {
            Some(known) => known,
            unknown => unknown.insert(crate::agents::placed_paths(&session.deck)?),
        };
        // Capdeck's own copies in an agent's folder are not further capabilities.
        let spots = namesakes.iter().map(|(_, entry)| &entry.spot);
        echoes.extend(spots.clone().filter(|spot| placed.contains(&spot.path(&session.deck.home))).cloned());
        echoes.extend(echoes_among(session, spots));
    }
    ranked.retain(|(_, entry)| !echoes.contains(&entry.spot));
    let mut listed: Vec<Listed> = Vec::with_capacity(ranked.len());
    let mut first = None;
    for ((key, kind, ..), entry) in ranked {
        let name = Some((key, kind));
        let hidden_by = listed.last().filter(|_| first == name);
        let hidden_by = hidden_by.map(|last| last.hidden_by.as_ref().unwrap_or(&last.entry.spot).clone());
        first = name;
        listed.push(Listed { enabled: switches.is_enabled(&entry), hidden_by, entry });
    }
    Ok(listed)
}

/// Namesakes that are only another way to the same file. The library's own stays, or else the real one.
fn echoes_among<'a>(session: &Session, spots: impl Iterator<Item = &'a Spot>) -> Vec<Spot> {
    let locate = |spot: &'a Spot| {
        let file = super::defining_path(&session.deck.home, spot)?;
        let real = file.canonicalize().ok()?;
        Some((!roots::is_own(&spot.root) && real != file, real, spot))
    };
    let mut located: Vec<_> = spots.filter_map(locate).collect();
    located.sort_by_key(|(is_link, ..)| *is_link);
    let mut seen = HashSet::new();
    located
        .into_iter()
        .filter(|(_, real, _)| !seen.insert(real.clone()))
        .map(|(.., spot)| spot.clone())
        .collect()
}

pub fn list(session: &Session, args: List) -> Result<Vec<Summary>> {
    let wanted = |listed: &Listed| args.kind.is_none_or(|kind| kind == listed.entry.spot.kind);
    Ok(entries(session)?.into_iter().filter(wanted).map(|listed| listed.summary(session)).collect())
}

/// Looks up `NAME`, `KIND:NAME` or a path, and checks the answer against the disk.
pub(crate) fn find(session: &Session, name: &str) -> Result<Listed> {
    if let Some(found) = find_indexed(session, name)?
        && !scan::check(&session.deck, &found.entry.spot)?
    {
        return Ok(found);
    }
    scan::everything(&session.deck)?;
    find_indexed(session, name)?.ok_or_else(|| {
        Error::not_found(format!(
            "No capability is named \"{name}\". `capdeck list` shows what is installed."
        ))
    })
}

pub(super) fn at(session: &Session, spot: &Spot) -> Result<Option<Listed>> {
    let found =
        listed(session, "root = ? AND kind = ? AND folder = ?", (&spot.root, spot.kind, &spot.folder))?;
    Ok(found.into_iter().find(|listed| listed.entry.spot == *spot))
}

/// Splits off a leading `KIND:`.
pub(crate) fn split_kind(name: &str) -> (Option<Kind>, &str) {
    let qualified = name.split_once(':').and_then(|(kind, rest)| Some((Some(kind.parse().ok()?), rest)));
    qualified.unwrap_or((None, name))
}

fn find_indexed(session: &Session, name: &str) -> Result<Option<Listed>> {
    let path = Path::new(name);
    if path.is_absolute() {
        let roots = roots::visible(session)?;
        for root in roots.iter().filter(|root| root.path(&session.deck.home) == files::parent(path)) {
            if let Some(found) =
                at(session, &root.spot(path.file_name().unwrap_or_default().to_string_lossy()))?
            {
                return Ok(Some(found));
            }
        }
    }
    for (kind, bare) in [split_kind(name), (None, name)] {
        let mut found = listed(session, "key = ?", [slug::name_key(bare.trim())])?;
        found.retain(|one| one.hidden_by.is_none() && kind.is_none_or(|kind| kind == one.entry.spot.kind));
        if found.len() > 1 {
            let names: Vec<String> = found.iter().map(|one| one.entry.full_name()).collect();
            return Err(Error::invalid(format!("\"{name}\" is ambiguous. Write {}.", names.join(" or "))));
        }
        if !found.is_empty() {
            return Ok(found.pop());
        }
    }
    Ok(None)
}
