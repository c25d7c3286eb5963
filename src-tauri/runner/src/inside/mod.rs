//! What the workers that run in our own binary share. All of it runs inside the sandbox.

mod channel;
mod shell;

use std::io::Read;

pub use channel::{Link, serve};
pub use shell::{Finished, Shell};

use crate::limits::{MIB, OUTPUT_BYTES};

pub const MAX_OUTPUT_BYTES: usize = OUTPUT_BYTES as usize;

pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub fn over_limit(what: &str) -> Failure {
    format!(
        "{what} is over the limit of {} MiB. Write it to a file, and read the part you need.",
        OUTPUT_BYTES / MIB
    )
    .into()
}

pub fn read_body(body: ureq::Body) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    body.into_reader().take(OUTPUT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_OUTPUT_BYTES { Err(over_limit("The response")) } else { Ok(bytes) }
}
