//! The capsule commands as agents see them: Moss's sixteen tools, and history, restore and rename.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::*;
use crate::tools::{BuiltIn, Hint, json, schema};
use crate::{Error, Outcome, Result, Session, run};

macro_rules! tools {
    ($($name:ident($args:ty), $hint:ident, $description:literal;)*) => {
        pub(crate) const TOOLS: &[BuiltIn] = &[$(BuiltIn {
            name: stringify!($name),
            description: $description,
            hint: Hint::$hint,
            schema: schema::<$args>,
            call: |session, args| Ok(answer(session, stringify!($name), Hint::$hint, args, Session::$name)),
        }),*];
    };
}

tools! {
    capsule_store(StoreCapsule), Additive,
        "Save a distilled handoff note for a later session or another agent: at most 12,000 characters, under the \
         headings Objective, Current status, Decisions, Next actions, Key locations and Open questions.";
    capsule_fetch(FetchCapsule), ReadOnly,
        "Read a capsule. Every capsule tool takes either id alone, or name with an optional workspace.";
    capsule_fetch_many(FetchCapsules), ReadOnly,
        "Read up to 50 capsules. Those not found are listed in errors.";
    capsule_update(UpdateCapsule), Additive,
        "Change a capsule's text or labels. Omitted fields stay; \"\" clears run_id, phase or role, and [] tags.";
    capsule_append(AppendToCapsule), Additive,
        "Add to one section of a capsule, replacing a placeholder such as TBD. Safe while others write.";
    capsule_delete(DeleteCapsule), Destructive, "Move a capsule to the trash, freeing its name.";
    capsule_latest(FetchLatest), ReadOnly, "The capsule written last in one workspace (default: \"default\").";
    capsule_list(ListCapsules), ReadOnly, "Summaries of one workspace's capsules, newest first, without text.";
    capsule_inventory(InventoryCapsules), ReadOnly, "Summaries of capsules across workspaces, without text.";
    capsule_search(SearchCapsules), ReadOnly,
        "Search capsules' text, titles, names and tags. Gives summaries with snippets, best first.";
    capsule_compose(ComposeCapsules), Additive,
        "Join 1-50 capsules, or some of their sections, into one text, and optionally store it.";
    capsule_export(ExportCapsules), Additive, "Write capsules to a .jsonl file.";
    capsule_import(ImportCapsules), Additive,
        "Read a .jsonl export from the exports folder: all of it, or nothing and errors by line.";
    capsule_purge(PurgeCapsules), Destructive, "Erase deleted capsules and their history for good.";
    capsule_bulk_delete(CapsuleFilter), Destructive,
        "Move all capsules that match every filter to the trash. Needs at least one filter.";
    capsule_bulk_update(UpdateCapsules), Destructive,
        "Set phase, role or tags on all capsules that match every filter. Needs at least one filter.";
    capsule_history(ListRevisions), ReadOnly, "A capsule's revisions, newest first: who changed what, and when.";
    capsule_restore(RestoreCapsule), Additive, "Undelete a capsule, or roll it back to a revision.";
    capsule_rename(RenameCapsule), Additive, "Rename or move a capsule, keeping its id and history.";
}

/// These tools answer with a JSON object, which Moss's clients also expect as structured content.
pub fn is_tool(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

fn answer<A: DeserializeOwned + JsonSchema, T: Serialize>(
    session: &Session,
    name: &str,
    hint: Hint,
    args: Value,
    command: fn(&Session, A) -> Result<T>,
) -> Outcome {
    let outcome = CapsuleSettings::load(session).and_then(|settings| {
        if !settings.offers(name) {
            return Err(Error::denied(format!("{name} is in disabled_tools in the person's settings")));
        }
        if hint == Hint::Destructive {
            refuse_unknown(&args, &schema::<A>())?;
        }
        json(session, args, command)
    });
    outcome.unwrap_or_else(|error| run::failure(error_json(&error).to_string()))
}

/// A misspelt filter, if ignored, would widen what gets deleted.
fn refuse_unknown(args: &Value, schema: &Map<String, Value>) -> Result<()> {
    let keys =
        |object: &Value| object.as_object().into_iter().flat_map(Map::keys).cloned().collect::<Vec<_>>();
    let known = keys(&schema["properties"]);
    match keys(args).into_iter().find(|key| !known.contains(key)) {
        Some(key) => Err(Error::invalid(format!("unknown parameter {key:?}; use {}", known.join(", ")))),
        None => Ok(()),
    }
}
