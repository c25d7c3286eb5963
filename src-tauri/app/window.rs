//! The one window: shown once it is painted, and never anywhere but on its own page.

use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::{App, Url, WebviewWindowBuilder};

pub fn open(app: &App) -> tauri::Result<()> {
    WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?
        .on_navigation(|url| {
            let stays = is_own_page(url);
            if !stays {
                open_in_browser(url);
            }
            stays
        })
        .on_new_window(|url, _| {
            open_in_browser(&url);
            NewWindowResponse::Deny
        })
        .on_page_load(|window, page| {
            if page.event() == PageLoadEvent::Finished
                && let Err(error) = window.show()
            {
                tracing::error!("cannot show the window: {error}");
            }
        })
        .build()?;
    Ok(())
}

fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    (url.scheme(), url.host_str().unwrap_or_default()) == own && matches!(url.path(), "" | "/")
}

fn open_in_browser(url: &Url) {
    if matches!(url.scheme(), "http" | "https" | "mailto")
        && let Err(error) = tauri_plugin_opener::open_url(url, None::<&str>)
    {
        tracing::warn!("cannot open {url}: {error}");
    }
}
