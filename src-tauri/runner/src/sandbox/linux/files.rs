//! Landlock: which files a confined process may open.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};

use crate::sandbox::access::{Access, SYSTEM_FOLDERS};

/// Named one by one, because `/etc` also holds keys and passwords, which root could read.
const SETTINGS: &str = "alternatives bash.bashrc ca-certificates crypto-policies debian_version fonts \
    gai.conf gitattributes gitconfig group host.conf hosts inputrc ld.so.cache ld.so.conf ld.so.conf.d \
    locale.alias localtime lsb-release magic mime.types nsswitch.conf os-release papersize passwd \
    pki/ca-trust pki/tls/cert.pem pki/tls/certs pki/tls/openssl.cnf pki/tls/openssl.d profile protocols \
    services shells ssl/ca-bundle.pem ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo timezone";
/// Folders in `/etc` whose names carry a version.
const RUNTIME_SETTINGS: [&str; 5] = ["python", "java", "perl", "ImageMagick", "ghostscript"];
const MACHINE_FACTS: &str = "/proc/self /proc/cpuinfo /proc/filesystems /proc/loadavg /proc/meminfo /proc/stat \
    /proc/uptime /proc/version /proc/sys/vm/overcommit_memory /sys/devices/system/cpu /dev/random /dev/urandom";
const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

pub fn restrict(access: &Access, namespaced: bool) -> Result<(), Box<dyn std::error::Error>> {
    let abi = ABI::V9;
    let mut read: Vec<PathBuf> = MACHINE_FACTS.split(' ').map(PathBuf::from).collect();
    read.extend_from_slice(&SYSTEM_FOLDERS);
    read.extend(SETTINGS.split(' ').map(|name| Path::new("/etc").join(name)));
    read.extend(runtime_settings());
    // Only a namespace's own /proc shows no other process.
    read.extend(namespaced.then(|| "/proc".into()));
    let never = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev | AccessFs::ResolveUnix;
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(read.iter().chain(&access.read), AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(SINKS, AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules(
            access.write.iter().chain([&access.temp]),
            AccessFs::from_all(abi) & !never,
        ))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced { Err("it is not enforced".into()) } else { Ok(()) }
}

fn runtime_settings() -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    entries
        .filter(|entry| {
            RUNTIME_SETTINGS.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name))
        })
        .map(|entry| entry.path())
}
