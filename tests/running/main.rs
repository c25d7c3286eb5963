//! The run path through the real binary: arguments, patterns, grants, questions, secrets and dependencies.

#[path = "../support/mod.rs"]
mod support;

mod asking;
mod calls;
mod dependencies;
mod grants;
mod patterns;
mod secrets;
mod serving;
