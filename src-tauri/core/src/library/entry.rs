//! One capability as the index knows it.

use capdeck_formats::Definition;
use rusqlite::Connection;

use super::{Id, Spot, roots};
use crate::versions::history::{self, Cause, Content};
use crate::versions::{self, Hash, Survey};
use crate::{Deck, Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: Id,
    pub spot: Spot,
    pub name: String,
    pub description: String,
    /// The defining file that serves: the one on disk or, while that is broken, the last good one.
    pub definition: Option<Hash>,
    pub problem: Option<String>,
    /// Another folder of the same root already has this name.
    pub duplicate: bool,
    /// Lower for those that came earlier.
    pub arrival: i64,
    pub tools: Vec<String>,
    pub has_patterns: bool,
    /// Set when this is a proposal's version, which is in no folder.
    pub draft: Option<Draft>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct Draft {
    pub proposal: i64,
    pub tree: Hash,
}

/// The meaning of a stored defining file.
pub(crate) fn parse_stored(deck: &Deck, kind: super::Kind, hash: &str) -> Result<Definition> {
    let text = deck.records.read(|db| versions::get_text(db, hash))?;
    kind.load(deck, &text, None).map_err(|problem| Error::invalid(problem.in_file(kind.defining_file())))
}

impl Entry {
    pub fn is_official(&self) -> bool {
        self.spot.root == roots::OFFICIAL && super::official::is_bundled(&self.spot)
    }

    /// The name that tells it from namesakes of other kinds.
    pub fn full_name(&self) -> String {
        format!("{}:{}", self.spot.kind, self.name)
    }

    pub(crate) fn parse(&self, deck: &Deck) -> Result<Definition> {
        let mut definition = parse_stored(deck, self.spot.kind, self.serving()?)?;
        definition.tools.retain(|tool| self.tools.contains(&tool.name));
        Ok(definition)
    }

    pub(crate) fn serving(&self) -> Result<&Hash> {
        self.definition.as_ref().ok_or_else(|| Error::invalid(self.problem.clone().unwrap_or_default()))
    }

    /// The stored version of its files as they are now, broken or not.
    pub(crate) fn snapshot(&self, deck: &Deck) -> Result<Hash> {
        let survey = Survey::of(&self.spot.path(&deck.home))?;
        Ok(deck.records.write(|db| self.store_whole(db, &survey))?.tree.unwrap_or_default())
    }

    /// Stores the folder whole, as it is, and records it in the history.
    pub(crate) fn store_whole(&self, db: &Connection, survey: &Survey) -> Result<Content> {
        let tree = survey.store(db)?;
        let file = self.spot.kind.defining_file();
        let definition = match (&self.definition, tree.0.get(file)) {
            (Some(serving), _) => serving.clone(),
            (None, broken) => broken.map_or_else(|| versions::put(db, b""), |node| Ok(node.hash.clone()))?,
        };
        // The last good version must not be completed with the broken file.
        if self.problem.is_some()
            && history::latest(db, &self.id)?.is_some_and(|last| last.content.tree.is_none())
        {
            let good = tree.clone().with_definition(file, &definition).save(db)?;
            history::observe(
                db,
                &self.id,
                &self.spot,
                &Content { definition: definition.clone(), tree: Some(good) },
            )?;
        }
        // A broken file is kept as it is. A sound one may be a link, or named in another letter case.
        let is_plain = tree.0.get(file).is_some_and(|node| node.mode != versions::Mode::Link);
        let tree =
            if is_plain || self.problem.is_some() { tree } else { tree.with_definition(file, &definition) };
        let content = Content { definition, tree: Some(tree.save(db)?) };
        // Files that changed after a large import must not pass for the imported ones.
        let is_older_import = |last: history::Version| {
            last.cause == Cause::Import && last.content.tree.is_none() && last.at < survey.changed_at
        };
        if history::latest(db, &self.id)?.is_some_and(is_older_import) {
            history::add(db, &self.id, &self.spot, &content, Cause::Edit)?;
        }
        history::observe(db, &self.id, &self.spot, &content)?;
        Ok(content)
    }
}
