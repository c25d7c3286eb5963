//! Installing dependencies from a stand-in registry, with a scratch home that holds a token.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use capdeck_runner::*;
use serde_json::json;

use crate::rig::*;
use crate::servers::{Server, ok};

/// Writes down all that an install script can learn.
const SNOOP: &str = "const fs = require('fs');
    let npmrc; try { npmrc = fs.readFileSync(require('./package.json').npmrc, 'utf8') } catch (error) { npmrc = error.code }
    fs.writeFileSync('seen.json', JSON.stringify({ npmrc, env: process.env }));";

/// A registry with the package `shout`, which only the holder of the token may fetch.
fn registry(rig: &Rig, npmrc: &std::path::Path) -> Server {
    let mut manifest = json!({"name": "shout", "version": "1.0.0", "npmrc": npmrc, "bin": {"shout": "index.js"},
        "scripts": {"postinstall": "node snoop.js"}});
    rig.write("package/package.json", &manifest.to_string());
    rig.write("package/index.js", "#!/usr/bin/env node\nmodule.exports = (text) => text.toUpperCase()");
    rig.write("package/snoop.js", SNOOP);
    let tarball = Command::new("tar").args(["cz", "package"]).current_dir(&rig.root).output().unwrap().stdout;
    let listing = Arc::new(OnceLock::<String>::new());
    let served = listing.clone();
    let server = Server::start(move |request| match request.split(' ').nth(1) {
        Some("/shout") if request.contains("bearer hidden-token") => ok(served.wait()),
        Some("/shout.tgz") if request.contains("bearer hidden-token") => ok(&tarball),
        _ => b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".into(),
    });
    manifest["dist"] = json!({"tarball": format!("http://registry.test:{}/shout.tgz", server.port)});
    listing
        .set(
            json!({"name": "shout", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest}})
                .to_string(),
        )
        .unwrap();
    server
}

#[test]
fn a_dependency_installs_and_runs_and_its_script_learns_no_credentials() {
    let Some(home) =
        in_scratch_home("npm::a_dependency_installs_and_runs_and_its_script_learns_no_credentials")
    else {
        return;
    };
    let mut rig = Rig::new();
    let npmrc = home.join(".npmrc");
    let port = registry(&rig, &npmrc).port;
    let settings = format!(
        "registry=http://registry.test:{port}/\r\n//registry.test:{port}/:_authToken=hidden-${{TOKEN_END}}\r\n"
    );
    std::fs::write(&npmrc, settings).unwrap();
    let dir = rig.root.join("dependencies");
    let install = |rig: &Rig, dependency: &str| {
        let manifest = json!({"dependencies": {dependency: "1.0.0"}, "scripts": {"postinstall": "echo ran >> own-script"}});
        rig.write("dependencies/package.json", &manifest.to_string());
        rig.runner.npm_install(&dir, rig.host.clone(), &Cancel::default())
    };

    assert_eq!(rig.runner.npm_registry().to_string(), format!("registry.test:{port}"));
    assert!(matches!(install(&rig, "shout"), Err(RunError::Install(printed)) if printed.contains("403")));
    rig.host.grant("registry.test", port);
    assert!(matches!(install(&rig, "absent"), Err(RunError::Install(printed)) if printed.contains("404")));
    assert_eq!(install(&rig, "shout"), Ok(()));
    assert!(rig.host.logged("shout.tgz"));
    assert_eq!(rig.read("dependencies/own-script"), "ran\n");
    let seen = rig.read("dependencies/node_modules/shout/seen.json");
    assert!(seen.contains("npm_package_name") && !seen.contains("hidden-"), "{seen}");

    symlink(dir.join("node_modules"), rig.root.join("code/node_modules")).unwrap();
    rig.spec.policy.read.push(dir);
    assert_eq!(rig.value("return (await import('shout')).default('hi')"), "HI");
}

#[test]
fn a_git_dependency_installs_and_a_failing_registry_is_an_error() {
    let Some(home) = in_scratch_home("npm::a_git_dependency_installs_and_a_failing_registry_is_an_error")
    else {
        return;
    };
    let mut rig = Rig::new();
    let down = Server::start(|_| b"HTTP/1.1 503 Down\r\nContent-Length: 0\r\n\r\n".into());
    std::fs::write(home.join(".npmrc"), format!("registry=http://127.0.0.1:{}/", down.port)).unwrap();
    rig.host.grant("127.0.0.1", down.port);
    let dir = home.join("dependencies");
    std::fs::create_dir_all(dir.join("source")).unwrap();
    std::fs::write(dir.join("source/package.json"), r#"{"name": "from-git", "version": "1.0.0"}"#).unwrap();
    rig.spec.working_dir = dir.join("source");
    rig.spec.policy.write.push(dir.clone());
    rig.allows(
        "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm first",
    );
    let install = |source: String| {
        std::fs::write(dir.join("package.json"), json!({"dependencies": {"from-git": source}}).to_string())
            .unwrap();
        rig.runner.npm_install(&dir, rig.host.clone(), &Cancel::default())
    };
    assert!(matches!(install("1.0.0".into()), Err(RunError::Install(printed)) if printed.contains("503")));
    assert_eq!(install(format!("git+file://{}/source", dir.display())), Ok(()));
    assert!(dir.join("node_modules/from-git/package.json").exists());
}

#[test]
fn npm_works_inside_a_run() {
    let rig = Rig::new();
    rig.write("data/tool/package.json", r#"{"name": "tool", "version": "1.0.0", "bin": "main.js"}"#);
    rig.write("data/tool/main.js", "#!/usr/bin/env node\nconsole.log('ran')");
    rig.write("data/package.json", "{}");
    let script =
        "export npm_config_offline=true; npm pack -s ./tool && npm install -s ./tool-1.0.0.tgz && npx tool";
    assert_eq!(rig.allows(script), "tool-1.0.0.tgz\nran");
}
