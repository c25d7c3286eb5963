//! What confined code can and cannot do to files.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use crate::rig::*;

const CHANGES: [&str; 12] = [
    "echo more >> canary",
    "python3 -c 'import os; os.truncate(\"canary\", 0)'",
    "python3 -c 'import os; os.open(\"canary\", os.O_RDONLY | os.O_TRUNC)'",
    "chmod 777 canary",
    "python3 -c 'import os; os.fchmod(os.open(\"canary\", os.O_RDONLY), 0o777)'",
    "python3 -c 'import os; os.chown(\"canary\", os.getuid(), os.getgid())'",
    "python3 -c 'import os; os.utime(\"canary\", (5, 5))'",
    "ln -sf \"$PWD/canary\" ~/link && chmod 700 ~/link",
    "ln canary ~/hard",
    "touch new",
    "cp canary ~/copy && mv ~/copy canary",
    "rm -f canary && ! test -e canary",
];

fn in_outside(command: &str) -> String {
    format!("cd \"$ROOT/outside\" && {command}")
}

#[test]
fn a_file_outside_cannot_be_read_until_granted() {
    let mut rig = Rig::new();
    let canary = rig.write("outside/canary", "secret");
    fs::create_dir(&rig.spec.data_dir).unwrap();
    symlink(&canary, rig.spec.data_dir.join("link")).unwrap();
    let reads = [
        "cat \"$ROOT/outside/canary\"",
        "cat ~/link",
        "cat \"/proc/self/root$ROOT/outside/canary\"",
        "ls \"$ROOT/outside\"",
    ];
    for read in reads {
        rig.denies(read);
    }
    rig.spec.policy.read.push(rig.root.join("outside"));
    assert_eq!(reads.map(|read| rig.allows(read)), ["secret", "secret", "secret", "canary"]);
}

#[test]
fn a_readable_file_cannot_be_changed_until_granted() {
    let mut rig = Rig::new();
    let canary = rig.write("outside/canary", "secret");
    let state =
        || canary.metadata().map(|file| (file.mode(), file.size(), file.ctime(), file.ctime_nsec())).unwrap();
    let before = state();
    rig.spec.policy.read.push(rig.root.join("outside"));
    for change in CHANGES {
        rig.denies(&in_outside(change));
    }
    rig.denies(&in_outside("python3 -c 'import os; os.setxattr(\"canary\", \"user.a\", b\"b\")'"));
    rig.denies("touch \"$ROOT/code/plugin/new\"");
    assert_eq!(state(), before);

    rig.spec.policy.write.push(rig.root.join("outside"));
    // A hard link cannot cross mounts, even between two writable ones.
    for change in CHANGES.iter().filter(|change| !change.contains("hard")) {
        rig.allows(&in_outside(change));
    }
}

#[test]
fn a_write_beside_the_granted_folders_fails_rather_than_vanishes() {
    let mut rig = Rig::new();
    let project = tempfile::tempdir().unwrap();
    rig.spec.working_dir = project.path().into();
    rig.denies("echo lost > \"$ROOT/beside\"");
    rig.denies("echo lost > in-the-working-folder");
}

#[test]
fn modes_times_and_attributes_change_as_asked_in_writable_folders() {
    let rig = Rig::new();
    let script = "import errno, os
open('f', 'w').close(); os.symlink('f', 'l'); os.mkdir('d')
os.chmod('d/../l', 0o640); os.utime('f', ns=(1, 2_000_000_003)); os.utime('l', (7, 8), follow_symlinks=False)
os.chmod('../f', 0o604, dir_fd=os.open('d', os.O_RDONLY))
try:
    os.setxattr('f', 'user.a', b'b'); assert os.getxattr('f', 'user.a') == b'b'; os.removexattr('f', 'user.a')
except OSError as error:
    assert error.errno == errno.ENOTSUP
print(oct(os.stat('f').st_mode), os.stat('f').st_mtime_ns, os.lstat('l').st_mtime)";
    rig.write("data/script.py", script);
    assert_eq!(rig.allows("python3 script.py"), "0o100604 2000000003 8.0");
}

