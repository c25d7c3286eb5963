//! Runs untrusted code confined. Knows nothing of the library, grants or records.

mod call;

pub use call::*;
