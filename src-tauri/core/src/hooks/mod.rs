//! Lua hooks: the stages at which granted plugins see and change a conversation.

pub mod claude;
mod engine;
mod granted;
mod tool_stages;

use std::sync::Arc;

pub use capdeck_formats::lua::Stage;
pub use engine::Hooks;
use serde::Serialize;
use serde_json::Value;
pub(crate) use tool_stages::around;
pub use tool_stages::around_tool;
use ts_rs::TS;

use crate::Session;
use crate::lua::permission::Demand;

/// What a chat shows of plugins' doings. Secrets are masked.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PluginEvent {
    Hook(HookRun),
    /// From `agent.append`.
    Append {
        plugin: String,
        text: String,
        role: Option<String>,
    },
    Popup {
        plugin: String,
        title: String,
        body: String,
        is_error: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct HookRun {
    pub plugin: String,
    pub stage: Stage,
    pub changes: Vec<HookChange>,
    pub error: Option<String>,
    pub duration_ms: f64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct HookChange {
    pub field: String,
    pub before: Value,
    pub after: Value,
}

/// What a session carries for hooks.
#[derive(Clone, Default)]
pub(crate) struct Context {
    /// `ctx.run.depth`: above 0 in a subagent.
    depth: u8,
    listener: Option<Arc<dyn Fn(PluginEvent) + Send + Sync>>,
    tool_call_id: Option<String>,
    /// A hook gave the call another name, so hooks have seen it already.
    redirected: bool,
    pub demand: Demand,
}

impl Session {
    pub fn with_plugin_listener(mut self, listener: impl Fn(PluginEvent) + Send + Sync + 'static) -> Self {
        self.hooks.listener = Some(Arc::new(listener));
        self
    }

    pub fn with_tool_call_id(mut self, id: impl Into<String>) -> Self {
        self.hooks.tool_call_id = Some(id.into());
        self
    }

    pub fn as_subagent(&self) -> Self {
        let mut session = self.clone();
        session.hooks = Context { depth: 1, listener: self.hooks.listener.clone(), ..Context::default() };
        session
    }

    /// Says whether anyone listens.
    pub(crate) fn tell(&self, event: impl FnOnce() -> PluginEvent) -> bool {
        self.hooks.listener.as_ref().map(|listener| listener(event())).is_some()
    }
}
