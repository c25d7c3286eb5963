//! Checks all that Capdeck depends on, and says how to mend each.

use serde::Serialize;
use ts_rs::TS;

use crate::commands::Nothing;
use crate::config::Config;
use crate::database::Query;
use crate::library::{List, roots};
use crate::model::{self, SetModel};
use crate::{Error, Result, Session};

const PROGRAMS: [(&str, &str, &str); 5] = [
    ("node", "skills' plugins cannot run", "Install Node 20 or later."),
    ("npm", "plugins' packages cannot be installed", "Install npm; it comes with Node."),
    ("bash", "caps' bash scripts cannot run", "Install bash."),
    ("curl", "caps and Lua plugins cannot use the web", "Install curl."),
    ("git", "nothing can be imported or updated from git", "Install git."),
];

commands! {
    doctor(Nothing) -> Vec<Finding> = doctor, Person;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Part of Capdeck will not work.
    Warning,
    Failed,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Finding {
    pub subject: &'static str,
    pub health: Health,
    /// With the fix, unless all is well.
    pub text: String,
}

type Findings = Result<Vec<(Health, String)>>;
type Examine = fn(&Session) -> Findings;

fn doctor(session: &Session, _: Nothing) -> Result<Vec<Finding>> {
    let subjects: [(&str, Examine); 7] = [
        ("sandbox", sandbox),
        ("runtimes", runtimes),
        ("settings", |session| {
            Config::load(&session.deck.home).map(|_| vec![(Health::Ok, "config.toml is sound.".into())])
        }),
        ("database", database),
        ("folders", folders),
        ("agents", agents),
        ("model", model),
    ];
    let findings = subjects.into_iter().flat_map(|(subject, examine)| {
        let found = examine(session).unwrap_or_else(|error| vec![(Health::Failed, error.message)]);
        found.into_iter().map(move |(health, text)| Finding { subject, health, text })
    });
    Ok(findings.collect())
}

fn sandbox(session: &Session) -> Findings {
    let enforced = session.deck.runner.enforcement();
    let health = if enforced.confined { Health::Ok } else { Health::Failed };
    let lines: Vec<String> =
        [enforced.summary].into_iter().chain(enforced.layers).chain(enforced.caveats).collect();
    Ok(vec![(health, lines.join("\n"))])
}

fn runtimes(session: &Session) -> Findings {
    let examine = |(name, without, fix)| match session.deck.runner.find_program(name) {
        Some(path) => (Health::Ok, format!("{name} is {}", path.display())),
        None => (Health::Warning, format!("{name} is missing, so {without}.\nFix: {fix}")),
    };
    Ok(PROGRAMS.map(examine).into())
}

fn database(session: &Session) -> Findings {
    let verdict: Vec<String> =
        session.deck.records.read(|db| db.all("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
    if verdict != ["ok"] {
        return Err(Error::internal(format_args!(
            "capdeck.db is damaged: {}\n{}",
            verdict.join(" "),
            crate::database::WAY_BACK
        )));
    }
    Ok(vec![(Health::Ok, "capdeck.db is sound.".into())])
}

fn folders(session: &Session) -> Findings {
    let home = &session.deck.home;
    let library = session.list(List::default())?;
    let mut found =
        vec![(Health::Ok, format!("{} holds {} capabilities.", home.path().display(), library.len()))];
    if let Err(error) = tempfile::tempfile_in(home.path()) {
        found.push((
            Health::Failed,
            format!("The home cannot be written: {error}.\nFix: free some space, or correct its owner."),
        ));
    }
    let mut missing: Vec<_> = roots::all(&session.deck)?
        .into_iter()
        .filter(|root| root.project.is_none() && root.key.starts_with('/'))
        .map(|root| root.path(home))
        .collect();
    missing.retain(|path| !path.is_dir());
    missing.dedup();
    let vanished = |path: std::path::PathBuf| {
        format!(
            "{} is not there.\nFix: plug its drive in, or detach it with `capdeck folder remove`.",
            path.display()
        )
    };
    found.extend(
        missing
            .into_iter()
            .map(vanished)
            .chain(library.into_iter().filter_map(|one| one.problem))
            .map(|text| (Health::Warning, text)),
    );
    Ok(found)
}

fn agents(session: &Session) -> Findings {
    let agents =
        session.agents(Nothing {})?.into_iter().filter(|agent| agent.is_in_use() && agent.config.is_some());
    let mut found: Vec<_> = agents
        .map(|agent| match agent.problem {
            Some(problem) => (Health::Warning, format!("{}: {problem}", agent.name)),
            None if agent.connected => (Health::Ok, format!("{} is connected.", agent.name)),
            None => (
                Health::Ok,
                format!("{} is installed. To connect it: capdeck agent connect {}", agent.name, agent.id),
            ),
        })
        .collect();
    if found.is_empty() {
        found.push((
            Health::Ok,
            "No agent was found. `capdeck agent list` shows those that Capdeck knows.".into(),
        ));
    }
    Ok(found)
}

fn model(session: &Session) -> Findings {
    let model::ModelConfig { url, name } = Config::load(&session.deck.home)?.model;
    Ok(vec![if name.is_empty() {
        (Health::Ok, "None is set. Only Try, auto-correct and caps that call a model need one.".into())
    } else {
        match session.list_models(SetModel { url: url.clone(), name: name.clone(), key: None }) {
            Ok(_) => (Health::Ok, format!("{name}, at {url}, which answers.")),
            Err(error) => (Health::Warning, error.message),
        }
    }])
}
