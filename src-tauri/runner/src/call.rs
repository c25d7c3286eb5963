//! What the core hands to the runner, and what it gets back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Runtime {
    Node,
    /// QuickJS and bash, in one worker.
    Cap,
    Lua,
}

/// The folders a process may touch besides the system's, its runtime, its own code and its data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Policy {
    /// The `none` profile: no sandbox and no proxy.
    pub unconfined: bool,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

/// Everything that shapes a worker. Equal specs share a warm one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorkerSpec {
    /// Whose worker this is. A new spec with the same owner and working folder retires the old one.
    pub owner: String,
    pub runtime: Runtime,
    /// A read-only copy of one version of the capability.
    pub code_dir: PathBuf,
    /// Writable, and the worker's `HOME`.
    pub data_dir: PathBuf,
    pub working_dir: PathBuf,
    pub policy: Policy,
    /// Added to a cleared environment.
    pub env: BTreeMap<String, String>,
    /// Changes whenever access that `Host` decides does, so that open connections end with a revoked grant.
    pub access_key: String,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub tool: String,
    pub args: Value,
    /// Time spent in `Host` methods does not count.
    pub timeout: Duration,
    pub cancel: Cancel,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Outcome {
    pub success: bool,
    pub output: String,
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Image>>", optional)]
    pub images: Vec<Image>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub exit_code: Option<i32>,
    /// What a slash command has for the model; `output` is then what the person sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub message: Option<String>,
}

impl Outcome {
    /// What a model is told: the error, if it failed, and the output.
    pub fn text(&self) -> String {
        let parts = [self.error.as_deref().filter(|_| !self.success), Some(&self.output)];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Image {
    pub media_type: String,
    /// Base64.
    pub data: String,
}

/// Where a worker wants to connect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    /// Lower case and without a trailing dot; an IPv6 address has no brackets.
    pub host: String,
    pub port: u16,
    /// `localhost`, or an address that is not public. Wildcard grants never cover these.
    pub private: bool,
}

/// How a worker calls back during a call. Methods may block while the person is asked.
pub trait Host: Send + Sync {
    fn may_connect(&self, destination: &Destination) -> bool;

    /// The proxy refused an allowed name, for instance because it resolves to a private address.
    fn connection_refused(&self, destination: &Destination, cause: &str);

    /// A service of the core, such as the store or the model.
    fn request(&self, method: &str, params: Value) -> Result<Value, String>;

    /// Whether the call's time stands still during this request. It must answer at once.
    fn stops_clock(&self, _method: &str, _params: &Value) -> bool {
        true
    }

    /// A line that the worker printed or logged.
    fn log(&self, line: &str);
}

/// Stops a call or a long command from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
