//! One `### name` under `## Scripts`: its `key: value` lines and its code block.

use std::net::IpAddr;

use serde_json::Value;

use super::javascript::{self, Facts};
use super::outline::{self, Fence, Line, Role, Section};
use super::{NAME_RULE, Sandbox, Script, ScriptKind, ScriptRuntime, is_name};
use crate::Problem;

pub const KEYS: [&str; 6] = ["kind", "runtime", "schema", "sandbox", "timeout", "allowed_hosts"];

pub struct Parsed {
    pub script: Script,
    /// What the author wrote about it, outside the code.
    pub prose: String,
    pub facts: Facts,
}

struct Setting<'t> {
    key: &'t str,
    value: &'t str,
    line: usize,
}

pub fn parse(section: &Section, project_scope: bool, warnings: &mut Vec<String>) -> Result<Parsed, Problem> {
    let name = section.title;
    if !is_name(name) {
        return Err(Problem::new(
            format!("`{name}` is not a valid script name"),
            format!("Use {NAME_RULE}."),
        )
        .at(section.line));
    }
    let (settings, rest) = settings(section.lines)?;
    let get = |key: &str| settings.iter().find(|setting| setting.key == key);
    let prose: Vec<&Line> = rest.iter().filter(|line| line.role == Role::Text).collect();
    for stray in prose.iter().filter_map(|line| setting(line)).filter(|stray| KEYS.contains(&stray.key)) {
        let Setting { key, line, .. } = stray;
        warnings.push(format!("Line {line}: `{key}:` is not read here; move it directly under `### {name}`"));
    }

    let kinds = [("tool", ScriptKind::Tool), ("handler", ScriptKind::Handler)];
    let kind = get("kind").map(|kind| kind.one_of(&kinds)).transpose()?.unwrap_or(ScriptKind::Tool);
    let sandbox = get("sandbox").map(|sandbox| sandbox.sandbox(project_scope)).transpose()?;
    let timeout_seconds = get("timeout").map(Setting::seconds).transpose()?;
    let allowed_hosts = get("allowed_hosts").map(Setting::hosts).transpose()?.unwrap_or_default();
    let declared_schema = get("schema").map(|schema| schema.schema(kind)).transpose()?;
    let fence = only_fence(section)?;
    let runtime = runtime(get("runtime"), &fence)?;
    if fence.body.trim().is_empty() {
        let cause = format!("the code block of script `{name}` is empty");
        return Err(Problem::new(cause, "Write the script between the fences.").at(fence.line));
    }

    let line = fence.line + 1;
    let mut facts = match runtime {
        ScriptRuntime::Repl => javascript::analyze(name, &fence.body, line)?,
        ScriptRuntime::Bash => Facts::of_bash(&fence.body, line),
    };
    let schema = declared_schema.or(facts.schema.take()).filter(|_| kind == ScriptKind::Tool);
    if kind == ScriptKind::Tool && schema.is_none() {
        let fix =
            r#"Add a `schema:` line under its heading; `schema: {"type":"object"}` takes no arguments."#;
        return Err(Problem::new(format!("the bash tool `{name}` has no schema"), fix).at(section.line));
    }
    let script = Script {
        name: name.to_owned(),
        kind,
        runtime,
        lang: fence.tag,
        body: fence.body,
        schema,
        sandbox,
        timeout_seconds,
        allowed_hosts,
        calls_model: facts.calls_model,
        line,
        span: section.span.clone(),
        body_span: fence.body_span,
    };
    let prose = prose.iter().map(|line| line.text).collect::<Vec<_>>().join("\n").trim().to_owned();
    Ok(Parsed { script, prose, facts })
}

/// The settings at the top of `lines`, and the lines after them.
fn settings<'t>(lines: &'t [Line<'t>]) -> Result<(Vec<Setting<'t>>, &'t [Line<'t>]), Problem> {
    // Markdown formatters put a blank line under each heading, which must not turn `sandbox: strict` off.
    let blank = lines.iter().take_while(|line| line.text.trim().is_empty()).count();
    let opens_with_key = lines.get(blank).and_then(setting).is_some_and(|first| KEYS.contains(&first.key));
    let lines = if opens_with_key { &lines[blank..] } else { lines };
    let mut found: Vec<Setting> = Vec::new();
    for next in lines.iter().map_while(setting) {
        if !KEYS.contains(&next.key) {
            let fix = format!("Use one of {}, or put a blank line before prose.", KEYS.join(", "));
            return Err(Problem::new(format!("`{}` is not a script key", next.key), fix).at(next.line));
        }
        if next.value.is_empty() && next.key != "allowed_hosts" {
            let fix = "Put the value on the same line; a schema is single-line JSON.";
            return Err(next.problem(format!("`{}` has no value on its line", next.key), fix));
        }
        if found.iter().any(|earlier| earlier.key == next.key) {
            return Err(
                Problem::new(format!("`{}` is set twice", next.key), "Keep one of them.").at(next.line)
            );
        }
        found.push(next);
    }
    let rest = &lines[found.len()..];
    Ok((found, rest))
}

