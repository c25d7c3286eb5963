//! Pure parsing and checks for Capdeck's text formats. Nothing here does I/O.

mod definition;

pub use definition::{Definition, Level, Pattern, Problem, Tool};
