//! Cuts the best-matching passage out of a capsule, as escaped HTML with `<b>` round the matches.
//!
//! FTS5's own `snippet()` would show the indexed form of Chinese or Japanese text, not what was written.

use std::cmp::Reverse;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::Query;
use crate::search::{is_unspaced, is_word_part};

const MAX_WORDS: usize = 64;
const MAX_BYTES: usize = 300;
/// How much is shown before the first match.
const LEAD_BYTES: usize = 40;
/// `&` comes last, so that unescaping in this order is right.
const ESCAPES: [(char, &str); 5] =
    [('<', "&lt;"), ('>', "&gt;"), ('"', "&#34;"), ('\'', "&#39;"), ('&', "&amp;")];

pub struct Highlighter {
    /// Each term's folded words, and whether the last is a prefix.
    terms: Vec<(Vec<String>, bool)>,
}

struct Word {
    folded: String,
    span: Range<usize>,
}

struct Hit {
    term: usize,
    span: Range<usize>,
}

impl Highlighter {
    pub fn new(query: &Query) -> Self {
        let folded =
            |text: &str| words(&text.nfc().collect::<String>()).into_iter().map(|word| word.folded).collect();
        Self { terms: query.wanted.iter().map(|term| (folded(&term.words), term.is_prefix)).collect() }
    }

    /// From the first of `texts` that has a match, else the opening of the first.
    pub fn snippet(&self, texts: &[impl AsRef<str>]) -> String {
        let mut opening = None;
        for text in texts {
            let text: String = text.as_ref().nfc().collect();
            let words = words(&text);
            let hits = self.hits(&words);
            if !hits.is_empty() {
                return cut(&text, &words, &hits);
            }
            opening.get_or_insert_with(|| cut(&text, &words, &[]));
        }
        opening.unwrap_or_default()
    }

    fn hits(&self, words: &[Word]) -> Vec<Hit> {
        let mut hits = Vec::new();
        for start in 0..words.len() {
            for (term, (wanted, is_prefix)) in self.terms.iter().enumerate() {
                let Some(found @ [first, ..]) = words.get(start..start + wanted.len()) else { continue };
                let last = found.len() - 1;
                let is_match = found.iter().zip(wanted).enumerate().all(|(index, (word, wanted))| {
                    word.folded == *wanted || (*is_prefix && index == last && word.folded.starts_with(wanted))
                });
                if is_match {
                    hits.push(Hit { term, span: first.span.start..found[last].span.end });
                }
            }
        }
        hits
    }
}

/// A snippet's plain text in pieces, each with whether it is a match.
pub fn snippet_runs(snippet: &str) -> impl Iterator<Item = (String, bool)> {
    let unescape = |run: &str| {
        ESCAPES.iter().fold(run.to_owned(), |run, (plain, escaped)| run.replace(escaped, &plain.to_string()))
    };
    snippet.split("</b>").flat_map(move |piece| {
        let (before, marked) = piece.split_once("<b>").unwrap_or((piece, ""));
        [(unescape(before), false), (unescape(marked), true)]
    })
}

/// Splits and folds as the index does: case and accents are ignored.
fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut continues = false;
    for (at, c) in text.char_indices() {
        if !is_word_part(c) {
            continues = false;
            continue;
        }
        if !continues || is_unspaced(c) {
            words.push(Word { folded: String::new(), span: at..at });
        }
        continues = !is_unspaced(c);
        if let Some(word) = words.last_mut() {
            word.span.end = at + c.len_utf8();
            let bare = std::iter::once(c).nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
            word.folded.extend(bare.flat_map(char::to_lowercase));
        }
    }
    words
}

/// Where the passage with the most different terms begins.
fn best_start(hits: &[Hit]) -> usize {
    let variety = |from: usize| {
        let near =
            hits[from..].iter().take_while(|hit| hit.span.start < hits[from].span.start + MAX_BYTES / 2);
        near.take(MAX_WORDS).fold(0u64, |seen, hit| seen | 1 << (hit.term % 64)).count_ones()
    };
    (0..hits.len()).min_by_key(|from| Reverse(variety(*from))).map_or(0, |from| hits[from].span.start)
}

fn cut(text: &str, words: &[Word], hits: &[Hit]) -> String {
    let anchor = best_start(hits);
    let first = words.partition_point(|word| word.span.start + LEAD_BYTES < anchor);
    let start = if anchor <= LEAD_BYTES { 0 } else { words[first].span.start };
    let limit = words.get(first + MAX_WORDS - 1).filter(|_| first + MAX_WORDS < words.len());
    let limit = limit.map_or(text.len(), |word| word.span.end);

    let mut html = String::from(if start > 0 { "..." } else { "" });
    let mut hits = hits.iter().peekable();
    let (mut marked_until, mut is_bold, mut end) = (0, false, start);
    for c in text[start..limit].chars() {
        // A word that is under way may finish, within reason.
        let spare = if is_word_part(c) && !is_unspaced(c) { 0 } else { 20 };
        if html.len() + spare >= MAX_BYTES && end > anchor {
            break;
        }
        while let Some(hit) = hits.next_if(|hit| hit.span.start <= end) {
            marked_until = marked_until.max(hit.span.end);
        }
        if is_bold != (end < marked_until) {
            is_bold = !is_bold;
            html.push_str(if is_bold { "<b>" } else { "</b>" });
        }
        match ESCAPES.iter().find(|(plain, _)| *plain == c) {
            Some((_, escaped)) => html.push_str(escaped),
            None => html.push(c),
        }
        end += c.len_utf8();
    }
    html.push_str(if is_bold { "</b>" } else { "" });
    html.push_str(if text[end..].trim().is_empty() { "" } else { "..." });
    html
}
