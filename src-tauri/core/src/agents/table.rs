//! The agents that Capdeck knows, from `agents.toml` and the person's settings, and where their files are.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::Config;
use crate::home::Home;
use crate::{Error, Result};

/// The fields are explained in `agents.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub(super) program: Option<String>,
    pub(super) home: String,
    pub(super) user: Option<Vec<String>>,
    pub(super) project: Vec<String>,
    pub(super) server: Option<ServerFormat>,
    pub(super) hooks: Option<String>,
    pub(super) listing: Listing,
    #[serde(skip)]
    pub(super) custom: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ServerFormat {
    pub files: Vec<String>,
    pub key: String,
    pub entry: Map<String, Value>,
    pub environment: String,
    /// The program and its arguments are one list.
    pub command_is_list: bool,
    pub note: Option<String>,
}

impl Default for ServerFormat {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            key: "mcpServers".into(),
            entry: Map::new(),
            environment: "env".into(),
            command_is_list: false,
            note: None,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Listing {
    pub most_names: Option<usize>,
    pub cuts_description_at: Option<usize>,
    /// Characters of all descriptions together.
    pub description_budget: Option<usize>,
    /// Refuses frontmatter that others forgive.
    pub is_strict: bool,
    /// Passes over a SKILL.md that is itself a link.
    pub needs_plain_file: bool,
    /// Sends only the names of MCP tools until its model asks for one.
    pub defers_tools: bool,
}

#[derive(Deserialize)]
struct Table {
    connectable: Vec<Agent>,
    linkable: Vec<Agent>,
}

pub(super) fn built_in() -> Result<Vec<Agent>> {
    let table: Table = toml_edit::de::from_str(include_str!("agents.toml")).map_err(Error::internal)?;
    Ok(table.connectable.into_iter().chain(table.linkable).collect())
}

/// The best known first. A custom agent takes the place of a built-in one with its id.
pub fn all(home: &Home) -> Result<Vec<Agent>> {
    let custom = Config::load(home)?.agents;
    let mut agents = built_in()?;
    agents.retain(|agent| !custom.contains_key(&agent.id));
    agents.extend(custom.into_iter().map(|(id, custom)| custom.into_agent(id)));
    Ok(agents)
}

/// By its id, its name or its program.
pub fn find(home: &Home, name: &str) -> Result<Agent> {
    let mut agents = all(home)?;
    let is_called = |agent: &Agent| {
        [Some(&agent.name), agent.program.as_ref()]
            .into_iter()
            .flatten()
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    let by_id = agents.iter().position(|agent| agent.id.eq_ignore_ascii_case(name));
    by_id.or_else(|| agents.iter().position(is_called)).map(|index| agents.swap_remove(index)).ok_or_else(|| {
        Error::not_found(format!(
            "No agent is named \"{name}\". `capdeck agent list --all` shows the known ones, and `capdeck agent add` takes another."
        ))
    })
}

impl Agent {
    pub fn is_installed(&self) -> bool {
        self.custom
            || expand(&self.home).is_dir()
            || self.program.as_ref().is_some_and(|program| which::which(program).is_ok())
    }

    /// The skill folders that it reads everywhere, its own first. They may not exist.
    pub fn user_folders(&self) -> Vec<PathBuf> {
        match &self.user {
            Some(folders) => folders.iter().map(|folder| expand(folder)).collect(),
            None => vec![expand(&self.home).join("skills")],
        }
    }

    pub fn project_folders(&self, project: &Path) -> Vec<PathBuf> {
        self.project.iter().map(|folder| project.join(folder)).collect()
    }

    pub(super) fn server_file(&self) -> Option<PathBuf> {
        let mut files = self.server.as_ref()?.files.iter().map(|file| expand(file));
        files.clone().find(|file| file.exists()).or_else(|| files.next())
    }

    pub(super) fn hooks_file(&self) -> Option<PathBuf> {
        self.hooks.as_deref().map(expand)
    }
}

pub(super) fn expand(path: &str) -> PathBuf {
    let under = |base: PathBuf, rest: &str| base.join(rest.trim_start_matches('/')).components().collect();
    if let Some(rest) = path.strip_prefix("$APPS") {
        let apps = if cfg!(target_os = "macos") {
            "~/Library/Application Support"
        } else {
            "${XDG_CONFIG_HOME:-~/.config}"
        };
        under(expand(apps), rest)
    } else if let Some((inside, rest)) = path.strip_prefix("${").and_then(|path| path.split_once('}')) {
        let (variable, default) = inside.split_once(":-").unwrap_or((inside, "~"));
        let value = std::env::var_os(variable).and_then(|value| std::path::absolute(value).ok());
        under(value.unwrap_or_else(|| expand(default)), rest)
    } else if let Some(rest) = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'))
    {
        under(std::env::home_dir().unwrap_or_default(), rest)
    } else {
        path.into()
    }
}

/// With links resolved as far as it exists, so that two ways to one folder compare equal.
pub(super) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.into(),
    })
}

/// For people to read: the user's home is `~`.
pub(super) fn shown(path: &Path) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    match path.strip_prefix(&home).or_else(|_| path.strip_prefix(resolved(&home))) {
        Ok(inside) => format!("~/{}", inside.display()),
        Err(_) => path.display().to_string(),
    }
}
