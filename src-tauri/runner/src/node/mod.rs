//! Finds Node, and exposes just enough of its installation to run a plugin.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::pool::protocol::MESSAGE_BYTES;
use crate::programs::{Programs, find_in, output_of};
use crate::sandbox::Program;
use crate::{RunError, WorkerSpec};

const SCRIPTS: [(&str, &str); 5] = [
    ("package.json", "{}"),
    ("worker.cjs", include_str!("worker.cjs")),
    ("plugin.cjs", include_str!("plugin.cjs")),
    ("result.cjs", include_str!("result.cjs")),
    ("network.cjs", include_str!("network.cjs")),
];
const INSTALL_NODE: &str = "Install Node.js 20 or later from https://nodejs.org, then try again.";

pub(crate) struct Node {
    pub binary: PathBuf,
    /// npm's package folder.
    npm: Option<PathBuf>,
    /// Our scripts, and a `bin` with links to this Node and its npm alone.
    kit: PathBuf,
}

impl Node {
    pub fn locate(programs: &Programs, cache_dir: &Path) -> Result<Self, RunError> {
        let missing = || RunError::MissingRuntime { program: "Node.js", fix: INSTALL_NODE };
        let found = programs.find("node").ok_or_else(missing)?;
        let binary = behind_shim(&found).ok_or_else(missing)?;
        let npm =
            [binary.with_file_name("../lib/node_modules/npm/bin/npm-cli.js"), found.with_file_name("npm")]
                .into_iter()
                .chain(std::iter::once_with(|| find_in("npm", std::env::var_os("PATH"))).flatten())
                .find_map(|cli| cli.canonicalize().ok().filter(|cli| cli.ends_with("bin/npm-cli.js")))
                .and_then(|cli| Some(cli.parent()?.parent()?.to_owned()));
        let mut hasher = DefaultHasher::new();
        (SCRIPTS, &binary, &npm).hash(&mut hasher);
        let node = Self { binary, npm, kit: cache_dir.join(format!("node-kit/{:016x}", hasher.finish())) };
        if !SCRIPTS.iter().all(|(name, _)| node.kit.join(name).exists()) {
            node.write_kit()?;
        }
        Ok(Self { kit: fs_err::canonicalize(&node.kit)?, ..node })
    }

    pub fn worker(&self, spec: &WorkerSpec) -> Result<Program, RunError> {
        let settings = serde_json::to_string(&json!({
            "pluginDir": spec.code_dir.join("plugin").to_string_lossy(),
            "workspaceRoot": spec.data_dir.to_string_lossy(),
            "messageLimit": MESSAGE_BYTES,
        }));
        let mut program = self.running(self.kit.join("worker.cjs"));
        program.args.push(settings.map_err(io::Error::from)?.into());
        Ok(program)
    }

    pub fn npm_script(&self) -> Result<PathBuf, RunError> {
        let missing = RunError::MissingRuntime { program: "npm", fix: INSTALL_NODE };
        Ok(self.npm.as_ref().ok_or(missing)?.join("bin/npm-cli.js"))
    }

    pub fn running(&self, script: PathBuf) -> Program {
        let mut program = Program::new(self.binary.clone());
        program.args.push(script.into());
        self.offer_to(&mut program);
        program
    }

    /// Lets a program and its children start this Node and its npm, with the network working.
    pub fn offer_to(&self, program: &mut Program) {
        program.read.extend([self.binary.clone(), self.kit.clone()]);
        program.read.extend(self.npm.clone());
        if let Some(prefix) = self.binary.parent().filter(|dir| dir.ends_with("bin")).and_then(Path::parent) {
            program.read.push(prefix.join("include/node"));
            // Conda's and Homebrew's builds load their libraries from there.
            if !is_shared(prefix) {
                program.read.push(prefix.join("lib"));
            }
        }
        program.search_path.push(self.kit.join("bin"));
        let preload =
            self.kit.join("network.cjs").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        program.env.insert("NODE_OPTIONS".into(), format!("--require \"{preload}\""));
    }

    fn write_kit(&self) -> io::Result<()> {
        let parent = self.kit.parent().unwrap_or(&self.kit);
        fs_err::create_dir_all(parent)?;
        let stage = tempfile::tempdir_in(parent)?;
        let bin = stage.path().join("bin");
        fs_err::create_dir(&bin)?;
        symlink(&self.binary, bin.join("node"))?;
        if let Some(npm) = &self.npm {
            symlink(npm.join("bin/npm-cli.js"), bin.join("npm"))?;
            symlink(npm.join("bin/npx-cli.js"), bin.join("npx"))?;
        }
        SCRIPTS.iter().try_for_each(|(name, text)| fs_err::write(stage.path().join(name), text))?;
        // Another process may have won the race, or a cleaner may have taken some of the files.
        fs_err::rename(stage.path(), &self.kit).or_else(|_| {
            SCRIPTS
                .iter()
                .try_for_each(|(name, _)| fs_err::rename(stage.path().join(name), self.kit.join(name)))
        })
    }
}

/// Volta, asdf, mise and snap put a launcher on `PATH`, which only works with the home folder in reach.
fn behind_shim(found: &Path) -> Option<PathBuf> {
    let real = found.canonicalize().ok()?;
    let mut start = [0; 2];
    std::fs::File::open(&real).and_then(|mut file| file.read_exact(&mut start)).ok()?;
    if &start != b"#!" && real.file_name()?.to_str()?.starts_with("node") {
        return Some(real);
    }
    Path::new(output_of(Command::new(found).args(["-p", "process.execPath"]))?.trim_end()).canonicalize().ok()
}

/// Whether an installation prefix also holds things other than Node.
fn is_shared(prefix: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    prefix.ends_with(".local") || home.is_none_or(|home| home.starts_with(prefix))
}
