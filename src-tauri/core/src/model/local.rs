//! Looks for a model server on this machine, when the person asks.

use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::Client;
use crate::commands::Nothing;
use crate::{Result, Session};

/// Where to look instead, as `NAME=URL,NAME=URL`.
const VARIABLE: &str = "CAPDECK_LOCAL_SERVERS";
const USUAL: &str = "Ollama=http://127.0.0.1:11434/v1,llama.cpp=http://127.0.0.1:8080/v1";
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, TS)]
pub struct LocalServer {
    pub name: String,
    pub url: String,
    /// `None` when no model server answers there.
    pub models: Option<Vec<String>>,
}

pub fn find(_: &Session, _: Nothing) -> Result<Vec<LocalServer>> {
    let places = std::env::var(VARIABLE).unwrap_or_else(|_| USUAL.into());
    let look = |place: &str| {
        let (name, url) = place.trim().split_once('=').unwrap_or(("Server", place.trim()));
        // Any program may listen there, so it gets no key.
        let models = Client::new(url, "", None)?.within(Some(PATIENCE)).models().ok();
        Ok(LocalServer { name: name.into(), url: url.into(), models })
    };
    places.split(',').map(look).collect()
}
