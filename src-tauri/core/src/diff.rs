//! Line diffs as data, for the window and the terminal to draw.

use std::time::Duration;

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};
use ts_rs::TS;

const CONTEXT_LINES: usize = 3;
const LONGEST_LANGUAGE: usize = 20;
/// After this the diff is still right, only no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileDiff {
    pub path: String,
    pub status: FileStatus,
    /// A change that lines cannot show: binary content, a link, the executable bit.
    pub note: Option<String>,
    pub hunks: Vec<Vec<DiffLine>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Added,
    Removed,
    Changed,
}

/// An added line has no `old` number, a removed one no `new`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DiffLine {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Without its final `\n`; a `\r` stays.
    pub text: String,
    /// In a Markdown file, the language of the code block or frontmatter that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub language: Option<String>,
}

impl FileDiff {
    /// `None` stands for a file that is absent on that side.
    pub fn new(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> Self {
        let status = match (old, new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Removed,
            _ => FileStatus::Changed,
        };
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        let (note, hunks) = match (str::from_utf8(old), str::from_utf8(new)) {
            (Ok(old), Ok(new)) => (None, hunks(old, new, path.to_lowercase().ends_with(".md"))),
            _ => (Some(format!("Not UTF-8 text: {} bytes, was {}.", new.len(), old.len())), Vec::new()),
        };
        Self { path: path.into(), status, note, hunks }
    }
}

/// The embedded language of each line.
fn languages(markdown: &str) -> Vec<Option<String>> {
    let starts: Vec<usize> =
        [0].into_iter().chain(markdown.match_indices('\n').map(|(end, _)| end + 1)).collect();
    let line_at = |offset: usize| starts.partition_point(|start| *start < offset);
    let (mut languages, mut inside) = (vec![None; starts.len()], None);
    for (event, span) in
        Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        match event {
            Event::Start(Tag::MetadataBlock(_)) => inside = Some("yaml".into()),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => {
                inside = tag
                    .split_whitespace()
                    .next()
                    .filter(|tag| tag.len() <= LONGEST_LANGUAGE)
                    .map(str::to_lowercase);
            }
            Event::Text(_) if inside.is_some() => {
                languages[line_at(span.start)..line_at(span.end)].fill(inside.clone())
            }
            Event::End(_) => inside = None,
            _ => {}
        }
    }
    languages
}

fn hunks(old: &str, new: &str, is_markdown: bool) -> Vec<Vec<DiffLine>> {
    let [old_languages, new_languages] =
        [old, new].map(|text| if is_markdown { languages(text) } else { Vec::new() });
    // A lone `\r` ends no line for a shell, so it must not look as if it did.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let line = |change: similar::Change<&str>| DiffLine {
        old: change.old_index().filter(|_| change.tag() != ChangeTag::Insert).map(|index| index + 1),
        new: change.new_index().filter(|_| change.tag() != ChangeTag::Delete).map(|index| index + 1),
        text: change.value().strip_suffix('\n').unwrap_or(change.value()).into(),
        language: match change.tag() {
            ChangeTag::Delete => change.old_index().and_then(|index| old_languages.get(index)?.clone()),
            _ => change.new_index().and_then(|index| new_languages.get(index)?.clone()),
        },
    };
    let groups = diff.grouped_ops(CONTEXT_LINES);
    groups.iter().map(|group| group.iter().flat_map(|op| diff.iter_changes(op)).map(line).collect()).collect()
}

/// Spells out the characters that cannot be seen or that reorder text, so that what is read is what runs.
pub fn revealed(text: &str) -> String {
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let is_hidden = |character: char| match character {
        '\n' | '\t' | ' ' => false,
        _ => character.is_control() || character.is_whitespace() || ignorable.contains(character),
    };
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match is_hidden(character) {
            true => shown += &format!("‹U+{:04X}›", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

impl DiffLine {
    pub fn sign(&self) -> char {
        match (self.old, self.new) {
            (None, _) => '+',
            (_, None) => '-',
            _ => ' ',
        }
    }
}

impl std::fmt::Display for FileDiff {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "=== {} ({})", revealed(&self.path), format!("{:?}", self.status).to_lowercase())?;
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        for hunk in &self.hunks {
            let start = hunk.iter().find_map(|line| line.new.or(line.old)).unwrap_or(1);
            writeln!(f, "@@ line {start}")?;
            for line in hunk {
                writeln!(
                    f,
                    "{}{}",
                    line.sign(),
                    revealed(line.text.strip_suffix('\r').unwrap_or(&line.text))
                )?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_deep_in_a_code_block_knows_its_language() {
        let file = |last: &str| {
            format!("---\nname: {last}\n---\n\nText.\n\n```Bash\n{}{last}\n```\n", "true\n".repeat(20))
        };
        let diff = FileDiff::new("CAP.md", Some(file("a").as_bytes()), Some(file("b").as_bytes()));
        let changed = diff.hunks.iter().flatten().filter(|line| line.sign() != ' ');
        let languages: Vec<_> = changed.map(|line| line.language.as_deref().unwrap()).collect();
        assert_eq!(languages, ["yaml", "yaml", "bash", "bash"]);
        assert_eq!(diff.hunks[1].last().unwrap().language, None);
    }

    #[test]
    fn what_cannot_be_seen_is_spelled_out_and_only_a_line_feed_ends_a_line() {
        let text = "é 漢\tx\r\na\u{200B}b\u{202E}c\u{E0041}\u{3164}\u{A0}\u{1B}\necho a\r#; run\n";
        assert_eq!(
            FileDiff::new("a\u{2066}.sh", None, Some(text.as_bytes())).to_string(),
            "=== a‹U+2066›.sh (added)\n@@ line 1\n+é 漢\tx\n\
             +a‹U+200B›b‹U+202E›c‹U+E0041›‹U+3164›‹U+00A0›‹U+001B›\n+echo a‹U+000D›#; run\n"
        );
    }
}
