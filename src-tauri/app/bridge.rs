//! Carries the core's commands, progress and changes between the page and the core.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use capdeck_core::commands::Named;
use capdeck_core::home::{Home, Lock};
use capdeck_core::schedule::{Host, Scheduler};
use capdeck_core::signals::Listener;
use capdeck_core::{Caller, Cancel, Deck, Error, Progress, Result, Session};
use serde_json::Value;
use tauri::ipc::{Channel, Response};
use tauri::{AppHandle, Emitter, Manager, State, UserAttentionType, WebviewWindow};
use tauri_plugin_notification::NotificationExt;

pub struct Bridge {
    /// A home that cannot be opened fails every command, so the page shows the cause.
    core: Result<Core>,
    calls: Mutex<HashMap<u32, Cancel>>,
}

struct Core {
    session: Session,
    _changes: Listener,
    _jobs: Scheduler,
    /// While this is held, other processes put their questions to the window.
    _presence: Lock,
}

impl Bridge {
    pub fn open(app: AppHandle) -> Self {
        let core = Home::from_env().and_then(Deck::open).and_then(|deck| {
            Ok(Core {
                session: deck.session(Caller::Window, None),
                _changes: deck.follow(move |topic| drop(app.emit("changed", topic)))?,
                _jobs: Scheduler::start(&deck, Host::Window)?,
                _presence: deck.home.be_present("window")?,
            })
        });
        Self { core, calls: Mutex::default() }
    }

    pub fn close(&self) {
        self.calls().values().for_each(Cancel::cancel);
        if let Ok(core) = &self.core {
            core.session.deck.close();
        }
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<u32, Cancel>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs one command off the window's thread. The page numbers its calls, to be able to cancel them.
#[tauri::command]
pub async fn rpc(
    app: AppHandle,
    call: u32,
    name: String,
    args: Value,
    project: Option<PathBuf>,
    progress: Channel<Progress>,
) -> Result<Response> {
    let bridge = app.state::<Bridge>();
    let session = bridge.core.as_ref().map_err(Error::clone)?.session.clone();
    let cancel = bridge.calls().entry(call).or_default().clone();
    let session = session
        .with_working_dir(project)
        .with_cancel(cancel)
        .with_progress(move |step| drop(progress.send(step)));
    let json = tauri::async_runtime::spawn_blocking(move || session.dispatch(&name, args)).await;
    bridge.calls().remove(&call);
    Ok(Response::new(json.map_err(Error::internal)??))
}

#[tauri::command]
pub fn cancel(bridge: State<'_, Bridge>, call: u32) {
    bridge.calls().entry(call).or_default().cancel();
}

/// The page names a capability, never a path, so it cannot have just any file opened.
#[tauri::command(async)]
pub fn open_in_editor(bridge: State<'_, Bridge>, name: String) -> Result<()> {
    let file = bridge.core.as_ref().map_err(Error::clone)?.session.defining_file(Named { name })?;
    tauri_plugin_opener::open_path(&file, None::<&str>).map_err(|error| {
        Error::invalid(format!("No program opens {file}: {error}. Use Edit, or Show in folder."))
    })
}

/// Tells the person that something waits for them, unless they are looking at the window.
#[tauri::command]
pub fn call_attention(window: WebviewWindow, message: String) {
    if window.is_focused().unwrap_or(false) {
        return;
    }
    let _ = window.request_user_attention(Some(UserAttentionType::Informational));
    if let Err(error) = window.notification().builder().title(message).show() {
        tracing::warn!("cannot show a notification: {error}");
    }
}
