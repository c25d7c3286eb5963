//! The stages around tools: the list, and each call and its result.

use serde_json::{Value, json};

use super::{Hooks, Stage};
use crate::library::Entry;
use crate::lua::permission::{Demand, foresee};
use crate::run::{self, catalog};
use crate::tools::{Hint, Listing, MOST_LISTED, portable};
use crate::{Error, Outcome, Result, Session};

/// A call as the hooks left it.
pub(super) struct Judged {
    pub ctx: Value,
    demand: Demand,
    /// The plugins that changed its name or arguments.
    pub changed_by: Vec<String>,
}

/// Runs a tool that is no capability's between `before_tool_call` and `after_tool_call`.
pub fn around_tool(
    session: &Session,
    name: &str,
    args: &Value,
    run: impl FnOnce(&Session, &Value) -> Outcome,
) -> Outcome {
    around(session, None, name, args, run)
}

pub(crate) fn around(
    session: &Session,
    entry: Option<&Entry>,
    name: &str,
    args: &Value,
    run: impl FnOnce(&Session, &Value) -> Outcome,
) -> Outcome {
    let mut inner = session.clone();
    // What a tool calls in turn is its own business.
    if session.depth > 0 || std::mem::take(&mut inner.hooks.redirected) {
        return run(&inner, args);
    }
    inner.hooks.demand = Demand::default();
    let hooks = match Hooks::granted_for(session, &[Stage::BeforeToolCall, Stage::AfterToolCall]) {
        Ok(hooks) if hooks.has(Stage::BeforeToolCall) || hooks.has(Stage::AfterToolCall) => hooks,
        Ok(_) => return run(&inner, args),
        Err(error) => {
            return run::failure(format!("{name} was not run, since the hooks could not be read. {error}"));
        }
    };
    let ctx = call_context(session, entry, name, args);
    let (outcome, ctx) = match hooks.before_call(entry, ctx.clone()) {
        Err(error) if error.code == Error::CANCELLED => return run::failure(error.message),
        Err(error) => (run::failure(format!("Blocked by a hook of {error}")), ctx),
        Ok(Judged { ctx, demand, .. }) => {
            inner.hooks.demand = demand;
            let renamed = ctx["name"].as_str().filter(|new| *new != name);
            inner.hooks.redirected = renamed.is_some();
            match renamed {
                Some(name) => {
                    (inner.call_tool(name, ctx["args"].as_object().cloned().unwrap_or_default()), ctx)
                }
                None => (run(&inner, &ctx["args"]), ctx),
            }
        }
    };
    if !hooks.has(Stage::AfterToolCall) {
        return outcome;
    }
    match hooks.after_call(ctx, outcome.text(), outcome.success) {
        Ok(None) => outcome,
        Ok(Some(output)) if outcome.success => Outcome { output, ..outcome },
        Ok(Some(error)) => Outcome { output: String::new(), error: Some(error), ..outcome },
        Err(error) => run::failure(error.message),
    }
}

pub(super) fn call_context(session: &Session, entry: Option<&Entry>, name: &str, args: &Value) -> Value {
    let (permission, target) = foresee(session, entry, None, (name, args));
    let id = session.hooks.tool_call_id.clone().unwrap_or_else(|| format!("call_{}", ulid::Ulid::generate()));
    let raw = args.to_string();
    json!({
        "name": name,
        "args": args,
        "target": target,
        "permission_tool": permission,
        "raw_arguments": raw,
        "tool_call": { "id": id, "name": name, "arguments": raw },
    })
}

impl Hooks {
    pub(super) fn before_call(&self, entry: Option<&Entry>, ctx: Value) -> Result<Judged> {
        let (mut entry, mut demand, mut changed_by) = (entry.cloned(), Demand::default(), Vec::new());
        let ctx = self.run_and_settle(Stage::BeforeToolCall, ctx, |plugin, changed, ctx| {
            let text =
                |field: &str| ctx[field].as_str().map(String::from).filter(|_| changed.contains(&field));
            if let Some(name) = text("name") {
                entry = catalog::resolve(&self.session, &name, None).ok().map(|(entry, _)| entry);
                demand = Demand::default();
            }
            let is_another_call = changed.contains(&"name") || changed.contains(&"args");
            demand.permission = text("permission_tool").or(demand.permission.take());
            demand.target = text("target").or(demand.target.take().filter(|_| !is_another_call));
            let call = (ctx["name"].as_str().unwrap_or_default(), &ctx["args"]);
            let (permission, target) =
                foresee(&self.session, entry.as_ref(), demand.permission.as_deref(), call);
            ctx["permission_tool"] = permission.into();
            ctx["target"] = demand.target.clone().unwrap_or(target).into();
            if is_another_call && !changed_by.iter().any(|known| known == plugin) {
                changed_by.push(plugin.to_owned());
            }
        })?;
        Ok(Judged { ctx, demand, changed_by })
    }

    /// The result, if a hook changed it.
    pub(super) fn after_call(&self, mut ctx: Value, result: String, ok: bool) -> Result<Option<String>> {
        (ctx["result"], ctx["ok"]) = (result.as_str().into(), ok.into());
        let ctx = self.run(Stage::AfterToolCall, ctx)?;
        Ok(ctx["result"].as_str().filter(|new| *new != result).map(String::from))
    }
}

/// The fields of a stage that an outside agent drives, whose model Capdeck does not know.
pub(super) fn outside_context(session: &Session) -> Value {
    let provider = json!({ "model": "", "endpoint": "" });
    json!({ "provider": provider, "provider_name": session.caller.label(), "messages": [], "tools": [] })
}

impl Session {
    pub fn list_tools_after_hooks(&self) -> Result<Vec<Listing>> {
        let listed = self.list_tools()?;
        let hooks = Hooks::granted_for(self, &[Stage::BeforeTools])
            .inspect_err(|error| tracing::warn!("hooks could not be read: {error}"));
        let Some(hooks) = hooks.ok().filter(|hooks| hooks.has(Stage::BeforeTools)) else { return Ok(listed) };
        let mut ctx = outside_context(self);
        ctx["tools"] = listed.iter().map(Listing::as_function).collect();
        let ctx = hooks.run(Stage::BeforeTools, ctx)?;
        let mut seen = std::collections::HashSet::new();
        let listing = |tool: &Value| {
            let tool = &tool["function"];
            let name = tool["name"]
                .as_str()
                .filter(|name| catalog::is_usable(name) && seen.insert(name.to_string()))?;
            let known = listed.iter().find(|known| known.name == name);
            let schema = tool["parameters"]
                .as_object()
                .filter(|schema| known.is_some_and(|known| known.schema == **schema));
            let schema = schema.cloned().unwrap_or_else(|| portable::schema(&tool["parameters"]));
            Some(Listing {
                name: name.into(),
                description: tool["description"].as_str().unwrap_or_default().into(),
                hint: known.map_or(Hint::Unknown, |known| known.hint),
                schema,
            })
        };
        Ok(ctx["tools"].as_array().into_iter().flatten().filter_map(listing).take(MOST_LISTED).collect())
    }
}
