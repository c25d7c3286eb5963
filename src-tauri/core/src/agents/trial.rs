//! Test: starts the server exactly as an agent's file says, and asks for its tools.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::entries::Launch;
use super::{AgentName, status, table};
use crate::{Error, Result, Session};

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Serialize, TS)]
pub struct AgentTest {
    pub tools: Vec<String>,
    /// From starting the server to its list of tools.
    pub duration_ms: f64,
}

pub(super) fn test(session: &Session, args: AgentName) -> Result<AgentTest> {
    let agent = table::find(&session.deck.home, &args.agent)?;
    let server = status::configured(&agent, &Launch::current(&session.deck.home)?)?.ok_or_else(|| {
        Error::not_found(format!(
            "{} is not connected. Run `capdeck agent connect {}`.",
            agent.name, agent.id
        ))
    })?;
    // Some agents pass on no more than these.
    let inherited = ["HOME", "PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let own = server.environment.iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
    let started = Instant::now();
    let mut child = Command::new(&server.program)
        .args(&server.args)
        .env_clear()
        .envs(inherited)
        .envs(own)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| {
            Error::invalid(format!("Cannot start {}: {error}. Connect {} again.", server.program, agent.name))
        })?;
    let tools = converse(&mut child);
    let duration_ms = started.elapsed().as_secs_f64() * 1000.0;
    let _ = child.kill();
    child.wait()?;
    tools.map(|tools| AgentTest { tools, duration_ms }).ok_or_else(|| {
        let mut said = String::new();
        let _ = child.stderr.take().map(|stderr| stderr.take(2000).read_to_string(&mut said));
        Error::invalid(format!(
            "The server did not list its tools. Connect {} again.\n{}",
            agent.name,
            said.trim()
        ))
    })
}

fn converse(child: &mut Child) -> Option<Vec<String>> {
    let (sender, messages) = mpsc::channel();
    let lines = BufReader::new(child.stdout.take()?).lines().map_while(std::io::Result::ok);
    std::thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).try_for_each(|it| sender.send(it))
    });
    let mut input = child.stdin.as_ref()?;
    let answer = |id: u8| {
        std::iter::from_fn(|| messages.recv_timeout(PATIENCE).ok()).find(|message| message["id"] == id)
    };
    let client = json!({ "name": "capdeck-test", "version": env!("CARGO_PKG_VERSION") });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }))
        .ok()?;
    answer(1)?;
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).ok()?;
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" })).ok()?;
    answer(2)?["result"]["tools"]
        .as_array()?
        .iter()
        .map(|tool| tool["name"].as_str().map(str::to_owned))
        .collect()
}
