//! Loads the plugin on its first call, and gives each call to `calls.lua`.

use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use mlua::{Function, HookTriggers, Lua, Table, VmState};
use serde_json::{Value, json};

use super::data::Origins;
use super::{SOURCE, Source, native};
use crate::inside::{self, Link};

const MEMORY_MIB: usize = 256;
const STACK_BYTES: usize = 16 << 20;
/// Processor time, so that a busy machine fails no plugin.
const DESCRIBE_TIME: Duration = Duration::from_secs(1);
const MODULES: [(&str, &str); 5] = [
    ("agent.images", include_str!("images.lua")),
    ("agent.workspace", include_str!("workspace.lua")),
    ("capdeck.calls", include_str!("calls.lua")),
    ("capdeck.helpers", include_str!("helpers.lua")),
    ("capdeck.shape", include_str!("shape.lua")),
];

pub fn main() -> io::Result<()> {
    let (calls, queue) = mpsc::channel::<(Link, Value)>();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut plugin = None;
        for (link, request) in queue {
            link.started();
            link.done(answer(&mut plugin, &link, &request).unwrap_or_else(|error| failure(&link, &error)));
        }
    })?;
    inside::serve(|link, request| calls.send((link, request)).map_err(|_| io::ErrorKind::BrokenPipe.into()))
}

struct Plugin {
    lua: Lua,
    serve: Function,
}

fn answer(slot: &mut Option<Plugin>, link: &Link, request: &Value) -> mlua::Result<Value> {
    let Plugin { lua, serve } = match slot {
        Some(plugin) => plugin,
        empty => empty.insert(load(link, request["what"] == "describe")?),
    };
    lua.set_app_data(link.clone());
    let mut origins = Origins::default();
    let answer = serve.call(origins.put_in(lua, request)?)?;
    origins.to_json(&answer)
}

fn load(link: &Link, only_to_describe: bool) -> mlua::Result<Plugin> {
    let source = link.request(SOURCE, Value::Null).map_err(mlua::Error::runtime)?;
    let Source { file, text } = serde_json::from_value(source).map_err(mlua::Error::runtime)?;
    let lua = Lua::new();
    lua.set_memory_limit(MEMORY_MIB << 20)?;
    lua.set_app_data(link.clone());
    lua.register_module("capdeck.native", native::module(&lua)?)?;
    lua.register_module("vendor.rxi.json", native::json(&lua)?)?;
    for (name, code) in MODULES {
        let compile = move |lua: &Lua, ()| lua.load(code).set_name(format!("={name}")).call::<Table>(());
        lua.preload_module(name, lua.create_function(compile)?)?;
    }
    let calls: Table = lua.globals().get::<Function>("require")?.call("capdeck.calls")?;
    if only_to_describe {
        limit_processor_time(&lua, link.clone())?;
    }
    // Lua skips a `#!` line only in files that it opens itself.
    let text = if text.starts_with('#') { format!("--{text}") } else { text };
    let chunk = lua.load(text).set_name(format!("={file}")).set_mode(mlua::chunk::ChunkMode::Text);
    let serve = calls.get::<Function>("start")?.call(chunk.into_function()?)?;
    Ok(Plugin { lua, serve })
}

/// Ends the process rather than throwing, which a `pcall` in the loop would catch.
fn limit_processor_time(lua: &Lua, link: Link) -> mlua::Result<()> {
    let clock: Function = lua.load("return os.clock").eval()?;
    let deadline = clock.call::<f64>(())? + DESCRIBE_TIME.as_secs_f64();
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(50_000), move |lua, _| {
        if clock.call::<f64>(())? > deadline {
            let cause = format!("it passed the time limit of {} s for loading", DESCRIBE_TIME.as_secs());
            let error = lua.traceback(Some(&cause), 0)?.to_string_lossy();
            link.done(json!({ "success": false, "output": "", "error": error }));
            std::process::exit(0);
        }
        Ok(VmState::Continue)
    })
}

fn failure(link: &Link, error: &mlua::Error) -> Value {
    json!({ "success": false, "output": "", "error": describe(link, error) })
}

fn describe(link: &Link, error: &mlua::Error) -> String {
    match error {
        mlua::Error::MemoryError(_) => {
            link.retire();
            format!("The plugin passed its memory limit of {MEMORY_MIB} MiB and was stopped.")
        }
        mlua::Error::CallbackError { cause, traceback } => {
            let cause = describe(link, cause);
            if cause.contains("stack traceback:") {
                cause
            } else {
                format!("{cause}\n{}", own_frames(traceback))
            }
        }
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => own_frames(message),
        other => other.to_string(),
    }
}

/// A traceback without the frames that only lead to the plugin's code.
fn own_frames(text: &str) -> String {
    let is_ours = |line: &&str| line.starts_with("\tcapdeck.") || line.starts_with("\t[C]: in ?");
    text.lines().filter(|line| !is_ours(line)).collect::<Vec<_>>().join("\n")
}
