//! HTTP for plugins. Inside the sandbox it goes through the proxy, like any other program's.

use std::io::Read;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use mlua::{BString, FromLua, Lua, Result, Table, Value};
use ureq::Body;
use ureq::http::Response;

use crate::inside::{Failure, Link, read_body};

const DEFAULT_TIME: Duration = Duration::from_secs(30);
/// In effect, the call's own time limit.
const DEFAULT_STREAM_TIME: Duration = Duration::from_secs(86_400);
const MOST_REDIRECTS: u32 = 10;
const CHUNKS_AHEAD: usize = 64;

struct Request {
    url: String,
    /// With a body it is a POST.
    body: Option<BString>,
    headers: Vec<(String, String)>,
    timeout: Option<Duration>,
}

/// A stream's id, then a chunk or, at its end, an error and the body that came with it.
type Event = (u32, Option<BString>, Option<String>, Option<BString>);

impl FromLua for Request {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let table = Table::from_lua(value, lua)?;
        let headers: Option<Table> = table.get("headers")?;
        let milliseconds = table.get::<Option<f64>>("timeout")?.filter(|time| *time > 0.0);
        Ok(Self {
            url: table.get("url")?,
            body: table.get("body")?,
            headers: headers.iter().flat_map(Table::pairs).collect::<Result<_>>()?,
            timeout: milliseconds.map(|time| Duration::from_millis(time as u64).min(DEFAULT_STREAM_TIME)),
        })
    }
}

impl Request {
    fn send(self, default_time: Duration) -> std::result::Result<Response<Body>, Failure> {
        let config = crate::http::config(self.timeout.unwrap_or(default_time)).max_redirects(MOST_REDIRECTS);
        let agent = config.build().new_agent();
        let request = ureq::http::Request::builder().uri(url::Url::parse(&self.url)?.as_str());
        let request = self.headers.into_iter().fold(request, |all, (name, value)| all.header(name, value));
        Ok(match self.body {
            Some(body) => agent.run(request.method("POST").body(Vec::from(body))?)?,
            None => agent.run(request.body(())?)?,
        })
    }
}

pub fn add_to(lua: &Lua, native: &Table) -> Result<()> {
    native.set("fetch", lua.create_function(fetch)?)?;
    let (sender, events) = mpsc::sync_channel::<Event>(CHUNKS_AHEAD);
    let begin = move |_: &Lua, (id, request): (u32, Request)| {
        let sender = sender.clone();
        let work = move || {
            let failed = |error| (id, None, Some(format!("Connection error: {error}")), None);
            sender.send(stream(id, request, &sender).unwrap_or_else(failed)).ok();
        };
        std::thread::Builder::new().spawn(work).map(drop).map_err(mlua::Error::external)
    };
    native.set("begin_stream", lua.create_function(begin)?)?;
    native.set("next_event", lua.create_function(move |_, ()| events.recv().map_err(mlua::Error::external))?)
}

/// Status 0 stands for no answer, whose cause goes to the log.
fn fetch(lua: &Lua, request: Request) -> Result<(u16, BString, Table)> {
    let answer = request.send(DEFAULT_TIME).and_then(|response| {
        let (head, body) = response.into_parts();
        Ok((head, read_body(body)?))
    });
    let headers = lua.create_table()?;
    match answer {
        Ok((head, body)) => {
            for (name, value) in &head.headers {
                headers.set(name.as_str(), BString::from(value.as_bytes()))?;
            }
            Ok((head.status.as_u16(), body.into(), headers))
        }
        Err(error) => {
            lua.app_data_ref::<Link>().inspect(|link| link.log(&format!("The request failed: {error}")));
            Ok((0, BString::default(), headers))
        }
    }
}

/// Sends the chunks, and gives the event that ends them.
fn stream(id: u32, request: Request, sender: &SyncSender<Event>) -> std::result::Result<Event, Failure> {
    let (head, body) = request.send(DEFAULT_STREAM_TIME)?.into_parts();
    if !head.status.is_success() {
        return Ok((id, None, Some(format!("HTTP {}", head.status.as_u16())), Some(read_body(body)?.into())));
    }
    let (mut reader, mut buffer) = (body.into_reader(), vec![0; 16 << 10]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok((id, None, None, None)),
            length => sender.send((id, Some(buffer[..length].into()), None, None))?,
        }
    }
}
