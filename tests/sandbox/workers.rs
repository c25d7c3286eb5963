//! The pool: warmth, concurrency, cancellation, crashes and limits.

use std::thread;
use std::time::Duration;

use capdeck_runner::*;

use crate::processes::DAEMON;
use crate::rig::*;

const SHORT: Duration = Duration::from_millis(300);
/// Says that it runs, and then waits for the test to make the file `go`.
const BYSTANDER: &str = "fs.appendFileSync('ran', 'once');
    while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
    return 'survived'";

fn warm_rig() -> Rig {
    let rig = Rig::new();
    rig.value("return state.warm = 'warm'");
    rig
}

fn is_warm(rig: &Rig) -> bool {
    rig.value("return state.warm ?? 'cold'") == "warm"
}

/// Runs `trouble` while another call waits in the same worker, which must finish unharmed.
fn beside_a_bystander(trouble: Call) -> Result<Outcome, RunError> {
    let rig = warm_rig();
    thread::scope(|scope| {
        let bystander = scope.spawn(|| rig.value(BYSTANDER));
        wait_until(|| rig.read("data/ran") == "once");
        let result = rig.run(trouble);
        rig.write("data/go", "");
        assert_eq!(bystander.join().unwrap(), "survived");
        assert_eq!(rig.read("data/ran"), "once");
        assert!(!is_warm(&rig));
        result
    })
}

#[test]
fn calls_share_one_worker_at_once() {
    let rig = Rig::new();
    let meet = "state.here = (state.here ?? 0) + 1;
        while (state.here < 20) await new Promise((resolve) => setTimeout(resolve, 5));
        return state.here";
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert_eq!(rig.value(meet), "20"));
        }
    });
}

#[test]
fn a_crash_fails_its_own_call_and_is_not_repeated() {
    for (crash, how) in [
        ("process.exit(3)", "exit code 3"),
        ("process.kill(process.pid, 'SIGKILL')", "signal 9"),
        ("setTimeout(() => { throw new TypeError('late') }); await new Promise(() => {})", "TypeError: late"),
    ] {
        let rig = warm_rig();
        let error = rig.run(js(&format!("fs.appendFileSync('ran', 'once'); {crash}"))).unwrap_err();
        assert!(matches!(error, RunError::Crashed { .. }) && error.to_string().contains(how), "{error}");
        assert_eq!(rig.read("data/ran"), "once");
        assert!(!is_warm(&rig));
    }
}

#[test]
fn a_crash_spares_the_calls_beside_it() {
    for crash in ["process.exit(1)", "Promise.reject(new Error('lost')); await new Promise(() => {})"] {
        assert!(matches!(beside_a_bystander(js(crash)), Err(RunError::Crashed { .. })), "{crash}");
    }
}

#[test]
fn a_hang_spares_the_calls_beside_it() {
    for hang in ["await new Promise(() => {})", "for (;;);"] {
        let timeout = Duration::from_secs(1);
        assert_eq!(
            beside_a_bystander(Call { timeout, ..js(hang) }),
            Err(RunError::TimeLimit(timeout)),
            "{hang}"
        );
    }
}

#[test]
fn a_call_goes_elsewhere_when_the_worker_is_stuck() {
    let rig = Rig::new();
    let spin = js("fs.writeFileSync('ran', 'once'); for (;;);");
    let cancel = spin.cancel.clone();
    thread::scope(|scope| {
        let spinning = scope.spawn(|| rig.run(spin));
        wait_until(|| rig.read("data/ran") == "once");
        assert_eq!(rig.value("fs.appendFileSync('ran', ' each'); return 'served'"), "served");
        cancel.cancel();
        assert_eq!(spinning.join().unwrap(), Err(RunError::Cancelled));
    });
    assert_eq!(rig.read("data/ran"), "once each");
}

#[test]
fn a_worker_that_an_earlier_call_left_spinning_is_replaced() {
    let rig = Rig::new();
    rig.value("setImmediate(() => { fs.writeFileSync('ran', 'spinning'); for (;;); }); return 1");
    wait_until(|| rig.read("data/ran") == "spinning");
    assert_eq!(rig.value("return 'served'"), "served");
}

