//! Starts a program confined: Capdeck → warden → (bubblewrap or Seatbelt) → `enter` → the program.

mod access;
pub(crate) mod canary;
mod enforcement;
pub(crate) mod enter;
mod environment;
mod footing;
#[cfg(target_os = "linux")]
mod linux;
mod probe;
mod process;
mod seatbelt;
mod tree;
pub(crate) mod warden;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::network::Listening;
use crate::{RunError, Setup, WorkerSpec, helper};
use access::{Access, PROTECTED};
pub use enforcement::Enforcement;
use enter::Plan;
pub(crate) use footing::Footing;
use process::Door;
pub(crate) use process::{Process, Streams};
pub(crate) use tree::Tree;

/// What a runtime starts, and what that needs besides the capability's own access.
pub(crate) struct Program {
    pub path: PathBuf,
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, String>,
    /// Files and folders of its installation.
    pub read: Vec<PathBuf>,
    /// Put in front of `PATH`.
    pub search_path: Vec<PathBuf>,
}

impl Program {
    pub fn new(path: PathBuf) -> Self {
        Self {
            read: vec![path.clone()],
            path,
            args: Vec::new(),
            env: BTreeMap::new(),
            search_path: Vec::new(),
        }
    }
}

/// How a policy is enforced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Method {
    Unconfined,
    #[cfg(target_os = "linux")]
    Linux(linux::Layers),
    Seatbelt,
}

impl Method {
    fn uses_namespaces(&self) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux(layers) => layers.bubblewrap.is_some(),
            _ => false,
        }
    }
}

pub(crate) struct Sandbox {
    setup: Setup,
    proven: OnceLock<Method>,
}

impl Sandbox {
    pub fn new(setup: Setup) -> Self {
        Self { setup, proven: OnceLock::new() }
    }

    pub fn enforcement(&self) -> Enforcement {
        Enforcement::of(self.method())
    }

    pub fn spawn(&self, spec: &WorkerSpec, program: Program) -> Result<Process, RunError> {
        if spec.policy.unconfined {
            return Ok(self.spawn_with(&Method::Unconfined, spec, program)?);
        }
        Ok(self.spawn_with(self.method().map_err(RunError::Unenforceable)?, spec, program)?)
    }

    /// Only a success is remembered, so a repaired system works without a restart.
    fn method(&self) -> Result<&Method, String> {
        match self.proven.get() {
            Some(method) => Ok(method),
            None => probe::best_method(self).map(|method| self.proven.get_or_init(|| method)),
        }
    }

    fn spawn_with(
        &self,
        method: &Method,
        spec: &WorkerSpec,
        mut program: Program,
    ) -> std::io::Result<Process> {
        let helper = fs_err::canonicalize(&self.setup.helper)?;
        let temp_root = self.setup.cache_dir.join("tmp");
        fs_err::create_dir_all(&temp_root)?;
        fs_err::create_dir_all(&spec.data_dir)?;
        let temp = tempfile::Builder::new().prefix("").tempdir_in(fs_err::canonicalize(temp_root)?)?;
        program.read.push(helper.clone());
        program.read.extend(environment::certificate_files());
        #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
        let mut access = Access::new(spec, &program, temp.path())?;

        let (mut command, proxy, door) = match method {
            Method::Unconfined => (Vec::new(), None, None),
            #[cfg(target_os = "linux")]
            Method::Linux(layers) => {
                let wrapper = layers.wrap(&mut access)?;
                (wrapper, Some(format!("http://{}", linux::PROXY)), Some(Door::Broker))
            }
            Method::Seatbelt => {
                let listening = Listening::new()?;
                let wrapper = seatbelt::command(&access, listening.address.port());
                (wrapper, Some(listening.url()), Some(Door::Port(listening)))
            }
        };
        command.extend([helper.clone().into(), helper::ENTER.into()]);
        let own = [&spec.code_dir, &spec.data_dir, &spec.working_dir];
        let given = own.into_iter().chain(&spec.policy.read).chain(&spec.policy.write).cloned();
        // Only mounts protect these, and git replaces its config whenever it saves it.
        let mounted = access.projects.iter().filter(|_| method.uses_namespaces());
        let protected = mounted.flat_map(|project| PROTECTED.map(|name| project.join(name)));
        let footing = Footing::of(given.chain(protected).chain([temp.path().to_owned()]));
        let plan = Plan {
            method: method.clone(),
            env: environment::build(spec, &program, &access, proxy.as_deref()),
            program: program.path,
            args: program.args,
            access,
        };
        Process::start(&helper, temp, command, plan, door, footing)
    }
}
