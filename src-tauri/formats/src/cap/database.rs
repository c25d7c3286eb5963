//! `## Database`: splits its SQL into statements and checks what each one creates.

use super::outline::{self, LineIndex, Section};
use super::sql::{self, Token};
use super::{NAME_RULE, is_name, table_prefix};
use crate::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Table,
    Index,
    View,
    Trigger,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub object: Object,
    /// In lower case, with a table's prefix.
    pub name: String,
    pub sql: String,
    /// A table's columns as it lists them.
    pub columns: Vec<Column>,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The whole declaration, name included.
    pub sql: String,
}

pub fn parse(section: &Section, cap: &str) -> Result<Vec<Statement>, Problem> {
    let Some(fence) = outline::fences(section.lines)?.into_iter().next() else { return Ok(Vec::new()) };
    let lines = LineIndex::new(&fence.body, fence.line + 1);
    let tokens = sql::tokens(&fence.body);
    let mut rest = tokens.as_slice();
    let mut statements = Vec::new();
    while !rest.is_empty() {
        let own = &rest[..statement_length(rest)];
        rest = rest.get(own.len() + 1..).unwrap_or_default();
        if let Some(first) = own.first() {
            let line = lines.line(first.span.start);
            statements.push(statement(own, &fence.body, cap, line).map_err(|problem| problem.at(line))?);
        }
    }
    Ok(statements)
}

/// A statement ends at a semicolon, and a trigger at the one after `; END`.
fn statement_length(tokens: &[Token]) -> usize {
    let is_trigger = tokens.get(1).is_some_and(|second| second.is("trigger"));
    let end = if is_trigger {
        tokens
            .windows(3)
            .position(|next| next[0].is(";") && next[1].is("end") && next[2].is(";"))
            .map(|at| at + 2)
    } else {
        tokens.iter().position(|token| token.is(";"))
    };
    end.unwrap_or(tokens.len())
}

fn statement(tokens: &[Token], source: &str, cap: &str, line: usize) -> Result<Statement, Problem> {
    let forms = [
        ("create table", Object::Table),
        ("create index", Object::Index),
        ("create unique index", Object::Index),
        ("create view", Object::View),
        ("create trigger", Object::Trigger),
    ];
    let found = forms.into_iter().find_map(|(words, object)| Some((after(tokens, words)?, object)));
    let (rest, object) = found.ok_or_else(|| {
        let opening: Vec<&str> = tokens.iter().take(2).map(|token| token.text).collect();
        Problem::new(
            format!("`{} …` is not allowed in `## Database`", opening.join(" ")),
            "Keep only CREATE TABLE, CREATE INDEX, CREATE VIEW and CREATE TRIGGER statements.",
        )
    })?;
    let rest = after(rest, "if not exists").unwrap_or(rest);
    let name = rest.first().and_then(Token::name).unwrap_or_default();
    let mut columns = Vec::new();
    if object == Object::Table {
        let prefix = table_prefix(cap);
        if !name.strip_prefix(&prefix).is_some_and(is_name) {
            let fix = format!("Name it `{prefix}<table>`, where <table> is {NAME_RULE}.");
            return Err(Problem::new(format!("`{name}` is not a table name of this cap"), fix));
        }
        columns = after(&rest[1..], "(").map(|list| self::columns(list, source)).unwrap_or_default();
        if let Some(column) = columns.iter().find(|column| !is_name(&column.name)) {
            let cause = format!("`{}` is not a valid column name", column.name);
            return Err(Problem::new(cause, format!("Use {NAME_RULE}.")));
        }
    }
    Ok(Statement { object, name, sql: text(tokens, source), columns, line })
}

/// The columns in the tokens that follow a table's opening bracket.
fn columns(list: &[Token], source: &str) -> Vec<Column> {
    let (mut depth, mut start) = (0, 0);
    let mut found = Vec::new();
    for (index, token) in list.iter().enumerate() {
        if depth == 0 && (token.is(",") || token.is(")")) {
            let own = &list[start..index];
            let constraints = ["constraint", "primary", "unique", "check", "foreign"];
            let first = own.first().filter(|first| !constraints.iter().any(|word| first.is(word)));
            found.extend(first.and_then(Token::name).map(|name| Column { name, sql: text(own, source) }));
            start = index + 1;
        }
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        if depth < 0 {
            break;
        }
    }
    found
}

fn after<'t, 's>(tokens: &'t [Token<'s>], words: &str) -> Option<&'t [Token<'s>]> {
    words.split(' ').try_fold(tokens, |rest, word| rest.first()?.is(word).then(|| &rest[1..]))
}

fn text(tokens: &[Token], source: &str) -> String {
    source[tokens[0].span.start..tokens[tokens.len() - 1].span.end].to_owned()
}
