//! What a reader and an editor need: the rendered text, live checks, and merging with others' changes.

use capdeck_formats::capsule::{self, as_markdown, estimate_tokens, missing_sections};
use serde::{Deserialize, Serialize};
use similar::{MergeResolution, TextMerge};
use ts_rs::TS;

use super::address::Among;
use super::{CapsuleAddress, CapsuleSettings, CapsuleSummary, rows};
use crate::commands::Nothing;
use crate::{Result, Session, markdown};

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleView {
    pub capsule: CapsuleSummary,
    pub html: String,
    pub sections: Vec<String>,
    pub missing_sections: Vec<&'static str>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct CheckCapsule {
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleCheck {
    pub chars: usize,
    pub max_chars: usize,
    pub tokens_estimate: usize,
    pub missing_sections: Vec<&'static str>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct MergeCapsule {
    #[serde(flatten)]
    pub address: CapsuleAddress,
    /// The revision that the edit started from.
    pub base_revision: u32,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleMerge {
    pub text: String,
    /// The revision that `text` now builds on.
    pub revision: u32,
    /// Both sides rewrote the same lines, and both versions are in `text`.
    pub needs_review: bool,
}

pub(super) fn view(session: &Session, address: CapsuleAddress) -> Result<CapsuleView> {
    let stored = rows::snapshot(session, |db| address.find(db, Among::All))?;
    let text = &stored.capsule.text;
    Ok(CapsuleView {
        html: markdown::render(&as_markdown(text)),
        sections: capsule::sections(text).into_iter().map(|section| section.name).collect(),
        missing_sections: missing_sections(text),
        capsule: stored.summary(true),
    })
}

pub(super) fn template(_: &Session, _: Nothing) -> Result<String> {
    Ok(capsule::template())
}

pub(super) fn check(session: &Session, CheckCapsule { text }: CheckCapsule) -> Result<CapsuleCheck> {
    Ok(CapsuleCheck {
        chars: text.chars().count(),
        max_chars: CapsuleSettings::load(session)?.max_chars,
        tokens_estimate: estimate_tokens(&text),
        missing_sections: missing_sections(&text),
    })
}

pub(super) fn merge(session: &Session, args: MergeCapsule) -> Result<CapsuleMerge> {
    rows::snapshot(session, |db| {
        let current = args.address.find(db, Among::Active)?;
        let base = rows::at_revision(db, &current, args.base_revision)?.capsule.text;
        let (text, needs_review) = if base == current.capsule.text {
            (args.text, false)
        } else {
            keep_both(&lines(&base), &lines(&args.text), &lines(&current.capsule.text))
        };
        Ok(CapsuleMerge { text, revision: current.revision, needs_review })
    })
}

/// Every line ends in `\n`, so that neither a text box nor an append makes untouched lines differ.
pub(super) fn lines(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}

/// A three-way merge that drops nothing either side wrote. Says whether rewritten lines met.
fn keep_both(base: &str, ours: &str, theirs: &str) -> (String, bool) {
    let merge = TextMerge::from_lines(base, ours, theirs);
    let (mut text, mut needs_review) = (String::new(), false);
    for region in merge.regions() {
        let base: String = region.base_range().filter_map(|line| merge.base_line(line)).collect();
        let ours: String = region.ours_range().filter_map(|line| merge.ours_line(line)).collect();
        let theirs: String = region.theirs_range().filter_map(|line| merge.theirs_line(line)).collect();
        match region.resolution() {
            MergeResolution::Theirs => text += &theirs,
            MergeResolution::Conflict => {
                // Where one side only added lines after the old ones, they follow the other's version.
                let (first, second) = match (theirs.strip_prefix(&base), ours.strip_prefix(&base)) {
                    (Some(added), _) => (ours.as_str(), added),
                    (None, Some(added)) => (theirs.as_str(), added),
                    (None, None) => {
                        needs_review |= !base.trim().is_empty();
                        (ours.as_str(), theirs.as_str())
                    }
                };
                text.extend([first, second]);
            }
            _ => text += &ours,
        }
    }
    (text, needs_review)
}

#[cfg(test)]
mod tests {
    use super::keep_both;

    const BASE: &str = "## A\none\n\n## B\ntwo\n";

    #[test]
    fn an_edit_and_an_append_both_survive() {
        let appended = "## A\none\n\n## B\ntwo\n\ntheirs\n";
        for (ours, merged) in [
            ("## A\nmine\n\n## B\ntwo\n", "## A\nmine\n\n## B\ntwo\n\ntheirs\n"),
            ("## A\none\n\n## B\ntwo, mine\n", "## A\none\n\n## B\ntwo, mine\n\ntheirs\n"),
            ("## A\none\n\n## B\ntwo\nmine\n", "## A\none\n\n## B\ntwo\nmine\n\ntheirs\n"),
        ] {
            assert_eq!(keep_both(BASE, ours, appended), (merged.into(), false));
        }
    }

    #[test]
    fn rewriting_the_same_line_keeps_both_for_review() {
        let merged = keep_both(BASE, &BASE.replace("one", "mine"), &BASE.replace("one", "theirs"));
        assert_eq!(merged, (BASE.replace("one", "mine\ntheirs"), true));
    }
}
