//! Importing, through the real binary.

mod archives;
mod bundled;
mod drops;
mod finding;
mod limits;
mod links;
mod names;
mod preview;
mod reading;
mod safety;
#[path = "../support/mod.rs"]
mod support;
