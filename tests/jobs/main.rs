//! Jobs and auto-correct, through the real binary.

#[path = "../caps/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod agents;
mod correcting;
mod firing;
mod managing;

use std::path::PathBuf;

use serde_json::Value;
use support::{Scratch, text};

fn handler(name: &str, language: &str, body: &str) -> String {
    format!("### {name}\nkind: handler\n\n```{language}\n{body}\n```\n\n")
}

impl Scratch {
    /// Imports the cap `chores`, and gives its CAP.md.
    fn chores(&self, scripts: &str) -> PathBuf {
        let file = format!(
            "---\nname: chores\ndescription: Does chores.\nversion: 1\n---\n\n## Purpose\n\nWhy.\n\n## Scripts\n\n{scripts}## Notes\n\nMine.\n"
        );
        let source = self.write("drop/chores/CAP.md", file);
        self.ok(&["import", source.parent().unwrap().to_str().unwrap()]);
        self.deck.join("caps/chores/CAP.md")
    }

    #[track_caller]
    fn job(&self, script: &str, options: &[&str]) -> String {
        text(&self.ok(&[&["job", "add", "chores", "--script", script], options].concat())["id"]).into()
    }

    fn hourly(&self, script: &str) -> String {
        self.job(script, &["--every", "3600"])
    }

    fn jobs(&self) -> Vec<Value> {
        self.ok(&["job", "list"]).as_array().unwrap().clone()
    }
}

/// A home whose cap has the one bash handler `work`.
fn with_work(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.chores(&handler("work", "bash", body));
    scratch
}
