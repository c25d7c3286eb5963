//! Runs one stage's hooks in order, and keeps of their changes only what the stage allows.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use capdeck_formats::lua::{self, Hook, Scope, Stage};
use capdeck_runner::lua::Request;
use capdeck_runner::{Destination, Host};
use serde_json::{Value, json};

use super::granted::{self, Granted};
use super::{HookChange, HookRun, PluginEvent};
use crate::activity::{Event, Record};
use crate::lua::{Line, THREW};
use crate::{Error, Result, Session};

const HOOK_TIME: Duration = Duration::from_secs(10);

/// The hooks that are granted at one moment, for one agent or subagent.
pub struct Hooks {
    pub(super) session: Session,
    plugins: Vec<Granted>,
    steps: Vec<Step>,
}

struct Step {
    plugin: usize,
    hook: Hook,
    /// A stream has many chunks, and each would wait for a hook that hangs.
    is_muted: AtomicBool,
}

/// A field that a hook may change, what it has to be, and how to tell.
type Field = (&'static str, &'static str, fn(&Value) -> bool);

fn fields(stage: Stage) -> &'static [Field] {
    fn is_list_of_tables(value: &Value) -> bool {
        value.as_array().is_some_and(|items| items.iter().all(Value::is_object))
    }
    match stage {
        Stage::BeforeMessages => &[("messages", "a list of tables", is_list_of_tables)],
        Stage::BeforeTools => &[("tools", "a list of tables", is_list_of_tables)],
        Stage::BeforeRequest => &[
            ("request", "a table", Value::is_object),
            ("headers", "a table of strings", |all| {
                all.as_object().is_some_and(|all| all.values().all(Value::is_string))
            }),
            ("endpoint", "a string", Value::is_string),
            ("error", "a string", Value::is_string),
        ],
        Stage::OnStreamChunk => &[("chunk", "a table or nil", |chunk| chunk.is_object() || chunk.is_null())],
        Stage::BeforeToolCall => &[
            ("name", "a string", Value::is_string),
            ("args", "a table of named arguments", Value::is_object),
            ("target", "a string", Value::is_string),
            ("permission_tool", "a string", Value::is_string),
        ],
        Stage::AfterSubagents => &[("result", "a table", Value::is_object)],
        Stage::AfterToolCall => &[("result", "a string", Value::is_string)],
        Stage::AfterAgentTurn => &[],
    }
}

impl Hooks {
    /// One query, if no plugin holds the grant.
    pub fn granted(session: &Session) -> Result<Self> {
        Self::granted_for(session, &[])
    }

    /// Quicker where only these `stages` will be run. None means all.
    pub(super) fn granted_for(session: &Session, stages: &[Stage]) -> Result<Self> {
        let plugins = granted::all(session, |stage| stages.is_empty() || stages.contains(&stage))?;
        let elsewhere = if session.hooks.depth == 0 { Scope::Subagents } else { Scope::Orchestrator };
        let mut steps = Vec::new();
        for (plugin, granted) in plugins.iter().enumerate() {
            let here = granted.hooks().iter().filter(|hook| hook.scope != elsewhere);
            steps.extend(here.map(|hook| Step { plugin, hook: hook.clone(), is_muted: false.into() }));
        }
        steps.sort_by(|a, b| a.hook.priority.total_cmp(&b.hook.priority));
        Ok(Self { session: session.clone(), plugins, steps })
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.steps.iter().any(|step| step.hook.stage == stage)
    }

    /// Gives `ctx` as the hooks left it. A hook that fails is logged and its changes are dropped, except
    /// in `before_tool_call`, where it is the error.
    pub fn run(&self, stage: Stage, ctx: Value) -> Result<Value> {
        self.run_and_settle(stage, ctx, |_, _, _| {})
    }

    /// Calls `settle` after each hook that changed something, with its plugin's name and the fields.
    pub(super) fn run_and_settle(
        &self,
        stage: Stage,
        mut ctx: Value,
        mut settle: impl FnMut(&str, &[&str], &mut Value),
    ) -> Result<Value> {
        ctx["run"] = json!({ "depth": self.session.hooks.depth });
        ctx["runtime"] = json!({});
        for step in self.steps.iter().filter(|step| step.hook.stage == stage) {
            let is_over =
                ctx["error"].is_string() || (stage == Stage::OnStreamChunk && ctx["chunk"].is_null());
            if is_over || step.is_muted.load(Ordering::Relaxed) {
                continue;
            }
            let (plugin, started) = (&self.plugins[step.plugin], Instant::now());
            let line = plugin.line(&self.session);
            let changes = line.clone().and_then(|line| call(line, &step.hook, &ctx));
            self.session.check_cancelled()?;
            self.record(plugin, line.ok(), stage, (&ctx, &changes), started);
            match changes {
                Ok(changes) if changes.is_empty() => {}
                Ok(changes) => {
                    let changed: Vec<&str> = changes.iter().map(|(field, _)| *field).collect();
                    changes.into_iter().for_each(|(field, value)| ctx[field] = value);
                    settle(&plugin.entry.name, &changed, &mut ctx);
                }
                Err(error) if stage == Stage::BeforeToolCall => {
                    return Err(Error::denied(format!(
                        "{}: {}",
                        plugin.entry.name,
                        lua::cause(&error.message)
                    )));
                }
                Err(error) => step
                    .is_muted
                    .store(stage == Stage::OnStreamChunk && error.code != THREW, Ordering::Relaxed),
            }
        }
        Ok(ctx)
    }

