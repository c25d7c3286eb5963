//! The runner's face to the core.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::limits::OUTPUT_BYTES;
use crate::node::Node;
use crate::patterns::Matcher;
use crate::pool::protocol::Operation;
use crate::pool::{Pool, Worker};
use crate::programs::Programs;
use crate::sandbox::Sandbox;
use crate::{
    Call, Cancel, Destination, Enforcement, Host, Network, Outcome, PatternMatch, RunError, WorkerSpec, npm,
};

const TEST_LOAD_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Setup {
    /// The `capdeck` binary.
    pub helper: PathBuf,
    pub cache_dir: PathBuf,
}

pub struct Runner {
    pub(crate) setup: Setup,
    pub(crate) sandbox: Sandbox,
    pub(crate) network: Network,
    pub(crate) pool: Pool,
    programs: Programs,
    matcher: Matcher,
}

impl Runner {
    pub fn new(setup: Setup) -> Self {
        Self::with_network(setup, Network::from_env())
    }

    pub fn with_network(setup: Setup, network: Network) -> Self {
        Self {
            sandbox: Sandbox::new(setup.clone()),
            matcher: Matcher::new(setup.helper.clone()),
            pool: Pool::default(),
            programs: Programs::default(),
            network,
            setup,
        }
    }

    /// Runs a tool. The code's own failure is an `Outcome`.
    pub fn call(&self, spec: &WorkerSpec, call: Call, host: Arc<dyn Host>) -> Result<Outcome, RunError> {
        let answer = self.perform(spec, Operation::Execute, &call, &host)?;
        let outcome: Outcome = serde_json::from_value(answer).map_err(|error| RunError::Crashed {
            how: format!("its result is malformed: {error}"),
            printed: String::new(),
        })?;
        let texts = [&outcome.output]
            .into_iter()
            .chain(&outcome.error)
            .chain(outcome.images.iter().map(|image| &image.data));
        if texts.map(|text| text.len() as u64).sum::<u64>() > OUTPUT_BYTES {
            Err(RunError::OutputLimit)
        } else {
            Ok(outcome)
        }
    }

    /// A call whose answer is not a tool's result, such as a Lua hook's.
    pub fn consult(&self, spec: &WorkerSpec, call: Call, host: Arc<dyn Host>) -> Result<Value, RunError> {
        self.perform(spec, Operation::Execute, &call, &host)
    }

    /// What the plugin's `describeAction` says of a call that awaits approval.
    pub fn describe_action(&self, spec: &WorkerSpec, call: Call, host: Arc<dyn Host>) -> Option<Value> {
        self.perform(spec, Operation::Describe, &call, &host).ok().filter(Value::is_object)
    }

    /// Loads a plugin without `init`, and gives its tools as `[{name, description, parameters}]`.
    pub fn exported_tools(&self, spec: &WorkerSpec, host: Arc<dyn Host>) -> Result<Value, RunError> {
        let spec = WorkerSpec { owner: format!("test load of {}", spec.owner), ..spec.clone() };
        let call = Call {
            tool: String::new(),
            args: Value::Null,
            timeout: TEST_LOAD_TIME,
            cancel: Cancel::default(),
        };
        let tools = self.perform(&spec, Operation::Tools, &call, &host);
        self.retire(&spec.owner);
        match tools? {
            tools @ Value::Array(_) => Ok(tools),
            failure => {
                Err(RunError::Load(failure["error"].as_str().unwrap_or("It exports no tools.").into()))
            }
        }
    }

    /// Stops an owner's workers. Calls under way finish first, and get no company.
    pub fn retire(&self, owner: &str) {
        self.pool.retire(|spec, _| spec.owner == owner);
    }

    /// Ends every worker and all that it started, after a moment for the plugins' `destroy`.
    pub fn shutdown(&self) {
        self.pool.shutdown();
        self.matcher.stop();
    }

    /// Installs what the package.json in `dir` depends on, confined to that folder.
    pub fn npm_install(&self, dir: &Path, host: Arc<dyn Host>, cancel: &Cancel) -> Result<(), RunError> {
        npm::install(self, dir, &host, cancel)
    }

    /// The host that `npm_install` will ask for.
    pub fn npm_registry(&self) -> Destination {
        npm::registry(self)
    }

    /// Searches `text` with JavaScript regular expressions, ignoring case. One answer for each pattern.
    pub fn match_patterns(&self, patterns: &[&str], text: &str) -> Vec<PatternMatch> {
        self.matcher.run(patterns, text)
    }

    /// Looks on `PATH`, then on the login shell's.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.programs.find(name)
    }

    /// What a confined run is held to on this system, as a probe found it.
    pub fn enforcement(&self) -> Enforcement {
        self.sandbox.enforcement()
    }

    pub(crate) fn node(&self) -> Result<Node, RunError> {
        Node::locate(&self.programs, &self.setup.cache_dir)
    }

    fn perform(
        &self,
        spec: &WorkerSpec,
        operation: Operation,
        call: &Call,
        host: &Arc<dyn Host>,
    ) -> Result<Value, RunError> {
        self.pool.perform(spec, operation, call, host, &|| {
            let process = self.sandbox.spawn(spec, spec.runtime.program(self, spec)?)?;
            Ok(Worker::new(process, self.network.clone()))
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.shutdown();
    }
}