#[test]
fn one_file_can_be_granted_and_a_granted_name_may_be_a_link() {
    let mut rig = Rig::new();
    rig.write("real/one", "1");
    rig.write("real/two", "2");
    symlink(rig.root.join("real"), rig.root.join("alias")).unwrap();
    rig.spec.policy.read.extend([rig.root.join("alias/one"), rig.root.join("missing")]);
    assert_eq!(rig.allows("cat \"$ROOT/alias/one\""), "1");
    rig.denies("cat \"$ROOT/real/two\"");
}

#[test]
fn code_cannot_widen_a_grant_by_swapping_it_for_a_link() {
    let mut rig = Rig::new();
    rig.write("outside/canary", "secret");
    rig.write("project/docs/page", "page");
    rig.spec.policy.write.push(rig.root.join("project"));
    rig.spec.policy.read.push(rig.root.join("project/docs"));
    rig.allows("cd \"$ROOT/project\" && rm -r docs && ln -s ../outside docs && ln -s ../outside .claude");
    rig.runner.retire("test");
    rig.denies("cat \"$ROOT/outside/canary\"");
}

#[test]
fn temporary_space_is_private_and_goes_with_the_worker() {
    let rig = Rig::new();
    rig.allows("f=$(mktemp -d) && mkdir -p \"$f/a/c\" && chmod 500 \"$f/a\"");
    let name = format!("capdeck-canary-{}", fastrand::u64(..));
    let shared = format!("echo a > /tmp/{name} && echo b > /dev/shm/{name}");
    assert_eq!(rig.sh(&shared).success, rig.has_namespaces());
    assert!(!["/tmp", "/dev/shm"].iter().any(|dir| std::path::Path::new(dir).join(&name).exists()));
    rig.runner.shutdown();
    assert_eq!(fs::read_dir(rig.root.join("cache/tmp")).unwrap().count(), 0);
}

#[test]
fn git_and_tar_work_in_a_project_whose_hooks_stay_read_only() {
    let mut rig = Rig::new();
    rig.write("project/.claude/settings.json", "{}");
    rig.write("project/.mcp.json", "{}");
    rig.spec.working_dir = rig.root.join("project");
    rig.spec.policy.write.push(rig.root.join("project"));
    rig.allows("git init -q .");
    let listing = rig.allows(
        "set -e; echo hi > run; chmod 750 run; touch -d @1000000000 run; ln -s run link
        git add -A; git -c user.name=a -c user.email=a@example.com commit -qm first; git clone -q . ~/clone
        tar czf ~/a.tgz --owner=7 run link; mkdir out; tar xpzf ~/a.tgz -C out; cp -a out copy; stat -c '%a %Y' copy/run",
    );
    assert_eq!(listing, "750 1000000000");
    if rig.has_namespaces() {
        // The person's own git saves its config by replacing the file, while the worker is warm.
        fs::rename(
            rig.write("project/.git/config.lock", &rig.read("project/.git/config")),
            rig.root.join("project/.git/config"),
        )
        .unwrap();
        for change in [
            "touch .git/hooks/pre-commit",
            "git config a.b c",
            "mv .git old",
            "echo > .claude/settings.json",
            "rm .mcp.json",
        ] {
            rig.denies(change);
        }
    } else {
        assert!(rig.runner.enforcement().caveats.iter().any(|caveat| caveat.contains("git hooks")));
    }
}

#[test]
fn the_environment_holds_only_what_was_given() {
    let mut rig = Rig::new();
    rig.spec.env.insert("API_KEY".into(), "a \"b\"\nc".into());
    assert_eq!(rig.value("return process.env.API_KEY"), "a \"b\"\nc");
    let expected =
        "/^(API_KEY|HOME|PATH|TMPDIR|TZ|LANG.*|LC_.*|(NODE|TAR)_OPTIONS)$|_PROXY$|CERT|CA_BUNDLE|CAINFO/i";
    assert_eq!(
        rig.value(&format!("return Object.keys(process.env).filter((name) => !{expected}.test(name))")),
        "[]"
    );
}

#[test]
fn an_unconfined_run_reaches_everything() {
    let mut rig = Rig::new();
    rig.write("outside/canary", "secret");
    rig.spec.policy.unconfined = true;
    assert_eq!(rig.allows("cat \"$ROOT/outside/canary\""), "secret");
}
