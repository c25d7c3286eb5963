//! The Try chat through the real binary, against a scripted model.

#[path = "../support/mod.rs"]
mod support;

mod failures;
mod hooks;
mod model;
mod subagents;
mod turns;

use model::Model;
use serde_json::Value;
use support::Scratch;

const KEY: &str = "sk-the-models-key";
const ROLL: (&str, &str) = ("dice_roll", r#"{"count":2,"sides":20}"#);

impl Scratch {
    /// A home with the examples, whose model is this one.
    fn talking_to(model: &Model) -> Self {
        let scratch = Self::new();
        scratch.ok(&["examples"]);
        let config = format!("[model]\nurl = \"http://{}/v1\"\nname = \"scripted\"\n", model.address);
        scratch.write(scratch.deck.join("config.toml"), config);
        scratch
    }

    /// The turn, whether it failed or not.
    #[track_caller]
    fn chat(&self, args: &[&str]) -> Value {
        let done =
            self.command(&["chat", "--json"]).args(args).env("CAPDECK_MODEL_KEY", KEY).output().unwrap();
        let turn: Value = serde_json::from_slice(&done.stdout).unwrap_or_else(|_| panic!("{done:?}"));
        assert_eq!(done.status.code(), Some(i32::from(!turn["error"].is_null())), "{}", turn["error"]);
        turn
    }

    fn skill(&self, name: &str, triggers: &str) {
        let text = format!(
            "---\nname: {name}\ndescription: One job.\ntriggers: {triggers}\n---\nSteps of {name}.\n"
        );
        self.write(self.deck.join(format!("cerebellum/{name}/SKILL.md")), text);
    }

    fn lua(&self, id: &str, fields: &str) {
        self.write(
            self.deck.join(format!("plugins/{id}.lua")),
            format!("return {{ id = '{id}', {fields} }}\n"),
        );
    }

    /// A plugin with these entries in its `hooks`, granted.
    fn hooks(&self, id: &str, entries: &str) {
        self.lua(id, &format!("hooks = {{ {entries} }}"));
        self.ok(&["allow", id, "--hooks"]);
    }
}

fn steps<'a>(turn: &'a Value, kind: &str) -> Vec<&'a Value> {
    turn["steps"].as_array().unwrap().iter().filter(|step| step["type"] == kind).collect()
}

fn each<'a>(items: impl IntoIterator<Item = &'a Value>, field: &str) -> Vec<&'a str> {
    items.into_iter().map(|item| support::text(&item[field])).collect()
}

fn failure(turn: &Value) -> &str {
    support::text(&turn["error"]["message"])
}
