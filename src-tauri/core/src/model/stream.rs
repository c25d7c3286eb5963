//! A streamed answer, read on its own thread so that a silent server never delays Stop.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::client::{Client, excerpt, parse_url};
use crate::{Cancel, Error, Result};

/// Events come in batches this far apart at least, which spares a face from drawing every token.
const BEAT: Duration = Duration::from_millis(30);
const MAX_BYTES: u64 = 64 << 20;
const DONE: &str = "[DONE]";

/// A chat request as it is to be sent, but for the key.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Outgoing {
    pub endpoint: String,
    pub headers: BTreeMap<String, String>,
    pub request: Value,
}

pub struct Event {
    pub raw: String,
    pub data: Value,
}

pub struct Stream {
    events: Receiver<Result<Event>>,
    cancel: Cancel,
    last_batch: Instant,
}

impl Client {
    pub fn endpoint(&self) -> String {
        self.url("chat/completions").into()
    }

    /// The key goes to the configured endpoint alone, and never replaces a header that is there.
    pub fn adds_key_to(&self, outgoing: &Outgoing) -> bool {
        let is_authorized = outgoing.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        self.key().is_some() && outgoing.endpoint == self.endpoint() && !is_authorized
    }

    pub fn stream(&self, outgoing: Outgoing, cancel: &Cancel) -> Result<Stream> {
        let key = self.key().filter(|_| self.adds_key_to(&outgoing)).map(String::from);
        let url = parse_url(&outgoing.endpoint)?;
        let client = Self::new(url.as_str(), &self.name, key)?.within(None);
        let ((sender, events), stop) = (mpsc::channel(), cancel.clone());
        std::thread::spawn(move || {
            let body = client.open(&url, &outgoing.headers, Some(&outgoing.request), &stop);
            let reader = body.map(|body| BufReader::new(body.into_with_config().limit(MAX_BYTES).reader()));
            if let Err(error) = reader.and_then(|reader| client.read_events(reader, &sender)) {
                let _ = sender.send(Err(error));
            }
        });
        Ok(Stream { events, cancel: cancel.clone(), last_batch: Instant::now() })
    }

    fn read_events(&self, mut reader: BufReader<impl Read>, sender: &Sender<Result<Event>>) -> Result<()> {
        let dropped = |cause: String| Error {
            code: super::DROPPED,
            ..self.failure(format!("broke off its answer: {cause}. Try again."))
        };
        let pass_on = |raw: String| {
            let data = self.parse_event(&raw)?;
            let is_last = data["choices"][0]["finish_reason"].as_str().is_some_and(|why| !why.is_empty());
            sender.send(Ok(Event { raw, data })).map(|()| is_last).map_err(|_| Error::cancelled())
        };
        // A server that does not stream, or was told not to, sends the whole completion.
        if reader.fill_buf().is_ok_and(|start| start.trim_ascii_start().starts_with(b"{")) {
            let whole = std::io::read_to_string(reader).map_err(|error| dropped(error.to_string()))?;
            return pass_on(whole).map(drop);
        }
        let (mut data, mut is_finished) = (Vec::<String>::new(), false);
        let (mut other, mut is_stream) = (String::new(), false);
        for line in reader.lines() {
            let line = match line {
                Err(_) if is_finished => break,
                line => line.map_err(|error| dropped(error.to_string()))?,
            };
            match line.trim_start_matches('\u{FEFF}').split_once(':') {
                Some(("data", value)) if value.trim() == DONE => return Ok(()),
                Some(("data", value)) if !value.trim().is_empty() => data.push(value.trim().into()),
                // llama.cpp reports a failure in a field of this name.
                Some(("error", value)) => data.push(format!(r#"{{"error":{value}}}"#)),
                Some(("" | "data" | "event" | "id" | "retry", _)) => is_stream = true,
                _ if line.is_empty() && !data.is_empty() => {
                    is_stream = true;
                    is_finished |= pass_on(std::mem::take(&mut data).join("\n"))?;
                }
                _ if other.is_empty() => other = line,
                _ => {}
            }
        }
        let rest = data.join("\n");
        if (serde_json::from_str::<Value>(&rest).is_ok() && pass_on(rest)?) || is_finished {
            Ok(())
        } else if is_stream || other.is_empty() {
            Err(dropped("the connection closed early".into()))
        } else {
            Err(self.failure(format!("sent no chat: {}\nThe address usually ends in /v1.", excerpt(&other))))
        }
    }

    fn parse_event(&self, raw: &str) -> Result<Value> {
        let shown = |text: &str| excerpt(&self.without_key(text));
        let data: Value = serde_json::from_str(raw)
            .map_err(|_| self.failure(format!("sent an event that is not JSON: {}", shown(raw))))?;
        let error = &data["error"];
        if error.is_null() {
            return Ok(data);
        }
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(raw);
        Err(self.failure(format!("failed while it answered: {}", shown(said))))
    }
}

impl Stream {
    /// Waits for the next events, of which only the last can be a failure. None are left when it is empty.
    pub fn batch(&mut self) -> Vec<Result<Event>> {
        let mut batch = Vec::new();
        while batch.is_empty() || self.last_batch.elapsed() < BEAT {
            if self.cancel.is_cancelled() {
                return vec![Err(Error::cancelled())];
            }
            match self.events.recv_timeout(BEAT) {
                Ok(event) => batch.push(event),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        batch.extend(self.events.try_iter());
        self.last_batch = Instant::now();
        batch
    }
}
