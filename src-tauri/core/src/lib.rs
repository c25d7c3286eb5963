//! Capdeck's commands, shared by the window, the command line and MCP.
//!
//! A face opens one [`Deck`], makes a [`Session`] for its caller, and calls the session's methods,
//! which each subject declares with `commands!`.

#[macro_use]
pub mod commands;

pub mod access;
pub mod activity;
pub mod adopt;
pub mod agents;
pub mod ask;
mod authoring;
pub mod backup;
pub mod caps;
pub mod capsules;
pub mod chat;
mod clock;
pub mod config;
mod database;
mod deck;
pub mod diff;
pub mod doctor;
pub mod editing;
mod error;
mod files;
pub mod folders;
pub mod home;
pub mod hooks;
pub mod import;
pub mod library;
mod logging;
pub mod lua;
pub mod markdown;
pub mod model;
pub mod proposals;
mod records;
pub mod run;
pub mod schedule;
mod session;
pub mod signals;
pub mod sources;
pub mod store;
pub mod tags;
pub mod tools;
pub mod versions;

pub use capdeck_formats as formats;
pub use capdeck_runner::{Cancel, Image, Outcome};
pub use deck::Deck;
pub use error::{Error, Result};
pub use files::write_atomically;
pub use session::{Caller, Progress, Session};
