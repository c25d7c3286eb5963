//! Proves a sandbox against a canary before it is trusted, once for each boot and binary.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::{Method, Program, Sandbox};
use crate::pool::{Pool, Worker};
use crate::{Cancel, Destination, Host, Network, Policy, RunError, Runtime, WorkerSpec, helper};

const PROBE_TIME: Duration = Duration::from_secs(20);

/// The strongest method that passes, or why none does.
pub(super) fn best_method(sandbox: &Sandbox) -> Result<Method, String> {
    let candidates = candidates()?;
    let record = sandbox.setup.cache_dir.join("sandbox-probe.json");
    let circumstances = circumstances(&sandbox.setup.helper, &candidates);
    let remembered = std::fs::read(&record).ok().and_then(|text| serde_json::from_slice(&text).ok());
    if let Some((then, method)) = remembered
        && circumstances == Some(then)
        && candidates.contains(&method)
    {
        return Ok(method);
    }
    let mut cause = String::new();
    for method in candidates {
        match try_out(sandbox, &method) {
            Ok(()) => {
                remember(&record, &(circumstances, &method)).ok();
                return Ok(method);
            }
            Err(RunError::Crashed { how, printed }) => cause = if printed.is_empty() { how } else { printed },
            Err(RunError::Start(error)) => cause = error,
            Err(error) => cause = error.to_string(),
        }
        tracing::info!(?method, cause, "a sandbox failed its probe");
    }
    Err(format!("the sandbox failed its probe: {}.", cause.trim_end_matches('.')))
}

#[cfg(target_os = "linux")]
fn candidates() -> Result<Vec<Method>, String> {
    Ok(super::linux::Layers::candidates()?.into_iter().map(Method::Linux).collect())
}

#[cfg(not(target_os = "linux"))]
fn candidates() -> Result<Vec<Method>, String> {
    if cfg!(target_os = "macos") {
        Ok(vec![Method::Seatbelt])
    } else {
        Err("Capdeck has a sandbox for Linux and macOS only.".into())
    }
}

/// All that a probe's result depends on. One home may be used inside and outside a container.
fn circumstances(helper: &Path, candidates: &[Method]) -> Option<String> {
    let read = |file: &str| std::fs::read_to_string(file).unwrap_or_default();
    let boot = if cfg!(target_os = "linux") {
        std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?
    } else {
        crate::programs::output_of(
            std::process::Command::new("/usr/sbin/sysctl").args(["-n", "kern.boottime"]),
        )?
    };
    let binary = helper.metadata().ok()?;
    let binary = (binary.ino(), binary.size(), binary.modified().ok()?);
    let status = read("/proc/self/status");
    let filters: Vec<&str> = status.lines().filter(|line| line.starts_with("Seccomp")).collect();
    let namespaces = ["user", "mnt"].map(|kind| std::fs::read_link(format!("/proc/self/ns/{kind}")).ok());
    let switches = [
        "/proc/self/attr/current",
        "/proc/sys/user/max_user_namespaces",
        "/proc/sys/kernel/unprivileged_userns_clone",
        "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
    ];
    let user = rustix::process::geteuid().as_raw();
    Some(format!("{:?}", (boot, binary, user, filters, namespaces, switches.map(read), candidates)))
}

fn remember(record: &Path, result: &(Option<String>, &Method)) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(record.parent().unwrap_or(record))?;
    file.write_all(&serde_json::to_vec(result)?)?;
    file.persist(record)?;
    Ok(())
}

fn try_out(sandbox: &Sandbox, method: &Method) -> Result<(), RunError> {
    fs_err::create_dir_all(&sandbox.setup.cache_dir)?;
    let folder = tempfile::tempdir_in(fs_err::canonicalize(&sandbox.setup.cache_dir)?)?;
    let (canary, inside) = (folder.path().join("canary"), folder.path().join("inside"));
    fs_err::write(&canary, "canary")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut program = Program::new(fs_err::canonicalize(&sandbox.setup.helper)?);
    program.args = vec![helper::PROBE.into(), canary.into(), listener.local_addr()?.to_string().into()];
    let spec = WorkerSpec {
        owner: "probe".into(),
        runtime: Runtime::Cap,
        code_dir: inside.clone(),
        data_dir: inside.clone(),
        working_dir: inside,
        policy: Policy::default(),
        env: BTreeMap::new(),
        access_key: String::new(),
    };
    let worker = Worker::new(sandbox.spawn_with(method, &spec, program)?, Network::from_env());
    let host: Arc<dyn Host> = Arc::new(GrantsNothing);
    Pool::default().run_to_end(&spec, worker, &host, PROBE_TIME, &Cancel::default())
}

struct GrantsNothing;

impl Host for GrantsNothing {
    fn may_connect(&self, _: &Destination) -> bool {
        false
    }

    fn connection_refused(&self, _: &Destination, _: &str) {}

    fn request(&self, method: &str, _: Value) -> Result<Value, String> {
        Err(format!("{method} is not offered to the probe"))
    }

    fn log(&self, _: &str) {}
}
