//! Lists of summaries: by workspace, by filter, and by search.

use capdeck_formats::capsule::{Highlighter, Query as SearchQuery, filled};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::address::Among;
use super::filter::Selection;
use super::{CapsuleFilter, CapsuleList, CapsuleRun, Page, rows};
use crate::commands::Nothing;
use crate::database::Query;
use crate::{Error, Result, Session};

/// The default and the largest page.
pub(super) type PageSizes = (i64, i64);
pub(super) const SHORT_PAGES: PageSizes = (20, 100);
const LONG_PAGES: PageSizes = (100, 500);
const MAX_QUERY_CHARS: usize = 1000;
const NEWEST_FIRST: &str = "position DESC";
/// The weights are for text, title, name and tags.
const BEST_FIRST: &str = "bm25(capsule_words, 1, 5, 2, 2), position DESC";

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct ListCapsules {
    pub workspace: Option<String>,
    #[serde(flatten)]
    pub run: CapsuleRun,
    #[serde(flatten)]
    pub page: Page,
    pub include_deleted: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct InventoryCapsules {
    #[serde(flatten)]
    pub filter: CapsuleFilter,
    #[serde(flatten)]
    pub page: Page,
    pub include_deleted: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, TS, JsonSchema)]
#[ts(optional_fields)]
pub struct SearchCapsules {
    /// Words, "phrases", prefix*, AND, OR, NOT
    pub query: String,
    #[serde(flatten)]
    pub among: InventoryCapsules,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct BrowseCapsules {
    pub query: Option<String>,
    pub trash: Option<bool>,
    #[serde(flatten)]
    pub filter: CapsuleFilter,
    #[serde(flatten)]
    pub page: Page,
}

/// What the active capsules can be narrowed by.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleFacets {
    pub workspaces: Vec<CapsuleFacet>,
    pub tags: Vec<CapsuleFacet>,
    /// The most recent first.
    pub runs: Vec<CapsuleFacet>,
    pub active: i64,
    pub deleted: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapsuleFacet {
    pub name: String,
    pub count: i64,
}

pub(super) fn list(session: &Session, args: ListCapsules) -> Result<CapsuleList> {
    let filter = CapsuleFilter::in_workspace(args.workspace.as_deref(), args.run);
    let selection = filter.select(Among::including_deleted(args.include_deleted));
    newest(session, &selection, args.page, SHORT_PAGES)
}

pub(super) fn inventory(session: &Session, args: InventoryCapsules) -> Result<CapsuleList> {
    newest(
        session,
        &args.filter.select(Among::including_deleted(args.include_deleted)),
        args.page,
        LONG_PAGES,
    )
}

pub(super) fn search(
    session: &Session,
    SearchCapsules { query, among }: SearchCapsules,
) -> Result<CapsuleList> {
    let selection = among.filter.select(Among::including_deleted(among.include_deleted));
    best(session, &query, selection, among.page, SHORT_PAGES)
}

pub(super) fn browse(session: &Session, args: BrowseCapsules) -> Result<CapsuleList> {
    let selection = args.filter.select(if args.trash == Some(true) { Among::Deleted } else { Among::Active });
    let Some(typed) = args.query.filter(|typed| filled(Some(typed)).is_some()) else {
        return newest(session, &selection, args.page, LONG_PAGES);
    };
    let last_word = typed.rsplit(' ').next().unwrap_or_default();
    let is_unfinished =
        last_word.ends_with(char::is_alphanumeric) && !["AND", "OR", "NOT"].contains(&last_word);
    best(session, &if is_unfinished { format!("{typed}*") } else { typed }, selection, args.page, LONG_PAGES)
}

fn newest(session: &Session, selection: &Selection, page: Page, sizes: PageSizes) -> Result<CapsuleList> {
    rows::snapshot(session, |db| read_page(db, selection, NEWEST_FIRST, page, sizes, None))
}

fn best(
    session: &Session,
    typed: &str,
    mut among: Selection,
    page: Page,
    sizes: PageSizes,
) -> Result<CapsuleList> {
    let typed = filled(Some(typed)).ok_or_else(|| Error::invalid("query is required"))?;
    if typed.chars().count() > MAX_QUERY_CHARS {
        return Err(Error::invalid(format!("query exceeds maximum length of {MAX_QUERY_CHARS} characters")));
    }
    let Some(query) = SearchQuery::parse(typed) else {
        return Ok(CapsuleList { items: Vec::new(), pagination: page.of(0, sizes), sort: "relevance" });
    };
    let highlighter = Highlighter::new(&query);
    let (condition, order) = if query.excludes {
        ("key NOT IN (SELECT rowid FROM capsule_words WHERE capsule_words MATCH ?)", NEWEST_FIRST)
    } else {
        // CROSS JOIN has the index searched once, rather than once for each capsule of a workspace.
        among.tables = "capsule_words CROSS JOIN capsules ON key = capsule_words.rowid";
        ("capsule_words MATCH ?", BEST_FIRST)
    };
    let selection = among.and(condition, query.expression);
    rows::snapshot(session, |db| read_page(db, &selection, order, page, sizes, Some(&highlighter)))
}

fn read_page(
    db: &Connection,
    selection: &Selection,
    order: &str,
    page: Page,
    sizes: PageSizes,
    highlighter: Option<&Highlighter>,
) -> Result<CapsuleList> {
    let pagination = page.of(selection.count(db)?, sizes);
    let mut items = Vec::new();
    for key in
        selection.keys(db, &format!("{order} LIMIT {} OFFSET {}", pagination.limit, pagination.offset))?
    {
        let stored = rows::by_key(db, key)?;
        let snippet = highlighter.map(|highlighter| highlighter.snippet(&rows::searchable(&stored.capsule)));
        items.push(super::CapsuleSummary { snippet, ..stored.summary(false) });
    }
    Ok(CapsuleList {
        items,
        pagination,
        sort: if highlighter.is_some() { "relevance" } else { "updated_at_desc" },
    })
}

pub(super) fn facets(session: &Session, _: Nothing) -> Result<CapsuleFacets> {
    rows::snapshot(session, |db| {
        let group = |column: &str, tables: &str, order: &str| {
            let sql = format!(
                "SELECT {column}, count(*) FROM {tables} WHERE deleted_at IS NULL AND {column} IS NOT NULL \
                 GROUP BY 1 ORDER BY {order} LIMIT 500"
            );
            db.all(&sql, [], |row| Ok(CapsuleFacet { name: row.get(0)?, count: row.get(1)? }))
        };
        let count = |among| CapsuleFilter::default().select(among).count(db);
        Ok(CapsuleFacets {
            workspaces: group("workspace_norm", "capsules", "1")?,
            tags: group("tag", "capsule_tags JOIN capsules USING (key)", "2 DESC, 1")?,
            runs: group("run_id", "capsules", "max(position) DESC")?,
            active: count(Among::Active)?,
            deleted: count(Among::Deleted)?,
        })
    })
}
