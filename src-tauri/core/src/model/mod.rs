//! The person's model: where it is, its key, and the one client that talks to it.

mod client;
mod local;
mod stream;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::client::Client;
pub use self::local::LocalServer;
pub use self::stream::{Event, Outgoing};
use crate::access::secrets;
use crate::commands::Nothing;
use crate::config::Config;
use crate::library::Id;
use crate::{Deck, Error, Result, Session};

pub const NOT_SET: &str = "MODEL_NOT_SET";
pub const FAILED: &str = "MODEL_FAILED";
/// A streamed answer ended before it was whole.
pub const DROPPED: &str = "MODEL_STREAM_DROPPED";

const KEY_VARIABLE: &str = "CAPDECK_MODEL_KEY";
const KEY_NAME: &str = "MODEL_KEY";

commands! {
    model_settings(Nothing) -> ModelSettings = settings, Person;
    set_model(SetModel) -> ModelSettings = set, Person;
    /// What a server offers, before its settings are saved.
    list_models(SetModel) -> Vec<String> = list_models, Person;
    /// Ollama and llama.cpp, on their usual loopback ports.
    find_local_models(Nothing) -> Vec<LocalServer> = local::find, Person;
    /// The model's answer to a short question.
    test_model(Nothing) -> String = test, Person;
    llm_complete(Completion) -> Completed = complete, Person;
}

/// `[model]` in config.toml.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ModelConfig {
    pub url: String,
    /// Empty when no model is set.
    pub name: String,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self { url: "http://127.0.0.1:11434/v1".into(), name: String::new() }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ModelSettings {
    pub url: String,
    pub name: String,
    pub key: KeySource,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum KeySource {
    None,
    Stored,
    Environment,
}

#[derive(Clone, Deserialize, TS)]
pub struct SetModel {
    pub url: String,
    pub name: String,
    /// Absent keeps the server's stored key, and empty removes it.
    #[ts(optional)]
    pub key: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Completion {
    #[ts(optional)]
    pub system: Option<String>,
    pub prompt: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Completed {
    pub result: String,
}

impl Client {
    /// The client for the model in Settings.
    pub fn configured(deck: &Deck) -> Result<Self> {
        let ModelConfig { url, name } = Config::load(&deck.home)?.model;
        if name.trim().is_empty() {
            let config = deck.home.config();
            let advice = format!(
                "Choose one in Capdeck's Settings, or set `url` and `name` under [model] in {}",
                config.display()
            );
            return Err(Error::new(NOT_SET, format!("No model is set. {advice}.")));
        }
        Self::new(&url, name.trim(), key_for(deck, &url)?)
    }
}

/// A stored key belongs to one server, so that changing the address never sends it to another.
fn key_owner(url: &str) -> Result<Id> {
    Ok(Id::apart("model", &client::parse_url(url)?.origin().ascii_serialization()))
}

fn key_from_environment() -> Option<String> {
    std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

fn key_for(deck: &Deck, url: &str) -> Result<Option<String>> {
    match key_from_environment() {
        Some(key) => Ok(Some(key)),
        None => Ok(secrets::values(deck, &key_owner(url)?)?.remove(KEY_NAME)),
    }
}

fn settings(session: &Session, _: Nothing) -> Result<ModelSettings> {
    let ModelConfig { url, name } = Config::load(&session.deck.home)?.model;
    let stored = key_owner(&url).ok().map(|owner| secrets::list(&session.deck, &owner)).transpose()?;
    let key = match (key_from_environment(), stored.unwrap_or_default().is_empty()) {
        (Some(_), _) => KeySource::Environment,
        (None, false) => KeySource::Stored,
        (None, true) => KeySource::None,
    };
    Ok(ModelSettings { url, name, key })
}

fn set(session: &Session, args: SetModel) -> Result<ModelSettings> {
    let (deck, owner) = (&session.deck, key_owner(args.url.trim())?);
    match args.key.as_deref().map(str::trim) {
        None => {}
        Some("") => drop(secrets::remove(deck, &owner, None)?),
        Some(key) => secrets::set(deck, &owner, KEY_NAME, key, None)?,
    }
    Config::set(&deck.home, &["model", "url"], Some(args.url.trim().into()))?;
    Config::set(
        &deck.home,
        &["model", "name"],
        Some(args.name.trim()).filter(|name| !name.is_empty()).map(Into::into),
    )?;
    settings(session, Nothing {})
}

fn list_models(session: &Session, args: SetModel) -> Result<Vec<String>> {
    let key = match args.key {
        Some(typed) => Some(typed.trim().into()),
        None => key_for(&session.deck, args.url.trim())?,
    };
    Client::new(args.url.trim(), &args.name, key)?.models()
}

fn test(session: &Session, _: Nothing) -> Result<String> {
    Client::configured(&session.deck)?.ask("", "Reply with a greeting of at most five words.")
}

fn complete(session: &Session, args: Completion) -> Result<Completed> {
    let result = Client::configured(&session.deck)?.ask(&args.system.unwrap_or_default(), &args.prompt)?;
    Ok(Completed { result })
}
