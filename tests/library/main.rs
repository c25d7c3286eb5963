//! The library through the real binary: listing, watching, the trash and history.

#[path = "../support/mod.rs"]
mod support;

mod history;
mod listing;
mod trash;
mod upkeep;
mod watching;
