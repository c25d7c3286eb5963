//! A JavaScript script's run: a fresh QuickJS, and a loop that hands it the results of its I/O.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use rquickjs::context::EvalOptions;
use rquickjs::{CatchResultExt, Context, Ctx, Function, Object, Runtime};
use serde_json::{Value, json};

use super::operation::Operation;
use super::relay::Relay;
use super::{Failure, MAX_OUTPUT_BYTES, Script, over_limit};
use crate::Outcome;
use crate::inside::Link;

const GLOBALS: &str = include_str!("globals.js");
const MEMORY_LIMIT: usize = 256 << 20;
pub const STACK_LIMIT: usize = 4 << 20;

/// An operation's number, and its result or error.
type Settled = (u32, Result<Value, String>);

pub fn run(script: &Script, link: &Link, relay: &Arc<Relay>) -> Result<Outcome, Failure> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY_LIMIT);
    runtime.set_max_stack_size(STACK_LIMIT);
    let output = Context::full(&runtime)?
        .with(|ctx| drive(&ctx, script, link, relay).catch(&ctx).map_err(|error| error.to_string())?)?;
    if output.len() > MAX_OUTPUT_BYTES {
        return Err(over_limit("The script's result"));
    }
    Ok(Outcome { success: true, output, ..Outcome::default() })
}

/// The script's result as JSON text, or what it threw.
fn drive(
    ctx: &Ctx,
    script: &Script,
    link: &Link,
    relay: &Arc<Relay>,
) -> rquickjs::Result<Result<String, String>> {
    let (settle, settled) = mpsc::channel();
    let about = json!({ "cap": script.cap, "siblings": script.siblings, "services": script.services });
    let install: Function = evaluate(ctx, "globals.js", GLOBALS.into())?;
    let run: Object =
        install.call((native(ctx, link, relay, settle)?, ctx.json_parse(about.to_string())?))?;

    // The blank lines make errors name the line of CAP.md.
    let source = format!("{}0,{}", "\n".repeat(script.line.saturating_sub(1)), script.body);
    let body: Function = evaluate(ctx, "CAP.md", source)?;
    run.get::<_, Function>("start")?.call::<_, ()>((body, ctx.json_parse(script.args.to_string())?))?;
    let (next_timer, deliver): (Function, Function) = (run.get("nextTimer")?, run.get("deliver")?);
    loop {
        let _reported_by_the_script = ctx.drain_jobs();
        // A write that the script forgot to await still happens.
        if run.get::<_, u32>("saving")? == 0 {
            if let Some(output) = run.get("output")? {
                return Ok(Ok(output));
            } else if let Some(error) = run.get("error")? {
                return Ok(Err(error));
            }
        }
        let wait =
            next_timer.call::<_, Option<f64>>(())?.map(|wait| Duration::from_millis(wait.ceil() as u64));
        if wait.is_none() && run.get::<_, u32>("running")? == 0 {
            return Ok(Err("The script waits for a promise that nothing will settle.".into()));
        }
        match settled.recv_timeout(wait.unwrap_or(Duration::MAX)) {
            Ok(message) => deliver.call::<_, ()>((ctx.json_parse(json!(message).to_string())?,))?,
            Err(_) => deliver.call::<_, ()>(())?,
        }
    }
}

fn evaluate<'js>(ctx: &Ctx<'js>, file: &str, source: String) -> rquickjs::Result<Function<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(file.into()));
    ctx.eval_with_options(source, options)
}

fn native<'js>(
    ctx: &Ctx<'js>,
    link: &Link,
    relay: &Arc<Relay>,
    settle: mpsc::Sender<Settled>,
) -> rquickjs::Result<Object<'js>> {
    let (logger, link, relay) = (link.clone(), link.clone(), relay.clone());
    let perform = move |operation: String| -> Result<Value, String> {
        let operation: Operation =
            serde_json::from_str(&operation).map_err(|error| format!("Bad argument: {error}"))?;
        operation.perform(&link, &relay).map_err(|error| error.to_string())
    };
    let perform_now = perform.clone();
    let start = move |number: u32, operation: String| {
        let (perform, done) = (perform.clone(), settle.clone());
        let work = move || {
            let result = perform(operation);
            // Lets go of the relay first: a call that ends while it is held retires the worker.
            drop(perform);
            done.send((number, result)).ok();
        };
        if let Err(error) = thread::Builder::new().stack_size(1 << 20).spawn(work) {
            settle.send((number, Err(error.to_string()))).ok();
        }
    };
    let native = Object::new(ctx.clone())?;
    native.set("start", Function::new(ctx.clone(), start)?)?;
    native.set(
        "now",
        Function::new(ctx.clone(), move |operation| json!(perform_now(operation)).to_string())?,
    )?;
    native.set("log", Function::new(ctx.clone(), move |line: String| logger.log(&line))?)?;
    Ok(native)
}
