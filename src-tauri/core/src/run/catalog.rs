//! Which tools a caller can reach, and under which names.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use capdeck_formats::Tool;
use serde::Serialize;
use ts_rs::TS;

use crate::database::Generation;
use crate::library::{self, Entry, Listed, roots};
use crate::proposals::drafts;
use crate::{Error, Result, Session, tools, versions};

/// Some clients cut longer names, or drop the tool.
const LONGEST_NAME: usize = 48;

pub(crate) struct Catalog {
    /// Enabled capabilities that have tools or patterns, in order of precedence.
    pub entries: Vec<Entry>,
    pub offers: Vec<Offer>,
    disabled: Vec<Entry>,
    key: (Generation, Generation, bool, Option<PathBuf>),
}

pub(crate) struct Offer {
    pub name: String,
    pub own_name: String,
    /// An index into [`Catalog::entries`].
    pub entry: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OfferedTool {
    #[serde(flatten)]
    pub tool: Tool,
    /// What agents call it, where its own name is taken or unusable.
    pub offered_as: Option<String>,
}

/// As the index has it; rebuilt only after something was written.
pub(crate) fn current(session: &Session) -> Result<Arc<Catalog>> {
    let deck = &session.deck;
    let project = session.project().map(PathBuf::from);
    let key =
        (deck.library.index.generation()?, deck.records.generation()?, session.caller.is_person(), project);
    if let Some(known) = session.connection.catalog.lock().as_ref().filter(|known| known.key == key) {
        return Ok(known.clone());
    }
    let mut listed = library::listed(session, "tools != '[]' OR has_patterns", [])?;
    let roots = roots::visible(session)?;
    listed.sort_by_key(|one| {
        (roots.iter().position(|root| root.key == one.entry.spot.root), one.entry.arrival)
    });
    // A draft goes just before what it would replace, so it takes those names and nobody else's.
    for draft in drafts::listed(session)? {
        let place = listed.iter().position(|one| one.entry.spot == draft.entry.spot);
        listed.insert(place.unwrap_or(listed.len()), draft);
    }
    let (serving, mut disabled): (Vec<Listed>, Vec<Listed>) = listed.into_iter().partition(Listed::serves);
    disabled.retain(|one| !one.enabled);
    let [entries, disabled]: [Vec<Entry>; 2] =
        [serving, disabled].map(|all| all.into_iter().map(|one| one.entry).collect());
    let catalog = Arc::new(Catalog { offers: name_tools(&entries), entries, disabled, key });
    *session.connection.catalog.lock() = Some(catalog.clone());
    Ok(catalog)
}

fn name_tools(entries: &[Entry]) -> Vec<Offer> {
    let mut taken: HashSet<String> = tools::built_in().map(|tool| tool.name.into()).collect();
    let mut offers = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let draft = entries[..index].last().filter(|draft| draft.spot == entry.spot);
        for own_name in
            entry.tools.iter().filter(|tool| draft.is_none_or(|draft| !draft.tools.contains(tool)))
        {
            let qualified = format!("{}__{own_name}", entry.name);
            let fits = |name: &&String| is_usable(name) && !taken.contains(*name);
            let name = [own_name, &qualified].into_iter().find(fits).cloned();
            let name = name.unwrap_or_else(|| short_name(entry, own_name));
            taken.insert(name.clone());
            offers.push(Offer { name, own_name: own_name.clone(), entry: index });
        }
    }
    offers
}

pub(crate) fn is_usable(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn short_name(entry: &Entry, tool: &str) -> String {
    let words: Vec<&str> = tool
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut stem = if words.is_empty() { "tool".into() } else { words.join("_").to_lowercase() };
    stem.truncate(LONGEST_NAME - 9);
    format!(
        "{stem}_{}",
        &versions::hash(format!("{}\n{tool}", entry.spot.id(&entry.name).as_str()).as_bytes())[..8]
    )
}

impl Catalog {
    pub fn offered(&self, entry: &Entry, tools: Vec<Tool>) -> Vec<OfferedTool> {
        let offered = |tool: Tool| {
            let offer = self
                .offers
                .iter()
                .find(|offer| offer.own_name == tool.name && self.entries[offer.entry].spot == entry.spot);
            OfferedTool {
                offered_as: offer.map(|offer| offer.name.clone()).filter(|name| *name != tool.name),
                tool,
            }
        };
        tools.into_iter().map(offered).collect()
    }

    pub fn find(&self, name: &str) -> Option<(Entry, String)> {
        let is_qualified = |offer: &&Offer| {
            name.strip_suffix(&offer.own_name).and_then(|rest| rest.strip_suffix("__"))
                == Some(&self.entries[offer.entry].name)
        };
        let mut offers = (self.offers.iter().filter(|offer| offer.name == name))
            .chain(self.offers.iter().filter(is_qualified))
            .chain(self.offers.iter().filter(|offer| offer.own_name == name));
        offers.next().map(|offer| (self.entries[offer.entry].clone(), offer.own_name.clone()))
    }
}

/// The names under which this caller can call a capability's tools.
pub(crate) fn offered_names(session: &Session, capability: &str) -> Result<Vec<String>> {
    let (entry, catalog) = (drafts::find(session, capability)?.entry, current(session)?);
    Ok(catalog
        .offers
        .iter()
        .filter(|offer| catalog.entries[offer.entry].id == entry.id)
        .map(|offer| offer.name.clone())
        .collect())
}

/// The entry and its own name for the tool, checked against the disk.
pub(crate) fn resolve(session: &Session, name: &str, capability: Option<&str>) -> Result<(Entry, String)> {
    library::refresh(&session.deck)?;
    if let Some(capability) = capability {
        let found = drafts::find(session, capability)?;
        require_serving(session, &found)?;
        // A cap's handlers are no tools, and run only when asked for in this way.
        let is_cap = found.entry.spot.kind == library::Kind::Cap;
        return match is_cap || found.entry.tools.iter().any(|tool| tool == name) {
            true => Ok((found.entry, name.into())),
            false => Err(Error::not_found(format!("{} has no tool named {name}.", found.entry.name))),
        };
    }
    if let Some((entry, tool)) = current(session)?.find(name)
        && !library::check(&session.deck, &entry.spot)?
    {
        return Ok((entry, tool));
    }
    library::scan_everything(&session.deck)?;
    let catalog = current(session)?;
    let handler = || crate::caps::handler_named(session, name).filter(|_| session.caller.is_person());
    catalog.find(name).or_else(|| Some((handler()?, name.into()))).ok_or_else(|| {
        match catalog.disabled.iter().find(|entry| entry.tools.iter().any(|tool| tool == name)) {
            Some(entry) => disabled(session, entry),
            None => {
                let how = if session.caller.is_person() {
                    "`capdeck list` shows"
                } else {
                    "capability_search finds"
                };
                Error::not_found(format!("There is no tool named \"{name}\". {how} the tools that exist."))
            }
        }
    })
}

pub(crate) fn require_serving(session: &Session, found: &Listed) -> Result<()> {
    found.entry.serving()?;
    match &found.hidden_by {
        Some(other) => Err(Error::conflict(format!(
            "{} is hidden by {}.",
            found.entry.name,
            other.path(&session.deck.home).display()
        ))),
        None if !found.enabled => Err(disabled(session, &found.entry)),
        None => Ok(()),
    }
}

fn disabled(session: &Session, entry: &Entry) -> Error {
    let command = format!("capdeck enable {}", entry.command_name());
    Error::denied(format!("{} is disabled. {}", entry.name, crate::ask::advice(session, &command)))
}
