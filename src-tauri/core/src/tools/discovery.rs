//! Three tools that reach the whole library, also in clients that never refresh their tool list.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::paging::{self, PAGE_BYTES};
use super::{BuiltIn, Hint, json, schema};
use crate::library::{self, ReadFile, Search};
use crate::run::{self, catalog};
use crate::{Outcome, Result, Session, commands};

/// The rest of a longer one is in the file.
const LONGEST_DESCRIPTION: usize = 1024;
const DEFAULT_LIMIT: usize = 5;
const MOST_RESULTS: usize = 50;

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "capability_search",
        description: "Find the person's skills and tools for a task, best first. The query may be a few words or a whole task description. Read a result with capability_read; call its tools with capability_call. For a tool that comes without its schema, search for its name.",
        hint: Hint::ReadOnly,
        schema: schema::<Search>,
        call: |session, args| json(session, args, search),
    },
    BuiltIn {
        name: "capability_read",
        description: "Read a capability's instructions, or another of its files. Long files come in pages.",
        hint: Hint::ReadOnly,
        schema: schema::<ReadFile>,
        call: |session, args| read(session, commands::arguments(args)?),
    },
    BuiltIn {
        name: "capability_call",
        description: "Call any tool that capability_search returned, whether or not it is in your tool list.",
        hint: Hint::Unknown,
        schema: schema::<Call>,
        call: |session, args| {
            let call: Call = commands::arguments(args)?;
            let arguments = crate::store::structured("arguments", &call.arguments, r#"{"sides": 20}"#)?;
            Ok(session.call_tool(&call.tool, arguments.unwrap_or_default()))
        },
    },
];

#[derive(Deserialize, JsonSchema)]
struct Call {
    tool: String,
    #[schemars(with = "Option<Map<String, Value>>")]
    arguments: Option<Value>,
}

fn search(session: &Session, args: Search) -> Result<Vec<Value>> {
    let limit = Some(args.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_RESULTS));
    let found = library::ranked(session, Search { limit, ..args.clone() })?;
    let catalog = catalog::current(session)?;
    let describe = |found: library::Listed| {
        let entry = found.entry;
        let own = if entry.tools.is_empty() { Vec::new() } else { entry.parse(&session.deck)?.tools };
        let tools = catalog.offered(&entry, own).into_iter().map(|offered| {
            let name = offered.offered_as.unwrap_or(offered.tool.name);
            json!({ "name": name, "description": offered.tool.description, "inputSchema": offered.tool.schema })
        });
        let tools = paging::tools(tools.collect(), &args.query);
        let description = paging::shortened(&entry.description, LONGEST_DESCRIPTION);
        Ok(json!({ "name": entry.name, "kind": entry.spot.kind, "description": description, "tools": tools }))
    };
    found.into_iter().map(describe).collect()
}

fn read(session: &Session, args: ReadFile) -> Result<Outcome> {
    let found = crate::proposals::drafts::find(session, &args.name)?;
    catalog::require_serving(session, &found)?;
    if args.file.is_none() && args.offset.unwrap_or_default() == 0 {
        session.deck.activity.count_use(&found.entry.id);
    }
    let page = session.read_file(ReadFile { max_bytes: Some(PAGE_BYTES as u64 - 100), ..args })?;
    let more = page
        .next_offset
        .map(|offset| format!("\n\n[{} bytes in all. For the next page, pass offset {offset}.]", page.size));
    Ok(match page.text {
        Some(text) => run::success(text + &more.unwrap_or_default()),
        None => run::failure(format!("{} is not text; it has {} bytes.", page.file, page.size)),
    })
}
