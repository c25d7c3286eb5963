//! Try: a chat with the person's model, in which every step can be seen.
//!
//! The face keeps the conversation and hands it in with each message.

mod agent;
mod answer;
mod calls;
mod context;
mod secrets;
mod subagents;
mod trace;

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use self::agent::Agent;
use self::trace::Trace;
pub use self::trace::{Action, Step, StepUpdate, ToolCall};
use crate::library::Triggered;
use crate::lua::CommandLine;
use crate::model::{self, Client};
use crate::{Caller, Error, Result, Session};

/// How often the model may be asked for one message.
const MAX_REQUESTS: u32 = 25;

commands! {
    /// Steps arrive as progress. A failure comes back in the turn, beside what happened before it.
    chat(Chat) -> Turn = chat, Person;
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Chat {
    pub message: String,
    /// The last turn's `messages`. Without any, a new conversation starts.
    #[serde(default)]
    pub history: Vec<Value>,
    /// `history` holds the message already, and the model goes on from where its turn failed.
    #[serde(default)]
    pub resume: bool,
    #[serde(default)]
    pub tools: Offer,
}

/// Which tools the model is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ChatTools")]
pub enum Offer {
    #[default]
    All,
    /// Those of the skills that the message triggers, which a small model has room for.
    Triggered,
    None,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[ts(rename = "ChatTurn")]
pub struct Turn {
    /// The model's last words, or a command's output where the model had no part.
    pub text: String,
    pub error: Option<Error>,
    pub skills: Vec<Triggered>,
    pub steps: Vec<Step>,
    /// The whole conversation, without the system prompt or what hooks changed in it.
    pub messages: Vec<Value>,
    /// It failed, and `messages` holds the message. One that was never sent is left out.
    pub can_resume: bool,
    pub duration_ms: f64,
}

fn chat(session: &Session, args: Chat) -> Result<Turn> {
    if args.message.trim().is_empty() {
        return Err(Error::invalid("The message is empty. Write something to send."));
    } else if !args.history.iter().all(|message| message["role"].is_string()) {
        return Err(Error::invalid("Each message of the conversation must be an object with a `role`."));
    }
    let (started, trace) = (Instant::now(), Trace::new(session));
    let mut turn = Turn { messages: args.history.clone(), ..Turn::default() };
    turn.error = take_turn(session, &args, &trace, &mut turn).err();
    (turn.steps, turn.duration_ms) = (trace.finish(), milliseconds(started));
    settle(&mut turn, args.history.len());
    turn.can_resume |= args.resume && turn.error.is_some();
    Ok(turn)
}

/// Leaves nothing in the conversation that the model would later take for a request still open.
fn settle(turn: &mut Turn, earlier_messages: usize) {
    let is_unanswered = turn.messages.last().is_some_and(|last| last["role"] != "assistant");
    let was_sent = turn.steps.iter().any(|step| matches!(step.action, Action::Request { .. }));
    match &turn.error {
        None => {}
        Some(_) if !was_sent => turn.messages.truncate(earlier_messages),
        Some(error) if error.code != Error::CANCELLED => turn.can_resume = true,
        Some(_) if is_unanswered => {
            let content = format!("{}\n[The person stopped this answer.]", turn.text);
            turn.messages.push(json!({ "role": "assistant", "content": content.trim_start() }));
        }
        Some(_) => {}
    }
}

fn take_turn(session: &Session, args: &Chat, trace: &Trace, turn: &mut Turn) -> Result<()> {
    let for_model = model_session(session, args.history.is_empty());
    let is_command = is_command(&args.message);
    let mut message = args.message.clone();
    if args.resume {
        let last = turn.messages.iter().rfind(|message| message["role"] == "user");
        message = last.and_then(|last| last["content"].as_str()).map_or(message, String::from);
    } else {
        if is_command {
            let Some(result) = run_command(session, &message, trace, turn)? else { return Ok(()) };
            message = result;
        }
        turn.messages.push(json!({ "role": "user", "content": message }));
    }
    let client = Client::configured(&session.deck);
    if is_command && client.as_ref().is_err_and(|error| error.code == model::NOT_SET) {
        return Ok(());
    }
    turn.skills = context::skills(&for_model, trace, &message)?;
    let client = client?;
    let tools = context::tools(&for_model, &turn.skills, args.tools)?;
    let mut agent = Agent::new(&for_model, &client, trace.clone(), tools, MAX_REQUESTS)?;
    let result = agent.converse(context::system_prompt(&for_model, &turn.skills, "")?, &mut turn.messages);
    turn.text = agent.text;
    result
}

/// A message that starts with a path is none.
fn is_command(message: &str) -> bool {
    let name = message.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.contains('/'))
}

/// What the command has for the model, if anything.
fn run_command(session: &Session, line: &str, trace: &Trace, turn: &mut Turn) -> Result<Option<String>> {
    let line = CommandLine { line: line.into(), ..CommandLine::default() };
    let outcome = trace.listening(session.clone()).run_command(line)?;
    session.check_cancelled()?;
    if !outcome.success {
        return Err(Error::new("COMMAND_FAILED", outcome.text()));
    }
    turn.text = outcome.output.clone();
    trace.add(Action::Command { output: outcome.output, message: outcome.message.clone() });
    Ok(outcome.message.filter(|message| !message.trim().is_empty()))
}

/// The model is an agent on a connection of its own: it cannot grant or accept, and its drafts and what
/// it was lent last for one conversation.
fn model_session(person: &Session, is_new: bool) -> Session {
    let mut connection = person.connection.chat.lock();
    if is_new {
        *connection = None;
    }
    let mut session = person.clone().with_caller(Caller::Agent("try".into()));
    (session.connection, session.agrees) = (Arc::clone(connection.get_or_insert_default()), false);
    session
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_micros() as f64 / 1000.0
}
