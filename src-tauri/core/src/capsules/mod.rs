//! Capsules: handoff notes with Moss's tools, names and errors, and a revision for every change.

mod address;
mod browse;
mod bulk;
mod compose;
mod editing;
mod errors;
mod export;
mod filter;
mod history;
mod import;
mod moss;
mod paths;
mod read;
mod rows;
mod settings;
mod summary;
mod tools;
mod write;

pub use address::CapsuleAddress;
pub use browse::*;
pub use bulk::*;
pub use compose::*;
pub use editing::*;
pub use errors::{TOO_LARGE, error_json};
pub use export::*;
pub use filter::{CapsuleFilter, CapsuleRun, Page};
pub use history::*;
pub use import::*;
pub use moss::*;
pub use read::*;
pub use settings::CapsuleSettings;
pub use summary::*;
pub(crate) use tools::TOOLS;
pub use tools::is_tool;
pub use write::*;

use crate::commands::Nothing;

commands! {
    capsule_store(StoreCapsule) -> CapsuleSaved = write::store, Anyone;
    capsule_update(UpdateCapsule) -> CapsuleSaved = write::update, Anyone;
    capsule_append(AppendToCapsule) -> CapsuleAppended = write::append, Anyone;
    capsule_delete(DeleteCapsule) -> CapsuleDeleted = write::delete, Anyone;
    capsule_fetch(FetchCapsule) -> CapsuleSummary = read::fetch, Anyone;
    capsule_fetch_many(FetchCapsules) -> CapsulesFetched = read::fetch_many, Anyone;
    capsule_latest(FetchLatest) -> LatestCapsule = read::latest, Anyone;
    capsule_list(ListCapsules) -> CapsuleList = browse::list, Anyone;
    capsule_inventory(InventoryCapsules) -> CapsuleList = browse::inventory, Anyone;
    capsule_search(SearchCapsules) -> CapsuleList = browse::search, Anyone;
    capsule_compose(ComposeCapsules) -> CapsuleBundle = compose::compose, Anyone;
    capsule_export(ExportCapsules) -> CapsulesExported = export::export, Anyone;
    capsule_import(ImportCapsules) -> CapsulesImported = import::import, Anyone;
    capsule_purge(PurgeCapsules) -> CapsulesPurged = bulk::purge, Anyone;
    capsule_bulk_delete(CapsuleFilter) -> CapsulesDeleted = bulk::bulk_delete, Anyone;
    capsule_bulk_update(UpdateCapsules) -> CapsulesUpdated = bulk::bulk_update, Anyone;
    capsule_history(ListRevisions) -> CapsuleHistory = history::history, Anyone;
    capsule_restore(RestoreCapsule) -> CapsuleSaved = history::restore, Anyone;
    capsule_rename(RenameCapsule) -> CapsuleSaved = history::rename, Anyone;
    capsule_diff(DiffCapsule) -> Vec<crate::diff::FileDiff> = history::diff, Anyone;
    /// The window's list: search as you type, or the trash alone.
    capsule_browse(BrowseCapsules) -> CapsuleList = browse::browse, Anyone;
    capsule_facets(Nothing) -> CapsuleFacets = browse::facets, Anyone;
    /// A capsule with its text rendered, deleted or not.
    capsule_view(CapsuleAddress) -> CapsuleView = editing::view, Anyone;
    capsule_template(Nothing) -> String = editing::template, Anyone;
    capsule_check(CheckCapsule) -> CapsuleCheck = editing::check, Anyone;
    /// Carries an edit over to a capsule that changed meanwhile. Writes nothing.
    capsule_merge(MergeCapsule) -> CapsuleMerge = editing::merge, Anyone;
    /// The Moss database on this machine, until the person adopts or declines it.
    capsule_moss_offer(Nothing) -> Option<MossOffer> = moss::offer, Anyone;
    capsule_decline_moss(Nothing) -> () = moss::decline, Person;
    capsule_adopt_moss(AdoptMoss) -> MossAdopted = moss::adopt, Person;
}
