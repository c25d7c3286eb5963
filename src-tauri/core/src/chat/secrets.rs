//! Keeps stored secrets out of what hooks, the model and the trace get.

use serde_json::Value;

use crate::access::mask::Mask;
use crate::access::secrets;
use crate::model::Client;
use crate::{Result, Session, caps};

/// Masking anything shorter would garble ordinary text.
const SHORTEST: usize = 4;
/// Local servers take a word such as `ollama` for a key.
const SHORTEST_KEY: usize = 8;
/// Fields that give a request its shape, where a secret that is a plain word must change nothing.
const STRUCTURAL: [&str; 7] = ["model", "role", "type", "name", "id", "tool_call_id", "required"];

pub fn mask(session: &Session, client: &Client) -> Result<Mask> {
    let mut all = secrets::every_value(&session.deck)?;
    all.extend(caps::config_secrets(session)?);
    all.retain(|secret| secret.len() >= SHORTEST && Some(secret.as_str()) != client.key());
    all.extend(client.key().filter(|key| key.len() >= SHORTEST_KEY).map(String::from));
    Ok(Mask::default().with(all))
}

pub fn hide(mask: &Mask, value: &mut Value) {
    match value {
        Value::String(text) => *text = mask.text(text),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(mask, item)),
        Value::Object(fields) => {
            let worded = fields
                .iter_mut()
                .filter(|(key, field)| field.is_object() || !STRUCTURAL.contains(&key.as_str()));
            worded.for_each(|(_, field)| hide(mask, field));
        }
        _ => {}
    }
}
