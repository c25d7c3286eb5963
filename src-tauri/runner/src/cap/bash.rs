//! A bash script's run. Arguments arrive as variables and on stdin, and are never part of its source.

use std::io::Write;

use super::relay::Relay;
use super::{Failure, Script};
use crate::Outcome;
use crate::inside::{Link, Shell};

/// Past this, values stay shell variables: the system limits the environment, for every later command too.
const MAX_EXPORTED_BYTES: usize = 24_000;
const MAX_ERROR_LINES: usize = 40;

/// Variables that steer bash, the loader or Capdeck. An argument reaches them only as `$ARGS_<name>`.
const RESERVED: [&str; 13] = [
    "PATH",
    "HOME",
    "IFS",
    "ENV",
    "TMPDIR",
    "PWD",
    "OLDPWD",
    "CDPATH",
    "SHELLOPTS",
    "GLOBIGNORE",
    "PS4",
    "UID",
    "EUID",
];
const RESERVED_PREFIXES: [&str; 7] = ["BASH", "LD_", "DYLD_", "CAPDECK_", "YESMEM_", "ARG_", "ARGS_"];

pub fn run(script: &Script, link: &Link, relay: &Relay) -> Result<Outcome, Failure> {
    let mut prologue = String::from(if script.stop_on_error { "set -e; " } else { "" });
    let (mut env, mut files, mut exported) = (Vec::new(), Vec::new(), 0);
    for (name, value) in script.args.as_object().into_iter().flatten() {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        if text.contains('\0') {
            return Err(
                format!("The argument `{name}` holds a NUL character, which bash variables cannot.").into()
            );
        }
        let variables = variables(script, name);
        if exported + name.len() + text.len() <= MAX_EXPORTED_BYTES {
            exported += name.len() + text.len();
            env.extend(variables.into_iter().map(|variable| (variable, text.clone())));
        } else if let Some((first, others)) = variables.split_first() {
            let mut file = tempfile::NamedTempFile::new()?;
            file.write_all(text.as_bytes())?;
            let source = format!("CAPDECK_ARGUMENT_{}", files.len());
            prologue += &format!("IFS= read -rd '' {first} <\"${source}\" || true; ");
            prologue.extend(others.iter().map(|other| format!("{other}=${first}; export -n {other}; ")));
            env.push((source, file.path().to_string_lossy().into_owned()));
            files.push(file);
        }
    }

    // The blank lines make bash's messages name the line of CAP.md.
    let source = format!("{prologue}{}{}", "\n".repeat(script.line.saturating_sub(1)), script.body);
    let stdin = format!("{}\n", script.args);
    let shell = Shell { source: &source, name: "CAP.md", env, stdin: &stdin, ..Shell::default() };
    let finished = relay.run(shell)?;
    let errors: Vec<&str> = finished.stderr.lines().collect();
    let last_errors = errors[errors.len().saturating_sub(MAX_ERROR_LINES)..].join("\n");
    let error = finished
        .exit_code
        .filter(|code| *code != 0)
        .map(|code| format!("The script exited with status {code}.\n{last_errors}").trim_end().to_owned());
    last_errors.lines().for_each(|line| link.log(line));
    Ok(Outcome {
        success: error.is_none(),
        output: finished.stdout,
        error,
        exit_code: finished.exit_code,
        ..Outcome::default()
    })
}

/// The variables that hold the argument `name`.
fn variables(script: &Script, name: &str) -> Vec<String> {
    let is_word = |sign: char| sign.is_ascii_alphanumeric() || sign == '_';
    if name.is_empty() || !name.chars().all(is_word) {
        return Vec::new();
    }
    let bare = [name.to_owned(), name.to_ascii_uppercase()];
    let mut expanded = script.body.split('$').skip(1).map(|rest| rest.trim_start_matches(['{', '#', '(']));
    let is_named = script.schema["properties"].get(name).is_some()
        || expanded
            .any(|rest| bare.iter().any(|bare| rest.split(|sign| !is_word(sign)).next() == Some(bare)));
    let mut variables = vec![format!("ARGS_{name}"), format!("ARG_{name}")];
    variables.extend(bare.into_iter().filter(|bare| is_named && !is_reserved(bare)));
    variables.dedup();
    variables
}

fn is_reserved(variable: &str) -> bool {
    RESERVED.contains(&variable)
        || RESERVED_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
        || variable.to_ascii_lowercase().ends_with("_proxy")
        || variable.starts_with(|first: char| first.is_ascii_digit())
}
