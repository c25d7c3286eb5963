//! `capdeck-app`: the window. It only carries the core's commands and changes to and from the page.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
#[cfg(debug_assertions)]
mod live_ui;
mod window;

use bridge::Bridge;
use tauri::{Manager, RunEvent};

fn main() -> tauri::Result<()> {
    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = live_ui::if_asked(context);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .invoke_handler(tauri::generate_handler![
            bridge::rpc,
            bridge::cancel,
            bridge::call_attention,
            bridge::open_in_editor
        ])
        .setup(|app| {
            app.manage(Bridge::open(app.handle().clone()));
            Ok(window::open(app)?)
        })
        .build(context)?;
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            app.state::<Bridge>().close();
        }
    });
    Ok(())
}
