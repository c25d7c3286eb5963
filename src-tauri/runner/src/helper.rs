//! The hidden modes in which the `capdeck` binary serves the runner.

use std::process::ExitCode;

use crate::{cap, lua, patterns, sandbox};

pub(crate) const WARDEN: &str = "__warden";
pub(crate) const ENTER: &str = "__enter";
pub(crate) const PROBE: &str = "__probe";
pub(crate) const CAP: &str = "__cap";
pub(crate) const LUA: &str = "__lua";
pub(crate) const PATTERNS: &str = "__patterns";

/// Call this first in `main`. `Some` means that this process was a helper, and is done.
pub fn helper_main() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        WARDEN => sandbox::warden::main(args),
        ENTER => sandbox::enter::main(),
        PROBE => sandbox::canary::main(args),
        CAP => cap::worker::main(),
        LUA => lua::worker::main(),
        PATTERNS => patterns::serve(),
        _ => return None,
    };
    Some(result.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}
