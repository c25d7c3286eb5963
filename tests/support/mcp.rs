//! A small MCP client for `capdeck mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::Scratch;

pub struct Client {
    pub child: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    unread: Vec<Value>,
    last_id: u64,
}

impl Scratch {
    pub fn mcp(&self) -> Client {
        Client::connect(self.command(&["mcp"]), json!({}))
    }
}

impl Client {
    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            lines.for_each(|line| drop(sender.send(serde_json::from_str(&line).unwrap())))
        });
        Self { input: child.stdin.take(), child, messages, unread: Vec::new(), last_id: 0 }
    }

    pub fn connect(command: Command, capabilities: Value) -> Self {
        let mut client = Self::spawn(command);
        client.initialize(capabilities);
        client
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let info = json!({"name": "tester", "version": "1"});
        let answer = self.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": info}),
        );
        self.send(json!({"method": "notifications/initialized"}));
        answer["result"].clone()
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.input.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// The first message, read or not yet, that `wanted` accepts.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.unread.iter().position(&wanted) {
                return self.unread.remove(position);
            }
            self.unread
                .push(self.messages.recv_timeout(Duration::from_secs(120)).expect("the server said nothing"));
        }
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn answer_to(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.answer_to(id)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| super::text(&tool["name"]).to_owned()).collect()
    }

    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The text of the first content block; `Err` when `isError` is set.
    pub fn finish_call(&mut self, id: u64) -> Result<String, String> {
        let answer = self.answer_to(id);
        let text = answer["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("no text: {answer}"))
            .to_owned();
        if answer["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let id = self.begin_call(tool, arguments);
        self.finish_call(id)
    }

    #[track_caller]
    pub fn call_json(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(tool, arguments).unwrap()).unwrap()
    }

    /// Closes the server's input and waits for it to leave.
    pub fn close(&mut self) -> std::process::ExitStatus {
        self.input = None;
        self.child.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
    }
}
