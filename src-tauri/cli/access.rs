//! Grants and secrets.

use std::io::IsTerminal;
use std::process::ExitCode;

use capdeck_core::access::{AccessOverview, Allow, Grant, RemoveSecret, Revoke, SetSecret};
use capdeck_core::commands::Named;
use capdeck_core::{Error, Result, Session};
use clap::{Args, Subcommand};

use crate::output::{BOLD, DIM, Output, Text, WARN, to_stderr};
use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Let a capability reach more
    Allow {
        name: String,
        #[command(flatten)]
        grants: Flags,
        /// Show how its code changed, and let the new code use what the old was given
        #[arg(long, group = "Flags")]
        reviewed: bool,
    },
    /// Take grants back
    Revoke {
        name: String,
        #[command(flatten)]
        grants: Flags,
    },
    /// Give a capability secrets, as environment variables
    #[command(subcommand)]
    Secret(SecretCommand),
}

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Flags {
    /// A host, `*.DOMAIN`, or `*` for any public host
    #[arg(long, value_name = "HOST[:PORT]")]
    host: Vec<String>,
    /// Reading a folder, or `project`
    #[arg(long, value_name = "PATH")]
    read: Vec<String>,
    /// Reading and changing a folder, or `project`
    #[arg(long, value_name = "PATH")]
    write: Vec<String>,
    /// Another cap's tables
    #[arg(long, value_name = "CAP")]
    store: Vec<String>,
    /// Prompts to your model
    #[arg(long)]
    model: bool,
    /// A Lua plugin's hooks, which see and change your conversations
    #[arg(long)]
    hooks: bool,
    /// Agents' calls of the Lua tools that name this permission
    #[arg(long, value_name = "NAME")]
    permission: Vec<String>,
    /// Managing the library, through a plugin's `context.host`
    #[arg(long)]
    manage: bool,
    /// "I edit this one": changes to its code need no review
    #[arg(long)]
    edits: bool,
    /// Running with no sandbox at all
    #[arg(long)]
    unconfined: bool,
}

impl Flags {
    fn into_grants(self) -> Vec<Grant> {
        let switches = [
            (self.model, Grant::Model),
            (self.hooks, Grant::Hooks),
            (self.manage, Grant::Manage),
            (self.edits, Grant::Edits),
            (self.unconfined, Grant::Unconfined),
        ];
        (self.host.into_iter().map(|host| Grant::Host { host }))
            .chain(self.read.into_iter().map(|path| Grant::Read { path }))
            .chain(self.write.into_iter().map(|path| Grant::Write { path }))
            .chain(self.store.into_iter().map(|cap| Grant::Store { cap }))
            .chain(self.permission.into_iter().map(|name| Grant::Permission { name }))
            .chain(switches.into_iter().filter_map(|(is_set, grant)| is_set.then_some(grant)))
            .collect()
    }
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a secret; the value comes on standard input
    Set { name: String, key: String },
    /// Delete a secret
    Remove { name: String, key: String },
}

impl Command {
    pub fn run(self, session: &Session, output: Output) -> Result<ExitCode> {
        let access = match self {
            Self::Allow { name, grants, reviewed } => {
                let reviewed = if reviewed { review(session, &name)? } else { None };
                session.allow(Allow { name, grants: grants.into_grants(), reviewed })?
            }
            Self::Revoke { name, grants } => session.revoke(Revoke { name, grants: grants.into_grants() })?,
            Self::Secret(SecretCommand::Set { name, key }) => {
                session.set_secret(SetSecret { value: read_secret(&key)?, name, key })?
            }
            Self::Secret(SecretCommand::Remove { name, key }) => {
                session.remove_secret(RemoveSecret { name, key })?
            }
        };
        output.print(&access, overview)
    }
}

fn review(session: &Session, name: &str) -> Result<Option<String>> {
    let Some(changes) = session.access(Named { name: name.into() })?.unreviewed else { return Ok(None) };
    to_stderr(|text| text.diff(&changes.diff));
    if terminal::confirm("Let this version keep its access?") {
        Ok(Some(changes.version))
    } else {
        Err(Error::cancelled())
    }
}

pub fn read_secret(key: &str) -> Result<String> {
    if std::io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(format!("{key}: "))?);
    }
    Ok(std::io::read_to_string(std::io::stdin())?.trim_end_matches(['\r', '\n']).into())
}

pub fn overview(access: &AccessOverview, text: &mut Text) {
    text.styled_line(BOLD, "It can");
    text.line("  read its own files and write its data folder");
    access.grants.iter().for_each(|grant| text.line(format_args!("  {}", grant.text)));
    access.secrets.iter().for_each(|secret| text.line(format_args!("  {}", secret.describe())));
    for offer in access.offers.iter().filter(|offer| {
        !offer.held && matches!(offer.grant, Grant::Host { .. } | Grant::Hooks | Grant::Permission { .. })
    }) {
        text.styled_line(DIM, format_args!("  not yet: {}", offer.text));
    }
    if access.unreviewed.is_some() {
        text.styled_line(WARN, "Its code changed since. `capdeck allow NAME --reviewed` shows how.");
    }
}
