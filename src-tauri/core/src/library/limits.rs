//! What counts as part of a capability, and how large one may be.

pub const MAX_DEFINITION_BYTES: u64 = 1 << 20;
pub const MAX_BYTES: u64 = 50 << 20;
pub const MAX_FILES: usize = 5000;

/// A file or folder name that import and versions leave out, at any depth.
pub fn is_junk(name: &str) -> bool {
    matches!(
        name,
        "node_modules"
            | ".git"
            | ".DS_Store"
            | "__MACOSX"
            | ".venv"
            | ".wolffish-installed"
            | ".wolffish-tested"
    )
}

/// A path whose content is secret.
pub fn is_env_file(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with(".env"))
}
