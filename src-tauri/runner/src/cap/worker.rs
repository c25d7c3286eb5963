//! Runs each call's script on a thread of its own.

use std::sync::Arc;
use std::{io, thread};

use serde_json::{Value, json};

use super::relay::Relay;
use super::{Failure, Language, Script, bash, javascript};
use crate::Outcome;
use crate::inside::{self, Link};

pub fn main() -> io::Result<()> {
    inside::serve(|link, args| {
        let serving = thread::Builder::new().stack_size(2 * javascript::STACK_LIMIT);
        serving.spawn(move || serve(&link, args)).map(drop)
    })
}

fn serve(link: &Link, args: Value) {
    link.started();
    let relay = Arc::new(Relay::new(link.clone()));
    let run = || -> Result<Outcome, Failure> {
        let script: Script = serde_json::from_value(args)?;
        match script.language {
            Language::JavaScript => javascript::run(&script, link, &relay),
            Language::Bash => bash::run(&script, link, &relay),
        }
    };
    let outcome =
        run().unwrap_or_else(|error| Outcome { error: Some(error.to_string()), ..Outcome::default() });
    // What a script left running must not live on into another call, which may hold other rights.
    if Arc::into_inner(relay).is_none_or(Relay::close_and_find_strays) {
        link.retire();
    }
    link.done(json!(outcome));
}
