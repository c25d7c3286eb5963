//! The `subagents` tool: several tasks at once, each in a conversation of its own.

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::agent::Agent;
use super::context::{self, Tools, name_of};
use super::{MAX_REQUESTS, milliseconds};
use crate::hooks::Stage;
use crate::tools::{self, Hint, Listing};
use crate::{Error, Outcome, Result, commands, run};

pub const NAME: &str = "subagents";
const MOST_TASKS: usize = 8;
const AT_ONCE: usize = 3;
const MAX_TURNS: u32 = 6;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(length(min = 1, max = MOST_TASKS))]
    tasks: Vec<Task>,
    /// For every task.
    instructions: Option<String>,
    /// 3 by default.
    max_concurrent: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Task {
    id: String,
    /// All that the subagent needs to know; it does not see this conversation.
    task: String,
    instructions: Option<String>,
    /// Another model of the same server.
    model: Option<String>,
    /// 6 by default.
    max_turns: Option<u32>,
    /// Narrows its tools to these.
    tools: Option<Vec<String>>,
}

#[derive(Default, Serialize)]
struct Done {
    id: String,
    ok: bool,
    text: String,
    error: Option<String>,
    turns: u32,
    attempts: u32,
    /// Unix milliseconds.
    started_at: i64,
    finished_at: i64,
    duration_ms: f64,
}

pub fn listing() -> Listing {
    Listing {
        name: NAME.into(),
        description:
            "Give independent tasks to subagents that work at once with your tools, and get their answers."
                .into(),
        schema: tools::schema::<Arguments>(),
        hint: Hint::Unknown,
    }
}

pub fn run(parent: &Agent, given: &Value) -> Result<Outcome> {
    let (args, started): (Arguments, _) = (commands::arguments(given.clone())?, Instant::now());
    let mut ids = HashSet::new();
    if parent.trace.is_of_task() {
        return Err(Error::denied("A subagent cannot start subagents."));
    } else if !(1..=MOST_TASKS).contains(&args.tasks.len()) {
        return Err(Error::invalid(format!("Give 1 to {MOST_TASKS} tasks, not {}.", args.tasks.len())));
    } else if let Some(task) = args.tasks.iter().find(|task| !ids.insert(&task.id)) {
        return Err(Error::invalid(format!("Two tasks have the id {}. Give each its own.", task.id)));
    }
    let (waiting, results) = (Mutex::new(args.tasks.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || waiting.lock().next();
    std::thread::scope(|scope| {
        for _ in 0..args.max_concurrent.unwrap_or(AT_ONCE).clamp(1, args.tasks.len()) {
            scope.spawn(|| {
                while let Some((position, task)) = next() {
                    let done = perform(parent, task, args.instructions.as_deref());
                    results.lock().push((position, done));
                }
            });
        }
    });
    parent.session.check_cancelled()?;
    let mut results = results.into_inner();
    results.sort_by_key(|(position, _)| *position);
    let results: Vec<Done> = results.into_iter().map(|(_, done)| done).collect();
    let ok = results.iter().all(|done| done.ok);
    let result = json!({
        "ok": ok,
        "duration_ms": milliseconds(started),
        "total_turns": results.iter().map(|done| done.turns).sum::<u32>(),
        "results": results,
    });
    let ctx =
        parent.hooks.run(Stage::AfterSubagents, json!({ "args": given, "ok": ok, "result": result }))?;
    Ok(run::success(ctx["result"].to_string()))
}

fn perform(parent: &Agent, task: &Task, shared: Option<&str>) -> Done {
    let (started, now) = (Instant::now(), || jiff::Timestamp::now().as_millisecond());
    let mut done = Done { id: task.id.clone(), started_at: now(), ..Done::default() };
    let error = converse(parent, task, shared, &mut done).err().map(|error| error.message);
    Done { ok: error.is_none(), error, finished_at: now(), duration_ms: milliseconds(started), ..done }
}

fn converse(parent: &Agent, task: &Task, shared: Option<&str>, done: &mut Done) -> Result<()> {
    let (session, trace) = (parent.session.as_subagent(), parent.trace.of_task(&task.id));
    session.check_cancelled()?;
    let skills = context::skills(&session, &trace, &task.task)?;
    let instructions: Vec<&str> = shared.into_iter().chain(task.instructions.as_deref()).collect();
    let system = context::system_prompt(&session, &skills, &instructions.join("\n\n"))?;

    let is_kept = |name: &str| {
        name != NAME && task.tools.as_ref().is_none_or(|kept| kept.iter().any(|one| one == name))
    };
    let offered = parent.tools.offered.iter().filter(|tool| is_kept(name_of(tool))).cloned().collect();
    let tools = Tools { offered, is_open: parent.tools.is_open && task.tools.is_none() };
    let max_turns = task.max_turns.unwrap_or(MAX_TURNS).clamp(1, MAX_REQUESTS);
    let mut agent = Agent::new(&session, parent.client, trace, tools, max_turns)?;
    agent.withheld = parent.withheld.clone();
    if let Some(model) = task.model.clone().filter(|model| !model.trim().is_empty()) {
        agent.model = model;
    }
    let result = agent.converse(system, &mut vec![json!({ "role": "user", "content": task.task })]);
    (done.text, done.turns, done.attempts) = (agent.text, agent.requests, agent.attempts);
    result
}
