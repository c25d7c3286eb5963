//! A scripted OpenAI-compatible server on the loopback address, which keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Model {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

pub const STREAM: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n";

impl Model {
    /// `script` gets each request, how many came before it, and the connection.
    pub fn writing(script: impl Fn(&Request, usize, &TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (requests, script) = (model.requests.clone(), Arc::new(script));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let request = read(&stream);
                let mut requests = requests.lock().unwrap();
                let (script, earlier) = (script.clone(), requests.len());
                requests.push(request.clone());
                std::thread::spawn(move || script(&request, earlier, &stream));
            }
        });
        model
    }

    /// `script` gives a whole HTTP response.
    pub fn answering(script: impl Fn(&Request, usize) -> String + Send + Sync + 'static) -> Self {
        Self::writing(move |request, earlier, mut stream| {
            let _ = stream.write_all(script(request, earlier).as_bytes());
        })
    }

    /// Gives these responses in turn; the last repeats.
    pub fn replying(replies: &[String]) -> Self {
        let replies = replies.to_vec();
        Self::answering(move |_, earlier| replies[earlier.min(replies.len() - 1)].clone())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
    Request { head, body: serde_json::from_str(&body).unwrap_or_default() }
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn system(&self) -> &str {
        self.messages()[0]["content"].as_str().unwrap()
    }

    pub fn last(&self) -> &str {
        self.messages().last().unwrap()["content"].as_str().unwrap()
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }
}

pub fn event(delta: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] }))
}

pub fn word(text: &str) -> String {
    event(json!({ "content": text }))
}

pub fn ending(reason: &str) -> String {
    let last = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] });
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 12, "completion_tokens": 3 } });
    format!("data: {last}\n\ndata: {usage}\n\ndata: [DONE]\n\n")
}

/// Streams the text a word at a time.
pub fn says(text: &str) -> String {
    STREAM.to_owned() + &text.split_inclusive(' ').map(word).collect::<String>() + &ending("stop")
}

/// Streams calls as OpenAI does: the name first, then the arguments in pieces.
pub fn calls(calls: &[(&str, &str)]) -> String {
    let mut response = STREAM.to_owned();
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let (first, second) = arguments.split_at(arguments.len() / 2);
        for part in [
            json!({ "index": index, "id": format!("id{index}"), "type": "function", "function": { "name": name, "arguments": "" } }),
            json!({ "index": index, "function": { "arguments": first } }),
            json!({ "index": index, "function": { "arguments": second } }),
        ] {
            response += &event(json!({ "tool_calls": [part] }));
        }
    }
    response + &ending("tool_calls")
}

pub fn plain(status_and_headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!(
        "HTTP/1.1 {status_and_headers}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
}
