//! Runs untrusted code confined. Knows nothing of the library, grants or records.

mod call;
pub mod cap;
mod error;
mod helper;
pub mod http;
mod inside;
pub mod limits;
pub mod lua;
mod network;
mod node;
mod npm;
mod patterns;
mod pool;
mod programs;
mod runner;
mod runtime;
mod sandbox;

pub use call::*;
pub use error::RunError;
pub use helper::helper_main;
pub use network::Network;
pub use patterns::PatternMatch;
pub use runner::{Runner, Setup};
pub use sandbox::Enforcement;
