//! The person's own proxy, as `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy` give it.

use std::io::{self, Write};
use std::net::{IpAddr, TcpStream};

use base64::prelude::*;
use ipnet::IpNet;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{CONNECT_TIME, address, http};
use crate::Destination;

#[derive(Clone)]
pub struct Upstreams {
    plain: Option<String>,
    secure: Option<String>,
    exceptions: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Upstream {
    pub address: Destination,
    /// A whole header line, or nothing.
    pub authorization: String,
}

impl Upstreams {
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let any_case = |name: &str| set(name).or_else(|| set(&name.to_uppercase()));
        Self {
            plain: any_case("http_proxy").or_else(|| any_case("all_proxy")),
            secure: any_case("https_proxy").or_else(|| any_case("all_proxy")),
            exceptions: any_case("no_proxy"),
        }
    }

    pub fn or(self, other: &Self) -> Self {
        let other = other.clone();
        Self {
            plain: self.plain.or(other.plain),
            secure: self.secure.or(other.secure),
            exceptions: self.exceptions.or(other.exceptions),
        }
    }

    /// A proxy that cannot be used is an error, never a reason to go around it.
    pub fn choose(&self, destination: &Destination, plain: bool) -> Result<Option<Upstream>, String> {
        let setting = match (plain, destination.port) {
            (true, _) => self.plain.as_ref(),
            (false, 443) => self.secure.as_ref(),
            (false, _) => self.secure.as_ref().or(self.plain.as_ref()),
        };
        let Some(setting) = setting.filter(|_| !self.is_direct(destination)) else { return Ok(None) };
        Upstream::parse(setting.trim()).map(Some).ok_or_else(|| {
            "your proxy setting is not an http:// address; set https_proxy and http_proxy to one, or add this host to no_proxy".into()
        })
    }

    fn is_direct(&self, destination: &Destination) -> bool {
        let address = destination.host.parse::<IpAddr>().ok();
        let covers = |entry: &str| {
            if let Ok(network) = entry.parse::<IpNet>() {
                return address.is_some_and(|address| network.contains(&address));
            }
            let domain = entry.trim_start_matches(['*', '.']).to_lowercase();
            let is_under = |name: &str| {
                name.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            entry == "*" || is_under(&destination.host) || is_under(&destination.to_string())
        };
        address::is_localhost(&destination.host)
            || address.is_some_and(|address| address.is_loopback())
            || self.exceptions.iter().flat_map(|list| list.split([',', ' '])).any(covers)
    }
}

impl Upstream {
    fn parse(setting: &str) -> Option<Self> {
        let url = if setting.contains("://") {
            Url::parse(setting)
        } else {
            Url::parse(&format!("http://{setting}"))
        };
        let url = url.ok().filter(|url| url.scheme() == "http")?;
        let credentials = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let encoded = BASE64_STANDARD.encode(percent_decode_str(&credentials).collect::<Vec<u8>>());
        let authorization = if url.username().is_empty() {
            String::new()
        } else {
            format!("Proxy-Authorization: Basic {encoded}\r\n")
        };
        Some(Self { address: Destination::of_url(&url)?, authorization })
    }

    pub fn tunnel(&self, mut stream: &TcpStream, destination: &Destination) -> io::Result<()> {
        let request =
            format!("CONNECT {destination} HTTP/1.1\r\nHost: {destination}\r\n{}\r\n", self.authorization);
        stream.write_all(request.as_bytes())?;
        stream.set_read_timeout(Some(CONNECT_TIME * 3))?;
        // Unbuffered, because what follows the head belongs to the sandbox.
        let head = http::read_head(&mut stream)?;
        stream.set_read_timeout(None)?;
        let head = String::from_utf8_lossy(&head);
        match head.split(' ').nth(1) {
            Some(status) if status.starts_with('2') => Ok(()),
            _ => {
                let status = head.lines().next().unwrap_or_default();
                Err(io::Error::other(format!("the proxy {} answered {status}", self.address)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(variables: &[(&str, &str)], host: &str, port: u16) -> Result<Option<Upstream>, String> {
        let variable =
            |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Upstreams::read(variable).choose(&Destination::new(host, port).unwrap(), port == 80)
    }

    #[test]
    fn no_proxy_covers_domains_ports_and_networks() {
        let variables = [
            ("ALL_PROXY", "proxy.example:8080"),
            ("no_proxy", ".a.example, B.example:443,10.0.0.0/8,,fd00::1"),
        ];
        for (host, port, direct) in [
            ("a.example", 443, true),
            ("x.a.example", 80, true),
            ("xa.example", 443, false),
            ("b.example", 443, true),
            ("b.example", 80, false),
            ("10.1.2.3", 80, true),
            ("fd00::1", 80, true),
            ("localhost", 80, true),
            ("127.0.0.1", 80, true),
        ] {
            assert_eq!(choose(&variables, host, port).unwrap().is_none(), direct, "{host}:{port}");
        }
    }

    #[test]
    fn an_unusable_proxy_is_not_bypassed() {
        assert!(choose(&[("all_proxy", "socks5://proxy.example:1080")], "example.com", 443).is_err());
    }
}
