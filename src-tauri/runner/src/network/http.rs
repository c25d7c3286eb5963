//! As much HTTP/1.1 as a proxy needs: a request's head, and where its body ends.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use url::{Position, Url};

const HEAD_BYTES: usize = 64 * 1024;
const NOT_FORWARDED: [&str; 5] =
    ["host", "connection", "keep-alive", "proxy-connection", "proxy-authorization"];

pub struct Request {
    pub method: String,
    pub target: String,
    headers: Vec<(String, Vec<u8>)>,
}

/// Reads up to the blank line and not a byte further.
pub fn read_head(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut byte = [0];
    while !head.ends_with(b"\r\n\r\n") && !head.ends_with(b"\n\n") {
        if head.len() == HEAD_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        source.read_exact(&mut byte)?;
        head.extend(byte);
    }
    Ok(head)
}

/// Passes on an answer's heads, and tells the client not to use the connection again.
pub fn relay_heads(server: &mut impl Read, client: &mut impl Write) -> io::Result<()> {
    loop {
        let head = read_head(server)?;
        let mut lines = head.split_inclusive(|&byte| byte == b'\n');
        let status = lines.next().unwrap_or_default();
        // An interim answer, such as 100 Continue, is followed by another.
        if status.get("HTTP/1.1 ".len()) == Some(&b'1') {
            client.write_all(&head)?;
            continue;
        }
        let kept = lines.filter(|line| !line.to_ascii_lowercase().starts_with(b"connection:"));
        let closing: Vec<&[u8]> = [status, b"Connection: close\r\n"].into_iter().chain(kept).collect();
        return client.write_all(&closing.concat());
    }
}

impl Request {
    pub fn read(source: &mut impl Read) -> io::Result<Self> {
        let head = read_head(source)?;
        let mut headers = [httparse::EMPTY_HEADER; 128];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        Ok(Self {
            method: parsed.method.unwrap_or_default().into(),
            target: parsed.path.unwrap_or_default().into(),
            headers: parsed.headers.iter().map(|header| (header.name.into(), header.value.into())).collect(),
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.all(name).next().and_then(|value| str::from_utf8(value).ok())
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.header(name)?.parse().ok()
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        self.headers
            .iter()
            .filter(move |(other, _)| other.eq_ignore_ascii_case(name))
            .map(|(_, value)| &value[..])
    }

    /// Whether the next server could disagree with us about where the body ends.
    pub fn is_ambiguous(&self) -> bool {
        match (self.all("content-length").count(), self.all("transfer-encoding").count()) {
            (0, 0) => false,
            (1, 0) => self.number("content-length").is_none(),
            (0, 1) => {
                !self.header("transfer-encoding").is_some_and(|value| value.eq_ignore_ascii_case("chunked"))
            }
            _ => true,
        }
    }

    /// The head to send on: to a server, or with `proxy_authorization` to another proxy.
    pub fn forwarded_head(&self, url: &Url, proxy_authorization: Option<&str>) -> Vec<u8> {
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let origin = proxy_authorization.map(|_| format!("http://{authority}")).unwrap_or_default();
        let path = &url[Position::BeforePath..Position::AfterQuery];
        let mut head = format!(
            "{} {origin}{path} HTTP/1.1\r\nHost: {authority}\r\nConnection: close\r\n{}",
            self.method,
            proxy_authorization.unwrap_or_default()
        )
        .into_bytes();
        for (name, value) in &self.headers {
            if !NOT_FORWARDED.iter().any(|other| other.eq_ignore_ascii_case(name)) {
                head.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
            }
        }
        head.extend(b"\r\n");
        head
    }

    /// Copies this request's body alone: a second request could name a host that was never allowed.
    pub fn copy_body(&self, source: &mut impl BufRead, sink: &mut impl Write) -> io::Result<()> {
        if self.header("transfer-encoding").is_none() {
            return io::copy(&mut source.take(self.number("content-length").unwrap_or(0)), sink).map(drop);
        }
        loop {
            let mut line = Vec::new();
            source.take(1024).read_until(b'\n', &mut line)?;
            let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line) else {
                return Err(ErrorKind::InvalidData.into());
            };
            sink.write_all(format!("{size:x}\r\n").as_bytes())?;
            io::copy(&mut source.take(size), sink)?;
            sink.write_all(b"\r\n")?;
            if size == 0 {
                return Ok(());
            }
            source.read_exact(&mut [0; 2])?;
        }
    }
}
