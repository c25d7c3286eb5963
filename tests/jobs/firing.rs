//! Real schedulers: one start however many run, no overlap, and a successor when one dies.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use crate::support::{Scratch, assert_holds, eventually};
use crate::{handler, with_work};

struct Scheduler(Child);

impl Drop for Scheduler {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn scheduler(scratch: &Scratch) -> Scheduler {
    let mut child = scratch.command(&["scheduler", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut greeting = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut greeting).unwrap();
    assert_holds(&greeting, "running");
    Scheduler(child)
}

/// The cap's data folder, once a run has made it.
fn data(scratch: &Scratch) -> Option<PathBuf> {
    let folders = std::fs::read_dir(scratch.deck.join("data")).ok()?.flatten().map(|folder| folder.path());
    folders.map(|folder| folder.join("files")).find(|folder| folder.exists())
}

fn lines(scratch: &Scratch, file: &str) -> usize {
    data(scratch)
        .and_then(|data| std::fs::read_to_string(data.join(file)).ok())
        .map_or(0, |text| text.lines().count())
}

/// A home with `work`, and a job that shows that a scheduler looked at all jobs since.
fn with_pulse(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.chores(&(handler("work", "bash", body) + &handler("pulse", "bash", "echo >> ~/pulse")));
    scratch.job("pulse", &["--every", "1"]);
    scratch
}

fn await_pulses(scratch: &Scratch) {
    let before = lines(scratch, "pulse");
    eventually("two more pulses", || lines(scratch, "pulse") >= before + 2);
}

#[test]
fn several_schedulers_start_a_job_once_and_a_successor_does_not_repeat_it() {
    let scratch = with_pulse("echo >> ~/work");
    let first = scheduler(&scratch);
    await_pulses(&scratch);
    let _others = [scheduler(&scratch), scheduler(&scratch)];
    scratch.hourly("work");
    eventually("the run", || lines(&scratch, "work") > 0);
    drop(first);
    await_pulses(&scratch);
    assert_eq!(lines(&scratch, "work"), 1);
}

#[test]
fn a_job_never_overlaps_itself() {
    let scratch = with_pulse("echo >> ~/work; until [ -e ~/release ]; do sleep 0.1; done");
    let id = scratch.job("work", &["--every", "1"]);
    let _schedulers = [scheduler(&scratch), scheduler(&scratch)];
    eventually("the first run", || lines(&scratch, "work") > 0);
    assert_holds(&scratch.fails(&["job", "run", &id]), "running already");
    await_pulses(&scratch);
    assert_eq!((lines(&scratch, "work"), &scratch.jobs()[1]["running"]), (1, &true.into()));
    std::fs::write(data(&scratch).unwrap().join("release"), "").unwrap();
    eventually("the next run", || lines(&scratch, "work") > 1);
}

#[test]
fn a_paused_job_waits_and_a_one_off_is_removed() {
    let scratch = with_pulse("echo >> ~/work");
    let id = scratch.job("work", &["--every", "1", "--once"]);
    assert!(scratch.ok(&["job", "pause", &id])["next_run"].is_null());
    let _scheduler = scheduler(&scratch);
    await_pulses(&scratch);
    assert_eq!(lines(&scratch, "work"), 0);
    scratch.ok(&["job", "resume", &id]);
    eventually("the run", || lines(&scratch, "work") > 0);
    await_pulses(&scratch);
    assert_eq!((lines(&scratch, "work"), scratch.jobs().len()), (1, 1));
}

#[test]
fn the_list_says_when_nothing_runs_the_jobs() {
    let scratch = with_work("true");
    scratch.hourly("work");
    let warning = || String::from_utf8(scratch.command(&["job", "list"]).output().unwrap().stderr).unwrap();
    assert_holds(&warning(), "Nothing is running jobs");
    let running = scheduler(&scratch);
    assert_eq!(warning(), "");
    drop(running);
    eventually("the warning", || warning().contains("Nothing is running jobs"));
}
