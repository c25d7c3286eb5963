//! The runner against real sandboxes, with this suite's own canary files and loopback servers only.

mod files;
mod network;
mod npm;
mod patterns;
mod plugins;
mod processes;
mod rig;
mod servers;
#[cfg(target_os = "linux")]
mod systems;
mod workers;
