//! What is taken from the person's npm configuration: where packages come from, and how to get there.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Map, Value};
use url::Url;

use crate::node::Node;
use crate::programs::output_of;
use crate::{Destination, Network, RunError};

pub struct Settings(Map<String, Value>);

impl Settings {
    /// Asks npm itself, which knows all the files and variables that they come from. It leaves credentials out.
    pub fn read(node: &Node) -> Result<Self, RunError> {
        let mut npm = Command::new(&node.binary);
        npm.arg(node.npm_script()?).args([
            "config",
            "list",
            "--json",
            "--no-update-notifier",
            "--logs-max=0",
        ]);
        let settings = output_of(&mut npm).and_then(|printed| serde_json::from_str(&printed).ok());
        settings.map(Self).ok_or_else(|| RunError::Install("`npm config list` fails on this machine.".into()))
    }

    pub fn registry(&self) -> Option<Destination> {
        Destination::of_url(&Url::parse(self.text("registry")?).ok()?)
    }

    pub fn certificate_file(&self) -> Option<PathBuf> {
        self.text("cafile").map(PathBuf::from)
    }

    pub fn network(&self, base: &Network) -> Network {
        let setting = |variable: &str| match variable {
            "http_proxy" => self.text("proxy").map(String::from),
            "https_proxy" => self.text("https-proxy").or(self.text("proxy")).map(String::from),
            "no_proxy" => self.list("noproxy", ","),
            _ => None,
        };
        let hosts = self.registries().filter_map(|(_, url)| Some(Destination::of_url(&url)?.host));
        base.configured(setting, hosts.collect())
    }

    /// As environment variables. Credentials only when `trusted`: for an npm that runs no package's code.
    pub fn variables(&self, trusted: bool) -> BTreeMap<String, String> {
        let mut settings = BTreeMap::new();
        for (key, mut url) in self.registries() {
            if !trusted {
                url.set_username("").and_then(|()| url.set_password(None)).ok();
            }
            settings.insert(key.to_owned(), url.to_string());
        }
        settings.extend(self.text("cafile").map(|file| ("cafile".into(), file.into())));
        if self.certificate_file().is_none() {
            settings.extend(self.list("ca", "\n\n").map(|certificates| ("ca".into(), certificates)));
        }
        settings.extend(self.0.get("strict-ssl").map(|strict| ("strict-ssl".into(), strict.to_string())));
        if trusted {
            settings.extend(self.credentials());
        }
        settings.into_iter().map(|(key, value)| (format!("npm_config_{key}"), value)).collect()
    }

    pub fn forbids_scripts(&self) -> bool {
        self.0.get("ignore-scripts") == Some(&Value::Bool(true))
    }

    fn registries(&self) -> impl Iterator<Item = (&str, Url)> {
        let named = self.0.iter().filter(|(key, _)| *key == "registry" || key.ends_with(":registry"));
        named.filter_map(|(key, url)| Some((key.as_str(), Url::parse(url.as_str()?).ok()?)))
    }

    /// The `//host/:_authToken=…` lines, which npm sends only to the host that they name.
    fn credentials(&self) -> Vec<(String, String)> {
        let text =
            self.text("userconfig").and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
        let lines = text
            .lines()
            .map(|line| line.trim_start_matches('\u{feff}').trim())
            .filter(|line| line.starts_with("//"));
        let pairs = lines.filter_map(|line| line.split_once('='));
        pairs
            .map(|(key, value)| (expand(key.trim()), expand(value.trim().trim_matches(['"', '\'']))))
            .collect()
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    fn list(&self, key: &str, separator: &str) -> Option<String> {
        match self.0.get(key)? {
            Value::Array(items) => {
                Some(items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(separator))
            }
            other => other.as_str().map(String::from),
        }
    }
}

/// Fills in `${NAME}`, as npm would with the environment that it no longer sees.
fn expand(text: &str) -> String {
    let Some((before, (name, after))) =
        text.split_once("${").and_then(|(a, rest)| Some((a, rest.split_once('}')?)))
    else {
        return text.to_owned();
    };
    format!("{before}{}{}", std::env::var(name.trim_end_matches('?')).unwrap_or_default(), expand(after))
}
