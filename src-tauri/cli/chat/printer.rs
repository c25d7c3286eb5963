//! Prints a turn's steps as they happen.

use capdeck_core::Progress;
use capdeck_core::chat::{Action, StepUpdate, ToolCall};
use capdeck_core::library::Triggered;

use crate::output::{BAD, BOLD, DIM, GOOD, Output, PLAIN, Text, WARN, excerpt, to_stderr};
use crate::terminal;

#[derive(Default)]
pub struct Printer {
    in_full: bool,
    /// How much of each step's text is out, by the step's index.
    printed: Vec<usize>,
    /// The step whose last line on standard output is still open.
    open: Option<usize>,
}

impl Printer {
    pub fn new(in_full: bool) -> Self {
        Self { in_full, ..Self::default() }
    }

    pub fn show(&mut self, progress: Progress) {
        let Some(StepUpdate { index, step }) = progress.chat.map(|update| *update) else {
            if terminal::is_interactive() {
                self.aside(|text| text.styled_line(DIM, &progress.message));
            }
            return;
        };
        let is_new = index >= self.printed.len();
        self.printed.resize(self.printed.len().max(index + 1), 0);
        match (&step.action, &step.task) {
            (
                Action::Text { text, .. }
                | Action::Append { text, .. }
                | Action::Command { output: text, .. },
                None,
            ) => self.go_on(index, text),
            (Action::Text { .. } | Action::Reasoning { .. }, _) => {}
            (Action::Request { .. }, _) if !is_new || !self.in_full => {}
            (Action::Tool(call), _) if call.outcome.is_none() && call.name != "subagents" => self.end_line(),
            (Action::Hook { changes, error: None, .. }, _) if changes.is_empty() && !self.in_full => {}
            (Action::Skills { skills }, Some(_)) if skills.is_empty() => {}
            (action, task) => {
                let in_full = self.in_full;
                self.aside(|text| {
                    text.put(DIM, task.as_ref().map(|task| format!("[{task}] ")).unwrap_or_default());
                    describe(action, in_full, text);
                });
            }
        }
    }

    fn go_on(&mut self, index: usize, text: &str) {
        if self.open != Some(index) {
            self.end_line();
        }
        to_stdout(&text[self.printed[index]..]);
        self.printed[index] = text.len();
        self.open = Some(index).filter(|_| !text.is_empty() && !text.ends_with('\n'));
    }

    pub fn end_line(&mut self) {
        if self.open.take().is_some() {
            to_stdout("\n");
        }
    }

    fn aside(&mut self, write: impl FnOnce(&mut Text)) {
        // In a pipe, a remark on standard error must not break the answer's line.
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            self.end_line();
        }
        to_stderr(write);
    }
}

fn to_stdout(part: &str) {
    let _ = Output { json: false }.print(&part, |part, text| _ = text.put(PLAIN, part));
    let _ = std::io::Write::flush(&mut std::io::stdout());
}

fn describe(action: &Action, in_full: bool, text: &mut Text) {
    match action {
        Action::Skills { skills } if skills.is_empty() => text.styled_line(DIM, "No skill matched."),
        Action::Skills { skills } => {
            let reason = |one: &Triggered| match one.always_on {
                true => format!("{} (always on)", one.skill.name),
                false => format!("{} ({})", one.skill.name, one.matched.join(", ")),
            };
            text.styled_line(
                DIM,
                format_args!("Skills: {}", skills.iter().map(reason).collect::<Vec<_>>().join(", ")),
            );
        }
        Action::Request { endpoint, headers, body, .. } => {
            text.styled_line(BOLD, format_args!("POST {endpoint}"));
            headers.iter().for_each(|(name, value)| text.styled_line(DIM, format_args!("{name}: {value}")));
            text.line(format_args!("{body:#}"));
        }
        Action::Tool(ToolCall { name, capability, arguments, outcome, .. }) => {
            let (style, state) = match outcome {
                None => (DIM, "started"),
                Some(outcome) if outcome.success => (GOOD, "ok"),
                Some(_) => (BAD, "failed"),
            };
            let owner = capability.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            text.put(style, state).put(BOLD, format_args!(" {name}"));
            text.styled_line(DIM, format_args!("{owner} {}", excerpt(&arguments.to_string(), 120)));
            if let Some(outcome) = outcome {
                let most = if outcome.success && !in_full { 160 } else { 2000 };
                text.styled_line(DIM, format_args!("  {}", excerpt(&outcome.text(), most)));
            }
        }
        Action::Hook { plugin, stage, changes, diff, error, .. } => {
            let fields: Vec<&str> = changes.iter().map(|change| change.field.as_str()).collect();
            let (style, what) = match error {
                Some(error) => (WARN, format!("failed: {error}")),
                None if fields.is_empty() => (DIM, "ran".into()),
                None => (DIM, format!("changed {}", fields.join(", "))),
            };
            text.styled_line(style, format_args!("Hook {} of {plugin} {what}", stage.name()));
            text.diff(if in_full { diff } else { &[] });
        }
        Action::Notice { title, body, is_error, .. } => {
            text.put(if *is_error { BAD } else { WARN }, format_args!("{title}: ")).line(body)
        }
        Action::Append { text: words, .. } => text.styled_line(DIM, words),
        Action::Text { .. } | Action::Reasoning { .. } | Action::Command { .. } => {}
    }
}
