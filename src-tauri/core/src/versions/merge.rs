//! Three-way merges of whole versions.

use capdeck_formats::text::with_line_ends_of;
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
                (Some(mine), Some(other)) => match merge_file(db, old, mine, other, labels)? {
                    // Its lines are never shown, so markers would go unseen.
                    (_, false) if limits::is_env_file(path) => (Some(mine.clone()), false),
                    (node, is_clean) => (Some(node), is_clean),
                },
                _ => (mine.or(other).cloned(), false),
            };
            match node {
                Some(node) => merged.tree.0.insert(path.clone(), node),
                None => merged.tree.0.remove(path),
            };
            merged.conflicts.extend((!is_clean).then(|| path.clone()));
        }
        merged.keep_files_and_folders_apart(ours);
        Ok(merged)
    }
}

impl Merged {
    /// Where one side has a file and the other a folder, `ours` stays.
    fn keep_files_and_folders_apart(&mut self, ours: &Tree) {
        let paths = self.tree.0.keys();
        let above = paths.flat_map(|path| path.match_indices('/').map(move |(end, _)| (&path[..end], path)));
        let clashes = above.filter(|(file, _)| self.tree.0.contains_key(*file));
        let clashes: Vec<(String, String)> =
            clashes.map(|(file, inner)| (file.into(), inner.clone())).collect();
        for (file, inner) in clashes {
            let (kept, dropped) = if ours.0.contains_key(&file) { (file, inner) } else { (inner, file) };
            self.tree.0.remove(&dropped);
            self.conflicts.retain(|path| *path != kept && *path != dropped);
            self.conflicts.push(kept);
        }
    }
}

fn merge_file(
    db: &Connection,
    old: Option<&Node>,
    mine: &Node,
    other: &Node,
    labels: [&str; 2],
) -> Result<(Node, bool)> {
    let mode = if old.is_some_and(|old| old.mode == mine.mode) { other.mode } else { mine.mode };
    let is_link = mine.mode == Mode::Link || other.mode == Mode::Link;
    let is_unchanged = |node: &Node| old.is_some_and(|old| old.hash == node.hash);
    if !is_link && (is_unchanged(mine) || is_unchanged(other) || mine.hash == other.hash) {
        let hash = if is_unchanged(mine) { &other.hash } else { &mine.hash };
        return Ok((Node { hash: hash.clone(), mode }, true));
    }
    let text = |node: &Node| -> Result<Option<String>> {
        Ok(String::from_utf8(super::get(db, &node.hash)?)
            .ok()
            .filter(|text| !is_link && !text.contains('\0')))
    };
    let (Some(base), Some(ours), Some(theirs)) =
        (old.map_or(Ok(Some(String::new())), text)?, text(mine)?, text(other)?)
    else {
        return Ok((mine.clone(), false));
    };
    let (content, is_clean) = merge_lines([&base, &ours, &theirs], labels);
    Ok((Node { hash: super::put(db, content.as_bytes())?, mode }, is_clean))
}

/// An editor that changed only the line ends, or added a byte order mark, changed no line.
fn merge_lines(sides: [&str; 3], labels: [&str; 2]) -> (String, bool) {
    let sides = sides.map(|text| text.trim_start_matches('\u{feff}'));
    let ends = sides.map(|text| with_line_ends_of(text, "\n"));
    let model = (ends[1] != ends[0]).then_some(sides[1]).or((ends[2] != ends[0]).then_some(sides[2]));
    let [base, ours, theirs] =
        sides.map(|text| model.map_or_else(|| text.into(), |model| with_line_ends_of(model, text)));
    let mut merge = TextMerge::from_lines(&base, &ours, &theirs);
    (merge.labels("before", labels[0], labels[1]).to_string(), !merge.is_conflicted())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::versions;

    type Files<'a> = &'a [(&'a str, &'a str)];

    fn merge(base: Files, ours: Files, theirs: Files) -> (Vec<String>, Vec<String>) {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("schema.sql")).unwrap();
        let tree = |files: Files| {
            let node =
                |text: &str| Node { hash: versions::put(&db, text.as_bytes()).unwrap(), mode: Mode::File };
            Tree(files.iter().map(|(path, text)| (path.to_string(), node(text))).collect())
        };
        let mut merged = Tree::merge(&db, &tree(base), &tree(ours), &tree(theirs), ["a", "b"]).unwrap();
        merged.conflicts.sort();
        let file = |(path, node): (&String, &Node)| {
            format!("{path}={}", versions::get_text(&db, &node.hash).unwrap())
        };
        (merged.tree.0.iter().map(file).collect(), merged.conflicts)
    }

    #[test]
    fn additions_and_deletions_of_both_sides_count() {
        let (files, conflicts) =
            merge(&[("a", "1"), ("b", "1")], &[("a", "1"), ("c", "1")], &[("b", "1"), ("d", "1")]);
        assert_eq!(files, ["c=1", "d=1"]);
        assert!(conflicts.is_empty());
    }

    #[test]
    fn what_cannot_be_joined_keeps_the_persons_work() {
        let (files, conflicts) = merge(
            &[("edited", "1"), ("deleted", "1"), ("binary", "\0"), (".env", "A=")],
            &[("edited", "2"), ("binary", "\0mine"), (".env", "A=mine"), ("x", "mine"), ("y/z", "mine")],
            &[("deleted", "2"), ("binary", "\0new"), (".env", "A=new"), ("x/z", "new"), ("y", "new")],
        );
        assert_eq!(files, [".env=A=mine", "binary=\0mine", "deleted=2", "edited=2", "x=mine", "y/z=mine"]);
        assert_eq!(conflicts, [".env", "binary", "deleted", "edited", "x", "y/z"]);
    }

    #[test]
    fn a_file_saved_on_windows_still_merges() {
        let merged =
            merge_lines(["a\nb\nc\nd\n", "\u{feff}A\r\nb\r\nc\r\nd\r\n", "a\nb\nc\nD\n"], ["a", "b"]);
        assert_eq!(merged, ("A\r\nb\r\nc\r\nD\r\n".into(), true));
    }
}
