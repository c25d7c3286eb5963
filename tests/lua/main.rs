//! Lua plugins through the real binary: the library, commands, tools, helpers and hooks.

#[path = "../support/mod.rs"]
mod support;

mod library;

use std::path::PathBuf;

use support::{Scratch, text};

impl Scratch {
    /// Puts a plugin in the library by hand. `fields` go in its table, from line 2 on.
    fn lua(&self, id: &str, fields: &str) -> PathBuf {
        self.write(self.deck.join(format!("plugins/{id}.lua")), source(id, fields))
    }

    #[track_caller]
    fn says(&self, line: &str) -> String {
        text(&self.ok(&["run", line])["output"]).into()
    }
}

fn source(id: &str, fields: &str) -> String {
    format!("return {{ id = '{id}',\n{fields}\n}}\n")
}

/// The fields of a plugin whose command `/name` has this body.
fn command(name: &str, body: &str) -> String {
    format!("command = '/{name}', handler = function(ctx) {body} end,")
}
