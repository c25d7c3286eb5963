//! The policy as a macOS Seatbelt profile. Paths go in as parameters, so none can be read as a rule.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::access::{Access, PROTECTED, SYSTEM_FOLDERS};

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.maxfilesperproc" "kern.secure_kernel"
    "kern.usrstack64" "kern.version" "sysctl.proc_translated" "vm.loadavg"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"#;

const MACOS_FOLDERS: [&str; 12] = [
    "/System/Cryptexes",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/Library/Developer/CommandLineTools",
    "/Library/Frameworks",
    "/Applications/Xcode.app",
    "/private/etc/ssl",
    "/private/etc/hosts",
    "/private/etc/passwd",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
    "/private/var/select",
];

/// `sandbox-exec` and its arguments, up to the program.
pub fn command(access: &Access, proxy_port: u16) -> Vec<OsString> {
    let mut command = vec![OsString::from("/usr/bin/sandbox-exec")];
    let mut profile = format!("{BASE}(allow network-outbound (remote tcp \"localhost:{proxy_port}\"))\n");
    let mut rule = |effect: &str, filter: &str, path: &Path| {
        let name = format!("P{}", command.len());
        profile += &format!("({effect} ({filter} (param \"{name}\")))\n");
        let mut parameter = OsString::from(format!("-D{name}="));
        parameter.push(path);
        command.push(parameter);
    };
    for path in SYSTEM_FOLDERS.iter().map(PathBuf::as_path).chain(MACOS_FOLDERS.map(Path::new)) {
        rule("allow file-read* file-map-executable", "subpath", path);
    }
    // Homebrew's databases, on Intel. The last rule that matches wins.
    rule("deny file-read-data", "subpath", Path::new("/usr/local/var"));
    for path in &access.read {
        rule("allow file-read* file-map-executable", "subpath", path);
    }
    for path in access.write.iter().chain([&access.temp]) {
        rule("allow file-read* file-map-executable file-write*", "subpath", path);
    }
    for project in &access.projects {
        PROTECTED.iter().for_each(|name| rule("deny file-write*", "subpath", &project.join(name)));
        rule("deny file-write-unlink", "literal", &project.join(".git"));
    }
    command.extend(["-p".into(), profile.into()]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_out_of_the_profile_and_denials_come_last() {
        let project = PathBuf::from("/Users/a/odd\") (allow default) (\"");
        let access = Access {
            read: vec!["/code".into()],
            write: vec![project.clone()],
            projects: vec![project.clone()],
            temp: "/temp".into(),
            ..Access::default()
        };
        let command: Vec<String> =
            command(&access, 4000).into_iter().map(|arg| arg.into_string().unwrap()).collect();
        let profile = command.last().unwrap();
        let rule_for = |path: &Path| {
            let suffix = format!("={}", path.display());
            let name = command.iter().find_map(|arg| arg.strip_prefix("-D")?.strip_suffix(&suffix)).unwrap();
            profile.lines().enumerate().find(|(_, line)| line.contains(&format!("\"{name}\""))).unwrap()
        };

        assert!(profile.contains("(deny default)") && !profile.contains("allow default"));
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        let network: Vec<&str> = profile.lines().filter(|line| line.contains("network")).collect();
        assert_eq!(network, ["(allow network-outbound (remote tcp \"localhost:4000\"))"]);
        assert!(!rule_for(Path::new("/code")).1.contains("write"));
        let (allowed, denied) = (rule_for(&project), rule_for(&project.join(".git/hooks")));
        assert!(allowed.1.starts_with("(allow") && allowed.1.contains("file-write*"));
        assert!(denied.1.starts_with("(deny file-write*") && denied.0 > allowed.0);
    }
}
