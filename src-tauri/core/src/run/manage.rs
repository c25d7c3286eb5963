//! A plugin's `context.host`: managing the library, with the person's grant.

use std::path::Path;

use serde_json::{Value, json};

use super::host::CallHost;
use crate::access::{Grant, Grants};
use crate::commands::Nothing;
use crate::import::{self, Import};
use crate::library::{self, List, Remove, SetEnabled};
use crate::{Caller, Error, Result};

pub(super) fn call(host: &CallHost, function: &str, params: &Value) -> Result<Value> {
    host.permit(&Grant::Manage)?;
    let session = host.session.clone().with_caller(Caller::Capability(host.code.entry.name.clone()));
    let first = params[0].as_str().unwrap_or_default().to_owned();
    match function {
        "listCapabilities" => return Ok(json!(session.list(List::default())?)),
        "setCapabilityEnabled" => {
            drop(session.set_enabled(SetEnabled { names: vec![first], enabled: params[1] == true })?)
        }
        "deleteCapability" => drop(library::remove(&session, Remove { names: vec![first] })?),
        "importCapability" => {
            let report = import::import(
                &session,
                Import { sources: vec![readable(host, &first)?], ..Import::default() },
            )?;
            let causes: Vec<&str> = report.refused.iter().map(|refused| refused.cause.as_str()).collect();
            return Ok(match report.imported.first().filter(|_| causes.is_empty()) {
                Some(imported) => json!({ "ok": true, "name": imported.name, "folder": imported.path }),
                None => json!({ "ok": false, "error": causes.join("\n") }),
            });
        }
        "reload" => drop(session.resync(Nothing {})?),
        _ => return Err(Error::not_found(format!("context.host has no function {function}."))),
    }
    Ok(json!({ "ok": true }))
}

/// Importing must not become a way to read what the plugin cannot.
fn readable(host: &CallHost, path: &str) -> Result<String> {
    let data_dir = host.session.deck.home.files_dir(&host.code.entry.id);
    let policy = Grants::of(&host.session, &host.code)?.policy(&host.session);
    let is_readable = |path: &Path| {
        policy.read.iter().chain(&policy.write).chain([&data_dir]).any(|folder| path.starts_with(folder))
    };
    let real = data_dir.join(path).canonicalize().ok().filter(|real| is_readable(real));
    real.map(|real| real.to_string_lossy().into_owned()).ok_or_else(|| {
        Error::denied(format!("{path} is not in the plugin's data folder or a folder it was granted."))
    })
}
