//! Which destinations a host grant covers.

use std::fmt;

use capdeck_runner::Destination;

use crate::{Error, Result};

#[derive(Debug, PartialEq, Eq)]
pub struct HostPattern {
    /// A name, an address without brackets, `*.DOMAIN` or `*`.
    host: String,
    port: Option<u16>,
}

impl HostPattern {
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = || {
            Error::invalid(format!(
                "\"{text}\" is not a host. Write it without a scheme or path: example.com, example.com:8443, *.example.com, or * for any public host."
            ))
        };
        let bare = text.trim();
        let (host, port) = match bare.rsplit_once(':') {
            _ if bare.parse::<std::net::Ipv6Addr>().is_ok() => (format!("[{bare}]"), None),
            Some((host, port)) if !bare.ends_with(']') => {
                (host.into(), Some(port.parse().map_err(|_| invalid())?))
            }
            _ => (bare.into(), None),
        };
        if host == "*" {
            return Ok(Self { host, port });
        }
        let (wildcard, name) = host.strip_prefix("*.").map_or(("", host.as_str()), |name| ("*.", name));
        let host = match url::Host::parse(name.trim_end_matches('.')).map_err(|_| invalid())? {
            url::Host::Domain(name) if !name.contains('*') => format!("{wildcard}{name}"),
            url::Host::Ipv4(address) if wildcard.is_empty() => address.to_string(),
            url::Host::Ipv6(address) if wildcard.is_empty() => address.to_string(),
            _ => return Err(invalid()),
        };
        Ok(Self { host, port })
    }

    /// The narrowest grant worth asking for. A public site is granted with both its web ports.
    pub fn of(destination: &Destination) -> Self {
        let is_web = !destination.private && matches!(destination.port, 80 | 443);
        Self { host: destination.host.clone(), port: (!is_web).then_some(destination.port) }
    }

    /// `*.example.com` for `api.example.com`.
    pub fn of_siblings(destination: &Destination) -> Option<Self> {
        let is_name = !destination.private && destination.host.parse::<std::net::IpAddr>().is_err();
        let (_, parent) =
            destination.host.split_once('.').filter(|(_, parent)| is_name && parent.contains('.'))?;
        Some(Self { host: format!("*.{parent}"), ..Self::of(destination) })
    }

    pub fn covers(&self, destination: &Destination) -> bool {
        let host_matches = match self.host.strip_prefix('*') {
            Some(suffix) => !destination.private && destination.host.ends_with(suffix),
            None => self.host == destination.host,
        };
        host_matches && self.port.is_none_or(|port| port == destination.port)
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            None => f.write_str(&self.host),
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(pattern: &str, host: &str, port: u16, private: bool) -> bool {
        HostPattern::parse(pattern).unwrap().covers(&Destination { host: host.into(), port, private })
    }

    #[test]
    fn a_grant_covers_only_what_it_names() {
        assert!(covers("API.Example.com.", "api.example.com", 443, false));
        assert!(covers("bücher.example", "xn--bcher-kva.example", 80, false));
        assert!(covers("*.example.com", "a.b.example.com", 443, false));
        assert!(covers("[::1]:8080", "::1", 8080, true));
        assert!(covers("::1", "::1", 9, true));
        assert!(!covers("example.com", "api.example.com", 443, false));
        assert!(!covers("*.example.com", "badexample.com", 443, false));
        assert!(!covers("127.0.0.1:81", "127.0.0.1", 82, true));
    }

    #[test]
    fn wildcards_never_cover_private_destinations() {
        assert!(covers("*", "example.com", 443, false));
        assert!(!covers("*", "127.0.0.1", 80, true));
        assert!(!covers("*.localhost", "app.localhost", 80, true));
    }

    #[test]
    fn urls_and_odd_wildcards_are_refused() {
        for text in
            ["https://example.com", "example.com/a", "a b", "", "a*.com", "*.127.0.0.1", "example.com:99999"]
        {
            assert!(HostPattern::parse(text).is_err(), "{text}");
        }
    }
}
