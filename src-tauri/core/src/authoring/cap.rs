//! `save_cap`, in YesMem's two shapes.

use std::collections::BTreeMap;

use capdeck_formats::cap::edit::{self, ScriptEdit};
use capdeck_formats::cap::{self, Sandbox, ScriptKind, ScriptRuntime};
use capdeck_formats::{Problem, frontmatter};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::library::Kind;
use crate::library::roots::{self, Root};
use crate::proposals::Proposal;
use crate::proposals::drafts::{self, WorkingCopy};
use crate::store::structured;
use crate::tools::{BuiltIn, Hint, json, schema};
use crate::{Error, Result, Session, versions};

const FILE: &str = "CAP.md";
const SCHEMA: &str = r#"{"type": "object"}"#;

pub const TOOLS: &[BuiltIn] = &[BuiltIn {
    name: "save_cap",
    description: "Propose a new cap, or a change to one. Scripts merge by name; others stay. You can call its tools at once as a draft; the person decides whether it is kept.",
    hint: Hint::Additive,
    schema: schema::<SaveCap>,
    call: |session, args| json(session, args, save),
}];

#[derive(Deserialize, JsonSchema)]
struct SaveCap {
    /// Lower-case letters, digits and underscores
    name: String,
    description: Option<String>,
    /// JSON array of {name, body, kind?: tool|handler, runtime?: repl|bash, schema?, sandbox?, timeout?, allowed_hosts?}
    #[schemars(with = "Option<String>")]
    scripts: Option<Value>,
    /// Comma-separated
    #[schemars(with = "Option<String>")]
    tags: Option<Value>,
    /// A trusted project's path, for a cap that belongs to it
    project: Option<String>,
    tested: Option<bool>,
    test_date: Option<String>,
    auto_active: Option<bool>,
    /// JSON object of name to text
    #[schemars(with = "Option<String>")]
    actions: Option<Value>,
    /// Legacy: one JavaScript tool named as the cap, replacing all scripts
    handler_repl: Option<String>,
    /// Legacy: the same in bash
    handler_bash: Option<String>,
    /// Legacy: that tool's JSON Schema
    #[schemars(with = "Option<String>")]
    schema: Option<Value>,
    /// Why, for the person who reviews it
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Script {
    timeout: Option<u32>,
    allowed_hosts: Option<Value>,
    name: String,
    body: String,
    kind: Option<ScriptKind>,
    runtime: Option<ScriptRuntime>,
    schema: Option<Value>,
    sandbox: Option<Value>,
}

/// A list, given as one or with commas.
fn words(list: Value) -> Vec<String> {
    let text = list.as_str().unwrap_or_default().to_owned();
    let split = || text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect();
    structured("", &Some(list), "").ok().flatten().unwrap_or_else(split)
}

/// The scripts, and whether they replace all others.
fn scripts(args: &mut SaveCap) -> Result<(Vec<ScriptEdit>, bool)> {
    let mut edits = Vec::new();
    for script in
        structured::<Vec<Script>>("scripts", &args.scripts, r#"[{"name": "greet", "body": "() => 1"}]"#)?
            .unwrap_or_default()
    {
        let Script { name, body, kind, runtime, schema, sandbox, timeout, allowed_hosts } = script;
        let sandbox: Option<Sandbox> = structured(
            "sandbox",
            &sandbox.filter(|word| word != "").map(|word| word.to_string().into()),
            "strict",
        )?;
        edits.push(ScriptEdit {
            name,
            body,
            kind,
            runtime,
            schema: structured("schema", &schema, SCHEMA)?,
            sandbox,
            timeout,
            allowed_hosts: allowed_hosts.map(words),
        });
    }
    let is_legacy = edits.is_empty();
    if is_legacy {
        let bodies = [
            (args.handler_repl.take(), ScriptRuntime::Repl),
            (args.handler_bash.take(), ScriptRuntime::Bash),
        ];
        for (body, runtime) in bodies
            .into_iter()
            .filter_map(|(body, runtime)| Some((body.filter(|body| !body.is_empty())?, runtime)))
        {
            let (name, kind) = if edits.is_empty() {
                (args.name.clone(), ScriptKind::Tool)
            } else {
                (format!("{}_bash", args.name), ScriptKind::Handler)
            };
            let takes_any = (kind == ScriptKind::Tool && runtime == ScriptRuntime::Bash)
                .then(|| json!({ "type": "object" }));
            let schema = structured("schema", &args.schema.take(), SCHEMA)?.or(takes_any);
            edits.push(ScriptEdit {
                name,
                body,
                kind: Some(kind),
                runtime: Some(runtime),
                schema,
                ..ScriptEdit::default()
            });
        }
    }
    if let Some(lost) = edits.iter().find(|script| script.body.trim() == "PLACEHOLDER") {
        return Err(Error::invalid(format!(
            "The body of {} arrived as PLACEHOLDER: your client dropped it. Send one script at a time.",
            lost.name
        )));
    }
    let replaces_all = is_legacy && !edits.is_empty();
    Ok((edits, replaces_all))
}

fn root(session: &Session, project: Option<&str>) -> Result<Root> {
    let Some(project) = project.filter(|project| !project.is_empty()) else {
        return Ok(Root::library(Kind::Cap));
    };
    let is_it = |root: &Root| {
        root.kind == Kind::Cap && root.project.as_ref().is_some_and(|path| path.ends_with(project))
    };
    roots::visible(session)?.into_iter().find(is_it).ok_or_else(|| {
        let command = format!("capdeck project trust {}", crate::access::shell_word(project));
        Error::denied(format!(
            "{project} is not a trusted project that you work in. Leave `project` out, or: {}",
            crate::ask::advice(session, &command)
        ))
    })
}

fn save(session: &Session, mut args: SaveCap) -> Result<Value> {
    let refuse = |problem: Problem| Error::invalid(problem.in_file(FILE));
    if !cap::is_name(&args.name) {
        return Err(Error::invalid(format!(
            "\"{}\" is not a cap's name. Use {}.",
            args.name,
            cap::NAME_RULE
        )));
    }
    let (scripts, replaces_all) = scripts(&mut args)?;
    let root = root(session, args.project.as_deref())?;
    let mut copy = WorkingCopy::of(session, &root, &args.name)?;
    let description = args.description.filter(|description| !description.trim().is_empty());
    let is_new = copy.files.0.is_empty();
    let mut text = match &description {
        _ if !is_new => session.deck.records.read(|db| copy.files.text(db, FILE))?,
        Some(description) if !scripts.is_empty() => {
            edit::new(&args.name, description, root.project.is_some(), &scripts).map_err(refuse)?
        }
        _ => {
            return Err(Error::invalid(
                "A new cap needs a `description` and at least one entry in `scripts`.",
            ));
        }
    };
    if !is_new {
        text = edit::put_scripts(&text, &scripts, replaces_all).map_err(refuse)?;
    }
    let tags = args.tags.map(words);
    let fields = json!({ "description": description, "tags": tags, "tested": args.tested, "test_date": args.test_date, "auto_active": args.auto_active });
    for (key, value) in fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        text = frontmatter::set(&text, key, value).map_err(refuse)?;
    }
    for (name, action) in
        structured::<BTreeMap<String, String>>("actions", &args.actions, r#"{"setup": "…"}"#)?
            .unwrap_or_default()
    {
        text = edit::put_action(&text, &name, &action).map_err(refuse)?;
    }
    session.deck.records.write(|db| copy.files.set(db, FILE, Some(&text)))?;

    let (proposal, mut receipt) = copy.propose(session, args.reason)?;
    let mut saved = saved_cap(session, &proposal)?;
    saved["body_hashes"] = scripts
        .iter()
        .map(|script| (script.name.clone(), json!(versions::hash(script.body.as_bytes()))))
        .collect();
    receipt.as_object_mut().into_iter().flatten().for_each(|(key, value)| saved[key] = value.take());
    Ok(saved)
}

/// YesMem's result of saving.
pub(crate) fn saved_cap(session: &Session, proposal: &Proposal) -> Result<Value> {
    let found = drafts::find(session, &format!("{}:{}", proposal.kind, proposal.name)).ok();
    let version = found
        .map(|found| found.entry.parse(&session.deck))
        .transpose()?
        .and_then(|definition| definition.cap)
        .map(|cap| cap.version);
    let mut saved = json!({ "id": proposal.id, "name": proposal.name, "version": version });
    if let Some(previous) = version.filter(|version| *version > 1) {
        saved["superseded"] = json!(previous - 1);
    }
    Ok(saved)
}
