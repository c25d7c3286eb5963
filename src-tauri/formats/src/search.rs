//! Turns text and typed queries into what SQLite's FTS5 `unicode61` tokeniser can match.
//!
//! That tokeniser splits at spaces and punctuation, so a Chinese sentence would be one word. Such
//! scripts are indexed as characters with their bigrams in between: `A AB B BC C`. Any part of a
//! sentence, spelt out the same way, is then a phrase within it.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What to store in an FTS5 column for this text.
pub fn index_text(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut indexed = String::with_capacity(text.len());
    let mut previous = None;
    for c in text.nfkc() {
        if is_unspaced(c) {
            if let Some(previous) = previous {
                indexed.extend([previous, c]);
            }
            indexed.extend([' ', c, ' ']);
            previous = Some(c);
        } else {
            // SQLite's tables end at Unicode 6.1, and it takes newer emoji for letters.
            indexed.push(if c.is_ascii() || is_word_part(c) { c } else { ' ' });
            previous = None;
        }
    }
    Cow::Owned(indexed)
}

/// Whatever a person typed, as quoted FTS5 phrases: one per word, and one per bigram where a script
/// has no spaces. Join them with `OR` or `AND`; each may be followed by `*`.
pub fn terms(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for word in query.split_whitespace() {
        let chars: Vec<char> = word.nfkc().collect();
        for run in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                let bigrams = run.windows(run.len().min(2));
                terms.extend(bigrams.map(|bigram| format!("\"{}\"", String::from_iter(bigram))));
            } else {
                terms.extend(phrase(&String::from_iter(run)));
            }
        }
    }
    terms
}

/// One quoted FTS5 phrase that matches these words in order, if any of it is searchable.
pub fn phrase(words: &str) -> Option<String> {
    let indexed = index_text(words);
    let tokens: Vec<&str> = indexed
        .split(|c| !is_word_part(c))
        .filter(|token| token.chars().any(char::is_alphanumeric))
        .collect();
    (!tokens.is_empty()).then(|| format!("\"{}\"", tokens.join(" ")))
}

pub(crate) fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// A letter of a script whose words are not set apart by spaces (or, in Korean, carry particles).
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{31FF}' // kana, Bopomofo
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul
        | '\u{FF66}'..='\u{FF9D}' // half-width katakana
    ) && c.is_alphanumeric()
        && !is_combining_mark(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> String {
        index_text(text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn unspaced_scripts_become_characters_and_bigrams() {
        assert_eq!(tokens("用JWT认证吧。好"), "用 JWT 认 认证 证 证吧 吧 好");
        assert_eq!(tokens("ﾃﾞｰﾀ"), tokens("データ"));
        assert_eq!(tokens("🦀café auth.ts"), "café auth.ts");
    }

    #[test]
    fn terms_are_quoted_whatever_is_typed() {
        assert_eq!(terms("auth.ts \"rate-limit NOT *"), ["\"auth ts\"", "\"rate limit\"", "\"NOT\""]);
        assert_eq!(terms("PDF转换器 字"), ["\"PDF\"", "\"转换\"", "\"换器\"", "\"字\""]);
        assert!(terms(" \" -- () \0 ").is_empty());
    }
}
