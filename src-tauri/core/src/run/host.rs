//! The core's side of one call: what the running code may reach and ask for.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use capdeck_runner::{Destination, Host};
use parking_lot::Mutex;
use serde_json::Value;

use super::{Code, manage};
use crate::access::mask::Mask;
use crate::access::{self, Grant, Grants, secrets};
use crate::caps::services;
use crate::{Error, Result, Session};

const MAX_LOG_BYTES: usize = 64 << 10;
/// Past this, a call that reaches for ever more hosts is refused without asking.
const MAX_DENIALS: usize = 8;

pub(crate) struct CallHost {
    pub session: Session,
    pub code: Code,
    pub secrets: BTreeMap<String, String>,
    /// Hides its secrets in results.
    pub mask: Mask,
    /// The `strict` profile: grants do not apply, and nobody is asked.
    pub strict: AtomicBool,
    pub cap: services::RunState,
    /// The grants that the worker is keyed by.
    pub launched_with: OnceLock<Grants>,
    report: Mutex<Report>,
    /// Held while the person is asked, so that one need makes one question. Lists what was refused.
    refused_hosts: Mutex<Vec<Destination>>,
}

#[derive(Default)]
pub(crate) struct Report {
    pub denials: Vec<Error>,
    pub log: String,
}

impl Report {
    /// The grants that the call lacked.
    pub fn wanted(&self) -> Vec<Grant> {
        let grant = |denial: &Error| serde_json::from_value(denial.details.as_ref()?["grant"].clone()).ok();
        self.denials.iter().filter_map(grant).collect()
    }
}

impl CallHost {
    pub fn new(session: Session, code: Code) -> Result<Arc<Self>> {
        let secrets = secrets::values(&session.deck, &code.entry.id)?;
        let mask =
            if secrets.is_empty() { code.mask.clone() } else { code.mask.with(secrets.values().cloned()) };
        let (cap, report, refused_hosts) = Default::default();
        Ok(Arc::new(Self {
            session,
            code,
            secrets,
            mask,
            strict: false.into(),
            launched_with: OnceLock::new(),
            cap,
            report,
            refused_hosts,
        }))
    }

    /// Hides its secrets in activity, errors and prompts.
    pub fn private_mask(&self) -> Mask {
        let stored = services::config_secrets(self);
        if stored.is_empty() { self.mask.clone() } else { self.mask.with(stored) }
    }

    pub fn report(&self) -> Report {
        std::mem::take(&mut self.report.lock())
    }

    pub fn deny(&self, denial: Error) {
        let denials = &mut self.report.lock().denials;
        if denials.len() < MAX_DENIALS && !denials.iter().any(|known| known.message == denial.message) {
            denials.push(denial);
        }
    }

    /// Passes if the grant is held or given now. A refusal reaches the caller even if the code hides it.
    pub fn permit(&self, grant: &Grant) -> Result<()> {
        let _asking = self.refused_hosts.lock();
        let refused_before = |denial: &&Error| {
            denial.details.as_ref().is_some_and(|details| details["grant"] == serde_json::json!(grant))
        };
        if let Some(denial) = self.report.lock().denials.iter().find(refused_before) {
            return Err(denial.clone());
        }
        let permitted = self
            .require_standard(&grant.describe())
            .and_then(|()| access::permit(&self.session, &self.code, grant));
        permitted.inspect_err(|denial| self.deny(denial.clone()))
    }

    fn require_standard(&self, action: &str) -> Result<()> {
        if self.strict.load(Ordering::Relaxed) {
            let name = &self.code.entry.name;
            return Err(Error::denied(format!(
                "{name} asks for the strict sandbox, in which it cannot {action}."
            )));
        }
        Ok(())
    }

    fn connect(&self, destination: &Destination) -> Result<bool> {
        self.require_standard(&format!("connect to {}", destination.host))?;
        services::require_listed_host(self, destination)?;
        let is_granted =
            || Grants::of(&self.session, &self.code).map(|grants| grants.may_connect(destination));
        if is_granted()? {
            return Ok(true);
        }
        let mut refused = self.refused_hosts.lock();
        if refused.len() >= MAX_DENIALS || refused.contains(destination) {
            return Ok(false);
        }
        if !is_granted()? {
            Grants::ask_for_host(&self.session, &self.code, destination)
                .inspect_err(|_| refused.push(destination.clone()))?;
        }
        Ok(true)
    }
}

impl Host for CallHost {
    fn may_connect(&self, destination: &Destination) -> bool {
        let is_allowed = self.connect(destination).unwrap_or_else(|denial| {
            self.deny(denial);
            false
        });
        // Its key does not show this grant, so a kept-alive connection would outlast a revocation.
        if is_allowed && self.launched_with.get().is_some_and(|grants| !grants.may_connect(destination)) {
            self.session.deck.runner.retire(self.code.entry.id.as_str());
        }
        is_allowed
    }

    fn connection_refused(&self, destination: &Destination, cause: &str) {
        self.deny(Error::denied(format!("The connection to {} was refused: {cause}", destination.host)));
    }

    fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        let answer = match method.split_once('.') {
            Some(("lua", service)) if self.code.lua().is_some() => crate::lua::serve(self, service, &params),
            Some(("host", function)) => manage::call(self, function, &params),
            None if self.code.parsed.definition.cap.is_some() => services::serve(self, method, params),
            _ => Err(Error::not_found(format!("Capdeck has no service named {method}."))),
        };
        answer.map_err(|error| error.message)
    }

    fn stops_clock(&self, method: &str, params: &Value) -> bool {
        self.code.parsed.definition.cap.is_none() || services::stops_clock(self, method, params)
    }

    fn log(&self, line: &str) {
        let log = &mut self.report.lock().log;
        // Whole lines only, so that no secret is split before it is masked.
        if log.len() < MAX_LOG_BYTES {
            log.extend([line, "\n"]);
        }
    }
}

/// For code that is only being loaded.
pub(crate) struct NoAccess;

impl Host for NoAccess {
    fn may_connect(&self, _: &Destination) -> bool {
        false
    }

    fn connection_refused(&self, _: &Destination, _: &str) {}

    fn request(&self, method: &str, _: Value) -> Result<Value, String> {
        Err(format!("{method} is not available while a plugin loads."))
    }

    fn log(&self, _: &str) {}
}
