//! One agent's turn, the orchestrator's or a subagent's: ask the model, run its calls, ask again.

use std::time::Instant;

use serde_json::{Value, json};

use super::answer::Answer;
use super::context::{self, Tools, name_of};
use super::trace::{Action, Trace};
use super::{milliseconds, secrets};
use crate::access::mask::Mask;
use crate::hooks::{Hooks, Stage};
use crate::model::{self, Client, Outgoing};
use crate::{Error, Result, Session, store};

pub struct Agent<'a> {
    pub session: Session,
    pub client: &'a Client,
    pub trace: Trace,
    pub hooks: Hooks,
    pub mask: Mask,
    pub model: String,
    pub tools: Tools,
    /// Tools that it may not call, though its list is open.
    pub withheld: Vec<String>,
    max_requests: u32,
    pub requests: u32,
    /// One more than the dropped streams that were asked for again.
    pub attempts: u32,
    /// The model's words since its last tool call.
    pub text: String,
}

impl<'a> Agent<'a> {
    pub fn new(
        session: &Session,
        client: &'a Client,
        trace: Trace,
        tools: Tools,
        max_requests: u32,
    ) -> Result<Self> {
        let session = trace.listening(session.clone());
        Ok(Self {
            hooks: Hooks::granted(&session)?,
            mask: secrets::mask(&session, client)?,
            model: client.name.clone(),
            session,
            client,
            trace,
            tools,
            withheld: Vec::new(),
            max_requests,
            requests: 0,
            attempts: 1,
            text: String::new(),
        })
    }

    /// Adds the model's messages and its tools' results to `history`, which stays fit to send if it fails.
    pub fn converse(&mut self, system: String, history: &mut Vec<Value>) -> Result<()> {
        let mut messages = self.prepare(system, history)?;
        loop {
            self.session.check_cancelled()?;
            if self.requests == self.max_requests {
                let limit = self.max_requests;
                return Err(Error::new(
                    "TOO_MANY_REQUESTS",
                    format!("The model was still calling tools after {limit} requests, so it was stopped."),
                ));
            }
            let mut answer = Answer::new(self.trace.clone());
            let result = self.ask(&messages, &mut answer);
            self.text = answer.text().into();
            match result {
                Ok(()) => self.requests += 1,
                // Nobody is there to press Retry for a subagent.
                Err(error)
                    if error.code == model::DROPPED && self.trace.is_of_task() && self.attempts == 1 =>
                {
                    self.attempts += 1;
                    continue;
                }
                Err(error) => return Err(error),
            }
            let (message, calls) = answer.finish();
            let mut added = vec![message];
            added.extend(calls.iter().map(|call| self.call(call)));
            history.extend(added.iter().cloned());
            messages.extend(added);
            if calls.is_empty() {
                let mut ctx = self.context(&messages);
                ctx["text"] = self.text.as_str().into();
                return self.hooks.run(Stage::AfterAgentTurn, ctx).map(drop);
            }
            self.text.clear();
        }
    }

    /// Runs the stages that come once a turn, and gives the messages to send.
    fn prepare(&mut self, system: String, history: &mut [Value]) -> Result<Vec<Value>> {
        let mut system = json!({ "role": "system", "content": system });
        history.iter_mut().chain([&mut system]).for_each(|message| secrets::hide(&self.mask, message));
        let messages = [vec![system], context::with_turns_taken(history)].concat();
        let mut ctx = self.hooks.run(Stage::BeforeMessages, self.context(&messages))?;
        let messages: Vec<Value> = serde_json::from_value(ctx["messages"].take())?;

        let mut ctx = self.hooks.run(Stage::BeforeTools, self.context(&messages))?;
        let before = std::mem::replace(&mut self.tools.offered, serde_json::from_value(ctx["tools"].take())?);
        let removed = before.iter().map(name_of).filter(|name| !self.offers(name)).map(String::from);
        self.withheld = self.withheld.iter().cloned().chain(removed).collect();
        Ok(messages)
    }

    pub fn offers(&self, name: &str) -> bool {
        self.tools.offered.iter().any(|tool| name_of(tool) == name)
    }

    fn provider(&self) -> Value {
        json!({ "model": self.model, "endpoint": self.mask.text(&self.client.endpoint()) })
    }

    fn context(&self, messages: &[Value]) -> Value {
        json!({
            "provider": self.provider(),
            "provider_name": "openai-compatible",
            "messages": messages,
            "tools": self.tools.offered,
        })
    }

    /// The request as the hooks leave it.
    fn outgoing(&self, messages: &[Value]) -> Result<Outgoing> {
        let mut ctx = self.context(messages);
        ctx["request"] = json!({
            "model": self.model,
            "messages": messages,
            "stream": true,
            "stream_options": { "include_usage": true },
        });
        if !self.tools.offered.is_empty() {
            ctx["request"]["tools"] = ctx["tools"].clone();
        }
        ctx["headers"] = json!({ "Content-Type": "application/json" });
        ctx["endpoint"] = ctx["provider"]["endpoint"].clone();
        let mut ctx = self.hooks.run(Stage::BeforeRequest, ctx)?;
        if let Some(error) = ctx["error"].as_str() {
            return Err(Error::denied(format!("A hook stopped the request: {}", self.mask.text(error))));
        }
        if ctx["endpoint"] == ctx["provider"]["endpoint"] {
            ctx["endpoint"] = self.client.endpoint().into();
        }
        secrets::hide(&self.mask, &mut ctx["request"]);
        Ok(serde_json::from_value(ctx)?)
    }

    fn ask(&self, messages: &[Value], answer: &mut Answer) -> Result<()> {
        let (outgoing, started) = (self.outgoing(messages)?, Instant::now());
        let mut headers = outgoing.headers.clone();
        headers.values_mut().for_each(|value| *value = self.mask.text(value));
        if self.client.adds_key_to(&outgoing) {
            headers.insert("Authorization".into(), format!("Bearer {}", store::MASK));
        }
        let (endpoint, body) = (self.mask.text(&outgoing.endpoint), outgoing.request.clone());
        let step =
            self.trace.add(Action::Request { endpoint, headers, body, usage: None, duration_ms: None });
        let result = self.listen(outgoing, answer);
        self.trace.change(step, |action| {
            if let Action::Request { usage, duration_ms, .. } = action {
                (*usage, *duration_ms) = (answer.usage.take(), Some(milliseconds(started)));
            }
        });
        result.map_err(|error| Error { message: self.mask.text(&error.message), ..error })
    }

    fn listen(&self, outgoing: Outgoing, answer: &mut Answer) -> Result<()> {
        let mut stream = self.client.stream(outgoing, &self.session.cancel)?;
        loop {
            let batch = stream.batch();
            if batch.is_empty() {
                return Ok(());
            }
            let taken = batch.into_iter().try_for_each(|event| self.take(&event?, answer));
            answer.show();
            taken?;
        }
    }

    fn take(&self, event: &model::Event, answer: &mut Answer) -> Result<()> {
        for mut chunk in answer.chunks_of(&event.data) {
            if self.hooks.has(Stage::OnStreamChunk) {
                let ctx = json!({ "provider": self.provider(), "raw_event": event.raw, "chunk": chunk });
                chunk = self.hooks.run(Stage::OnStreamChunk, ctx)?["chunk"].take();
            }
            answer.add(&chunk);
        }
        Ok(())
    }
}
