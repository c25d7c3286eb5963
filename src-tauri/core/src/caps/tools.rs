//! The MCP tools for caps, under YesMem's names.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::activation::{self, ActivateCap};
use super::describe::{self, CapFilter, GetCaps};
use super::execute::{self, ExecuteCap};
use crate::commands::Named;
use crate::store::StoreRequest;
use crate::tools::{self, BuiltIn, Hint, schema};
use crate::{Outcome, Result, Session, run};

pub const TOOLS: &[BuiltIn] = &[
    BuiltIn {
        name: "get_caps",
        description: "List the person's caps (saved tools with their own tables), with each one's scripts, schemas and pending setup.",
        hint: Hint::ReadOnly,
        schema: schema::<GetCaps>,
        call: |session, args| answer(session, args, describe::get_caps),
    },
    BuiltIn {
        name: "activate_cap",
        description: "Add a cap's tools to your tool list, for this connection. If the result has `setup`, follow it first.",
        hint: Hint::Additive,
        schema: schema::<ActivateCap>,
        call: |session, args| answer(session, args, activation::activate),
    },
    BuiltIn {
        name: "deactivate_cap",
        description: "Take a cap's tools out of your tool list, for this connection.",
        hint: Hint::Additive,
        schema: schema::<Named>,
        call: |session, args| answer(session, args, activation::deactivate),
    },
    BuiltIn {
        name: "register_caps",
        description: "Activate every cap, or all with a tag.",
        hint: Hint::Additive,
        schema: schema::<CapFilter>,
        call: |session, args| answer(session, args, activation::register),
    },
    BuiltIn {
        name: "execute_cap",
        description: "Run one of a cap's scripts, confined, without activating the cap.",
        hint: Hint::Unknown,
        schema: schema::<ExecuteCap>,
        call: |session, args| answer(session, args, execute::execute_cap),
    },
    BuiltIn {
        name: "cap_store",
        description: "Read and write a cap's tables. claim_and_read changes the first matching row and returns it, atomically. A cap has at most 10 tables of 10,000 rows, and 64 KB a cell.",
        hint: Hint::Destructive,
        schema: schema::<StoreRequest>,
        call: |session, args| answer(session, args, Session::cap_store),
    },
];

/// Code written for YesMem recognises a failure by its first word.
fn answer<A: DeserializeOwned, T: Serialize>(
    session: &Session,
    args: Value,
    function: impl FnOnce(&Session, A) -> Result<T>,
) -> Result<Outcome> {
    Ok(tools::json(session, args, function).unwrap_or_else(|error| {
        run::failure(format!("Error: {}", error.message.strip_prefix("Error: ").unwrap_or(&error.message)))
    }))
}
