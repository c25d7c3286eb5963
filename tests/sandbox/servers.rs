//! Stand-ins on the loopback address, which record what they are sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Server {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

pub fn ok(body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

impl Server {
    /// Keeps connections alive, whatever it is told. A request is its head in lower case, then its body.
    pub fn start(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let shared = Arc::new((answer, server.requests.clone()));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let mut reader = BufReader::new(&stream);
                    while let Some(request) = read_request(&mut reader) {
                        shared.1.lock().unwrap().push(request.clone());
                        (&stream).write_all(&shared.0(&request)).ok();
                    }
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<String> {
    let mut read_to = |text: &mut String, end: &str| {
        while !text.ends_with(end) {
            reader.read_line(text).ok().filter(|size| *size > 0)?;
        }
        Some(())
    };
    let mut request = String::new();
    read_to(&mut request, "\r\n\r\n")?;
    request.make_ascii_lowercase();
    if request.contains("transfer-encoding: chunked") {
        read_to(&mut request, "\r\n0\r\n\r\n")?;
    }
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request).ok()?;
    Some(request)
}
