//! Flags that several verbs share, spelt as Moss spells them.

use capdeck_core::capsules::{
    CapsuleAddress, CapsuleFilter, CapsuleLabels, CapsuleRun, InventoryCapsules, Page,
};
use clap::Args;
use serde::de::DeserializeOwned;

#[derive(Args)]
pub struct Address {
    /// The capsule's id; or give --name
    id: Option<String>,
    /// The workspace of --name [default: default]
    #[arg(long, short)]
    workspace: Option<String>,
    /// The capsule's name
    #[arg(long, short)]
    name: Option<String>,
}

impl From<Address> for CapsuleAddress {
    fn from(Address { id, workspace, name }: Address) -> Self {
        Self { id, workspace, name }
    }
}

#[derive(Args)]
pub struct Addresses {
    /// Capsules by id; they come before those by name
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The workspace of every --name [default: default]
    #[arg(long, short)]
    pub workspace: Option<String>,
    /// A capsule by name; repeat for more
    #[arg(long = "name", short, value_name = "NAME")]
    names: Vec<String>,
}

impl From<Addresses> for Vec<CapsuleAddress> {
    fn from(Addresses { ids, workspace, names }: Addresses) -> Self {
        let by_id = ids.into_iter().map(|id| CapsuleAddress { id: Some(id), ..CapsuleAddress::default() });
        let by_name = |name| CapsuleAddress { id: None, workspace: workspace.clone(), name: Some(name) };
        by_id.chain(names.into_iter().map(by_name)).collect()
    }
}

/// The capsule that a verb changes.
#[derive(Args)]
pub struct Target {
    #[command(flatten)]
    pub address: Address,
    /// Refuse if the capsule is no longer at this revision
    #[arg(long, value_name = "N")]
    pub expected_revision: Option<u32>,
}

#[derive(Args)]
pub struct Run {
    /// The job that several agents' capsules belong to
    #[arg(long)]
    run_id: Option<String>,
    /// The step of that job, such as review
    #[arg(long)]
    phase: Option<String>,
    /// The writer's part in it, such as tester
    #[arg(long)]
    role: Option<String>,
}

impl From<Run> for CapsuleRun {
    fn from(Run { run_id, phase, role }: Run) -> Self {
        Self { run_id, phase, role }
    }
}

#[derive(Args)]
pub struct Labels {
    /// A title for readers
    #[arg(long, short)]
    title: Option<String>,
    /// Tags, separated by commas
    #[arg(long)]
    tags: Option<String>,
    /// Where it came from
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    run: Run,
}

impl From<Labels> for CapsuleLabels {
    fn from(Labels { title, tags, source, run }: Labels) -> Self {
        Self { title, tags: tags.as_deref().map(list), source, run: run.into() }
    }
}

#[derive(Args)]
pub struct Filter {
    /// Only in this workspace
    #[arg(long, short)]
    workspace: Option<String>,
    /// Only with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only with a name that starts so
    #[arg(long, value_name = "PREFIX")]
    name_prefix: Option<String>,
    #[command(flatten)]
    run: Run,
}

impl From<Filter> for CapsuleFilter {
    fn from(Filter { workspace, tag, name_prefix, run }: Filter) -> Self {
        Self { workspace, tag, name_prefix, run: run.into() }
    }
}

#[derive(Args)]
pub struct Paging {
    /// How many to list
    #[arg(long, short, allow_negative_numbers = true)]
    limit: Option<i64>,
    /// How many to skip
    #[arg(long, short, allow_negative_numbers = true)]
    offset: Option<i64>,
}

impl From<Paging> for Page {
    fn from(Paging { limit, offset }: Paging) -> Self {
        Self { limit, offset }
    }
}

#[derive(Args)]
pub struct Trash {
    /// Look in the trash too
    #[arg(long)]
    include_deleted: bool,
}

impl From<Trash> for Option<bool> {
    fn from(trash: Trash) -> Self {
        Some(trash.include_deleted)
    }
}

#[derive(Args)]
pub struct Among {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    page: Paging,
    #[command(flatten)]
    trash: Trash,
}

impl From<Among> for InventoryCapsules {
    fn from(Among { filter, page, trash }: Among) -> Self {
        Self { filter: filter.into(), page: page.into(), include_deleted: trash.into() }
    }
}

pub fn list(commas: &str) -> Vec<String> {
    commas.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// A mode or format, by the name that it has over MCP.
pub fn choice<T: DeserializeOwned>(name: Option<String>) -> capdeck_core::Result<Option<T>> {
    serde_json::from_value(name.into()).map_err(|error| capdeck_core::Error::invalid(error.to_string()))
}

pub fn days(text: &str) -> Result<i64, String> {
    text.strip_suffix('d').unwrap_or(text).parse().map_err(|_| "write a number of days, such as 7d".into())
}
