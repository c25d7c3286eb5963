//! Says in plain words what the sandbox that passed the probe does and does not do.

use serde::Serialize;
use ts_rs::TS;

use super::Method;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Enforcement {
    /// False when confined runs are refused; `summary` then says why.
    pub confined: bool,
    pub summary: String,
    /// Whether `/tmp` is the run's own. Elsewhere only `$TMPDIR` can be written.
    pub private_tmp: bool,
    pub layers: Vec<String>,
    pub caveats: Vec<String>,
}

impl Enforcement {
    pub(super) fn of(method: Result<&Method, String>) -> Self {
        let refused = |cause: &str| Self {
            confined: false,
            ..Self::new(&format!("Confined runs are refused, because {cause}"), &[], &[])
        };
        match method {
            #[cfg(target_os = "linux")]
            Ok(Method::Linux(layers)) => Self::linux(layers),
            Ok(Method::Seatbelt) => Self::new(
                "Code is confined by Seatbelt.",
                &[
                    "Seatbelt limits files to what is granted, and keeps other programs out of reach.",
                    "The network is reachable only through Capdeck's proxy, for granted hosts.",
                ],
                &[
                    "Only $TMPDIR is temporary space; /tmp cannot be written.",
                    "Code can learn whether a file exists, and its size and dates, but cannot read it.",
                    "Memory and the number of processes are not limited.",
                    "A program that starts a session of its own can outlive its worker, still confined.",
                ],
            ),
            Ok(Method::Unconfined) => refused("no sandbox is in use."),
            Err(cause) => refused(&cause),
        }
    }

    #[cfg(target_os = "linux")]
    fn linux(layers: &super::linux::Layers) -> Self {
        const ALWAYS: [&str; 3] = [
            "Landlock limits files to what is granted.",
            "seccomp keeps other programs' sockets, debugging and the terminal out of reach.",
            "The network is reachable only through Capdeck's proxy, for granted hosts.",
        ];
        let with = |layer: &'static str| [&ALWAYS[..], &[layer]].concat();
        if layers.bubblewrap.is_some() {
            let enforcement = Self::new(
                "Code is confined by Landlock, seccomp and bubblewrap.",
                &with(
                    "bubblewrap hides other files and processes, gives each worker its own /tmp, and keeps a project's git hooks, git config and agent settings read-only.",
                ),
                &[
                    "In a writable project, code can still add files that other programs act on, such as an agent's settings that did not exist yet.",
                ],
            );
            return Self { private_tmp: true, ..enforcement };
        }
        Self::new(
            "Code is confined by Landlock and seccomp.",
            &with(
                "Capdeck checks each signal, and each change of a file's mode, owner, times or attributes.",
            ),
            &[
                "bubblewrap is not installed, or user namespaces are turned off. With both, the rest of this list would not apply.",
                "Only $TMPDIR is temporary space; /tmp and /dev/shm cannot be written.",
                "Code can learn whether a file exists, its size and dates, and when it changes, but cannot read it.",
                "In a writable project, git hooks, git config and agent settings are writable too.",
            ],
        )
    }

    fn new(summary: &str, layers: &[&str], caveats: &[&str]) -> Self {
        let owned = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect();
        Self {
            confined: true,
            summary: summary.into(),
            private_tmp: false,
            layers: owned(layers),
            caveats: owned(caveats),
        }
    }
}
