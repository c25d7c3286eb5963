//! Pure parsing and checks for Capdeck's text formats. Nothing here does I/O.

pub mod capsule;
mod definition;
pub mod search;

pub use definition::{Definition, Level, Pattern, Problem, Tool};
