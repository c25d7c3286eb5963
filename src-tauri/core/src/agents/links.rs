//! Linking skills into an agent's folder, and taking them out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use capdeck_formats::slug;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::placing::{self, Form, path_in};
use super::reading::SkillFile;
use super::table::{self, Agent, resolved};
use crate::database::Query;
use crate::library::{self, Kind, Listed};
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session};

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct LinkSkills {
    pub agent: String,
    pub names: Vec<String>,
    /// Link into this project instead of the agent's user folder.
    #[ts(optional)]
    pub project: Option<PathBuf>,
    /// A copy that Capdeck keeps up to date, for agents and projects that cannot follow a link.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub copy: bool,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct UnlinkSkills {
    pub agent: String,
    pub names: Vec<String>,
    /// Unlink from this project instead of the agent's user folder.
    #[ts(optional)]
    pub project: Option<PathBuf>,
    /// From the user folder and from every project.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub everywhere: bool,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct LinkReport {
    pub agent: String,
    pub done: Vec<LinkedSkill>,
    pub refused: Vec<RefusedLink>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LinkedSkill {
    pub name: String,
    /// In the agent's folder.
    pub path: String,
    pub warnings: Vec<String>,
    /// This call linked it, so an Undo should unlink it.
    pub is_new: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RefusedLink {
    pub name: String,
    pub cause: String,
}

pub(super) fn link(session: &Session, args: LinkSkills) -> Result<LinkReport> {
    let deck = &session.deck;
    let agent = table::find(&deck.home, &args.agent)?;
    let project = args.project.as_deref().map(project_folder).transpose()?;
    let folder = folder_for(deck, &agent, project.as_deref())?;
    let skills = named(session, &args.names)?;

    let _lock = deck.home.lock(placing::LOCK)?;
    let placed = placing::placed(deck)?;
    let wishes = placing::wishes(deck)?;
    let here: HashSet<_> =
        wishes.iter().filter(|wish| wish.folder == folder).map(|wish| &wish.capability).collect();
    let mut report = LinkReport { agent: agent.id.clone(), ..LinkReport::default() };
    let (mut wanted, mut paths) = (Vec::new(), HashSet::new());
    for skill in &skills {
        let (path, source) = (path_in(&folder, &skill.entry), skill.entry.spot.path(&deck.home));
        let obstacle = match placed.get(&path) {
            _ if skill.entry.spot.kind != Kind::Skill => Some(not_a_skill(skill, &agent)),
            _ if skill.entry.duplicate || paths.contains(&path) => Some(namesake(&path)),
            _ if skill.entry.definition.is_none() => skill.entry.serving().err(),
            _ if path.symlink_metadata().is_err() => None,
            Some(Form::Link(target)) if path.read_link().ok().as_ref() != Some(target) => {
                Some(placing::taken(&path))
            }
            Some(Form::Link(other) | Form::Copy { source: other, .. }) => {
                (*other != source && !here.contains(&skill.entry.id)).then(|| namesake(&path))
            }
            None if resolved(&path) == resolved(&source) => {
                report.add(skill, &path, vec!["It was there already, and not by Capdeck's doing.".into()]);
                continue;
            }
            None => Some(placing::taken(&path)),
        };
        match obstacle {
            Some(error) => report.refuse(skill, error),
            None => {
                paths.insert(path.clone());
                wanted.push((skill, path));
            }
        }
    }
    deck.records.write(|db| {
        let (folder, project) =
            (folder.to_string_lossy(), project.as_ref().map(|path| path.to_string_lossy()));
        for (Listed { entry, .. }, _) in &wanted {
            db.run(
                "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)",
                (&agent.id, &folder, &entry.id, &project, args.copy),
            )?;
            // Agents that share a folder share its form too.
            db.run(
                "UPDATE links SET copy = ?1 WHERE capability = ?2 AND folder = ?3 AND copy != ?1",
                (args.copy, &entry.id, &folder),
            )?;
        }
        Ok(())
    })?;
    let mut problems = placing::settle(deck, &paths)?;
    deck.records.write(|db| {
        for (skill, path) in wanted {
            let Some(problem) = problems.remove(&path) else {
                report.add(skill, &path, warnings(&agent, skill, &path));
                if let Some(linked) = report.done.last_mut() {
                    linked.is_new = !here.contains(&skill.entry.id);
                }
                continue;
            };
            report.refuse(skill, problem);
            if !here.contains(&skill.entry.id) {
                db.run(FORGET, (&skill.entry.id, &agent.id, folder.to_string_lossy()))?;
            }
        }
        Ok(())
    })?;
    deck.announce(Topic::Agents);
    Ok(report)
}

const FORGET: &str = "DELETE FROM links WHERE capability = ? AND agent = ? AND folder = ?";

pub(super) fn unlink(session: &Session, args: UnlinkSkills) -> Result<LinkReport> {
    let deck = &session.deck;
    let agent = table::find(&deck.home, &args.agent)?;
    let project = args
        .project
        .as_deref()
        .map(|path| std::path::absolute(path).map(|path| resolved(&path)))
        .transpose()?;
    let skills = named(session, &args.names)?;

    let _lock = deck.home.lock(placing::LOCK)?;
    let mut folders: HashMap<_, Vec<PathBuf>> = HashMap::new();
    for wish in placing::wishes(deck)? {
        if wish.agent == agent.id && (args.everywhere || wish.project == project) {
            folders.entry(wish.capability).or_default().push(wish.folder);
        }
    }
    let links = |skill: &Listed| folders.get(&skill.entry.id).into_iter().flatten();
    deck.records.write(|db| {
        let mut all =
            skills.iter().flat_map(|skill| links(skill).map(move |folder| (&skill.entry.id, folder)));
        all.try_for_each(|(id, folder)| db.run(FORGET, (id, &agent.id, folder.to_string_lossy())).map(drop))
    })?;
    let mut problems = placing::settle(deck, &HashSet::new())?;
    let mut report = LinkReport { agent: agent.id.clone(), ..LinkReport::default() };
    let own_folder = agent.user_folders().into_iter().next();
    let left = placing::wishes(deck)?;
    for skill in &skills {
        for path in links(skill).map(|folder| path_in(folder, &skill.entry)) {
            let is_its =
                |wish: &placing::Wish| wish.capability == skill.entry.id && path.starts_with(&wish.folder);
            let why = || match left.iter().any(is_its) {
                true => "It stays, because another agent that reads this folder is linked to it.".to_owned(),
                false => "It stays, because it was edited or replaced there. Delete it yourself.".to_owned(),
            };
            let stays = problems.remove(&path).map(|problem| problem.message);
            report.add(
                skill,
                &path,
                stays.or_else(|| path.join("SKILL.md").exists().then(why)).into_iter().collect(),
            );
        }
        let foreign = own_folder.as_ref().map(|folder| path_in(folder, &skill.entry));
        if let Some(path) = foreign.filter(|path| links(skill).next().is_none() && path.exists()) {
            let cause = format!("{} was not linked for {}, so it stays.", table::shown(&path), agent.name);
            report.refuse(skill, Error::conflict(cause));
        }
    }
    deck.announce(Topic::Agents);
    Ok(report)
}

pub(super) fn forget_agent(deck: &Deck, id: &str) -> Result<()> {
    let _lock = deck.home.lock(placing::LOCK)?;
    deck.records.write(|db| db.run("DELETE FROM links WHERE agent = ?", [id]))?;
    placing::settle(deck, &HashSet::new()).map(drop)
}

impl LinkReport {
    fn add(&mut self, skill: &Listed, path: &Path, warnings: Vec<String>) {
        self.done.push(LinkedSkill {
            name: skill.entry.name.clone(),
            path: path.to_string_lossy().into(),
            warnings,
            is_new: false,
        });
    }

    fn refuse(&mut self, skill: &Listed, error: Error) {
        self.refused.push(RefusedLink { name: skill.entry.name.clone(), cause: error.message });
    }
}

/// One look at the library serves any number of names.
fn named(session: &Session, names: &[String]) -> Result<Vec<Listed>> {
    let all = if names.len() > 1 { library::entries(session)? } else { Vec::new() };
    let mut known = HashMap::new();
    for skill in all.iter().filter(|one| one.entry.spot.kind == Kind::Skill) {
        known.insert(skill.entry.spot.path(&session.deck.home).to_string_lossy().into_owned(), skill);
        known.entry(slug::name_key(&skill.entry.name)).or_insert(skill);
    }
    let find = |name: &String| match known.get(name).or_else(|| known.get(&slug::name_key(name))) {
        Some(skill) => Ok((*skill).clone()),
        None => library::find(session, &format!("skill:{name}")).or_else(|_| library::find(session, name)),
    };
    let (mut skills, mut seen) = (names.iter().map(find).collect::<Result<Vec<_>>>()?, HashSet::new());
    skills.retain(|skill| seen.insert(skill.entry.spot.clone()));
    Ok(skills)
}

fn project_folder(path: &Path) -> Result<PathBuf> {
    let folder = path.canonicalize().ok().filter(|folder| folder.is_dir());
    folder.ok_or_else(|| {
        Error::not_found(format!("{} is not a folder. Name the project's own folder.", path.display()))
    })
}

fn folder_for(deck: &Deck, agent: &Agent, project: Option<&Path>) -> Result<PathBuf> {
    let folders = project.map_or_else(|| agent.user_folders(), |project| agent.project_folders(project));
    let place = if project.is_some() { " in a project" } else { "" };
    let none = || {
        Error::invalid(format!(
            "{} reads no skill folder{place}. Once connected, it finds skills by search.",
            agent.name
        ))
    };
    let folder = resolved(folders.first().ok_or_else(none)?);
    if folder.starts_with(deck.home.path()) || folder.to_str().is_none() || !folder.is_absolute() {
        return Err(Error::invalid(format!(
            "{} cannot take links: it must be a full UTF-8 path outside Capdeck's own home.",
            folder.display()
        )));
    }
    Ok(folder)
}

fn warnings(agent: &Agent, skill: &Listed, path: &Path) -> Vec<String> {
    if !skill.enabled {
        return vec!["It is disabled, so the link appears once you enable it.".into()];
    }
    let is_choosy = agent.listing.is_strict || agent.listing.needs_plain_file;
    let objection = is_choosy.then(|| SkillFile::read(path)?.objection(agent)).flatten();
    objection.map(|objection| objection.reason).into_iter().collect()
}

fn not_a_skill(one: &Listed, agent: &Agent) -> Error {
    Error::invalid(format!(
        "Agents load only skills from their folders. {} reaches {} once connected.",
        agent.name,
        one.entry.full_name()
    ))
}

fn namesake(path: &Path) -> Error {
    Error::conflict(format!(
        "Another skill has the name {}. Unlink or rename one of them.",
        table::shown(path)
    ))
}
