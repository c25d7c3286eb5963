//! Splits SQLite's dialect into tokens, so that words inside strings and comments are never mistaken.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword or a bare name.
    Word,
    /// A name in quotes, brackets or backticks.
    Quoted,
    /// A string, a number or a placeholder.
    Literal,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub span: Range<usize>,
}

impl Token<'_> {
    /// Whether this is the given keyword or sign.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// The name that this token spells, in lower case as SQLite compares it.
    pub fn name(&self) -> Option<String> {
        matches!(self.kind, TokenKind::Word | TokenKind::Quoted)
            .then(|| self.text.trim_matches(['"', '`', '[', ']']).to_ascii_lowercase())
    }
}

/// The tokens of `sql`, without its comments.
pub fn tokens(sql: &str) -> Vec<Token<'_>> {
    let is_word = |sign: char| sign.is_ascii_alphanumeric() || matches!(sign, '_' | '$') || !sign.is_ascii();
    let mut found = Vec::new();
    let mut start = 0;
    while let Some(first) = sql[start..].chars().next() {
        let rest = &sql[start..];
        let through =
            |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
        let word = |skip: usize| rest[skip..].find(|sign| !is_word(sign)).map_or(rest.len(), |at| skip + at);
        let (kind, length) = match first {
            _ if first.is_ascii_whitespace() => (None, 1),
            '-' if rest.starts_with("--") => (None, through(2, "\n")),
            '/' if rest.starts_with("/*") => (None, through(2, "*/")),
            '\'' => (Some(TokenKind::Literal), through(1, "'")),
            '"' | '`' => (Some(TokenKind::Quoted), through(1, &rest[..1])),
            '[' => (Some(TokenKind::Quoted), through(1, "]")),
            '0'..='9' | '?' | ':' | '@' | '$' => (Some(TokenKind::Literal), word(1)),
            _ if is_word(first) => (Some(TokenKind::Word), word(0)),
            _ => (Some(TokenKind::Sign), 1),
        };
        found.extend(kind.map(|kind| Token { kind, text: &rest[..length], span: start..start + length }));
        start += length;
    }
    found
}
