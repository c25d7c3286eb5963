//! Git sources, updates, attached folders, adoption, editing and export. Every repository is a local one.

mod adoption;
mod editing;
mod folders;
mod git;
mod repository;
#[path = "../support/mod.rs"]
mod support;
mod updates;
