//! Matches safety patterns in a helper process, because a backtracking match can only be stopped by a kill.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::helper;

/// Processor time for one pattern, so that a busy machine changes no answer.
const PATTERN_TIME: Duration = Duration::from_millis(250);
const SILENCE: Duration = Duration::from_secs(10);
const CACHED_PATTERNS: usize = 4096;
const WARM_HELPERS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PatternMatch {
    Match,
    NoMatch,
    /// Why there is no answer: the pattern does not compile, or did not finish in time.
    Undecided(String),
}

pub(crate) struct Matcher {
    program: PathBuf,
    idle: Mutex<Vec<Helper>>,
}

impl Matcher {
    pub fn new(program: PathBuf) -> Self {
        Self { program, idle: Mutex::default() }
    }

    pub fn run(&self, patterns: &[&str], text: &str) -> Vec<PatternMatch> {
        let mut answers = Vec::with_capacity(patterns.len());
        while answers.len() < patterns.len() {
            if let Err(error) = self.answer_until_failure(&patterns[answers.len()..], text, &mut answers) {
                answers.push(PatternMatch::Undecided(match error.kind() {
                    ErrorKind::UnexpectedEof | ErrorKind::WouldBlock => "it did not finish in time".into(),
                    _ => format!("it could not be checked: {error}"),
                }));
            }
        }
        answers
    }

    pub fn stop(&self) {
        self.idle.lock().clear();
    }

    fn answer_until_failure(
        &self,
        patterns: &[&str],
        text: &str,
        answers: &mut Vec<PatternMatch>,
    ) -> io::Result<()> {
        let warm = self.idle.lock().pop();
        let warm = warm.and_then(|mut helper| matches!(helper.child.try_wait(), Ok(None)).then_some(helper));
        let mut helper = warm.map_or_else(|| Helper::start(&self.program), Ok)?;
        let mut request = serde_json::to_vec(&(patterns, text))?;
        request.push(b'\n');
        helper.socket.get_mut().write_all(&request)?;
        for _ in patterns {
            let mut line = String::new();
            helper.socket.read_line(&mut line)?;
            answers.push(serde_json::from_str(&line)?);
        }
        let mut idle = self.idle.lock();
        if idle.len() < WARM_HELPERS {
            idle.push(helper);
        }
        Ok(())
    }
}

struct Helper {
    child: Child,
    socket: BufReader<UnixStream>,
}

impl Helper {
    fn start(program: &Path) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(SILENCE))?;
        let child = Command::new(program)
            .arg(helper::PATTERNS)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { child, socket: BufReader::new(ours) })
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// The helper. Each answer is sent at once, so that it survives the next pattern's deadline.
pub(crate) fn serve() -> io::Result<()> {
    let mut compiled: HashMap<String, Result<regress::Regex, regress::Error>> = HashMap::new();
    let mut output = io::stdout().lock();
    for line in io::stdin().lines() {
        let (patterns, text): (Vec<String>, String) = serde_json::from_str(&line?)?;
        if compiled.len() > CACHED_PATTERNS {
            compiled.clear();
        }
        for pattern in patterns {
            die_after(PATTERN_TIME * (1 + (text.len() >> 20) as u32));
            let regex =
                compiled.entry(pattern).or_insert_with_key(|key| regress::Regex::with_flags(key, "i"));
            let answer = match regex {
                Ok(regex) if regex.find(&text).is_some() => PatternMatch::Match,
                Ok(_) => PatternMatch::NoMatch,
                Err(error) => PatternMatch::Undecided(format!("it does not compile: {error}")),
            };
            writeln!(output, "{}", serde_json::to_string(&answer)?)?;
        }
        die_after(Duration::ZERO);
    }
    Ok(())
}

/// Has the kernel end this process after so much processor time, even if Capdeck is gone. Zero disarms.
fn die_after(time: Duration) {
    let timer = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ },
    };
    // SAFETY: `timer` is valid for the call, and the old value is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}
