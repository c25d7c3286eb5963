//! Reads a typed search into an FTS5 expression in which every term is quoted.

use std::iter::Peekable;
use std::slice::Iter;

use crate::search::phrase;

/// FTS5's own parser gives up on deep nesting.
const MAX_DEPTH: usize = 12;

#[derive(Debug, PartialEq, Eq)]
pub struct Query {
    pub expression: String,
    /// The results are what the expression does not match. FTS5 has no `NOT` with nothing before it.
    pub excludes: bool,
    /// What results are found by, and so what a snippet marks.
    pub(super) wanted: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub words: String,
    pub is_prefix: bool,
}

#[derive(Debug, PartialEq, Eq)]
enum Token {
    Term(Term),
    And,
    Or,
    Not,
    Open,
    Close,
}

impl Query {
    /// Words, `"phrases"`, `prefix*`, brackets, `AND`, `OR` and `NOT`. What does not parse is
    /// searched as plain words. `None` when there is nothing to search for.
    pub fn parse(typed: &str) -> Option<Self> {
        let parse_all = |tokens: &[Token]| {
            let mut parser = Parser { tokens: tokens.iter().peekable(), wanted: Vec::new() };
            let Clause { expression, excludes } = parser.any(0, false)?;
            parser.tokens.peek().is_none().then_some(Self { expression, excludes, wanted: parser.wanted })
        };
        let words = |typed: &str| {
            let mut tokens = lex(&typed.replace('"', " "))?;
            tokens.retain(|token| matches!(token, Token::Term(_)));
            parse_all(&tokens)
        };
        lex(typed)
            .and_then(|tokens| parse_all(&tokens))
            .or_else(|| words(typed))
            // A query of nothing but operators is a search for those words.
            .or_else(|| words(&typed.to_lowercase()))
    }
}

fn lex(typed: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = typed.trim_start();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '(' | ')' => 1,
            '"' => {
                let end = rest[1..].find('"')? + 2;
                end + usize::from(rest[end..].starts_with('*'))
            }
            _ => rest.find(|c: char| c.is_whitespace() || "()\"".contains(c)).unwrap_or(rest.len()),
        };
        tokens.extend(match &rest[..end] {
            "(" => Some(Token::Open),
            ")" => Some(Token::Close),
            "AND" => Some(Token::And),
            "OR" => Some(Token::Or),
            "NOT" => Some(Token::Not),
            words => phrase(words)
                .map(|_| Token::Term(Term { words: words.to_owned(), is_prefix: words.ends_with('*') })),
        });
        rest = rest[end..].trim_start();
    }
    Some(tokens)
}

struct Clause {
    expression: String,
    excludes: bool,
}

impl Clause {
    fn not(self) -> Self {
        Self { excludes: !self.excludes, ..self }
    }

    fn all(clauses: Vec<Self>) -> Self {
        let join = |excludes: bool, operator: &str| {
            let side = clauses.iter().filter(|clause| clause.excludes == excludes);
            match side.map(|clause| clause.expression.as_str()).collect::<Vec<_>>().as_slice() {
                [] => None,
                [only] => Some((*only).to_owned()),
                many => Some(format!("({})", many.join(operator))),
            }
        };
        match (join(false, " AND "), join(true, " OR ")) {
            (Some(with), Some(without)) => {
                Self { expression: format!("({with} NOT {without})"), excludes: false }
            }
            (Some(with), None) => Self { expression: with, excludes: false },
            (None, without) => Self { expression: without.unwrap_or_default(), excludes: true },
        }
    }
}

struct Parser<'a> {
    tokens: Peekable<Iter<'a, Token>>,
    wanted: Vec<Term>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &Token) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }

    /// `a OR b` is `NOT (NOT a AND NOT b)`, so that exclusions are worked out in one place.
    fn any(&mut self, depth: usize, negated: bool) -> Option<Clause> {
        let mut clauses = vec![self.all(depth, negated)?.not()];
        while self.eat(&Token::Or) {
            clauses.push(self.all(depth, negated)?.not());
        }
        Some(Clause::all(clauses).not())
    }

    fn all(&mut self, depth: usize, negated: bool) -> Option<Clause> {
        let mut clauses = vec![self.one(depth, negated)?];
        while self.eat(&Token::And) || !matches!(self.tokens.peek(), None | Some(Token::Or | Token::Close)) {
            clauses.push(self.one(depth, negated)?);
        }
        Some(Clause::all(clauses))
    }

    fn one(&mut self, depth: usize, negated: bool) -> Option<Clause> {
        match self.tokens.next()? {
            Token::Not => Some(self.one(depth, !negated)?.not()),
            Token::Open if depth < MAX_DEPTH => {
                self.any(depth + 1, negated).filter(|_| self.eat(&Token::Close))
            }
            Token::Term(term) => {
                if !negated {
                    self.wanted.push(term.clone());
                }
                let star = if term.is_prefix { "*" } else { "" };
                Some(Clause { expression: phrase(&term.words)? + star, excludes: false })
            }
            _ => None,
        }
    }
}
