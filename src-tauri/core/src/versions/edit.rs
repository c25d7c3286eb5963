//! Changing one file of a stored version.

use rusqlite::Connection;

use super::{Mode, Node, Tree};
use crate::library::limits;
use crate::{Error, Result};

impl Tree {
    pub(crate) fn text(&self, db: &Connection, path: &str) -> Result<String> {
        let missing = || {
            Error::not_found(format!(
                "There is no file \"{path}\". The files are: {}.",
                self.0.keys().cloned().collect::<Vec<_>>().join(", ")
            ))
        };
        let content = super::get(db, &self.0.get(path).ok_or_else(missing)?.hash)?;
        capdeck_formats::text::decode(&content).map_err(|problem| Error::invalid(problem.in_file(path)))
    }

    /// Writes a file, or deletes it. `path` may come from anyone.
    pub(crate) fn set(&mut self, db: &Connection, path: &str, content: Option<&str>) -> Result<()> {
        let Some(content) = content else {
            return self
                .0
                .remove(path)
                .map(drop)
                .ok_or_else(|| Error::not_found(format!("There is no file \"{path}\".")));
        };
        Self::require_plain(path)?;
        let is_inside =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        let clashes = |other: &&String| {
            is_inside(path, other)
                || is_inside(other, path)
                || (*other != path && other.eq_ignore_ascii_case(path))
        };
        if let Some(other) = self.0.keys().find(clashes) {
            return Err(Error::invalid(format!(
                "The path \"{path}\" clashes with the file {other}. Choose another."
            )));
        }
        let mode =
            self.0.get(path).map(|node| node.mode).filter(|mode| *mode != Mode::Link).unwrap_or(Mode::File);
        self.0.insert(path.into(), Node { hash: super::put(db, content.as_bytes())?, mode });
        Ok(())
    }

    pub(crate) fn require_plain(path: &str) -> Result<()> {
        let is_odd = |part: &str| {
            matches!(part, "" | "." | "..")
                || limits::is_junk(part)
                || part.contains(|c: char| c == '\\' || c.is_control())
        };
        if path.split('/').any(is_odd) {
            return Err(Error::invalid(format!(
                "The path \"{path}\" is unsafe. Use a plain path inside the capability, such as references/api.md."
            )));
        }
        Ok(())
    }

    pub(crate) fn without_secrets(mut self) -> Self {
        self.0.retain(|path, _| !limits::is_env_file(path));
        self
    }
}
