//! The processes beneath a warden: how many, how large, and the way to end them.

use std::fs;
use std::io::PipeWriter;

use parking_lot::Mutex;

use crate::limits::{MEMORY_BYTES, PROCESSES};

pub struct Tree {
    warden: u32,
    /// Processes of the sandbox itself, which are not the code's.
    wrappers: usize,
    /// The warden ends the tree when this closes, which the kernel sees to even after `kill -9`.
    lifeline: Mutex<Option<PipeWriter>>,
}

#[derive(Default)]
pub struct Usage {
    pub processes: usize,
    pub memory_bytes: u64,
}

impl Tree {
    pub(super) fn new(warden: u32, wrappers: usize, lifeline: PipeWriter) -> Self {
        Self { warden, wrappers, lifeline: Mutex::new(Some(lifeline)) }
    }

    pub fn end(&self) {
        self.lifeline.lock().take();
    }

    /// Nothing on a system without `/proc`.
    pub fn usage(&self) -> Usage {
        let members = descendants(self.warden, PROCESSES + self.wrappers + 1);
        let total = |file: &str, fields: [&str; 2]| -> u64 {
            members.iter().map(|id| kibibytes(&format!("/proc/{id}/{file}"), fields) * 1024).sum()
        };
        let mut memory_bytes = total("status", ["RssAnon:", "RssShmem:"]);
        // The cheap figure counts pages twice that a fork shares with its parent.
        if memory_bytes > MEMORY_BYTES && members.len() > self.wrappers + 1 {
            memory_bytes = total("smaps_rollup", ["Pss_Anon:", "Pss_Shmem:"]);
        }
        Usage { processes: members.len().saturating_sub(self.wrappers), memory_bytes }
    }
}

/// Parents before their children, and about `most` at most.
pub fn descendants(root: u32, most: usize) -> Vec<u32> {
    let mut found = children(root);
    let mut next = 0;
    while next < found.len() && found.len() < most {
        found.extend(children(found[next]));
        next += 1;
    }
    found
}

pub fn children(parent: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists.flat_map(|list| list.split_whitespace().flat_map(str::parse).collect::<Vec<u32>>()).collect()
}

fn kibibytes(file: &str, fields: [&str; 2]) -> u64 {
    // Read as bytes, because a process chooses its own name.
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let values = text.lines().filter_map(|line| fields.iter().find_map(|field| line.strip_prefix(field)));
    values.filter_map(|value| value.split_whitespace().next()?.parse::<u64>().ok()).sum()
}
