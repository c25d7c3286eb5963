//! Confined code and the processes around it: others are out of reach, and its own end with it.

use std::io::ErrorKind;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use crate::rig::*;

/// Holds the lock on `~/lock` from a session of its own, with no parent left.
pub const DAEMON: &str = "python3 -c '
import fcntl, os, time
if os.fork() == 0:
    os.setsid(); file = open(\"lock\", \"w\"); fcntl.flock(file, fcntl.LOCK_EX); time.sleep(300)
' >/dev/null 2>&1";

#[test]
fn another_process_cannot_be_signalled_inspected_or_slowed() {
    let rig = Rig::new();
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let id = other.id();
    for attempt in [
        format!("kill -TERM {id}"),
        format!("cat /proc/{id}/cmdline"),
        format!("cat /proc/{id}/environ"),
        format!("python3 -c 'import os; os.setpriority(os.PRIO_PROCESS, {id}, 19)'"),
        format!("python3 -c 'import resource; resource.prlimit({id}, resource.RLIMIT_NOFILE, (1, 1))'"),
    ] {
        rig.denies(&attempt);
    }
    assert!(other.try_wait().unwrap().is_none());
    drop(other.stdin.take());
    assert!(other.wait().unwrap().success());
}

#[test]
fn its_own_processes_can_be_started_and_signalled() {
    let rig = Rig::new();
    let code = "const signals = [];
        for (const detached of [false, true]) {
            const child = require('child_process').spawn('sleep', ['300'], { detached });
            process.kill(detached ? -child.pid : child.pid, 'SIGTERM');
            signals.push(await new Promise((resolve) => child.on('exit', (_, signal) => resolve(signal))));
        }
        return `${signals} ${process.memoryUsage().rss > 0}`";
    assert_eq!(rig.value(code), "SIGTERM,SIGTERM true");
    assert_eq!(rig.allows("timeout 0.01 sleep 300; echo $?; nice cat <(echo piped)"), "124\npiped");
}

#[test]
fn another_programs_socket_is_out_of_reach_even_in_a_granted_folder() {
    let mut rig = Rig::new();
    rig.write("s/keep", "");
    let stream = UnixListener::bind(rig.root.join("s/stream")).unwrap();
    let datagrams = UnixDatagram::bind(rig.root.join("s/datagrams")).unwrap();
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    rig.spec.policy.write.push(rig.root.join("s"));
    for attempt in [
        "socket(AF_UNIX).connect(\"stream\")".into(),
        "socketpair()[0].connect(\"stream\")".into(),
        "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b\"x\", \"datagrams\")".into(),
        format!(
            "socket(AF_INET, SOCK_DGRAM).sendto(b\"x\", (\"127.0.0.1\", {}))",
            udp.local_addr().unwrap().port()
        ),
        "socket().bind((\"127.0.0.1\", 0))".into(),
    ] {
        let error = rig.denies(&format!("cd \"$ROOT/s\"; python3 -c 'from socket import *; {attempt}'"));
        assert!(error.contains("PermissionError"), "{attempt}: {error}");
    }
    stream.set_nonblocking(true).and(datagrams.set_nonblocking(true)).and(udp.set_nonblocking(true)).unwrap();
    let heard = [stream.accept().map(drop), datagrams.recv(&mut [0]).map(drop), udp.recv(&mut [0]).map(drop)];
    assert!(
        heard.iter().all(|result| result.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock))
    );
}

#[test]
fn there_is_no_terminal_and_no_privilege() {
    let rig = Rig::new();
    rig.denies("echo > /dev/tty");
    // On a descriptor that is no terminal, only the filter answers "permission denied".
    let typing = rig.denies("python3 -c 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b\"x\")'");
    assert!(typing.contains("PermissionError"), "{typing}");
    let status = rig.value("return fs.readFileSync('/proc/self/status', 'utf8')");
    assert!(status.contains("CapEff:\t0000000000000000") && status.contains("NoNewPrivs:\t1"), "{status}");
}

#[test]
fn a_daemon_ends_with_its_worker() {
    for unconfined in [false, true] {
        let mut rig = Rig::new();
        rig.spec.policy.unconfined = unconfined;
        let lock = rig.root.join("data/lock");
        rig.allows(DAEMON);
        wait_until(|| is_locked(&lock));
        rig.runner.retire("test");
        assert!(!is_locked(&lock));
    }
}

#[test]
fn the_tree_ends_when_capdeck_is_killed() {
    const FOLDER: &str = "SANDBOX_TEST_VICTIM";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut rig = Rig::new();
        (rig.spec.data_dir, rig.spec.working_dir) = (folder.clone().into(), folder.into());
        rig.allows(DAEMON);
        rig.js("fs.writeFileSync('spinning', ''); for (;;);");
    }
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data");
    let mut capdeck = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "processes::the_tree_ends_when_capdeck_is_killed"])
        .envs([(FOLDER, data.as_path()), ("TMPDIR", folder.path())])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| is_locked(&data.join("lock")) && data.join("spinning").exists());
    capdeck.kill().and_then(|()| capdeck.wait()).unwrap();
    wait_until(|| !is_locked(&data.join("lock")));
}
