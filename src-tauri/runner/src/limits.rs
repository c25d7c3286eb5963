//! The limits of a run, in one place so that messages and enforcement agree.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

/// Of a worker and everything it started, together.
pub const MEMORY_BYTES: u64 = 1024 * MIB;
pub const PROCESSES: usize = 128;
/// Of one result.
pub const OUTPUT_BYTES: u64 = 16 * MIB;
/// Printed text past this is dropped, and fails nothing.
pub const LOG_BYTES: u64 = MIB;
pub const CONNECTIONS: usize = 256;
pub const INSTALL_TIME: Duration = Duration::from_secs(600);
pub const IDLE_TIME: Duration = Duration::from_secs(300);
