//! Asks the person through their MCP client.

use std::time::Duration;

use capdeck_core::Cancel;
use capdeck_core::ask::{Asker, Question};
use rmcp::model::{ClientResult, ElicitRequest, ElicitationAction, ServerRequest};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleServer};
use serde_json::json;
use tokio::runtime::Handle;

const POLL: Duration = Duration::from_millis(50);

pub struct Elicitation {
    peer: Peer<RoleServer>,
    runtime: Handle,
}

impl Elicitation {
    pub fn new(peer: Peer<RoleServer>) -> Self {
        Self { peer, runtime: Handle::current() }
    }

    async fn elicit(&self, question: &Question, withdrawn: &Cancel) -> Option<String> {
        let (ids, labels): (Vec<&str>, Vec<&str>) =
            question.choices.iter().map(|choice| (&*choice.id, &*choice.label)).unzip();
        let answer = json!({ "type": "string", "title": "Answer", "enum": ids, "enumNames": labels });
        let schema = json!({ "type": "object", "properties": { "answer": answer }, "required": ["answer"] });
        let params =
            serde_json::from_value(json!({ "message": question.text(), "requestedSchema": schema })).ok()?;
        let request = ServerRequest::ElicitRequest(ElicitRequest::new(params));
        let mut pending =
            self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.ok()?;
        while !withdrawn.is_cancelled() {
            let Ok(reply) = tokio::time::timeout(POLL, &mut pending.rx).await else { continue };
            // Headless clients decline or cancel by themselves, so only a filled-in form is an answer.
            return match reply.ok()?.ok()? {
                ClientResult::ElicitResult(reply) if reply.action == ElicitationAction::Accept => {
                    reply.content?["answer"].as_str().map(str::to_owned)
                }
                _ => None,
            };
        }
        let _ = pending.cancel(Some("It was answered elsewhere.".into())).await;
        None
    }
}

impl Asker for Elicitation {
    fn ask(&self, question: &Question, withdrawn: &Cancel) -> Option<String> {
        self.runtime.block_on(self.elicit(question, withdrawn))
    }
}
