//! Whether an agent may call a Lua tool on a given target. The sandbox confines it either way.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use capdeck_formats::lua::Permission;
use capdeck_runner::lua::Request;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::Line;
use crate::access::{self, Grant, Grants, review};
use crate::config::Config;
use crate::library::{Entry, Kind};
use crate::run::Code;
use crate::run::host::CallHost;
use crate::{Error, Result, Session};

const TARGET_TIME: Duration = Duration::from_secs(10);
const TARGET_KEYS: [&str; 5] = ["command", "path", "url", "uri", "file_path"];
const READ: &str = "file_read";

/// One of `[[permissions]]` in config.toml. The last that matches decides, before any grant.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PermissionRule {
    /// A permission's name.
    pub tool: String,
    pub pattern: String,
    pub allow: bool,
}

/// A permission's name and target. Where hooks hand one on, it holds only what they set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demand {
    pub permission: Option<String>,
    pub target: Option<String>,
}

fn spec<'a>(code: &'a Code, tool: &str) -> Option<&'a Permission> {
    code.lua()?.permissions.iter().find(|spec| spec.tool == tool)
}

/// The permission and target of any tool's call, for hooks to see. `permission` is one that a hook set.
pub(crate) fn foresee(
    session: &Session,
    entry: Option<&Entry>,
    permission: Option<&str>,
    (tool, args): (&str, &Value),
) -> (String, String) {
    let entry = entry.filter(|entry| entry.spot.kind == Kind::Lua);
    let code = entry.and_then(|entry| Code::of(&session.deck, entry.clone()).ok());
    let declared = code.as_ref().and_then(|code| spec(code, tool)?.name.as_deref());
    let permission = permission.or(declared).unwrap_or(tool).to_owned();
    let own_target = code.and_then(|code| {
        let quiet = session.clone().without_asking();
        spec(&code, tool).filter(|spec| spec.has_target && review::require(&quiet, &code).is_ok())?;
        own_target(&CallHost::new(quiet, code).ok()?, tool, args).ok()?
    });
    let target = target(session, &permission, own_target, tool, args);
    (permission, target)
}

fn own_target(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<Option<String>> {
    if !spec(&host.code, tool).is_some_and(|spec| spec.has_target) {
        return Ok(None);
    }
    let request = Request::Target { name: tool.into(), args: args.clone() };
    Ok(Line::to(host.clone())?.ask(&request, TARGET_TIME)?.as_str().map(String::from))
}

fn target(session: &Session, permission: &str, own: Option<String>, tool: &str, args: &Value) -> String {
    if permission == "shell" {
        return workdir(session).to_string_lossy().into_owned();
    }
    let usual = || TARGET_KEYS.iter().find_map(|key| args[key].as_str()).unwrap_or(tool).to_owned();
    placed(session, permission, own.unwrap_or_else(usual))
}

/// Without a project, a run starts in its data folder.
fn workdir(session: &Session) -> PathBuf {
    session.project().map_or_else(|| session.deck.home.path().join("data"), Path::to_owned)
}

fn placed(session: &Session, permission: &str, target: String) -> String {
    if permission != READ && permission != "file_write" {
        return target;
    }
    let in_home = Path::new(&target).strip_prefix("~").ok().zip(std::env::home_dir());
    let whole = in_home.map_or_else(|| workdir(session).join(&target), |(rest, home)| home.join(rest));
    let mut path = PathBuf::new();
    for part in whole.components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}

/// Passes or asks. Says whether the person allowed this very target, which may then lie outside the project.
pub(super) fn require(host: &Arc<CallHost>, tool: &str, args: &Value) -> Result<bool> {
    let (session, code) = (&host.session, &host.code);
    let spec = spec(code, tool)
        .ok_or_else(|| Error::not_found(format!("{} has no tool named {tool}.", code.entry.name)))?;
    if session.caller.is_person() {
        return Ok(true);
    }
    let from_hooks = if session.depth == 1 { session.hooks.demand.clone() } else { Demand::default() };
    let Some(permission) = from_hooks.permission.or_else(|| spec.name.clone()) else { return Ok(false) };
    let target = match from_hooks.target {
        Some(target) => placed(session, &permission, target),
        None => target(session, &permission, own_target(host, tool, args)?, tool, args),
    };
    let rules = Config::load(&session.deck.home)?.permissions;
    let grant = Grant::Permission { name: permission.clone() };
    match rules.iter().rfind(|rule| rule.tool == permission && matches(&rule.pattern, &target)) {
        Some(rule) if rule.allow => Ok(true),
        Some(rule) => Err(Error::denied(format!(
            "The permission {permission} is denied for {target}, by the rule \"{}\" in the person's config.toml.",
            rule.pattern
        ))),
        None if Grants::of(session, code)?.has(&grant) => Ok(true),
        None if permission == READ && is_ordinary_file(session, Path::new(&target)) => Ok(false),
        None => {
            let detail = host.mask.text(&format!("{tool} on {target}\n\n{args:#}"));
            access::permit_call(session, code, &grant, detail).map(|()| true)
        }
    }
}

/// Both its name and, for a link, what that leads to.
fn is_ordinary_file(session: &Session, path: &Path) -> bool {
    [path, &path.canonicalize().unwrap_or_else(|_| path.into())].into_iter().all(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_sensitive = name == ".env"
            || name.starts_with(".env.")
            || ["secret", "token", "credential"].iter().any(|word| name.contains(word));
        path.starts_with(workdir(session)) && !is_sensitive
    })
}

/// `*` is any run and `?` one character; `x/*` also matches `x`.
fn matches(pattern: &str, target: &str) -> bool {
    if pattern.strip_suffix("/*").is_some_and(|folder| matches(folder, target)) {
        return true;
    }
    let (pattern, target): (Vec<char>, Vec<char>) = (pattern.chars().collect(), target.chars().collect());
    let (mut at, mut position, mut last_star) = (0, 0, None);
    while position < target.len() {
        match (pattern.get(at), &mut last_star) {
            (Some('*'), star) => (*star, at) = (Some((at + 1, position)), at + 1),
            (Some(&sign), _) if sign == '?' || sign == target[position] => {
                (at, position) = (at + 1, position + 1)
            }
            (_, Some((after, taken))) => {
                *taken += 1;
                (at, position) = (*after, *taken);
            }
            _ => return false,
        }
    }
    pattern[at..].iter().all(|sign| *sign == '*')
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_runs_single_characters_and_the_folder_itself() {
        for (pattern, target) in
            [("*", ""), ("a*b*c", "a/b/bxc"), ("?.md", "é.md"), ("/w/*", "/w"), ("/w/*", "/w/a/b")]
        {
            assert!(matches(pattern, target), "{pattern} {target}");
        }
        for (pattern, target) in [("", "a"), ("a*c", "acb"), ("?", ""), ("/w/*", "/work"), ("a.c", "abc")] {
            assert!(!matches(pattern, target), "{pattern} {target}");
        }
    }
}
