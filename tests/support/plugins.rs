//! Plugins for tests, and a loopback web server for them to call.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Scratch, skill_text};

/// A plugin whose `execute` has this body, with `fs` and `context` in scope.
pub fn plugin_code(body: &str) -> String {
    format!(
        "import fs from 'node:fs';\nlet context;\nexport default {{ init(given) {{ context = given }}, async execute(tool, args, signal) {{\n{body}\n}} }};\n"
    )
}

/// Evaluates `args.code` as the body of an async function.
pub const EVALUATE: &str = "return await eval(`(async () => { ${args.code} })()`);";

pub fn code(source: &str) -> Value {
    json!({ "code": source })
}

impl Scratch {
    /// Writes a skill with one tool, named as the skill, to a folder outside the library.
    pub fn plugin_source(&self, name: &str, extra: &str, body: &str) -> PathBuf {
        let tools = format!("tools:\n  - name: {name}\n    description: Runs it.\n{extra}");
        self.write(format!("sources/{name}/SKILL.md"), skill_text(name, &tools));
        self.write(format!("sources/{name}/plugin/index.mjs"), plugin_code(body));
        self.root.join("sources").join(name)
    }

    /// Imports such a skill, and gives its folder in the library.
    pub fn plugin(&self, name: &str, extra: &str, body: &str) -> PathBuf {
        let report = self.ok(&["import", self.plugin_source(name, extra, body).to_str().unwrap()]);
        super::text(&report["imported"][0]["path"]).into()
    }

    #[track_caller]
    pub fn output(&self, tool: &str, args: Value) -> String {
        super::text(&self.ok(&["run", tool, &args.to_string()])["output"]).into()
    }

    #[track_caller]
    pub fn error(&self, tool: &str, args: Value) -> String {
        self.fails(&["run", tool, &args.to_string()])
    }

    /// Runs the `capdeck` command that a message ends with, through a real shell.
    #[track_caller]
    pub fn follow_advice(&self, message: &str) {
        let advice = message.rsplit_once("run: ").unwrap_or_else(|| panic!("no advice in: {message}")).1;
        let script = format!(r#"capdeck() {{ "$CAPDECK" "$@"; }}; {advice}"#);
        let done = self.beside("sh", &["-c", &script]).output().unwrap();
        assert!(done.status.success(), "{advice} failed: {done:?}");
    }
}

pub struct Site {
    /// `127.0.0.1:PORT`
    pub address: String,
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` maps a request's path to the status line with any headers, and the body.
    pub fn serve(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = site.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                requests.lock().unwrap().push(path.into());
                let (status, body) = answer(path);
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        site
    }

    pub fn saying(body: &'static str) -> Self {
        Self::serve(move |_| ("200 OK".into(), body.into()))
    }

    pub fn hits(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// Arguments for an [`EVALUATE`] plugin.
    pub fn fetch(&self) -> Value {
        code(&format!("return (await fetch('http://{}/')).text()", self.address))
    }
}
