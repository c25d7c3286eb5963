//! The truth per agent: which skills each one finds in its folders, which it refuses, and at what cost.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use capdeck_formats::slug;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::cost::{self, ContextCost};
use super::placing::{self, Form, Wish, path_in};
use super::reading::{Objection, Remedy, SkillFile};
use super::table::{self, Agent, resolved, shown};
use super::{AgentStatus, copies, status};
use crate::activity::uses::{self, Usage};
use crate::library::{self, Id, Kind, Listed};
use crate::versions::Tree;
use crate::{Result, Session};

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct MatrixOf {
    /// As the agents see it in this project.
    pub project: Option<PathBuf>,
    /// Only this capability, and no costs.
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Matrix {
    /// Those that are installed, connected or linked to.
    pub agents: Vec<MatrixAgent>,
    pub rows: Vec<MatrixRow>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct MatrixAgent {
    #[serde(flatten)]
    pub status: AgentStatus,
    pub cost: Option<ContextCost>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct MatrixRow {
    pub name: String,
    pub kind: Kind,
    pub path: String,
    pub enabled: bool,
    #[serde(flatten)]
    pub usage: Usage,
    /// One for each agent.
    pub cells: Vec<MatrixCell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    Linked,
    Copied,
    /// In a folder that the agent reads, though not linked there for it.
    Shared,
    /// Meant for the agent, which will not load it.
    Blocked,
    /// Only through Capdeck's server.
    Search,
    None,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct MatrixCell {
    pub sight: Sight,
    /// Linked for this agent, in the user folder or, with a project, in that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub wanted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub remedy: Option<Remedy>,
}

/// A skill in an agent's folder.
struct Found {
    path: PathBuf,
    /// The folder that it is a link to or a copy of, or else its own.
    source: PathBuf,
    file: SkillFile,
}

struct View<'a> {
    agent: &'a Agent,
    is_served: bool,
    project: Option<&'a Path>,
    /// By source.
    found: HashMap<&'a Path, &'a Found>,
    wishes: HashMap<&'a Id, Vec<&'a Wish>>,
    placed: &'a HashMap<PathBuf, Form>,
}

pub(super) fn matrix(session: &Session, args: MatrixOf) -> Result<Matrix> {
    let deck = &session.deck;
    let project = args.project.map(std::path::absolute).transpose()?.map(|project| resolved(&project));
    let mut skills = match &args.name {
        Some(name) => vec![library::find(session, name)?],
        None => library::entries(session)?.into_iter().filter(|one| one.hidden_by.is_none()).collect(),
    };
    skills.sort_by_key(|one| one.entry.is_official());
    let sources: Vec<PathBuf> =
        skills.par_iter().map(|one| resolved(&one.entry.spot.path(&deck.home))).collect();
    let (placed, wishes) = (placing::placed(deck)?, placing::wishes(deck)?);

    let mut agents = Vec::new();
    let mut contents: HashMap<PathBuf, Vec<Found>> = HashMap::new();
    for agent in table::all(&deck.home)? {
        let status = status::of(session, &agent)?;
        if status.is_in_use() {
            let own = project.iter().flat_map(|project| agent.project_folders(project));
            let folders: Vec<PathBuf> =
                own.chain(agent.user_folders()).map(|folder| resolved(&folder)).collect();
            for folder in &folders {
                let only = args.name.as_ref().and(sources.first());
                contents.entry(folder.clone()).or_insert_with(|| skills_in(folder, &placed, only));
            }
            agents.push((agent, status, folders));
        }
    }

    let (mut views, mut columns) = (Vec::new(), Vec::new());
    for (agent, status, folders) in &agents {
        let mut names = HashSet::new();
        let all = folders.iter().flat_map(|folder| &contents[folder]);
        let found: Vec<&Found> = all
            .filter(|it| {
                names.insert(it.path.file_name().map(|name| slug::name_key(&name.to_string_lossy())))
            })
            .collect();
        let files = found.iter().map(|found| &found.file).filter(|file| file.objection(agent).is_none());
        let cost = args.name.is_none().then(|| cost::of(session, agent, status, files)).transpose()?;
        columns.push(MatrixAgent { status: status.clone(), cost });

        let mut own: HashMap<_, Vec<_>> = HashMap::new();
        for wish in wishes
            .iter()
            .filter(|wish| wish.agent == agent.id && (wish.project.is_none() || wish.project == project))
        {
            own.entry(&wish.capability).or_default().push(wish);
        }
        views.push(View {
            agent,
            is_served: status.connected && status.problem.is_none(),
            project: project.as_deref(),
            found: found.into_iter().rev().map(|found| (found.source.as_path(), found)).collect(),
            wishes: own,
            placed: &placed,
        });
    }
    let usage = uses::all(deck)?;
    let row = |(one, source): (&Listed, &PathBuf)| MatrixRow {
        name: one.entry.name.clone(),
        kind: one.entry.spot.kind,
        path: one.entry.spot.path(&deck.home).to_string_lossy().into(),
        enabled: one.enabled,
        usage: usage.get(&one.entry.id).copied().unwrap_or_default(),
        cells: views.iter().map(|view| view.cell(one, source)).collect(),
    };
    Ok(Matrix { agents: columns, rows: skills.iter().zip(&sources).map(row).collect() })
}

fn skills_in(folder: &Path, placed: &HashMap<PathBuf, Form>, only: Option<&PathBuf>) -> Vec<Found> {
    let mut children: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|child| child.path()).collect();
    children.sort();
    let read = |path: PathBuf| {
        let source = match placed.get(&path) {
            Some(Form::Copy { source, .. }) => resolved(source),
            _ => resolved(&path),
        };
        let file = only.is_none_or(|only| *only == source).then(|| SkillFile::read(&path))??;
        Some(Found { path, source, file })
    };
    children.into_par_iter().filter_map(read).collect()
}

impl View<'_> {
    fn cell(&self, one: &Listed, source: &Path) -> MatrixCell {
        let wishes = self.wishes.get(&one.entry.id).map(Vec::as_slice).unwrap_or_default();
        let paths: Vec<PathBuf> = wishes.iter().map(|wish| path_in(&wish.folder, &one.entry)).collect();
        let wanted = wishes.iter().any(|wish| wish.project.as_deref() == self.project);
        let cell = |sight, reason: Option<String>, remedy| MatrixCell { sight, wanted, reason, remedy };
        let blocked = |Objection { reason, remedy }| cell(Sight::Blocked, Some(reason), remedy);
        let found = self.found.get(source);
        if let Some(objection) = found.and_then(|found| found.file.objection(self.agent)) {
            return blocked(objection);
        }
        match (found, paths.first()) {
            (Some(found), _) => match self.placed.get(&found.path).filter(|_| paths.contains(&found.path)) {
                Some(Form::Link(_)) => cell(Sight::Linked, None, None),
                Some(Form::Copy { files, .. }) => {
                    let edited = copies::unedited(&found.path, files, &Tree::default()).err();
                    cell(Sight::Copied, edited.map(|error| error.message), None)
                }
                None => cell(Sight::Shared, Some(format!("It reads {}.", shown(&found.path))), None),
            },
            (None, Some(path)) if one.enabled => blocked(self.absence(path, source)),
            (None, Some(_)) => cell(
                Sight::None,
                Some("The link comes back when the skill is enabled.".into()),
                Some(Remedy::Enable),
            ),
            (None, None) if self.is_served && one.serves() => cell(Sight::Search, None, None),
            (None, None) => cell(Sight::None, None, None),
        }
    }

    /// Why a wanted link shows the agent nothing.
    fn absence(&self, path: &Path, source: &Path) -> Objection {
        let (reason, remedy) = if path.symlink_metadata().is_err() {
            (format!("{} was deleted.", shown(path)), Some(Remedy::Link))
        } else if !source.join("SKILL.md").exists() {
            ("Agents look for a file named exactly SKILL.md.".into(), Some(Remedy::Rewrite))
        } else if resolved(path) == source {
            (
                format!(
                    "{} finds another skill of this name first, or no longer reads this folder.",
                    self.agent.name
                ),
                None,
            )
        } else {
            (placing::taken(path).message, None)
        };
        Objection { reason, remedy }
    }
}
