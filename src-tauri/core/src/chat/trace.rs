//! What happened in a turn, step by step, told to the face as it happens.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::diff::FileDiff;
use crate::hooks::{HookChange, HookRun, PluginEvent, Stage};
use crate::library::Triggered;
use crate::{Outcome, Session};

/// Of a hook's changes to one stream, so many are kept.
const MOST_CHANGES: usize = 20;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ChatStep")]
pub struct Step {
    /// The id of the subagent's task, where one took this step.
    pub task: Option<String>,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
#[ts(rename = "ChatAction")]
pub enum Action {
    Skills {
        skills: Vec<Triggered>,
    },
    /// `message` is what the model gets.
    Command {
        output: String,
        message: Option<String>,
    },
    /// As it was sent, with secrets masked.
    Request {
        endpoint: String,
        headers: BTreeMap<String, String>,
        body: Value,
        usage: Option<Value>,
        /// `None` while the model answers.
        duration_ms: Option<f64>,
    },
    Text {
        text: String,
        html: String,
    },
    Reasoning {
        text: String,
    },
    Tool(ToolCall),
    /// One step stands for all of a plugin's runs on one stream.
    Hook {
        plugin: String,
        stage: Stage,
        runs: u32,
        changes: Vec<HookChange>,
        diff: Vec<FileDiff>,
        error: Option<String>,
        duration_ms: f64,
    },
    /// From a plugin's `agent.append`.
    Append {
        plugin: String,
        text: String,
    },
    /// A plugin's popup or, without `plugin`, a remark of Capdeck's.
    Notice {
        plugin: Option<String>,
        title: String,
        body: String,
        is_error: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ChatToolCall")]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Whose tool it is; `None` for one of Capdeck's own.
    pub capability: Option<String>,
    pub path: Option<String>,
    /// As the model wrote them: text, where they are not JSON.
    pub arguments: Value,
    /// `None` while it runs.
    pub outcome: Option<Outcome>,
    pub duration_ms: f64,
}

/// A new step, or a later state of one.
#[derive(Clone, Debug, Serialize, TS)]
pub struct StepUpdate {
    pub index: usize,
    pub step: Step,
}

#[derive(Clone)]
pub(super) struct Trace {
    session: Session,
    steps: Arc<Mutex<Vec<Step>>>,
    task: Option<String>,
}

impl Trace {
    pub fn new(session: &Session) -> Self {
        Self { session: session.clone(), steps: Arc::default(), task: None }
    }

    pub fn of_task(&self, id: &str) -> Self {
        Self { task: Some(id.into()), ..self.clone() }
    }

    pub fn is_of_task(&self) -> bool {
        self.task.is_some()
    }

    /// The session, with plugins' doings going into this trace.
    pub fn listening(&self, session: Session) -> Session {
        let trace = self.clone();
        session.with_plugin_listener(move |event| trace.hear(event))
    }

    pub fn add(&self, action: Action) -> usize {
        let mut steps = self.steps.lock();
        let (index, step) = (steps.len(), Step { task: self.task.clone(), action });
        steps.push(step.clone());
        self.session.report_step(StepUpdate { index, step });
        index
    }

    pub fn change(&self, index: usize, change: impl FnOnce(&mut Action)) {
        if let Some(step) = self.steps.lock().get_mut(index) {
            change(&mut step.action);
            self.session.report_step(StepUpdate { index, step: step.clone() });
        }
    }

    pub fn remark(&self, title: &str, body: &str) {
        self.add(Action::Notice { plugin: None, title: title.into(), body: body.into(), is_error: false });
    }

    pub fn finish(&self) -> Vec<Step> {
        std::mem::take(&mut self.steps.lock())
    }

    fn hear(&self, event: PluginEvent) {
        match event {
            PluginEvent::Hook(run) if run.stage == Stage::OnStreamChunk && self.count_again(&run) => {}
            PluginEvent::Hook(HookRun { plugin, stage, changes, error, duration_ms }) => {
                let diff = changes.iter().map(|change| diff(&change.field, change)).collect();
                self.add(Action::Hook { plugin, stage, runs: 1, changes, diff, error, duration_ms });
            }
            PluginEvent::Append { plugin, text, .. } => self.append(plugin, text),
            PluginEvent::Popup { plugin, title, body, is_error } => {
                self.add(Action::Notice { plugin: Some(plugin), title, body, is_error });
            }
        }
    }

    /// A plugin that streams appends a word at a time.
    fn append(&self, plugin: String, text: String) {
        let steps = self.steps.lock();
        let is_same =
            |step: &Step| matches!(&step.action, Action::Append { plugin: last, .. } if *last == plugin);
        let last =
            steps.last().filter(|step| step.task == self.task && is_same(step)).map(|_| steps.len() - 1);
        drop(steps);
        match last {
            Some(index) => self.change(index, |action| {
                if let Action::Append { text: earlier, .. } = action {
                    earlier.push_str(&text);
                }
            }),
            None => drop(self.add(Action::Append { plugin, text })),
        }
    }

    /// Adds a run to the plugin's step for the current stream, if it has one. The finished turn shows it.
    fn count_again(&self, run: &HookRun) -> bool {
        let mut steps = self.steps.lock();
        let own = steps.iter_mut().rev().filter(|step| step.task == self.task);
        for step in own.take_while(|step| !matches!(step.action, Action::Request { .. })) {
            if let Action::Hook { plugin, stage, runs, changes, diff: diffs, error, duration_ms } =
                &mut step.action
                && (&*plugin, *stage) == (&run.plugin, run.stage)
            {
                (*runs, *duration_ms) = (*runs + 1, *duration_ms + run.duration_ms);
                *error = error.take().or_else(|| run.error.clone());
                for change in run.changes.iter().take(MOST_CHANGES.saturating_sub(changes.len())) {
                    diffs.push(diff(&format!("{} {runs}", change.field), change));
                    changes.push(change.clone());
                }
                return true;
            }
        }
        false
    }
}

fn diff(name: &str, change: &HookChange) -> FileDiff {
    let [before, after] = [&change.before, &change.after].map(|value| {
        let mut value = value.clone();
        // A Lua table keeps no order, so only sorted keys show what really changed.
        value.sort_all_objects();
        value.as_str().map_or_else(|| format!("{value:#}\n"), |text| format!("{text}\n"))
    });
    FileDiff::new(name, Some(before.as_bytes()), Some(after.as_bytes()))
}
