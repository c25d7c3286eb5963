//! A capability's access in plain words.

use capdeck_runner::Enforcement;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Grant, Lent, Secret, held, review, secrets};
use crate::commands::{Named, Nothing};
use crate::diff::FileDiff;
use crate::library::{Entry, find};
use crate::run::Code;
use crate::{Result, Session};

#[derive(Clone, Debug, Serialize, TS)]
pub struct AccessOverview {
    pub grants: Vec<GrantView>,
    /// What it declares, and project access: the switches to offer.
    pub offers: Vec<GrantView>,
    pub secrets: Vec<Secret>,
    /// The folder that it can always write.
    pub data_dir: String,
    /// Changes to its code that must be reviewed before it runs again.
    pub unreviewed: Option<Unreviewed>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct GrantView {
    pub grant: Grant,
    /// Completes "It can …".
    pub text: String,
    pub held: bool,
    pub this_session_only: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Unreviewed {
    /// Pass it to `allow` as `reviewed`.
    pub version: String,
    pub diff: Vec<FileDiff>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ViewGrant {
    pub name: String,
    pub grant: Grant,
}

pub fn view_grant(session: &Session, ViewGrant { name, grant }: ViewGrant) -> Result<GrantView> {
    let held = access(session, Named { name })?.grants.into_iter().find(|view| view.grant == grant);
    Ok(held.unwrap_or(GrantView { text: grant.describe(), held: false, this_session_only: false, grant }))
}

pub fn project(session: &Session, _: Nothing) -> Result<Option<String>> {
    Ok(session.project().map(|folder| folder.to_string_lossy().into_owned()))
}

pub fn access(session: &Session, args: Named) -> Result<AccessOverview> {
    of(session, &find(session, &args.name)?.entry)
}

pub(crate) fn of(session: &Session, entry: &Entry) -> Result<AccessOverview> {
    let deck = &session.deck;
    let (standing, secrets) = (held(deck, &entry.id)?, secrets::list(deck, &entry.id)?);
    // Storing the folder whole is only worth it where something was given.
    let has_any = !standing.is_empty() || !secrets.is_empty() || !session.connection.lent.lock().is_empty();
    let code = has_any.then(|| Code::of(deck, entry.clone()).ok()).flatten();
    let lent = code.as_ref().map(|code| Lent::all(session, code)).unwrap_or_default();
    let view = |grant: &Grant| GrantView {
        text: grant.describe(),
        held: standing.contains(grant) || lent.contains(grant),
        this_session_only: !standing.contains(grant) && lent.contains(grant),
        grant: grant.clone(),
    };

    let declared = entry.parse(deck).unwrap_or_default();
    let mut offers: Vec<Grant> =
        declared.hosts.into_iter().filter_map(|host| Grant::Host { host }.normalised().ok()).collect();
    let scripts = declared.cap.map(|cap| cap.scripts).unwrap_or_default();
    offers.extend(scripts.iter().any(|script| script.calls_model).then_some(Grant::Model));
    if let Some(plugin) = &declared.lua {
        offers.extend((!plugin.hooks.is_empty()).then_some(Grant::Hooks));
        let names: std::collections::BTreeSet<_> =
            plugin.permissions.iter().filter_map(|one| one.name.clone()).collect();
        offers.extend(names.into_iter().map(|name| Grant::Permission { name }));
    }
    let has_code = !entry.tools.is_empty() || !scripts.is_empty() || declared.lua.is_some();
    if has_code && !crate::library::official::is_built_in(&entry.spot) {
        offers.extend([
            Grant::Read { path: Grant::PROJECT.into() },
            Grant::Write { path: Grant::PROJECT.into() },
        ]);
    }
    let unreviewed = match code {
        Some(code) => {
            review::unreviewed_changes(deck, &code)?.map(|diff| Unreviewed { version: code.tree, diff })
        }
        None => None,
    };
    Ok(AccessOverview {
        grants: standing
            .iter()
            .chain(lent.iter().filter(|grant| !standing.contains(grant)))
            .map(view)
            .collect(),
        offers: offers.iter().map(view).collect(),
        data_dir: deck.home.files_dir(&entry.id).to_string_lossy().into_owned(),
        secrets,
        unreviewed,
    })
}

pub fn enforcement(session: &Session, _: Nothing) -> Result<Enforcement> {
    Ok(session.deck.runner.enforcement())
}
