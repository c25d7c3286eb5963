//! The one client for OpenAI-compatible servers.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::{Cancel, Error, Result};

const TIMEOUT: Duration = Duration::from_secs(120);
/// A local model may read a long prompt for minutes before its first word.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
const MAX_ATTEMPTS: u32 = 3;
/// A server that asks for a longer pause gets none: the caller hears of it at once.
const MAX_PAUSE_SECONDS: u64 = 10;

pub struct Client {
    base: Url,
    pub name: String,
    key: Option<String>,
    agent: ureq::Agent,
}

/// Some servers leave a reasoning model's thoughts at the start of its answer.
fn without_thoughts(text: &str) -> &str {
    let after = text.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    after.map_or(text, |(_, answer)| answer.trim_start())
}

impl Client {
    pub fn new(url: &str, name: &str, key: Option<String>) -> Result<Self> {
        let base = parse_url(url)?;
        Ok(Self { agent: agent(&base, Some(TIMEOUT)), base, name: name.into(), key })
    }

    /// With another limit on a whole exchange, or none.
    pub(super) fn within(self, limit: Option<Duration>) -> Self {
        Self { agent: agent(&self.base, limit), ..self }
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// One turn, as text.
    pub fn ask(&self, system: &str, prompt: &str) -> Result<String> {
        let system = Some(system).filter(|text| !text.is_empty());
        let system = system.map(|content| json!({ "role": "system", "content": content }));
        let messages: Value =
            system.into_iter().chain([json!({ "role": "user", "content": prompt })]).collect();
        let message = self.chat(json!({ "messages": messages }))?;
        let text = message["content"].as_str().map(without_thoughts).map(String::from);
        text.ok_or_else(|| self.failure(format!("answered without text: {}", excerpt(&message.to_string()))))
    }

    /// One turn, as a value that fits `schema`. Not every server can enforce one, so it is asked for in
    /// words, checked here, and asked for once more if it does not fit.
    pub fn ask_for(&self, prompt: &str, schema: &Value) -> Result<Value> {
        let validator = jsonschema::validator_for(schema).map_err(|error| {
            Error::invalid(format!("The schema for the model's answer is not valid: {error}"))
        })?;
        let attempt = |note: &str| -> Result<Result<Value, String>> {
            let system = format!(
                "Answer with one JSON value that fits this JSON Schema, and nothing else.\n{schema}{note}"
            );
            let answer = self.ask(&system, prompt)?;
            let fenced = answer.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
            let parsed = serde_json::from_str(fenced.map_or(&answer, |code| code.trim_start_matches("json")));
            Ok(parsed.map_err(|error| format!("it is not JSON ({error})")).and_then(|value: Value| {
                validator.validate(&value).map_err(|error| error.to_string())?;
                Ok(value)
            }))
        };
        match attempt("")? {
            Ok(value) => Ok(value),
            Err(cause) => attempt(&format!("\nAn earlier answer was refused: {cause}"))?.map_err(|cause| {
                self.failure(format!("gave an answer that does not fit the schema: {cause}"))
            }),
        }
    }

    /// Sends a chat completion request, adding the model's name, and gives the answer's message.
    pub fn chat(&self, mut request: Value) -> Result<Value> {
        request["model"] = self.name.as_str().into();
        let answer = self.send("chat/completions", Some(&request))?;
        let choice = &answer["choices"][0];
        if choice["finish_reason"] == "length" {
            return Err(
                self.failure("cut its answer short at its token limit. Ask for less at a time.".into())
            );
        }
        let message = Some(&choice["message"]).filter(|message| message.is_object()).cloned();
        message.ok_or_else(|| self.failure(format!("sent no completion: {}", excerpt(&answer.to_string()))))
    }

    /// The names of the models that the server offers.
    pub fn models(&self) -> Result<Vec<String>> {
        let answer = self.send("models", None)?;
        if answer.get("data").is_none() {
            return Err(self.failure("sent no list of models. The address usually ends in /v1.".into()));
        }
        let listed = answer["data"].as_array().into_iter().flatten();
        Ok(listed.filter_map(|model| model["id"].as_str()).map(String::from).collect())
    }

    pub(super) fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    fn send(&self, path: &str, body: Option<&Value>) -> Result<Value> {
        let mut answer = self.open(&self.url(path), &BTreeMap::new(), body, &Cancel::default())?;
        let text = answer.read_to_string().map_err(|error| self.unreachable(error))?;
        serde_json::from_str(&text).map_err(|_| {
            let said = excerpt(&self.without_key(&text));
            self.failure(format!("answered: {said}\nThat is not JSON; the address usually ends in /v1."))
        })
    }

    /// The body of a successful answer, after waiting out a short rate limit.
    pub(super) fn open(
        &self,
        url: &Url,
        headers: &BTreeMap<String, String>,
        body: Option<&Value>,
        cancel: &Cancel,
    ) -> Result<ureq::Body> {
        let mut attempt = 1;
        while !cancel.is_cancelled() {
            let response = self.exchange(url, headers, body).map_err(|error| self.unreachable(error))?;
            if response.status().is_success() {
                return Ok(response.into_body());
            }
            let status = response.status().as_u16();
            let retry_after: Option<u64> =
                response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
            let text = response.into_body().read_to_string().unwrap_or_default();
            let pause = retry_after.unwrap_or(attempt.into());
            if matches!(status, 429 | 503) && attempt < MAX_ATTEMPTS && pause <= MAX_PAUSE_SECONDS {
                thread::sleep(Duration::from_secs(pause));
                attempt += 1;
                continue;
            }
            let advice = match (status, retry_after) {
                (300..=399, _) => "It redirects; put its final address in Settings.".into(),
                (401 | 403, _) => "Check the key in Settings, or CAPDECK_MODEL_KEY.".into(),
                (404, _) => "Check the model's name, and the address, which usually ends in /v1.".into(),
                (429, Some(seconds)) => format!("Its rate limit is reached; try again in {seconds} seconds."),
                (429, None) => "Its rate limit is reached; try again later.".into(),
                _ => String::new(),
            };
            let answer: Value = serde_json::from_str(&text).unwrap_or_default();
            let said = answer["error"]["message"].as_str().or(answer["error"].as_str()).unwrap_or(&text);
            let said = excerpt(&self.without_key(said));
            let failure = self.failure(format!("answered {status}: {said}\n{advice}"));
            return Err(failure.with_details(json!({ "status": status })));
        }
        Err(Error::cancelled())
    }

    fn exchange(
        &self,
        url: &Url,
        headers: &BTreeMap<String, String>,
        body: Option<&Value>,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let mut request = ureq::http::Request::builder().uri(url.as_str());
        for (name, value) in headers {
            request = request.header(name, value);
        }
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let Some(body) = body else { return self.agent.run(request.body(())?) };
        if !request.headers_ref().is_some_and(|all| all.contains_key("content-type")) {
            request = request.header("content-type", "application/json");
        }
        self.agent.run(request.method("POST").body(body.to_string())?)
    }

    fn unreachable(&self, error: ureq::Error) -> Error {
        self.failure(format!("cannot be reached: {error}. Start it, or check the address in Settings."))
    }

    pub(super) fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.into(), |key| text.replace(key, crate::store::MASK))
    }

    pub(super) fn failure(&self, what: String) -> Error {
        let origin = self.base.origin().ascii_serialization();
        Error::new(super::FAILED, self.without_key(format!("The model server at {origin} {what}").trim_end()))
    }
}

fn agent(base: &Url, limit: Option<Duration>) -> ureq::Agent {
    let config = capdeck_runner::http::config(TIMEOUT)
        .timeout_global(limit)
        .timeout_per_read(Some(LONGEST_SILENCE))
        .timeout_connect(Some(Duration::from_secs(10)));
    let config = if is_this_machine(base) { config.proxy(None) } else { config };
    // A redirect would turn the POST into a GET, or carry the prompt to another host.
    config.max_redirects(0).build().new_agent()
}

pub fn parse_url(url: &str) -> Result<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::invalid(
            "The model's address must start with http:// or https://, as in http://127.0.0.1:11434/v1.",
        )
    })
}

fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(url::Host::Domain("localhost")),
    }
}

pub(super) fn excerpt(text: &str) -> String {
    text.trim().chars().take(300).collect()
}
