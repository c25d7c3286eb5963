//! `capdeck hook`: one Claude Code event in, its answer out, and the exit status that Claude Code reads.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use capdeck_core::home::Home;
use capdeck_core::hooks::claude;
use capdeck_core::{Deck, Error};

use crate::output::complain;

/// Stops the tool call, and shows standard error to the model. Every other status lets it through.
const BLOCK: u8 = 2;

pub fn main() -> ExitCode {
    let mut input = Vec::new();
    let read = std::io::stdin().read_to_end(&mut input);
    let deck = Home::from_env().and_then(Deck::open);
    let answer = deck.clone().and_then(|deck| {
        read?;
        catch_unwind(AssertUnwindSafe(|| claude::answer(&deck, &input)))
            .unwrap_or_else(|_| Err(Error::internal("Capdeck failed while it ran the hooks.")))
    });
    let status = match answer {
        Ok(answer) => {
            answer.inspect(|answer| println!("{answer}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            complain(&error.message);
            if claude::failure_blocks(deck.as_ref().ok(), &input) { BLOCK.into() } else { ExitCode::SUCCESS }
        }
    };
    deck.inspect(|deck| deck.close()).ok();
    status
}
