//! Rewrites a SKILL.md so that strict agents load it. No word is lost, and the old version is in history.

use capdeck_formats::{Problem, frontmatter, text};
use serde::Deserialize;
use ts_rs::TS;

use super::reading::LONGEST_DESCRIPTION;
use crate::diff::FileDiff;
use crate::library::change::{Change, Target};
use crate::library::{self, Kind};
use crate::versions::history::Cause;
use crate::versions::{self, Tree};
use crate::{Error, Result, Session};

const FILE: &str = "SKILL.md";

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FixSkill {
    pub name: String,
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub dry_run: bool,
}

pub(super) fn fix(session: &Session, args: FixSkill) -> Result<Vec<FileDiff>> {
    let deck = &session.deck;
    let change = Change::begin(deck)?;
    let entry = library::find(session, &args.name)?.entry;
    if entry.spot.kind != Kind::Skill || entry.problem.is_some() || entry.duplicate {
        let cause =
            entry.problem.unwrap_or_else(|| "Only a skill with a name of its own can be fixed.".into());
        return Err(Error::invalid(cause));
    }
    let old = deck.records.read(|db| versions::get_text(db, entry.serving()?))?;
    let new = for_strict_readers(&old).map_err(|problem| Error::invalid(problem.in_file(FILE)))?;
    let mut diff = FileDiff::new(FILE, Some(old.as_bytes()), Some(new.as_bytes()));
    if !entry.spot.path(&deck.home).join(FILE).symlink_metadata().is_ok_and(|file| file.is_file()) {
        diff.note = Some("It becomes a plain file with exactly this name.".into());
    } else if old == new {
        return Ok(Vec::new());
    }
    if !args.dry_run {
        let current = entry.snapshot(deck)?;
        let files = deck.records.write(|db| {
            Ok(Tree::load(db, &current)?.with_definition(FILE, &versions::put(db, new.as_bytes())?))
        })?;
        change.install(Target::Replace(Box::new(entry.clone())), &entry.name, &files, Cause::Edit, None)?;
    }
    Ok(vec![diff])
}

/// The end of a description that is too long moves to the top of the body.
fn for_strict_readers(file: &str) -> Result<String, Problem> {
    let file = frontmatter::with_colons_quoted(file)?;
    let description = frontmatter::parse(&file)?.text("description").unwrap_or_default();
    let mut length = 0;
    let Some((limit, _)) = description.char_indices().find(|(_, letter)| {
        length += letter.len_utf16();
        length > LONGEST_DESCRIPTION
    }) else {
        return Ok(file);
    };
    let after_last = |ends: &[&str]| {
        let found = ends.iter().filter_map(|end| Some(description[..limit].rfind(end)? + end.len()));
        found.max().filter(|end| *end > limit / 2)
    };
    let end = after_last(&[". ", "! ", "? ", "\n", "。"]).or_else(|| after_last(&[" "])).unwrap_or(limit);
    let (kept, moved) = description.split_at(end);
    let file = frontmatter::set(&file, "description", &kept.trim_end().into())?;
    let body = frontmatter::split(&file)?.body;
    let head = &file[..file.len() - body.len()];
    let moved = format!("{}\n{}\n\n", if head.ends_with('\n') { "" } else { "\n" }, moved.trim());
    Ok([head, &text::with_line_ends_of(&file, &moved), body.trim_start_matches(['\r', '\n'])].concat())
}
