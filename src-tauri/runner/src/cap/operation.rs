//! What JavaScript can ask of its worker. `globals.js` builds every global from these.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::files::{self, Search};
use super::relay::Relay;
use crate::inside::{Failure, Link, Shell, read_body};

const FETCH_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Shell { command: String, milliseconds: Option<u64>, merge_output: bool },
    Read { path: PathBuf, first_line: Option<usize>, line_count: Option<usize> },
    Write { path: PathBuf, content: String },
    Edit { path: PathBuf, old: String, new: String, replace_all: bool },
    Files(Search),
    FilesThatMatch(Search),
    Lines(Search),
    Fetch { url: String, method: String, headers: BTreeMap<String, String>, body: Option<String> },
    Service { method: String, params: Value },
}

impl Operation {
    pub fn perform(self, link: &Link, relay: &Relay) -> Result<Value, Failure> {
        Ok(match self {
            Self::Shell { command, milliseconds, merge_output } => {
                let timeout = milliseconds.map(Duration::from_millis);
                let shell =
                    Shell { source: &command, name: "bash", merge_output, timeout, ..Shell::default() };
                let finished = relay.run(shell)?;
                json!({ "stdout": finished.stdout, "stderr": finished.stderr, "exit_code": finished.exit_code })
            }
            Self::Read { path, first_line, line_count } => {
                files::read(&path, first_line.unwrap_or(1), line_count)?.into()
            }
            Self::Write { path, content } => files::write(&path, &content)?.into(),
            Self::Edit { path, old, new, replace_all } => files::edit(&path, &old, &new, replace_all)?.into(),
            Self::Files(search) => paths(search.files()?),
            Self::FilesThatMatch(search) => paths(search.files_that_match()?),
            Self::Lines(search) => search.lines()?.into(),
            Self::Fetch { url, method, headers, body } => fetch(&url, &method, headers, body)?.into(),
            Self::Service { method, params } => link.request(&method, params)?,
        })
    }
}

/// Through a tunnel, the sandbox's refusal is an error, and cannot be taken for the server's page.
fn agent() -> Result<ureq::Agent, Failure> {
    let mut config = crate::http::config(FETCH_TIMEOUT);
    if let Ok(address) = std::env::var("CAPDECK_PROXY") {
        let own = ureq::Proxy::new(&address)?;
        let tunnel =
            ureq::Proxy::builder(own.protocol()).host(own.host()).port(own.port()).force_tunnel(true);
        config = config.proxy(Some(tunnel.build()?));
    }
    Ok(config.build().new_agent())
}

fn paths(found: Vec<PathBuf>) -> Value {
    found.iter().map(|path| path.to_string_lossy()).collect()
}

/// The body, whatever the status. Inside the sandbox this goes through the proxy, like any other program.
fn fetch(
    url: &str,
    method: &str,
    headers: BTreeMap<String, String>,
    body: Option<String>,
) -> Result<String, Failure> {
    let url = url::Url::parse(url).map_err(|error| format!("`{url}` is not an address: {error}"))?;
    let request = ureq::http::Request::builder().method(method).uri(url.as_str());
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let agent = agent()?;
    let sent = match body {
        Some(body) => agent.run(request.body(body)?),
        None => agent.run(request.body(())?),
    };
    // Paths and queries often hold tokens, so the message names only the host.
    let response =
        sent.map_err(|error| format!("Cannot fetch from {}: {error}", url.host_str().unwrap_or_default()))?;
    Ok(String::from_utf8_lossy(&read_body(response.into_body())?).into_owned())
}
