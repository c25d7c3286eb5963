//! What caps are and hold, for agents (`get_caps`) and for a cap's page.

use capdeck_formats::cap::{Sandbox, Script, ScriptKind, ScriptRuntime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::{Installed, tables};
use crate::commands::Named;
use crate::library::{self, Entry, Listed};
use crate::store::Store;
use crate::{Deck, Result, Session, markdown};

const DEFAULT_LIMIT: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(super) struct CapFilter {
    /// One whole tag, in any letter case.
    tag: Option<String>,
    /// Leaves out the caps of other projects. A path or a folder's name.
    project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetCaps {
    name: Option<String>,
    #[serde(flatten)]
    filter: CapFilter,
    /// 50 unless given.
    limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CapDetail {
    pub version: u64,
    pub tags: Vec<String>,
    pub tested: bool,
    pub auto_active: bool,
    pub project: Option<String>,
    pub scripts: Vec<ScriptDetail>,
    pub actions: Vec<ActionDetail>,
    pub needs_setup: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ScriptDetail {
    pub name: String,
    pub kind: ScriptKind,
    pub runtime: ScriptRuntime,
    pub body: String,
    pub sandbox: Option<Sandbox>,
    pub timeout_seconds: Option<u32>,
    pub allowed_hosts: Vec<String>,
    pub calls_model: bool,
    /// The line of CAP.md on which its body starts.
    pub line: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ActionDetail {
    pub name: String,
    /// Sanitised.
    pub html: String,
}

impl Installed {
    /// The `setup` action's text, until the cap's `config` table says that it is done.
    pub(super) fn pending_setup(&self, deck: &Deck) -> Option<&str> {
        let setup = self.cap().actions.get("setup")?;
        let store = Store::open_to_read(&deck.home, tables::location(deck, self));
        (!store.and_then(|store| store.is_set_up()).unwrap_or(false)).then_some(setup)
    }
}

/// An agent never activates an `auto_active` cap, so its tools' descriptions must mention the setup.
pub(crate) fn setup_note(deck: &Deck, entry: &Entry) -> String {
    let is_pending = Installed::of(deck, entry.clone()).is_ok_and(|cap| cap.pending_setup(deck).is_some());
    if is_pending {
        format!("\nNot set up yet: get_caps with the name {} gives the steps.", entry.name)
    } else {
        String::new()
    }
}

pub(super) fn matching(
    session: &Session,
    filter: &CapFilter,
    name: Option<&str>,
    limit: usize,
) -> Result<Vec<Installed>> {
    let tag = filter.tag.as_deref().map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty());
    let mut found = Vec::new();
    for listed in super::all(session)?.into_iter().filter(Listed::serves) {
        if found.len() == limit || name.is_some_and(|name| name != listed.entry.name) {
            continue;
        }
        let installed = Installed::of(&session.deck, listed.entry)?;
        let has_tag = |tag: &String| installed.cap().tags.iter().any(|own| own.to_lowercase() == *tag);
        if tag.as_ref().is_none_or(has_tag)
            && installed.is_usable_in(&session.deck, filter.project.as_deref())?
        {
            found.push(installed);
        }
    }
    Ok(found)
}

pub(super) fn get_caps(session: &Session, args: GetCaps) -> Result<Vec<Value>> {
    let name = args.name.as_deref().filter(|name| !name.is_empty());
    let limit = args.limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT);
    matching(session, &args.filter, name, limit)?.iter().map(|cap| record(&session.deck, cap)).collect()
}

fn record(deck: &Deck, installed: &Installed) -> Result<Value> {
    let (entry, cap, project) = (&installed.entry, installed.cap(), installed.project(deck)?);
    let script = |script: &Script| {
        let Script { name, kind, runtime, lang, body, sandbox, timeout_seconds, allowed_hosts, .. } = script;
        without_empty(json!({
            "name": name, "kind": kind, "runtime": runtime, "lang": lang, "body": body,
            // As text, which is how YesMem's clients read it and hand it back.
            "schema": script.schema.as_ref().map(Value::to_string),
            "sandbox": sandbox, "timeout": timeout_seconds, "allowed_hosts": allowed_hosts,
        }))
    };
    let meta = json!({
        "cap_name": entry.name,
        "cap_description": entry.description,
        "cap_scripts": cap.scripts.iter().map(script).collect::<Value>(),
        "cap_tags": cap.tags,
        "cap_requires": cap.requires,
        "cap_version": cap.version,
        "cap_tested": cap.tested,
        "cap_test_date": cap.test_date,
        "cap_auto_active": installed.is_auto_active(deck)?,
        "cap_actions": cap.actions,
    });
    Ok(without_empty(json!({
        "id": entry.draft.as_ref().map_or(entry.arrival, |draft| draft.proposal),
        "source": if project.is_some() { "project" } else { &entry.spot.root },
        "project": project.map(|path| path.to_string_lossy().into_owned()),
        "meta": without_empty(meta),
        "setup": installed.pending_setup(deck),
    })))
}

fn without_empty(mut object: Value) -> Value {
    let empty = [Value::Null, json!(""), json!([]), json!({})];
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !empty.contains(value)));
    object
}

pub(super) fn detail(session: &Session, args: Named) -> Result<CapDetail> {
    let deck = &session.deck;
    let installed = Installed::of(deck, library::find(session, &args.name)?.entry)?;
    let cap = installed.cap();
    let script = |script: &Script| {
        let Script {
            name,
            kind,
            runtime,
            body,
            sandbox,
            timeout_seconds,
            allowed_hosts,
            calls_model,
            line,
            ..
        } = script.clone();
        ScriptDetail { name, kind, runtime, body, sandbox, timeout_seconds, allowed_hosts, calls_model, line }
    };
    let action =
        |(name, text): (&String, &String)| ActionDetail { name: name.clone(), html: markdown::render(text) };
    Ok(CapDetail {
        version: cap.version,
        tags: cap.tags.clone(),
        tested: cap.tested,
        auto_active: installed.is_auto_active(deck)?,
        project: installed.project(deck)?.map(|path| path.to_string_lossy().into_owned()),
        scripts: cap.scripts.iter().map(script).collect(),
        actions: cap.actions.iter().map(action).collect(),
        needs_setup: installed.pending_setup(deck).is_some(),
    })
}
