//! Installs npm dependencies confined, in two steps: npm alone fetches, with the person's credentials and
//! the shared cache; then the packages' own scripts run, with neither.

mod settings;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use crate::limits::INSTALL_TIME;
use crate::node::Node;
use crate::pool::Worker;
use crate::{Cancel, Destination, Host, Policy, RunError, Runner, Runtime, WorkerSpec};
use settings::Settings;

const QUIET: [&str; 6] =
    ["--no-audit", "--no-fund", "--no-update-notifier", "--logs-max=0", "--loglevel=http", "--color=false"];
/// Without these, an offline install waits more than a minute before it says so.
const RETRIES: [&str; 2] = ["--fetch-retry-mintimeout=250", "--fetch-retry-maxtimeout=1000"];
/// A git dependency is built while it is fetched, so this step cannot take one.
const FETCH: [&str; 5] =
    ["install", "--omit=dev", "--ignore-scripts", "--git=capdeck-no-git", "--script-shell=false"];

pub fn registry(runner: &Runner) -> Destination {
    let configured =
        runner.node().and_then(|node| Settings::read(&node)).ok().and_then(|settings| settings.registry());
    // Without a working npm nothing will be fetched, so this names a host that cannot exist.
    configured.unwrap_or(Destination { host: "npm.invalid".into(), port: 443, private: false })
}

pub fn install(runner: &Runner, dir: &Path, host: &Arc<dyn Host>, cancel: &Cancel) -> Result<(), RunError> {
    let node = runner.node()?;
    let settings = Settings::read(&node)?;
    let install = Install { runner, node, settings, dir, host, cancel, began: Instant::now() };
    // Only a script of an earlier attempt can have left this, and it would steer the trusted step.
    std::fs::remove_file(dir.join(".npmrc")).ok();
    let scripts =
        if install.settings.forbids_scripts() { "--ignore-scripts" } else { "--foreground-scripts" };
    match install.npm(&FETCH, true) {
        Ok(()) if has_install_scripts(dir) => install.npm(&["rebuild", scripts], false),
        Err(RunError::Install(printed))
            if printed.contains("capdeck-no-git") || printed.contains("EALLOWGIT") =>
        {
            install.npm(&["install", "--omit=dev", scripts], false)
        }
        result => result,
    }
}

struct Install<'a> {
    runner: &'a Runner,
    node: Node,
    settings: Settings,
    dir: &'a Path,
    host: &'a Arc<dyn Host>,
    cancel: &'a Cancel,
    began: Instant,
}

impl Install<'_> {
    fn npm(&self, args: &[&str], trusted: bool) -> Result<(), RunError> {
        let cache = &self.runner.setup.cache_dir;
        let scratch = tempfile::tempdir_in(cache)?;
        let home = if trusted { cache.join("npm-home") } else { scratch.path().to_owned() };
        let mut program = self.node.running(self.node.npm_script()?);
        program.args.extend(args.iter().chain(&QUIET).chain(&RETRIES).map(Into::into));
        program.args.extend(["--prefix".into(), self.dir.into()]);
        program.read.extend(self.settings.certificate_file());
        program.env.extend(self.settings.variables(trusted));
        if trusted {
            program.env.insert("npm_config_allow_git".into(), "none".into());
        }
        let spec = WorkerSpec {
            owner: format!("npm in {}", self.dir.display()),
            runtime: Runtime::Node,
            code_dir: self.dir.to_owned(),
            data_dir: home,
            working_dir: self.dir.to_owned(),
            policy: Policy { write: vec![self.dir.to_owned()], ..Policy::default() },
            env: BTreeMap::new(),
            access_key: String::new(),
        };
        let process = self.runner.sandbox.spawn(&spec, program)?;
        let worker = Worker::new(process, self.settings.network(&self.runner.network));
        let time_left = INSTALL_TIME.saturating_sub(self.began.elapsed());
        self.runner.pool.run_to_end(&spec, worker, self.host, time_left, self.cancel).map_err(|error| {
            match error {
                RunError::Crashed { printed, .. } => RunError::Install(errors_in(&printed)),
                RunError::TimeLimit(_) => RunError::TimeLimit(INSTALL_TIME),
                error => error,
            }
        })
    }
}

fn has_install_scripts(dir: &Path) -> bool {
    let read = |file: &str| serde_json::from_slice::<Value>(&std::fs::read(dir.join(file)).ok()?).ok();
    let [own, installed] =
        ["package.json", "node_modules/.package-lock.json"].map(|file| read(file).unwrap_or_default());
    let mut packages = installed["packages"].as_object().into_iter().flat_map(|packages| packages.values());
    ["preinstall", "install", "postinstall"].iter().any(|script| own["scripts"][script].is_string())
        || packages.any(|package| package["hasInstallScript"] == true)
}

fn errors_in(printed: &str) -> String {
    let is_noise = |line: &&str| line.starts_with("npm http") || line.contains("logs-max");
    printed.lines().filter(|line| !is_noise(line)).collect::<Vec<_>>().join("\n")
}
