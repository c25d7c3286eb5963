//! Three-way merges of whole versions.

use rusqlite::Connection;
use similar::TextMerge;

use super::{Mode, Node, Tree};
use crate::Result;
use crate::library::limits;

pub(crate) struct Merged {
    pub tree: Tree,
    /// Files that both sides changed. Text has conflict markers; any other file is as `ours` has it.
    pub conflicts: Vec<String>,
}

impl Tree {
    /// `labels` name `ours` and `theirs` in conflict markers.
    pub(crate) fn merge(
        db: &Connection,
        base: &Self,
        ours: &Self,
        theirs: &Self,
        labels: [&str; 2],
    ) -> Result<Merged> {
        let mut merged = Merged { tree: ours.clone(), conflicts: Vec::new() };
        for path in base.changed(theirs) {
            let [old, mine, other] = [base, ours, theirs].map(|tree| tree.0.get(path));
            let (node, is_clean) = match (mine, other) {
                _ if mine == old || mine == other => (other.cloned(), true),
                (Some(mine), Some(other)) if !limits::is_env_file(path) => {
                    merge_file(db, old, mine, other, labels)?
                }
                _ => (mine.or(other).cloned(), false),
            };
            match node {
                Some(node) => merged.tree.0.insert(path.clone(), node),
                None => merged.tree.0.remove(path),
            };
            merged.conflicts.extend((!is_clean).then(|| path.clone()));
        }
        Ok(merged)
    }
}

fn merge_file(
    db: &Connection,
    old: Option<&Node>,
    mine: &Node,
    other: &Node,
    labels: [&str; 2],
) -> Result<(Option<Node>, bool)> {
    let text = |node: &Node| {
        Ok::<_, crate::Error>(
            String::from_utf8(super::get(db, &node.hash)?).ok().filter(|_| node.mode != Mode::Link),
        )
    };
    let (Some(base), Some(ours), Some(theirs)) =
        (old.map_or(Ok(Some(String::new())), text)?, text(mine)?, text(other)?)
    else {
        return Ok((Some(mine.clone()), false));
    };
    let mut merge = TextMerge::from_lines(&base, &ours, &theirs);
    let mut content = Vec::new();
    merge.labels("before", labels[0], labels[1]).to_writer(&mut content)?;
    let mode = if old.is_some_and(|old| old.mode == mine.mode) { other.mode } else { mine.mode };
    Ok((Some(Node { hash: super::put(db, &content)?, mode }), !merge.is_conflicted()))
}