fn setting<'t>(line: &Line<'t>) -> Option<Setting<'t>> {
    let (key, value) = line.text.split_once(':').filter(|_| line.role == Role::Text)?;
    let key = key.trim();
    let looks_like_key = is_name(&key.replace('-', "_")) && !value.starts_with("//");
    let is_key = looks_like_key || KEYS.iter().any(|known| known.eq_ignore_ascii_case(key));
    is_key.then(|| Setting { key, value: value.trim(), line: line.number })
}

fn only_fence(section: &Section) -> Result<Fence, Problem> {
    let name = section.title;
    let mut fences = outline::fences(section.lines)?.into_iter();
    match (fences.next(), fences.next()) {
        (Some(fence), None) => Ok(fence),
        (None, _) => {
            let fix = "Add one ```javascript or ```bash code fence under its heading.";
            Err(Problem::new(format!("script `{name}` has no code block"), fix).at(section.line))
        }
        (_, Some(second)) => {
            let fix = "Keep exactly one code fence per script; examples belong under `## Purpose`.";
            Err(Problem::new(format!("script `{name}` has a second code block"), fix).at(second.line))
        }
    }
}

fn runtime(declared: Option<&Setting>, fence: &Fence) -> Result<ScriptRuntime, Problem> {
    let tag = &fence.tag;
    let implied = match tag.as_str() {
        "javascript" | "js" => Some(ScriptRuntime::Repl),
        "bash" | "sh" | "shell" => Some(ScriptRuntime::Bash),
        _ => None,
    };
    let Some(declared) = declared else {
        let fix = "Tag it `javascript` or `bash`, or add `runtime: repl` or `runtime: bash`.";
        let cause = format!("the code fence's tag `{tag}` names no runtime");
        return implied.ok_or_else(|| Problem::new(cause, fix).at(fence.line));
    };
    let runtime = declared.one_of(&[("repl", ScriptRuntime::Repl), ("bash", ScriptRuntime::Bash)])?;
    if implied.is_some_and(|implied| implied != runtime) {
        let cause = format!("`runtime: {}` contradicts the code fence's tag `{tag}`", declared.value);
        return Err(declared.problem(cause, "Remove the `runtime:` line, or correct the tag."));
    }
    Ok(runtime)
}

impl Setting<'_> {
    fn problem(&self, cause: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::new(cause, fix).at(self.line)
    }

    fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        choices.iter().find(|(word, _)| *word == self.value).map(|(_, choice)| *choice).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            let cause = format!("`{}` is not a value of `{}`", self.value, self.key);
            self.problem(cause, format!("Use one of {}.", words.join(", ")))
        })
    }

    fn sandbox(&self, project_scope: bool) -> Result<Sandbox, Problem> {
        let choices = [("none", Sandbox::None), ("standard", Sandbox::Standard), ("strict", Sandbox::Strict)];
        match self.one_of(&choices)? {
            Sandbox::None if project_scope => Err(self.problem(
                "a cap with `scope: project` cannot have `sandbox: none`",
                "Use `standard` or `strict`, or remove the line.",
            )),
            sandbox => Ok(sandbox),
        }
    }

    fn seconds(&self) -> Result<u32, Problem> {
        self.value.parse().ok().filter(|seconds| *seconds > 0).ok_or_else(|| {
            let cause = format!("`{}` is not a timeout", self.value);
            self.problem(cause, "Give whole seconds above 0, as in `timeout: 60`.")
        })
    }

    fn hosts(&self) -> Result<Vec<String>, Problem> {
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|sign| sign.is_alphanumeric() || matches!(sign, '-' | '_'))
        };
        let hosts = self.value.split(',').map(str::trim).filter(|host| !host.is_empty());
        hosts
            .map(|host| {
                if host.parse::<IpAddr>().is_ok() || host.split('.').all(is_label) {
                    return Ok(host.to_lowercase());
                }
                Err(self.problem(
                    format!("`{host}` in `allowed_hosts` is not a bare host"),
                    "List names or addresses between commas, without a scheme, port or path.",
                ))
            })
            .collect()
    }

    fn schema(&self, kind: ScriptKind) -> Result<Value, Problem> {
        if kind == ScriptKind::Handler {
            return Err(
                self.problem("a handler cannot have a schema", "Remove the line, or use `kind: tool`.")
            );
        }
        let fix = r#"Write it on one line, as in `schema: {"type":"object","properties":{"url":{}}}`."#;
        let mut schema: Value = serde_json::from_str(self.value)
            .map_err(|error| self.problem(format!("the schema is not single-line JSON: {error}"), fix))?;
        let declared_type =
            schema.as_object_mut().map(|keys| &*keys.entry("type").or_insert("object".into()));
        if declared_type.is_none_or(|declared| declared != "object") {
            return Err(self.problem("the schema does not describe an object of arguments", fix));
        }
        Ok(schema)
    }
}