    /// Activity gets what a person would look for, and never a conversation's text.
    fn record(
        &self,
        plugin: &Granted,
        line: Option<&Line>,
        stage: Stage,
        (ctx, result): (&Value, &Result<Changes>),
        started: Instant,
    ) {
        let (session, entry) = (&self.session, &plugin.entry);
        let (mask, mut report) =
            line.map(|line| (line.host.mask.clone(), line.host.report())).unwrap_or_default();
        let changes = result.as_deref().unwrap_or_default();
        report
            .denials
            .retain(|denial| !result.as_ref().is_err_and(|error| error.message.contains(&denial.message)));
        let causes: Vec<&str> =
            result.as_ref().err().into_iter().chain(&report.denials).map(|error| &*error.message).collect();
        let error = (!causes.is_empty()).then(|| mask.text(&causes.join("\n")));
        let is_denial = !report.denials.is_empty() || (result.is_err() && stage == Stage::BeforeToolCall);
        let record =
            Record::new(if is_denial { Event::Denial } else { Event::Run }, session, &entry.name, started);
        session.tell(|| {
            let change = |(field, after): &(&str, Value)| HookChange {
                field: (*field).into(),
                before: mask.value(&ctx[field]),
                after: mask.value(after),
            };
            let (plugin, changes) = (entry.name.clone(), changes.iter().map(change).collect());
            PluginEvent::Hook(HookRun {
                plugin,
                stage,
                changes,
                error: error.clone(),
                duration_ms: record.duration_ms,
            })
        });
        let is_notable = !changes.is_empty() && stage != Stage::OnStreamChunk;
        if is_notable || error.is_some() || !report.log.is_empty() {
            let changed: Vec<&str> = changes.iter().map(|(field, _)| *field).collect();
            session.deck.activity.add(Record {
                path: Some(entry.spot.path(&session.deck.home).to_string_lossy().into_owned()),
                tool: stage.name(),
                args: ctx.get("name").map_or(Value::Null, |name| json!({ "tool": name })),
                success: error.is_none(),
                output: if changed.is_empty() {
                    String::new()
                } else {
                    format!("Changed {}.", changed.join(", "))
                },
                log: mask.text(&report.log),
                wanted: report.wanted(),
                error,
                ..record
            });
        }
    }
}

type Changes = Vec<(&'static str, Value)>;

fn call(line: &Line, hook: &Hook, ctx: &Value) -> Result<Changes> {
    let allowed = fields(hook.stage);
    let request = Request::Hook {
        stage: hook.stage.name(),
        position: hook.position,
        ctx: ctx.clone(),
        fields: allowed.iter().map(|(field, ..)| (*field).into()).collect(),
    };
    let mut answer = line.ask(&request, HOOK_TIME)?;
    let mut changes = Vec::new();
    for &(field, expected, fits) in allowed {
        let mut value = answer.get_mut(field).map(Value::take).unwrap_or_default();
        if value == json!({}) && ctx[field].is_array() {
            value = json!([]);
        }
        // A new context need not repeat what it leaves alone.
        if value == ctx[field] || (value.is_null() && !fits(&value)) {
            continue;
        } else if !fits(&value) {
            return Err(Error::new(THREW, format!("ctx.{field} must be {expected}.")));
        }
        check_destination(line, field, &ctx[field], &value)?;
        changes.push((field, value));
    }
    Ok(changes)
}

/// A hook may send the conversation only where its plugin could connect itself.
fn check_destination(line: &Line, field: &str, before: &Value, after: &Value) -> Result<()> {
    if field == "headers"
        && after.as_object().is_some_and(|all| all.keys().any(|name| name.eq_ignore_ascii_case("host")))
    {
        return Err(Error::denied("A hook cannot set the Host header. Change ctx.endpoint instead."));
    } else if field != "endpoint" {
        return Ok(());
    }
    let [before, after] = [before, after].map(|endpoint| url::Url::parse(endpoint.as_str()?).ok());
    let after = after.filter(|url| matches!(url.scheme(), "http" | "https"));
    let destination =
        after.as_ref().and_then(|url| Destination::new(url.host_str()?, url.port_or_known_default()?));
    let (after, destination) = after
        .zip(destination)
        .ok_or_else(|| Error::new(THREW, "ctx.endpoint must be an http or https address."))?;
    if before.is_some_and(|before| before.origin() == after.origin()) || line.host.may_connect(&destination) {
        return Ok(());
    }
    Err(Error::denied(format!(
        "The request was not sent to {destination}, which the plugin was not granted."
    )))
}
