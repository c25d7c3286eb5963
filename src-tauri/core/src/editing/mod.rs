//! The person's own work on capabilities: creating, editing, inspecting and exporting.

mod create;
mod edit;
mod export;
mod facts;

use capdeck_formats::facts::Facts;
pub use create::Create;
pub use edit::{EditCheck, EditProblem, FileEdit, OpenFile, OpenedFile, SaveFile};
pub use export::{Export, Exported};

use crate::commands::Named;
use crate::import::Imported;

commands! {
    /// From a template, or as a copy of another.
    create(Create) -> Imported = create::create, Person;
    /// Its path, for another program to open.
    defining_file(Named) -> String = edit::defining_file, Person;
    open_file(OpenFile) -> OpenedFile = edit::open, Person;
    /// What saving would say. Writes nothing.
    check_edit(FileEdit) -> EditCheck = edit::check, Person;
    /// Fails with `CONFLICT` if the file changed on disk since it was opened.
    save_file(SaveFile) -> OpenedFile = edit::save, Person;
    /// A zip that imports again, without secrets or data.
    export(Export) -> Exported = export::export, Person;
    /// Its scripts, binaries, hosts, invisible characters and downloads that run.
    facts(Named) -> Facts = facts::of, Person;
}
