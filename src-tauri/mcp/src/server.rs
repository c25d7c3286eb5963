//! The requests that the server answers.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use capdeck_core::tools::{Hint, Listing};
use capdeck_core::{Caller, Cancel, Outcome, Session};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    ContentBlock, DiscoverRequestMethod, DiscoverResult, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    Prompt, ProtocolVersion, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::elicitation::Elicitation;
use crate::prompts;

#[derive(Clone)]
pub struct Server {
    session: Session,
    changed: Arc<Notify>,
    /// What the client was last told.
    listed: Arc<Mutex<Option<Vec<Listing>>>>,
    prompts: Arc<Mutex<Option<Vec<Prompt>>>>,
}

impl Server {
    pub fn new(session: Session, changed: Arc<Notify>) -> Self {
        Self { session, changed, listed: Arc::default(), prompts: Arc::default() }
    }

    fn session_for(&self, context: &RequestContext<RoleServer>) -> Session {
        let mut session = self.session.clone();
        if let Some(client) = context.peer.peer_info() {
            session = session.with_caller(Caller::Agent(client.client_info.name.clone()));
            if client.capabilities.elicitation.is_some() {
                session = session.with_asker(Elicitation::new(context.peer.clone()));
            }
        }
        let Some(token) = context.meta.get_progress_token() else { return session };
        let (peer, runtime) = (context.peer.clone(), tokio::runtime::Handle::current());
        let count = std::sync::atomic::AtomicU32::new(1);
        session.with_progress(move |progress| {
            let step = count.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            let note =
                ProgressNotificationParam::new(token.clone(), step.into()).with_message(progress.message);
            let peer = peer.clone();
            runtime.spawn(async move { peer.notify_progress(note).await });
        })
    }

    /// Lists the tools, and gives the list before this one.
    async fn relist(&self) -> Result<(Vec<Listing>, Option<Vec<Listing>>), ErrorData> {
        let session = self.session.clone();
        let listing = tokio::task::spawn_blocking(move || session.list_tools_after_hooks())
            .await
            .map_err(internal)?
            .map_err(internal)?;
        let before = self.listed.lock().map_err(internal)?.replace(listing.clone());
        Ok((listing, before))
    }

    /// Like [`Self::relist`].
    async fn relist_prompts(&self) -> Result<(Vec<Prompt>, Option<Vec<Prompt>>), ErrorData> {
        let session = self.session.clone();
        let listing = tokio::task::spawn_blocking(move || prompts::list(&session)).await;
        let listing = listing.map_err(internal)?.map_err(internal)?;
        let before = self.prompts.lock().map_err(internal)?.replace(listing.clone());
        Ok((listing, before))
    }

    /// Does a request's work on a thread of its own, and passes a cancellation on.
    async fn work<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        work: impl FnOnce(&Session) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let cancel = Cancel::default();
        let session = self.session_for(context).with_cancel(cancel.clone());
        let mut call = tokio::task::spawn_blocking(move || work(&session));
        let done = tokio::select! {
            done = &mut call => done,
            () = context.ct.cancelled() => {
                cancel.cancel();
                call.await
            }
        };
        done.map_err(internal)
    }

    async fn announce_changes(self, peer: Peer<RoleServer>) {
        loop {
            self.changed.notified().await;
            if let Ok((now, before)) = self.relist().await
                && before.is_some_and(|before| before != now)
            {
                let _ = peer.notify_tool_list_changed().await;
            }
            if let Ok((now, before)) = self.relist_prompts().await
                && before.is_some_and(|before| before != now)
            {
                let _ = peer.notify_prompt_list_changed().await;
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let offered =
            ServerCapabilities::builder().enable_completions().enable_prompts().enable_prompts_list_changed();
        ServerConfig::new(offered.enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("capdeck", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
            .with_instructions(self.session.instructions())
    }

    /// Later versions have no connection for a question or a lent grant to belong to.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(ProtocolVersion::known_up_to(&ProtocolVersion::LATEST_WITH_INITIALIZE))
    }

    /// This answer makes a client fall back to `initialize`.
    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        Err(ErrorData::method_not_found::<DiscoverRequestMethod>())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        tokio::spawn(self.clone().announce_changes(context.peer));
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.relist().await?.0.into_iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_structured = capdeck_core::capsules::is_tool(&request.name);
        let call =
            move |session: &Session| session.call_tool(&request.name, request.arguments.unwrap_or_default());
        let outcome = self.work(&context, call).await?;
        let structured = is_structured.then(|| serde_json::from_str(&outcome.output).ok()).flatten();
        let client = context.peer.peer_info();
        let mut result =
            result(outcome, client.is_some_and(|it| it.client_info.name.starts_with("gemini-cli")));
        result.structured_content = structured.or(result.structured_content);
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(self.relist_prompts().await?.0))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = self.work(&context, move |session| prompts::get(session, request)).await?;
        Ok(prompt.map_err(|error| ErrorData::invalid_params(error.message, None))?.into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        self.work(&context, move |session| prompts::complete(session, &request)).await?.map_err(internal)
    }
}

fn tool(listing: Listing) -> Tool {
    let hints = ToolAnnotations::new().read_only(listing.hint == Hint::ReadOnly);
    let hints = match listing.hint {
        Hint::ReadOnly | Hint::Additive => hints.destructive(false),
        Hint::Destructive | Hint::Unknown => hints.destructive(true),
    };
    Tool::new(listing.name, listing.description, listing.schema).with_annotations(hints)
}

fn result(outcome: Outcome, is_gemini: bool) -> CallToolResult {
    let text = outcome.text();
    // Gemini CLI makes structured content of any JSON text, then fails the call unless that is an object.
    // Others get none, since some would show it in place of the text.
    let is_other_json = || serde_json::from_str::<Value>(&text).is_ok_and(|value| !value.is_object());
    let structured = (is_gemini && is_other_json()).then(|| json!({ "text": text }));
    let images = outcome.images.into_iter().map(|image| ContentBlock::image(image.data, image.media_type));
    let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
    let mut result =
        if outcome.success { CallToolResult::success(content) } else { CallToolResult::error(content) };
    result.structured_content = structured;
    result
}

fn internal(error: impl std::fmt::Display) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
