//! The model's tool calls: each takes the one run path, and each gets an answer, whatever went wrong.

use std::time::Instant;

use serde_json::{Map, Value, json};

use super::agent::Agent;
use super::answer::Call;
use super::trace::{Action, ToolCall};
use super::{milliseconds, secrets, subagents};
use crate::run::{self, catalog};
use crate::{Outcome, hooks, tools};

/// A result stays in the conversation, so one that is huge would fail every later request.
const MAX_RESULT_BYTES: usize = 64 << 10;

impl Agent<'_> {
    /// Gives the message that answers the call.
    pub fn call(&mut self, call: &Call) -> Value {
        let (started, args) = (Instant::now(), call.parse());
        let forwarded = args.as_ref().ok().filter(|_| call.name == "capability_call");
        let forwarded = forwarded.and_then(|args| args.get("tool")?.as_str());
        let owner = self.owner(forwarded.unwrap_or(&call.name));
        let mut shown = ToolCall {
            id: call.id.clone(),
            name: call.name.clone(),
            capability: owner.as_ref().map(|owner| owner.name.clone()),
            path: owner.as_ref().map(|owner| owner.path.clone()),
            arguments: self.mask.value(&args.clone().map_or_else(|_| json!(call.arguments), Value::from)),
            outcome: None,
            duration_ms: 0.0,
        };
        let step = self.trace.add(Action::Tool(shown.clone()));
        let names = [Some(call.name.as_str()), forwarded, owner.as_ref().map(|owner| &*owner.offered_as)];
        let refused = names.into_iter().flatten().find(|name| !self.may_call(name));
        let mut outcome = match (&args, refused) {
            _ if self.session.cancel.is_cancelled() => {
                run::failure("The person stopped it before it ran.".into())
            }
            (Err(problem), _) => run::failure(problem.clone()),
            (_, Some(name)) => {
                run::failure(format!("{name} is not among the tools offered here, so it was not run."))
            }
            (Ok(args), None) => self.run(call, args.clone()),
        };
        // The call may have stored a new secret.
        if let Ok(mask) = secrets::mask(&self.session, self.client) {
            self.mask = mask;
        }
        outcome.output = self.mask.text(&outcome.output);
        outcome.error = outcome.error.map(|error| self.mask.text(&error));
        let message = json!({ "role": "tool", "tool_call_id": call.id, "content": for_model(&outcome) });
        (shown.outcome, shown.duration_ms) = (Some(outcome), milliseconds(started));
        self.trace.change(step, |action| *action = Action::Tool(shown));
        message
    }

    fn may_call(&self, name: &str) -> bool {
        self.offers(name) || (self.tools.is_open && !self.withheld.iter().any(|withheld| withheld == name))
    }

    fn run(&self, call: &Call, args: Map<String, Value>) -> Outcome {
        let session = self.session.clone().with_tool_call_id(&call.id);
        if call.name != subagents::NAME {
            return session.call_tool(&call.name, args);
        }
        hooks::around_tool(&session, &call.name, &args.into(), |_, args| {
            subagents::run(self, args).unwrap_or_else(|error| run::failure(error.message))
        })
    }

    fn owner(&self, tool: &str) -> Option<Owner> {
        if tool == subagents::NAME || tools::built_in().any(|built_in| built_in.name == tool) {
            return None;
        }
        let catalog = catalog::current(&self.session).ok()?;
        let (entry, own_name) = catalog.find(tool)?;
        let offer = (catalog.offers.iter())
            .find(|offer| offer.own_name == own_name && catalog.entries[offer.entry].id == entry.id)?;
        let path = entry.spot.path(&self.session.deck.home).to_string_lossy().into_owned();
        Some(Owner { name: entry.name, path, offered_as: offer.name.clone() })
    }
}

struct Owner {
    name: String,
    path: String,
    /// A tool answers to its qualified name too, and that must not get past a narrowed list.
    offered_as: String,
}

fn for_model(outcome: &Outcome) -> String {
    let mut text = outcome.text();
    if text.len() > MAX_RESULT_BYTES {
        let whole = text.len();
        text.truncate(text.floor_char_boundary(MAX_RESULT_BYTES));
        text += &format!("\n[Cut here; the result has {whole} bytes.]");
    }
    for image in &outcome.images {
        text += &format!("\n[An {} image, which only the person sees.]", image.media_type);
    }
    match outcome.success {
        true if text.is_empty() => "Done, with no output.".into(),
        true => text,
        false => format!("Error: {text}"),
    }
}
