//! Builds the web front end for the window, so that plain `cargo build` and `cargo install` work.

#[cfg(not(feature = "gui"))]
fn main() {
    println!("cargo:rerun-if-changed=src-tauri/app/build.rs");
}

#[cfg(feature = "gui")]
fn main() {
    if let Err(error) = window::build() {
        println!("cargo::error={error}");
    }
}

#[cfg(feature = "gui")]
mod window {
    use std::error::Error;
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs, io};

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
    /// A copy of the lockfile that `node_modules` was installed from. `scripts/setup` writes it too.
    const INSTALLED: &str = "node_modules/.installed-lock.json";

    pub fn build() -> Result<()> {
        let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let dist = out.join("dist");
        let mut ui = root.join("ui");
        for source in sources(&ui)? {
            println!("cargo:rerun-if-changed={}", source.display());
        }
        if !is_installed(&ui) {
            ui = install_in_copy(&ui, out.join("ui"))?;
        }
        npm(&ui, &["run", "build", "--", "--outDir", &dist.to_string_lossy()])?;
        println!("cargo:rustc-env=TAURI_CONFIG={{\"build\":{{\"frontendDist\":{dist:?}}}}}");

        // tauri-build writes gen/ into the current folder and wants a Cargo.toml there.
        let stage = out.join("stage");
        fs::create_dir_all(&stage)?;
        fs::write(stage.join("Cargo.toml"), "[package]\nname='stage'\nversion='0.0.0'\n[workspace]\n")?;
        env::set_current_dir(&stage)?;
        Ok(tauri_build::try_build(tauri_build::Attributes::new().config_path(root.join("tauri.conf.json")))?)
    }

    fn is_installed(ui: &Path) -> bool {
        fs::read(ui.join(INSTALLED)).ok() == fs::read(ui.join("package-lock.json")).ok()
    }

    /// A build script must leave the source tree alone, so packages are installed in a copy of it.
    fn install_in_copy(ui: &Path, copy: PathBuf) -> Result<PathBuf> {
        fs::create_dir_all(&copy)?;
        for stale in sources(&copy)? {
            if stale.is_dir() { fs::remove_dir_all(stale)? } else { fs::remove_file(stale)? }
        }
        copy_sources(ui, &copy)?;
        if !is_installed(&copy) {
            npm(&copy, &["ci", "--omit=dev", "--ignore-scripts"])?;
            fs::copy(copy.join("package-lock.json"), copy.join(INSTALLED))?;
        }
        Ok(copy)
    }

    fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| !path.ends_with("node_modules") && !path.ends_with("dist"));
        Ok(paths)
    }

    fn copy_sources(from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        for source in sources(from)? {
            let target = to.join(source.file_name().unwrap_or_default());
            if source.is_dir() {
                copy_sources(&source, &target)?;
            } else {
                fs::copy(source, target)?;
            }
        }
        Ok(())
    }

    fn npm(folder: &Path, args: &[&str]) -> Result<()> {
        let status = Command::new(NPM).args(args).current_dir(folder).status().map_err(|error| {
            format!(
                "the window needs npm ({error}). Install Node 20 or later, \
                 or pass --no-default-features to build only the command line."
            )
        })?;
        if status.success() {
            Ok(())
        } else {
            Err(format!("`npm {}` failed: {status}", args.join(" ")).into())
        }
    }
}
