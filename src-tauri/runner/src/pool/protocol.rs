//! What Capdeck and a worker say to each other: one JSON object a line, on the socket at descriptor 3.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{MIB, OUTPUT_BYTES};

pub const CHANNEL_FD: i32 = 3;
/// Room for the largest result, of which JSON may spell each byte in six.
pub const MESSAGE_BYTES: u64 = 6 * OUTPUT_BYTES + MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Answered with an `Outcome`.
    Execute,
    /// Answered with an object for the approval dialog, or null.
    Describe,
    /// Answered with a list of tools, or `{error}`.
    Tools,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToWorker {
    Call {
        call: u64,
        operation: Operation,
        tool: String,
        args: Value,
        timeout_ms: u64,
    },
    /// Precedes a call that would share the worker, to learn whether it still answers.
    Ping {
        call: u64,
    },
    /// The call is over for its caller. A worker that does not answer `Done` soon is ended.
    Cancel {
        call: u64,
    },
    Reply {
        request: u64,
        result: Result<Value, String>,
    },
    /// Clean up and exit.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromWorker {
    /// Sent before the tool's code runs. A call that never started may be repeated elsewhere.
    Started {
        call: u64,
    },
    Pong {
        call: u64,
    },
    Done {
        call: u64,
        value: Value,
    },
    /// Ends a call that passed a limit which the worker checks itself.
    Exceeded {
        call: u64,
        limit: Limit,
    },
    /// Ends a call that crashed while the worker lives on for the others.
    Crashed {
        call: u64,
        how: String,
    },
    /// The call has the worker to itself for now, so the others' time does not run.
    Holding {
        call: u64,
        holding: bool,
    },
    /// The worker should get no further calls.
    Retire,
    /// For `Host::request`. Without `call`, it goes to the newest call's host.
    Request {
        call: Option<u64>,
        request: u64,
        method: String,
        params: Value,
    },
    Log {
        call: Option<u64>,
        line: String,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Time,
    Memory,
    Output,
}
