//! Connecting agents, linking skills, and what agents are offered.

#[path = "../support/mod.rs"]
mod support;

mod connect;
mod find;
mod link;
mod matrix;
mod tool_list;

use std::path::{Path, PathBuf};

use support::{Scratch, skill_text};

impl Scratch {
    /// Puts a skill into the library by hand, and gives its folder.
    fn skill(&self, name: &str) -> PathBuf {
        self.skill_with(name, &skill_text(name, ""))
    }

    fn skill_with(&self, name: &str, text: &str) -> PathBuf {
        let folder = self.deck.join("cerebellum").join(name);
        self.write(folder.join("SKILL.md"), text);
        folder
    }

    fn agent(&self, id: &str) -> serde_json::Value {
        self.ok(&["agent", "list"])
            .as_array()
            .unwrap()
            .iter()
            .find(|agent| agent["id"] == id)
            .unwrap()
            .clone()
    }
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}
