//! Capdeck's MCP server: translates between rmcp and the core's tools.

mod elicitation;
mod opening;
mod prompts;
mod server;

use std::sync::Arc;

use capdeck_core::signals::Topic;
use capdeck_core::{Caller, Deck, Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

use crate::server::Server;

/// Serves one client on standard input and output, until it closes the input.
pub fn serve(deck: &Arc<Deck>, tool_groups: &[String]) -> Result<()> {
    let session = deck.session(Caller::Agent("mcp".into()), std::env::current_dir().ok());
    session.list_only(tool_groups)?;
    let changed = Arc::new(Notify::new());
    let on_change = changed.clone();
    let following = deck.follow(move |topic| {
        if matches!(topic, Topic::Library | Topic::Access | Topic::Proposals | Topic::Settings) {
            on_change.notify_one();
        }
    });
    if let Err(error) = &following {
        tracing::warn!("changes by others will not be announced: {error}");
    }
    let server = Server::new(session, changed);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let mut terminated = signal(SignalKind::terminate())?;
        tokio::select! {
            served = converse(server) => served,
            _ = terminated.recv() => Ok(()),
        }
    });
    // A read of standard input cannot be interrupted, so nothing waits for it.
    runtime.shutdown_background();
    served
}

async fn converse(server: Server) -> Result<()> {
    let (input, mut output) = rmcp::transport::stdio();
    let input = opening::await_initialize(input, &mut output).await?;
    match server.serve((input, output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Error::internal(error)),
    }
}
