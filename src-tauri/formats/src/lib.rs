//! Pure parsing and checks for Capdeck's text formats. Nothing here does I/O.

pub mod cap;
pub mod capsule;
mod definition;
pub mod facts;
pub mod frontmatter;
pub mod lua;
pub mod rename;
pub mod search;
pub mod skill;
pub mod slug;
pub mod text;

pub use definition::{Definition, Level, Pattern, Problem, Tool};
