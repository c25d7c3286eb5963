//! The one way out of a sandbox: every connection is decided, resolved and made here.

mod address;
mod http;
mod proxy;
mod upstream;

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::Destination;
use crate::limits::CONNECTIONS;
pub(crate) use proxy::Listening;
use upstream::{Upstream, Upstreams};

const CONNECT_TIME: Duration = Duration::from_secs(10);

type Resolver = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

/// How this machine reaches other hosts.
#[derive(Clone)]
pub struct Network {
    upstreams: Upstreams,
    resolver: Arc<Resolver>,
    /// Names from the person's own settings, which may well be on their private network.
    trusted: Vec<String>,
}

impl Network {
    pub fn from_env() -> Self {
        let resolver = |name: &str| Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect());
        Self::new(|name| std::env::var(name).ok(), resolver)
    }

    /// `variable` gives the values of `https_proxy`, `no_proxy` and their like.
    pub fn new(
        variable: impl Fn(&str) -> Option<String>,
        resolver: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static,
    ) -> Self {
        Self { upstreams: Upstreams::read(variable), resolver: Arc::new(resolver), trusted: Vec::new() }
    }

    /// With another program's own proxy settings in front of the environment's.
    pub(crate) fn configured(&self, setting: impl Fn(&str) -> Option<String>, trusted: Vec<String>) -> Self {
        Self { upstreams: Upstreams::read(setting).or(&self.upstreams), trusted, ..self.clone() }
    }

    fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        match host.parse() {
            Ok(address) => Ok(vec![address]),
            Err(_) if address::is_localhost(host) => {
                Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])
            }
            Err(_) => (self.resolver)(host),
        }
    }
}

/// Who decides for one sandbox. `call` is the worker's own hint at which of its calls is asking.
pub(crate) trait Gatekeeper: Send + Sync {
    fn may_connect(&self, call: Option<u64>, destination: &Destination) -> bool;
    fn connection_refused(&self, call: Option<u64>, destination: &Destination, cause: &str);
}

pub(crate) enum Failure {
    Denied(String),
    Unreachable(String),
}

/// A connection to the destination, or to the person's own proxy when `upstream` is set.
struct Route {
    stream: TcpStream,
    upstream: Option<Upstream>,
}

/// One sandbox's connections.
pub(crate) struct Gateway {
    network: Network,
    gatekeeper: Arc<dyn Gatekeeper>,
    /// `None` once the sandbox has ended.
    open: Mutex<Option<Vec<Weak<TcpStream>>>>,
    /// Connections that wait for Node to come back with their ticket, each with the one that asked for it.
    held: Mutex<HashMap<u64, (TcpStream, Arc<TcpStream>)>>,
}

impl Gateway {
    pub fn new(network: Network, gatekeeper: Arc<dyn Gatekeeper>) -> Arc<Self> {
        Arc::new(Self { network, gatekeeper, open: Mutex::new(Some(Vec::new())), held: Mutex::default() })
    }

    pub fn close(&self) {
        for stream in self.open.lock().take().iter().flatten().filter_map(Weak::upgrade) {
            stream.shutdown(Shutdown::Both).ok();
        }
    }

    /// A connection that carries whatever the sandbox sends.
    pub fn tunnel(&self, call: Option<u64>, destination: &Destination) -> Result<TcpStream, Failure> {
        let Route { stream, upstream } = self.route(call, destination, destination.port == 80)?;
        if let Some(upstream) = upstream {
            upstream.tunnel(&stream, destination).map_err(|error| unreachable(destination, &error))?;
        }
        Ok(stream)
    }

    fn route(&self, call: Option<u64>, destination: &Destination, plain: bool) -> Result<Route, Failure> {
        // Asked before the name is resolved, because a lookup alone can carry data out.
        if !self.gatekeeper.may_connect(call, destination) {
            return Err(Failure::Denied(format!("Capdeck has not allowed a connection to {destination}.")));
        }
        let refuse = |cause: String| {
            self.gatekeeper.connection_refused(call, destination, &cause);
            Failure::Denied(format!("Capdeck refused a connection to {destination}: {cause}."))
        };
        let addresses = self.network.resolve(&destination.host);
        if !destination.private
            && !self.network.trusted.contains(&destination.host)
            && let Some(private) = addresses.iter().flatten().find(|address| !address::is_public(**address))
        {
            return Err(refuse(format!(
                "it is a public name that resolves to the private address {private}"
            )));
        }
        let upstream = self.network.upstreams.choose(destination, plain).map_err(refuse)?;
        let stream = match &upstream {
            Some(upstream) => connect(self.network.resolve(&upstream.address.host), upstream.address.port)
                .map_err(|error| io::Error::other(format!("the proxy {}: {error}", upstream.address))),
            None => connect(addresses, destination.port),
        };
        Ok(Route { stream: stream.map_err(|error| unreachable(destination, &error))?, upstream })
    }

    /// Counts a socket against the limit, and has it closed when the sandbox ends.
    fn track(&self, stream: TcpStream) -> io::Result<Arc<TcpStream>> {
        let mut open = self.open.lock();
        let open = open.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        open.retain(|stream| stream.strong_count() > 0);
        // A connection has a socket on each side.
        if open.len() >= 2 * CONNECTIONS {
            return Err(io::Error::other(format!("the limit is {CONNECTIONS} connections at once")));
        }
        stream.set_nodelay(true)?;
        let stream = Arc::new(stream);
        open.push(Arc::downgrade(&stream));
        Ok(stream)
    }
}

/// To the very addresses that were checked, so that a second lookup cannot answer differently.
fn connect(addresses: io::Result<Vec<IpAddr>>, port: u16) -> io::Result<TcpStream> {
    let mut addresses = addresses?;
    // An IPv6 route that is announced but broken is common, and would cost the whole timeout.
    addresses.sort_by_key(IpAddr::is_ipv6);
    let mut first_error = None;
    for address in addresses {
        match TcpStream::connect_timeout(&SocketAddr::new(address, port), CONNECT_TIME) {
            Ok(stream) => return Ok(stream),
            Err(error) => first_error.get_or_insert(error),
        };
    }
    Err(first_error.unwrap_or_else(|| io::Error::other("the name has no address")))
}

fn unreachable(destination: &Destination, error: &io::Error) -> Failure {
    Failure::Unreachable(format!("Could not connect to {destination}: {error}"))
}
