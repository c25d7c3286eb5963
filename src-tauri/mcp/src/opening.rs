//! What comes before `initialize`. Several clients first try a newer protocol's method, and go on only
//! after "method not found", where rmcp would answer with another error or hang up.

use std::io::Cursor;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, Stdin, Stdout};

/// Answers until the client initializes, and gives the input from that request on.
pub async fn await_initialize(input: Stdin, output: &mut Stdout) -> std::io::Result<impl AsyncRead + use<>> {
    let mut input = BufReader::new(input);
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).await?;
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        let id = &message["id"];
        let answer = match message["method"].as_str() {
            None if line.is_empty() => return Ok(Cursor::new(line).chain(input)),
            Some("initialize") => return Ok(Cursor::new(line).chain(input)),
            Some("ping") if !id.is_null() => json!({ "jsonrpc": "2.0", "id": id, "result": {} }),
            Some(method) if !id.is_null() => {
                let error = json!({ "code": -32601, "message": format!("{method} is not available. Send initialize first.") });
                json!({ "jsonrpc": "2.0", "id": id, "error": error })
            }
            _ => continue,
        };
        output.write_all(format!("{answer}\n").as_bytes()).await?;
        output.flush().await?;
    }
}
