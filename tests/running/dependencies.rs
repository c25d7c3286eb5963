use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::plugins::{Site, plugin_code};
use crate::support::{Scratch, assert_holds, skill_text};

/// A registry with one package, `doubler`, which is down until the flag is set.
fn registry(scratch: &Scratch, is_up: Arc<AtomicBool>) -> Site {
    scratch.write("package/package.json", r#"{"name": "doubler", "version": "1.0.0"}"#);
    scratch.write("package/index.js", "module.exports = (n) => n * 2;");
    let packed = std::process::Command::new("tar")
        .args(["cz", "package"])
        .current_dir(&scratch.root)
        .output()
        .unwrap()
        .stdout;
    let address = Arc::new(std::sync::OnceLock::new());
    let own = address.clone();
    let site = Site::serve(move |path| {
        let dist = json!({"tarball": format!("http://{}/doubler.tgz", own.wait())});
        let listing = json!({"name": "doubler", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "doubler", "version": "1.0.0", "dist": dist}}});
        match path {
            _ if !is_up.load(Ordering::Relaxed) => ("404 Not Found".into(), b"{}".into()),
            "/doubler.tgz" => ("200 OK".into(), packed.clone()),
            _ => ("200 OK\r\nContent-Type: application/json".into(), listing.to_string().into()),
        }
    });
    address.get_or_init(|| site.address.clone());
    scratch.write("home/.npmrc", format!("registry=http://{}/\n", site.address));
    site
}

#[test]
fn npm_packages_install_after_a_yes_into_the_cache_and_a_failure_can_be_retried() {
    let (scratch, is_up) = (Scratch::new(), Arc::new(AtomicBool::new(false)));
    let site = registry(&scratch, is_up.clone());
    let folder = scratch.plugin("twice", "", "return (await import('doubler')).default(21);");
    scratch.write(folder.join("package.json"), r#"{"dependencies": {"doubler": "^1"}}"#);

    assert_holds(&scratch.error("twice", json!({})), "doubler@^1");
    assert_eq!(site.hits(), 0);
    assert_holds(&scratch.fails(&["run", "twice", "--yes"]), "404");
    is_up.store(true, Ordering::Relaxed);
    assert_eq!(scratch.ok(&["run", "twice", "--yes"])["output"], "42");
    assert!(!folder.join("node_modules").exists());

    let hits = site.hits();
    scratch
        .write(folder.join("plugin/index.mjs"), plugin_code("return (await import('doubler')).default(4);"));
    assert_eq!(scratch.output("twice", json!({})), "8");
    assert_eq!(site.hits(), hits);
}

#[test]
fn a_missing_program_is_named_with_its_install_command() {
    let scratch = Scratch::new();
    scratch.plugin("has", "requires: [sh]\n", "return 'ran';");
    scratch.plugin("lacks", "requires: [no-such-program]\npackages: {apt: such-tools}\n", "return 'ran';");
    assert_eq!(scratch.output("has", json!({})), "ran");
    let error = scratch.error("lacks", json!({}));
    assert_holds(&error, "requires no-such-program");
    assert_holds(&error, "apt-get install such-tools");
}

#[test]
fn a_required_capability_is_checked_and_installed_after_a_yes() {
    let scratch = Scratch::new();
    let folder = scratch.deck.join("cerebellum/engine");
    scratch.write(
        folder.join("SKILL.md"),
        skill_text("engine", "tools: [{name: engine_check}, {name: engine_install}]\n"),
    );
    let body = "if (tool == 'engine_install') fs.writeFileSync('mark', ''); return JSON.stringify({ installed: fs.existsSync('mark') });";
    scratch.write(folder.join("plugin/index.mjs"), plugin_code(body));
    scratch.plugin("car", "requires: [engine]\n", "return 'drove';");
    let error = scratch.error("car", json!({}));
    assert_holds(&error, "engine_install");
    scratch.follow_advice(&error);
    assert_eq!(scratch.output("car", json!({})), "drove");
}
