//! The checks on a cap that need more than its text: bash's own parser, and SQLite's.

use std::io::{Seek, Write};
use std::process::Command;

use capdeck_formats::cap::{Script, ScriptRuntime};
use capdeck_formats::{Definition, Problem};

use crate::store;

/// Runs none of the cap's code. It starts a process per bash script, so listing never calls it.
pub fn check(definition: &Definition) -> Result<(), Problem> {
    let Some(cap) = &definition.cap else { return Ok(()) };
    cap.scripts.iter().filter(|script| script.runtime == ScriptRuntime::Bash).try_for_each(parse_bash)?;
    if cap.database.is_empty() { Ok(()) } else { store::check_statements(&definition.name, &cap.database) }
}

fn parse_bash(script: &Script) -> Result<(), Problem> {
    let parse = || {
        let mut source = tempfile::tempfile()?;
        writeln!(source, "{}", script.body)?;
        source.rewind()?;
        // A script may turn extglob on itself, which -n would not notice.
        let mut bash = Command::new(which::which("bash").map_err(std::io::Error::other)?);
        bash.args(["--norc", "-n", "-O", "extglob"]).env_clear().stdin(source).output()
    };
    let name = &script.name;
    let output = parse().map_err(|error| {
        Problem::new(
            format!("script `{name}` cannot be checked: bash did not start: {error}"),
            "Install bash.",
        )
    })?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let mut located =
        messages.lines().filter_map(|message| message.split_once(": line ")?.1.split_once(": "));
    // For a malformed `[[ … ]]`, bash reports the error and still exits with 0.
    let error = located.find(|(_, cause)| !cause.starts_with("warning"));
    if output.status.success() && error.is_none() {
        return Ok(());
    }
    let (line, cause) = error.unwrap_or(("1", messages.trim()));
    let line = line.parse().unwrap_or(1).clamp(1, script.body.lines().count().max(1));
    Err(Problem::new(format!("script `{name}` does not parse: {cause}"), "Correct the bash on that line.")
        .at(script.line + line - 1))
}
