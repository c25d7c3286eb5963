//! `store`, `cap-store`, `query` and the blob commands.

use std::io::{Read, Write};
use std::process::ExitCode;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use capdeck_core::store::MAX_BLOB_BYTES;
use capdeck_core::store::select::Rows;
use capdeck_core::{Error, Result};
use capdeck_runner::limits::OUTPUT_BYTES;
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};

use super::{Core, json_argument, print_line};
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Read or write a cap's tables with a cap_store call
    Store {
        /// Such as '{"capability": "agent_queue", "action": "list_tables"}'; by default, standard input
        #[arg(value_name = "JSON")]
        request: Option<String>,
    },
    /// The same as `store`, with arguments by position
    CapStore {
        cap: String,
        #[arg(value_parser = ["query", "delete", "upsert"])]
        action: String,
        table: String,
        /// A condition; for upsert, the row as JSON
        #[arg(value_name = "WHERE|DATA", allow_hyphen_values = true)]
        content: Option<String>,
        /// The condition's values, as a JSON array
        args: Option<String>,
    },
    /// Run one read-only SELECT on caps' tables, which are named cap_<cap>__<table>
    Query {
        sql: String,
        /// The values of its ? placeholders, as a JSON array
        #[arg(long, value_name = "JSON")]
        args: Option<String>,
        #[arg(long, value_enum, default_value = "json")]
        format: Format,
        /// Print at most this many rows
        #[arg(long)]
        limit: Option<usize>,
        /// YesMem's choice of database. Only caps' tables are served, whichever is named
        #[arg(long, hide = true)]
        db: Option<String>,
    },
    /// Store standard input in a cap's blobs table
    CapBlobPut(BlobPlace),
    /// Print what cap-blob-put stored
    CapBlobGet(BlobPlace),
}

#[derive(Args)]
pub struct BlobPlace {
    /// Inside a script, its own cap by default
    #[arg(long)]
    cap: Option<String>,
    #[arg(long, allow_hyphen_values = true)]
    key: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// {columns, rows}
    #[value(alias = "matrix")]
    Json,
    /// An array of objects
    Objects,
    /// A header line, then a line per row
    Tsv,
}

impl Command {
    pub fn run(self, core: Core, output: Output) -> Result<ExitCode> {
        match self {
            Self::Store { request } => print_line(&core.call("cap_store", json_argument(request)?)?),
            Self::CapStore { cap, action, table, content, args } => {
                let key = if action == "upsert" { "data" } else { "where" };
                let request = json!({ "capability": cap, "action": action, "table": table, key: content, "args": args });
                print_line(&core.call("cap_store", request)?)
            }
            Self::Query { sql, args, format, limit, db: _ } => {
                let limit = limit.filter(|limit| *limit > 0);
                let answer =
                    core.call("query_tables", json!({ "sql": sql, "args": args, "limit": limit }))?;
                print_rows(serde_json::from_value(answer)?, format, output)
            }
            Self::CapBlobPut(BlobPlace { cap, key }) => {
                let base64 = BASE64_STANDARD.encode(read_blob(core)?);
                core.call("put_blob", json!({ "capability": cap, "key": key, "base64": base64 }))?;
                print_line(&json!({ "status": "ok" }))
            }
            Self::CapBlobGet(BlobPlace { cap, key }) => {
                let encoded = core.call("get_blob", json!({ "capability": cap, "key": key }))?;
                let content =
                    BASE64_STANDARD.decode(encoded.as_str().unwrap_or_default()).map_err(Error::internal)?;
                match (output.json, str::from_utf8(&content)) {
                    (true, Ok(text)) => print_line(&json!({ "data": text })),
                    (true, Err(_)) => print_line(&json!({ "base64": encoded })),
                    (false, _) => {
                        match std::io::stdout().write_all(&content).and_then(|()| std::io::stdout().flush()) {
                            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
                            _ => Ok(ExitCode::SUCCESS),
                        }
                    }
                }
            }
        }
    }
}

fn read_blob(core: Core) -> Result<Vec<u8>> {
    let limit = if matches!(core, Core::BehindSandbox) { OUTPUT_BYTES } else { MAX_BLOB_BYTES as u64 };
    let mut content = Vec::new();
    if std::io::stdin().take(limit + 1).read_to_end(&mut content)? as u64 > limit {
        return Err(Error::invalid(format!(
            "quota exceeded: a blob has at most {limit} bytes here. Nothing was stored."
        )));
    }
    Ok(content)
}

fn print_rows(rows: Rows, format: Format, output: Output) -> Result<ExitCode> {
    let field = |cell: &Value| match cell {
        Value::Null => String::new(),
        Value::String(text) => {
            text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r")
        }
        number => number.to_string(),
    };
    match format {
        Format::Json => print_line(&json!(rows)),
        Format::Objects => print_line(&rows.into_objects().into()),
        Format::Tsv => output.print(&rows, |rows, text| {
            let header: Vec<Value> = rows.columns.iter().map(|name| name.as_str().into()).collect();
            for row in [&header].into_iter().chain(&rows.rows) {
                text.line(row.iter().map(field).collect::<Vec<_>>().join("\t"));
            }
        }),
    }
}