#[test]
fn cancelling_aborts_the_signal_and_ends_what_the_call_started() {
    let rig = warm_rig();
    rig.allows(DAEMON);
    let lock = rig.root.join("data/lock");
    wait_until(|| is_locked(&lock));
    let waiting =
        js("fs.writeFileSync('ran', 'waiting'); await new Promise((resolve) => signal.onabort = resolve);
        fs.writeFileSync('ran', 'aborted')");
    let cancel = waiting.cancel.clone();
    thread::scope(|scope| {
        let running = scope.spawn(|| rig.run(waiting));
        wait_until(|| rig.read("data/ran") == "waiting");
        cancel.cancel();
        assert_eq!(running.join().unwrap(), Err(RunError::Cancelled));
    });
    assert_eq!(rig.read("data/ran"), "aborted");
    assert!(!is_locked(&lock));
}

#[test]
fn a_call_under_way_outlives_a_change_of_grants_but_not_shutdown() {
    let rig = Rig::new();
    thread::scope(|scope| {
        let bystander = scope.spawn(|| rig.value(BYSTANDER));
        wait_until(|| rig.read("data/ran") == "once");
        rig.runner.retire("test");
        rig.write("data/go", "");
        assert_eq!(bystander.join().unwrap(), "survived");

        let spinning = scope.spawn(|| rig.run(js("fs.writeFileSync('ran', 'spinning'); for (;;);")));
        wait_until(|| rig.read("data/ran") == "spinning");
        rig.runner.shutdown();
        assert_eq!(spinning.join().unwrap(), Err(RunError::Cancelled));
    });
}

#[test]
fn time_spent_asking_the_person_does_not_count() {
    let rig = warm_rig();
    let timeout = Duration::from_secs(2);
    *rig.host.delay.lock().unwrap() = timeout + SHORT;
    let code = "await context.host.listCapabilities();
        return new Promise((resolve) => require('net').connect(1, 'asked.test').on('error', (error) => resolve(error.code)))";
    assert_eq!(rig.run(Call { timeout, ..js(code) }).unwrap().output, "EACCES");
}

#[test]
fn each_limit_names_itself() {
    let rig = warm_rig();
    for (call, limit) in [
        (Call { timeout: SHORT, ..js("for (;;);") }, "time limit of 0.3 s"),
        (
            js("const kept = Buffer.alloc(1100 * 2 ** 20, 1); await new Promise(() => state.kept = kept)"),
            "memory limit of 1024 MiB",
        ),
        (js("return 'x'.repeat(16 * 2 ** 20 + 1)"), "output limit of 16 MiB"),
    ] {
        let error = rig.run(call).unwrap_err().to_string();
        assert!(error.contains(limit), "{error}");
        assert_eq!(rig.value("return 'fine'"), "fine");
    }
    assert_eq!(rig.value("return 'x'.repeat(16 * 2 ** 20)").len(), 16 << 20);
}

#[test]
fn too_many_processes_are_stopped() {
    let error =
        Rig::new().run(js("return sh('for i in $(seq 140); do sleep 300 & done; wait')")).unwrap_err();
    assert!(error.to_string().contains("process limit of 128"), "{error}");
}

#[test]
fn a_deleted_cache_is_rebuilt() {
    let rig = warm_rig();
    std::fs::remove_dir_all(rig.root.join("cache")).unwrap();
    rig.allows("mktemp && node -v");
}

#[test]
fn a_sandbox_that_fails_its_probe_runs_nothing() {
    let mut rig = Rig::new();
    rig.runner =
        Runner::new(Setup { helper: rig.write("not-a-program", ""), cache_dir: rig.root.join("cache") });
    assert!(matches!(rig.run(js("return 1")), Err(RunError::Unenforceable(_))));
    assert!(!rig.runner.enforcement().confined);
}
