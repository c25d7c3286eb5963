//! Puts one answer together from the chunks of its stream.

use serde_json::{Map, Value, json};

use super::trace::{Action, Trace};
use crate::markdown;

pub struct Answer {
    trace: Trace,
    reasoning: Growing,
    text: Growing,
    calls: Vec<Call>,
    finish_reason: String,
    pub usage: Option<Value>,
}

#[derive(Default)]
struct Growing {
    text: String,
    step: Option<usize>,
    shown: usize,
}

#[derive(Default)]
pub struct Call {
    index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl Answer {
    pub fn new(trace: Trace) -> Self {
        let (reasoning, text, calls, finish_reason, usage) = Default::default();
        Self { trace, reasoning, text, calls, finish_reason, usage }
    }

    pub fn text(&self) -> &str {
        &self.text.text
    }

    /// An event's contents, in the shapes that hooks know.
    pub fn chunks_of(&mut self, event: &Value) -> Vec<Value> {
        let choice = &event["choices"][0];
        if let Some(reason) = choice["finish_reason"].as_str() {
            self.finish_reason = reason.into();
        }
        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        let words = |kind: &str, fields: [&str; 2]| {
            let content =
                fields.iter().filter_map(|field| delta[field].as_str()).find(|text| !text.is_empty())?;
            Some(json!({ "type": kind, "content": content }))
        };
        let calls = delta["tool_calls"].as_array().filter(|calls| !calls.is_empty());
        let chunks = [
            words("reasoning", ["reasoning_content", "reasoning"]),
            words("text", ["content", "refusal"]),
            calls.map(|calls| json!({ "type": "tool_calls", "tool_calls": calls })),
            event["usage"].as_object().map(|usage| json!({ "type": "usage", "usage": usage })),
        ];
        chunks.into_iter().flatten().collect()
    }

    pub fn add(&mut self, chunk: &Value) {
        let content = chunk["content"].as_str().unwrap_or_default();
        match chunk["type"].as_str() {
            Some("text") => self.text.text.push_str(content),
            Some("reasoning") => self.reasoning.text.push_str(content),
            Some("usage") => self.usage = Some(chunk["usage"].clone()),
            Some("tool_calls") => {
                chunk["tool_calls"].as_array().into_iter().flatten().for_each(|part| self.add_to_call(part))
            }
            _ => {}
        }
    }

    /// Some servers leave out the index or give all calls the same one; then an id or a name starts a call.
    fn add_to_call(&mut self, part: &Value) {
        let (index, function) = (part["index"].as_u64(), &part["function"]);
        let [id, name] = [&part["id"], &function["name"]].map(|text| text.as_str().unwrap_or_default());
        let goes_on = |call: &Call| match index {
            Some(_) if !id.is_empty() && !name.is_empty() && !call.id.is_empty() => id == call.id,
            Some(_) => true,
            None => name.is_empty() || call.name.is_empty(),
        };
        let latest = self.calls.iter().rposition(|call| index.is_none() || call.index == index);
        let position = latest.filter(|&position| goes_on(&self.calls[position])).unwrap_or_else(|| {
            self.calls.push(Call { index, ..Call::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        if call.id.is_empty() {
            call.id = id.into();
        }
        if call.name != name {
            call.name.push_str(name);
        }
        match &function["arguments"] {
            Value::Null => {}
            Value::String(text) => call.arguments.push_str(text),
            whole => call.arguments = whole.to_string(),
        }
    }

    /// Brings the trace up to date.
    pub fn show(&mut self) {
        self.reasoning.show(&self.trace, |text| Action::Reasoning { text: text.into() });
        self.text.show(&self.trace, |text| Action::Text { text: text.into(), html: markdown::render(text) });
    }

    /// The message for the conversation, and its calls.
    pub fn finish(mut self) -> (Value, Vec<Call>) {
        match self.finish_reason.as_str() {
            "length" => self.trace.remark("The answer was cut short", "The model reached its token limit."),
            "content_filter" => {
                self.trace.remark("The answer was cut short", "The server's filter ended it.")
            }
            _ if self.text().trim().is_empty() && self.calls.is_empty() => {
                self.trace.remark("The answer is empty", "The model sent no text and called no tool.")
            }
            _ => {}
        }
        let mut message = json!({ "role": "assistant", "content": self.text() });
        let mut ids = std::collections::HashSet::new();
        for call in self.calls.iter_mut().filter(|call| call.id.is_empty() || !ids.insert(call.id.clone())) {
            call.id = format!("call_{}", ulid::Ulid::generate());
        }
        if !self.calls.is_empty() {
            message["tool_calls"] = self.calls.iter().map(Call::for_history).collect();
        }
        (message, self.calls)
    }
}

impl Growing {
    fn show(&mut self, trace: &Trace, action: impl FnOnce(&str) -> Action) {
        if self.shown == self.text.len() || self.text.trim().is_empty() {
            return;
        }
        self.shown = self.text.len();
        let latest = action(&self.text);
        match self.step {
            Some(step) => trace.change(step, |action| *action = latest),
            None => self.step = Some(trace.add(latest)),
        }
    }
}

impl Call {
    /// The arguments, or what is wrong with the call, worded for the model.
    pub fn parse(&self) -> Result<Map<String, Value>, String> {
        if self.name.trim().is_empty() {
            return Err("The call names no tool, so nothing was run.".into());
        }
        let text = Some(self.arguments.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
        serde_json::from_str::<Option<_>>(text).map(Option::unwrap_or_default).map_err(|error| {
            format!(
                "{} was not run, since its arguments are not one JSON object ({error}). Call it again.",
                self.name
            )
        })
    }

    /// Servers refuse a conversation that holds a malformed call, even their own.
    fn for_history(&self) -> Value {
        let name = if self.name.trim().is_empty() { "unnamed" } else { &self.name };
        let arguments = Value::from(self.parse().unwrap_or_default()).to_string();
        json!({ "id": self.id, "type": "function", "function": { "name": name, "arguments": arguments } })
    }
}
