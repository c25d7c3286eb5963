//! Puts a question to the person, wherever they can be reached.
//!
//! For the window, a question is a file that its asker keeps locked, so it ends with the asker.

use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::activity::{Event, Record};
use crate::commands::Nothing;
use crate::diff::FileDiff;
use crate::library::Entry;
use crate::signals::Topic;
use crate::{Caller, Cancel, Deck, Error, Result, Session};

/// The window is present under this name while it is open.
pub const WINDOW: &str = "window";
pub const NO: &str = "no";
const PATIENCE: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(20);

commands! {
    /// The questions that wait for the person, from every process, oldest first.
    questions(Nothing) -> Vec<Question> = questions, Person;
    answer(Answer) -> () = answer, Person;
}

/// A face's own way to the person: the terminal, or an MCP client's elicitation.
pub trait Asker: Send + Sync {
    /// The chosen id, or `None` if nobody answered. It should return once `withdrawn` is set.
    fn ask(&self, question: &Question, withdrawn: &Cancel) -> Option<String>;
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Question {
    pub id: String,
    pub capability: String,
    /// The proposal, when it is a draft that asks.
    pub draft: Option<i64>,
    pub caller: String,
    pub title: String,
    pub detail: String,
    pub diff: Vec<FileDiff>,
    /// The narrowest yes comes first; the last is always `no`.
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Choice {
    pub id: String,
    pub label: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Answer {
    pub id: String,
    pub choice: String,
}

impl Question {
    pub(crate) fn new(session: &Session, entry: &Entry, title: String) -> Self {
        Self {
            draft: entry.draft.as_ref().map(|draft| draft.proposal),
            ..Self::about(session, &entry.name, title)
        }
    }

    pub(crate) fn about(session: &Session, capability: &str, title: String) -> Self {
        Self {
            draft: None,
            id: ulid::Ulid::generate().to_string(),
            capability: capability.into(),
            caller: session.caller.label(),
            title,
            detail: String::new(),
            diff: Vec::new(),
            choices: vec![Choice { id: NO.into(), label: "Don't allow".into() }],
        }
    }

    pub(crate) fn detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    pub(crate) fn diff(self, diff: Vec<FileDiff>) -> Self {
        Self { diff, ..self }
    }

    pub(crate) fn choice(mut self, id: impl Into<String>, label: impl Into<String>) -> Self {
        self.choices.insert(self.choices.len() - 1, Choice { id: id.into(), label: label.into() });
        self
    }

    /// All of it but the choices, for faces that have only text.
    pub fn text(&self) -> String {
        let diff: String = self.diff.iter().map(FileDiff::to_string).collect();
        [self.title.as_str(), &self.detail, diff.trim_end()]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// The id of the person's yes. Otherwise the error states `need` and, if nobody answered, `command`.
pub(crate) fn require(session: &Session, question: Question, need: &str, command: &str) -> Result<String> {
    let command = &after_accepting(question.draft, command);
    match ask(session, question)? {
        Some(answer) if answer == NO => Err(Error::denied(format!("{need} The person said no."))),
        Some(answer) => Ok(answer),
        None => Err(Error::new(Error::NEEDS_CONSENT, format!("{need} {}", advice(session, command)))),
    }
}

/// A command can name a draft only once it is accepted.
pub(crate) fn after_accepting(draft: Option<i64>, command: &str) -> String {
    draft.map_or_else(|| command.into(), |id| format!("capdeck proposal accept {id} && {command}"))
}

/// An agent must not run the command itself.
pub(crate) fn advice(session: &Session, command: &str) -> String {
    let lead = if session.caller.is_person() || matches!(session.caller, Caller::Job { .. }) {
        "To allow it, run"
    } else {
        "Only the person can allow it. Ask them to run"
    };
    format!("{lead}: {command}")
}

fn reaches_window(session: &Session) -> bool {
    match session.caller {
        Caller::Window => true,
        Caller::Terminal => false,
        _ => session.deck.home.is_present(WINDOW),
    }
}

pub(crate) fn can_ask(session: &Session) -> bool {
    !session.unattended && (session.asker.is_some() || reaches_window(session))
}

fn ask(session: &Session, question: Question) -> Result<Option<String>> {
    if !can_ask(session) {
        return Ok(None);
    }
    let deck = &session.deck;
    let posted = reaches_window(session).then(|| Posted::new(deck, &question)).transpose()?;
    let (started, withdrawn) = (Instant::now(), Cancel::default());
    let (sender, replies) = mpsc::channel();
    let asking = session.asker.clone().map(|asker| (asker, question.clone(), withdrawn.clone(), sender));
    if let Some((asker, question, withdrawn, sender)) = asking {
        std::thread::spawn(move || asker.ask(&question, &withdrawn).map(|reply| sender.send(reply)));
    }
    let choice = loop {
        let reply = replies.try_recv();
        let is_listening = reply == Err(TryRecvError::Empty) || (posted.is_some() && reaches_window(session));
        let answer = reply.ok().or_else(|| posted.as_ref()?.answer());
        let choice = question.choices.iter().find(|choice| Some(&choice.id) == answer.as_ref());
        if choice.is_some() || !is_listening || session.cancel.is_cancelled() || started.elapsed() > PATIENCE
        {
            break choice;
        }
        std::thread::sleep(POLL);
    };
    withdrawn.cancel();
    deck.activity.add(Record {
        success: choice.is_some_and(|choice| choice.id != NO),
        output: format!("{} {}", question.title, choice.map_or("No answer", |choice| &choice.label)),
        ..Record::new(Event::Question, session, &question.capability, started)
    });
    session.check_cancelled()?;
    Ok(choice.map(|choice| choice.id.clone()))
}

fn folder(deck: &Deck) -> PathBuf {
    deck.home.path().join("run/questions")
}

struct Posted<'a> {
    deck: &'a Deck,
    path: PathBuf,
    _locked: std::fs::File,
}

impl<'a> Posted<'a> {
    fn new(deck: &'a Deck, question: &Question) -> Result<Self> {
        fs_err::create_dir_all(folder(deck))?;
        let mut file = tempfile::NamedTempFile::new_in(folder(deck))?;
        file.as_file().lock()?;
        file.write_all(&serde_json::to_vec(question)?)?;
        let path = folder(deck).join(&question.id).with_extension("json");
        let posted = Self { deck, _locked: file.persist(&path).map_err(Error::internal)?, path };
        deck.announce(Topic::Questions);
        Ok(posted)
    }

    fn answer(&self) -> Option<String> {
        fs_err::read_to_string(self.path.with_extension("answer")).ok()
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        clear(&self.path);
        self.deck.announce(Topic::Questions);
    }
}

fn clear(path: &std::path::Path) {
    let _ = fs_err::remove_file(path);
    let _ = fs_err::remove_file(path.with_extension("answer"));
}

fn questions(session: &Session, _: Nothing) -> Result<Vec<Question>> {
    let paths = folder(&session.deck).read_dir().into_iter().flatten().flatten().map(|child| child.path());
    let open = |path: PathBuf| {
        let file = fs_err::File::open(&path).ok()?;
        if file.file().try_lock_shared().is_ok() {
            clear(&path);
            return None;
        }
        serde_json::from_reader(std::io::BufReader::new(file))
            .ok()
            .filter(|_| !path.with_extension("answer").exists())
    };
    let mut questions: Vec<Question> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "json")).filter_map(open).collect();
    questions.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(questions)
}

fn answer(session: &Session, args: Answer) -> Result<()> {
    let question = questions(session, Nothing {})?.into_iter().find(|question| question.id == args.id);
    session.deck.announce(Topic::Questions);
    let question = question
        .ok_or_else(|| Error::not_found("That question was answered elsewhere, or its call has ended."))?;
    if !question.choices.iter().any(|choice| choice.id == args.choice) {
        return Err(Error::invalid(format!("\"{}\" is not one of the choices.", args.choice)));
    }
    Ok(fs_err::write(folder(&session.deck).join(question.id).with_extension("answer"), args.choice)?)
}
