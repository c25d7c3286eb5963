//! The HTTP proxy that confined programs talk to, one thread for each direction of a connection.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use base64::prelude::*;
use url::Url;

use super::http::{Request, relay_heads};
use super::{Failure, Gateway};
use crate::Destination;

type Client<'a> = BufReader<&'a TcpStream>;

impl Gateway {
    /// Serves one client in the background. With `authorization`, only one that sends that value.
    pub fn serve(self: &Arc<Self>, client: TcpStream, authorization: Option<String>) -> io::Result<()> {
        let (gateway, client) = (self.clone(), self.track(client)?);
        thread::Builder::new().spawn(move || gateway.answer(&client, authorization.as_deref())).map(drop)
    }

    fn answer(&self, stream: &Arc<TcpStream>, authorization: Option<&str>) -> io::Result<()> {
        let mut client = BufReader::new(&**stream);
        let request = Request::read(&mut client)?;
        if authorization.is_some() && authorization != request.header("proxy-authorization") {
            return reject(client, "407 Proxy Authentication Required", "This proxy serves one capability.");
        }
        if request.method == "CONNECT" {
            self.connect(client, stream, &request)
        } else {
            self.forward(client, &request)
        }
    }

    fn connect(&self, mut client: Client, stream: &Arc<TcpStream>, request: &Request) -> io::Result<()> {
        if let Some(ticket) = request.number("capdeck-ticket") {
            let (server, asker) = self.held.lock().remove(&ticket).ok_or(io::ErrorKind::NotFound)?;
            asker.shutdown(Shutdown::Both).ok();
            drop(asker);
            return splice(client, &*self.track(server)?);
        }
        let destination = request
            .target
            .rsplit_once(':')
            .and_then(|(host, port)| Destination::new(host, port.parse().ok()?));
        let Some(destination) = destination else {
            return reject(client, "400 Bad Request", "That is not a valid host and port.");
        };
        let server = match self.tunnel(request.number("capdeck-call"), &destination) {
            Ok(server) => server,
            Err(failure) => return report(client, &failure),
        };
        if request.header("capdeck-hold").is_some() {
            return self.hold(stream, server);
        }
        client.get_mut().write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
        splice(client, &*self.track(server)?)
    }

    /// Node cannot read an answer on a socket that TLS already owns, so it asks first and then brings a ticket.
    fn hold(&self, asker: &Arc<TcpStream>, server: TcpStream) -> io::Result<()> {
        static TICKETS: AtomicU64 = AtomicU64::new(1);
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        self.held.lock().insert(ticket, (server, asker.clone()));
        let mut client = &**asker;
        let answer = format!("HTTP/1.1 200 Held\r\nCapdeck-Ticket: {ticket}\r\n\r\n");
        let waited = client.write_all(answer.as_bytes()).and_then(|()| client.read(&mut [0]));
        self.held.lock().remove(&ticket);
        waited.map(drop)
    }

    /// One request for each connection, so that every request, a redirect's too, is decided anew.
    fn forward(&self, mut client: Client, request: &Request) -> io::Result<()> {
        let url =
            Url::parse(&request.target).ok().filter(|url| url.scheme() == "http" && !request.is_ambiguous());
        let Some((destination, url)) = url.and_then(|url| Some((Destination::of_url(&url)?, url))) else {
            return reject(
                client,
                "400 Bad Request",
                "Capdeck's proxy takes CONNECT, or one whole http:// request.",
            );
        };
        let route = match self.route(None, &destination, true) {
            Ok(route) => route,
            Err(failure) => return report(client, &failure),
        };
        let server = self.track(route.stream)?;
        let authorization = route.upstream.as_ref().map(|upstream| upstream.authorization.as_str());
        (&*server).write_all(&request.forwarded_head(&url, authorization))?;
        let stream = *client.get_ref();
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || {
                let mut answer = BufReader::new(&*server);
                relay_heads(&mut answer, &mut &*stream).ok();
                pass_on(&mut answer, stream);
            })?;
            request.copy_body(&mut client, &mut &*server).ok();
            io::copy(&mut client, &mut io::sink()).ok();
            server.shutdown(Shutdown::Both)
        })
    }
}

fn splice(mut client: Client, mut server: &TcpStream) -> io::Result<()> {
    let (stream, sink) = (*client.get_ref(), server);
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pass_on(&mut server, stream))?;
        pass_on(&mut client, sink);
        Ok(())
    })
}

fn pass_on(source: &mut impl Read, mut sink: &TcpStream) {
    let how = if io::copy(source, &mut sink).is_ok() { Shutdown::Write } else { Shutdown::Both };
    sink.shutdown(how).ok();
}

fn report(client: Client, failure: &Failure) -> io::Result<()> {
    match failure {
        Failure::Denied(message) => reject(client, "403 Forbidden", message),
        Failure::Unreachable(message) => reject(client, "502 Bad Gateway", message),
    }
}

fn reject(mut client: Client, status: &str, message: &str) -> io::Result<()> {
    let length = message.len() + 1;
    let headers = format!("Content-Type: text/plain\r\nContent-Length: {length}\r\nConnection: close");
    client.get_mut().write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{message}\n").as_bytes())?;
    client.get_ref().shutdown(Shutdown::Write)?;
    // Closing with a body unread would reset the connection and lose the answer.
    io::copy(&mut client, &mut io::sink()).map(drop)
}

/// A loopback port for a sandbox whose connections cannot be brokered. Other users see it too, hence the password.
pub struct Listening {
    listener: TcpListener,
    pub address: SocketAddr,
    credentials: String,
}

impl Listening {
    pub fn new() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let random = RandomState::new();
        let credentials = format!("capdeck:{:016x}{:016x}", random.hash_one(0), random.hash_one(1));
        Ok(Self { address: listener.local_addr()?, listener, credentials })
    }

    pub fn url(&self) -> String {
        format!("http://{}@{}", self.credentials, self.address)
    }

    /// Returns at the first connection after the gateway has closed.
    pub fn serve(&self, gateway: &Arc<Gateway>) {
        let authorization = format!("Basic {}", BASE64_STANDARD.encode(&self.credentials));
        for client in self.listener.incoming().map_while(Result::ok) {
            if gateway.serve(client, Some(authorization.clone())).is_err() && gateway.open.lock().is_none() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Network;
    use crate::network::Gatekeeper;

    struct Nobody;

    impl Gatekeeper for Nobody {
        fn may_connect(&self, _: Option<u64>, _: &Destination) -> bool {
            false
        }

        fn connection_refused(&self, _: Option<u64>, _: &Destination, _: &str) {}
    }

    #[test]
    fn a_listening_proxy_wants_its_password_and_closes_with_its_gateway() {
        let gateway = Gateway::new(Network::new(|_| None, |_| Ok(Vec::new())), Arc::new(Nobody));
        let listening = Listening::new().unwrap();
        let status = |credentials: &str| {
            let mut client = TcpStream::connect(listening.address).unwrap();
            let encoded = BASE64_STANDARD.encode(credentials);
            write!(client, "CONNECT localhost:1 HTTP/1.1\r\nProxy-Authorization: Basic {encoded}\r\n\r\n")
                .unwrap();
            io::read_to_string(client).unwrap()[9..12].to_owned()
        };
        let statuses = thread::scope(|scope| {
            scope.spawn(|| listening.serve(&gateway));
            let statuses = [status("capdeck:wrong"), status(&listening.credentials)];
            gateway.close();
            TcpStream::connect(listening.address).unwrap();
            statuses
        });
        assert_eq!(statuses, ["407", "403"]);
    }
}
