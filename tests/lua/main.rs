//! Lua plugins through the real binary: the library, commands, tools, helpers and hooks.

#[path = "../support/mod.rs"]
mod support;

mod claude;
mod commands;
mod helpers;
mod hooks;
mod improving;
mod library;
mod tools;

use std::path::PathBuf;

use support::plugins::code;
use support::{Scratch, text};

/// The fields of a plugin whose tool `eval` runs `args.code`.
const EVALUATOR: &str = "tool = { name = 'eval', permission = false },
    handler = function(ctx) return assert(load(ctx.tool_args.code))() end,";

impl Scratch {
    /// Puts a plugin in the library by hand. `fields` go in its table, from line 2 on.
    fn lua(&self, id: &str, fields: &str) -> PathBuf {
        self.write(self.deck.join(format!("plugins/{id}.lua")), source(id, fields))
    }

    /// Puts a plugin with these hooks in the library, and grants them.
    fn hooks(&self, id: &str, hooks: &str) {
        self.lua(id, &format!("hooks = {{ {hooks} }}"));
        self.ok(&["allow", id, "--hooks"]);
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
