//! The runner against real sandboxes, with this suite's own canary files and loopback servers only.

mod plugins;
mod rig;
