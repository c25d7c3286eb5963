//! Gives each destination one spelling, and tells public addresses from the rest.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Destination;

/// Endings that no public name has.
const LOCAL_DOMAINS: [&str; 5] = [".local", ".internal", ".lan", ".home.arpa", ".localdomain"];

impl Destination {
    /// Reads a host as a URL would, so that `0x7f.1` and `LOCALHOST.` are seen for what they are.
    pub fn new(host: &str, port: u16) -> Option<Self> {
        if let Ok(address) = host.parse() {
            return Some(Self::at(address, port));
        }
        match Host::parse(host).ok()? {
            Host::Ipv4(address) => Some(Self::at(address.into(), port)),
            Host::Ipv6(address) => Some(Self::at(address.into(), port)),
            Host::Domain(name) => {
                let host = name.strip_suffix('.').unwrap_or(&name).to_owned();
                let is_label = |label: &str| {
                    !label.is_empty()
                        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
                };
                let local = !host.contains('.') || LOCAL_DOMAINS.iter().any(|domain| host.ends_with(domain));
                let private = local || is_localhost(&host);
                (host.len() <= 253 && host.split('.').all(is_label)).then_some(Self { host, port, private })
            }
        }
    }

    pub(crate) fn at(address: IpAddr, port: u16) -> Self {
        let address = address.to_canonical();
        Self { host: address.to_string(), port, private: !is_public(address) }
    }

    pub(crate) fn of_url(url: &Url) -> Option<Self> {
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') {
            write!(formatter, "[{host}]:{port}")
        } else {
            write!(formatter, "{host}:{port}")
        }
    }
}

pub fn is_localhost(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost")
}

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let reserved = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_private_host_is_private() {
        for (spelling, host) in [
            ("LOCALHOST.", "localhost"),
            ("app.localhost", "app.localhost"),
            ("0x7f.1", "127.0.0.1"),
            ("2130706433", "127.0.0.1"),
            ("[::ffff:10.0.0.1]", "10.0.0.1"),
            ("[::1]", "::1"),
            ("0.0.0.0", "0.0.0.0"),
            ("169.254.0.9", "169.254.0.9"),
            ("100.64.0.1", "100.64.0.1"),
            ("fd00::1", "fd00::1"),
            ("64:ff9b::a00:1", "64:ff9b::a00:1"),
            ("nas.local", "nas.local"),
            ("intranet", "intranet"),
        ] {
            assert_eq!(
                Destination::new(spelling, 80),
                Some(Destination { host: host.into(), port: 80, private: true })
            );
        }
    }

    #[test]
    fn public_hosts_are_public_and_malformed_ones_are_nothing() {
        for host in ["Example.COM.", "172.32.0.1", "2600::1", "bücher.example"] {
            assert!(!Destination::new(host, 443).unwrap().private, "{host}");
        }
        for host in ["", "a b", "a..b", "*.example.com", "$(id).example.com", "user@example.com"] {
            assert_eq!(Destination::new(host, 443), None, "{host}");
        }
    }
}
