//! How a cap's script joins the one path for a run.

use std::path::Path;
use std::time::Duration;

use capdeck_formats::cap::{SERVICES, Sandbox, Script, ScriptKind, ScriptRuntime};
use capdeck_runner::Runtime;
use capdeck_runner::cap::{self as worker, Language};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Installed;
use crate::run::host::CallHost;
use crate::run::launch::{Plan, Profile};
use crate::{Caller, Error, Outcome, Result, Session, run};

const MAX_EXECUTE_OUTPUT_BYTES: usize = 65_536;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ExecuteCap {
    name: String,
    /// The script; by default, the cap's first tool.
    r#fn: Option<String>,
    /// Its arguments: an object, or the same as JSON text.
    args: Option<Value>,
}

pub(crate) fn plan(host: &CallHost, script: &str, args: &Value) -> Result<Plan> {
    let installed = Installed::of(&host.session.deck, host.code.entry.clone())?;
    let script = installed.script(Some(script))?;
    // What a job starts runs as a handler does; the siblings that it calls are still tools.
    let (kind, sandbox) = match &host.session.caller {
        Caller::Job { sandbox, .. } if host.session.depth == 1 => {
            (ScriptKind::Handler, script.sandbox.or(*sandbox))
        }
        _ => (script.kind, script.sandbox),
    };
    if sandbox == Some(Sandbox::None) && installed.project(&host.session.deck)?.is_some() {
        return Err(Error::denied(format!(
            "A project's cap cannot have `sandbox: none`. Change it for {} to `standard` or `strict`.",
            script.name
        )));
    }
    host.cap.allowed_hosts.get_or_init(|| script.allowed_hosts.clone());
    let job = worker::Script {
        cap: installed.entry.name.clone(),
        language: if script.runtime == ScriptRuntime::Bash { Language::Bash } else { Language::JavaScript },
        body: script.body.clone(),
        line: script.line,
        args: args.clone(),
        schema: script.schema.clone().unwrap_or_default(),
        stop_on_error: kind == ScriptKind::Tool,
        siblings: installed.entry.tools.clone(),
        services: SERVICES.map(String::from).into(),
    };
    let profile = match sandbox {
        Some(Sandbox::None) => Profile::None,
        Some(Sandbox::Strict) => Profile::Strict,
        Some(Sandbox::Standard) | None => Profile::Standard,
    };
    Ok(Plan {
        runtime: Runtime::Cap,
        profile,
        args: serde_json::to_value(job)?,
        timeout: timeout(script, kind),
    })
}

fn timeout(script: &Script, kind: ScriptKind) -> Duration {
    let default = match (kind, script.calls_model) {
        (ScriptKind::Tool, false) => 30,
        (ScriptKind::Tool, true) => 120,
        (ScriptKind::Handler, false) => 20,
        (ScriptKind::Handler, true) => 600,
    };
    Duration::from_secs(script.timeout_seconds.unwrap_or(default).into())
}

/// Many caps write to fixed paths in /tmp, which only a sandbox with namespaces can give them.
pub(crate) fn temp_folder_hint(host: &CallHost, outcome: &Outcome) -> Option<Error> {
    let is_in_shared_folder = |word: &str| {
        Path::new(word)
            .parent()
            .is_some_and(|folder| folder == Path::new("/tmp") || folder == Path::new("/dev/shm"))
    };
    let is_refusal = |line: &str| {
        line.contains("Permission denied")
            && line.split([' ', ':', '\'', '`', '‘', '’']).any(is_in_shared_folder)
    };
    let was_refused =
        host.code.parsed.definition.cap.is_some() && outcome.error.as_ref()?.lines().any(is_refusal);
    (was_refused && !host.session.deck.runner.enforcement().private_tmp).then(|| {
        Error::denied(
            "On this system a confined script has no /tmp or /dev/shm of its own. Have it use $TMPDIR.",
        )
    })
}

impl Installed {
    pub(crate) fn script(&self, name: Option<&str>) -> Result<&Script> {
        let (cap, scripts) = (&self.entry.name, &self.cap().scripts);
        let name = name.filter(|name| !name.is_empty());
        let wanted =
            |script: &&Script| name.map_or(script.kind == ScriptKind::Tool, |name| script.name == name);
        scripts.iter().find(wanted).ok_or_else(|| {
            let names: Vec<&str> = scripts.iter().map(|script| script.name.as_str()).collect();
            let missing = name.map_or("A tool".into(), |name| format!("Script \"{name}\""));
            Error::not_found(format!(
                "{missing} was not found in cap \"{cap}\". It has: {}.",
                names.join(", ")
            ))
        })
    }

    pub(super) fn run(
        &self,
        session: &Session,
        script: Option<&str>,
        args: Option<Value>,
    ) -> Result<(&Script, Outcome)> {
        let script = self.script(script)?;
        let args: Option<Map<String, Value>> =
            crate::store::structured("args", &args, r#"{"name":"value"}"#)?;
        Ok((
            script,
            run::run_tool(session, self.entry.clone(), &script.name, &args.unwrap_or_default().into()),
        ))
    }
}

pub(super) fn execute_cap(session: &Session, args: ExecuteCap) -> Result<Value> {
    let installed = Installed::serving(session, &args.name)?;
    let (script, outcome) = installed.run(session, args.r#fn.as_deref(), args.args)?;
    let output = cut(outcome.output.trim());
    match outcome.error {
        Some(error) => Err(Error::new("RUN_FAILED", format!("{error}\n{output}").trim_end())),
        None => Ok(
            json!({ "output": output, "cap_name": installed.entry.name, "fn": script.name, "runtime": script.runtime }),
        ),
    }
}

fn cut(output: &str) -> String {
    if output.len() <= MAX_EXECUTE_OUTPUT_BYTES {
        return output.into();
    }
    let kept = &output[..output.floor_char_boundary(MAX_EXECUTE_OUTPUT_BYTES)];
    format!("{kept}\n[truncated: {} bytes in all; capability_call returns it whole]", output.len())
}
