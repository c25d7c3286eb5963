//! Questions and progress at a terminal. Without one, nothing prompts.

use std::io::{IsTerminal, stderr, stdin};
use std::sync::Mutex;

use capdeck_core::ask::{Asker, NO, Question};
use capdeck_core::{Cancel, Session};

use crate::output::{BOLD, DIM, PLAIN, to_stderr};

pub fn is_interactive() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub fn attach(session: Session) -> Session {
    let last = Mutex::new(String::new());
    let session = session.with_progress(move |progress| {
        let Ok(mut last) = last.lock() else { return };
        if *last != progress.message && stderr().is_terminal() {
            to_stderr(|text| text.styled_line(DIM, &progress.message));
            *last = progress.message;
        }
    });
    if is_interactive() { session.with_asker(Prompt) } else { session }
}

/// Yes without a terminal: a script means what it says.
pub fn confirm(question: &str) -> bool {
    !is_interactive()
        || read_reply(&format!("{question} [y/N] ")).is_some_and(|reply| reply == "y" || reply == "yes")
}

fn read_reply(prompt: &str) -> Option<String> {
    to_stderr(|text| {
        text.put(PLAIN, prompt);
    });
    stdin().lines().next()?.ok().map(|reply| reply.trim().to_lowercase())
}

struct Prompt;

impl Asker for Prompt {
    fn ask(&self, question: &Question, _: &Cancel) -> Option<String> {
        to_stderr(|text| {
            text.styled_line(BOLD, &question.title);
            question.detail.lines().for_each(|line| text.line(line));
            text.diff(&question.diff);
            for (number, choice) in (1..).zip(&question.choices) {
                text.put(BOLD, format_args!("  {number}  ")).line(&choice.label);
            }
        });
        loop {
            let number =
                match read_reply(&format!("Choose 1 to {} (Enter for no): ", question.choices.len()))?
                    .as_str()
                {
                    "" | "n" | "no" => return Some(NO.into()),
                    "y" | "yes" => 1,
                    reply => reply.parse().unwrap_or(0_usize),
                };
            if let Some(choice) = number.checked_sub(1).and_then(|index| question.choices.get(index)) {
                return Some(choice.id.clone());
            }
        }
    }
}
