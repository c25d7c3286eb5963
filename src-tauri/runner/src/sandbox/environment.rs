//! The environment of a run: built from nothing, with only what programs need to behave as usual.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use super::{Access, Program};
use crate::WorkerSpec;

const LOCALE: [&str; 5] = ["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ"];
/// Each names certificates that the person trusts, such as their employer's.
const CERTIFICATES: [&str; 6] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
];
const PROXIES: [&str; 4] = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const PROXY_RULES: [&str; 4] = ["all_proxy", "no_proxy", "ALL_PROXY", "NO_PROXY"];
const USUAL_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

pub fn certificate_files() -> impl Iterator<Item = PathBuf> {
    CERTIFICATES.into_iter().filter_map(env::var_os).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// `proxy` is `None` for an unconfined run, which uses the person's own.
pub fn build(
    spec: &WorkerSpec,
    program: &Program,
    access: &Access,
    proxy: Option<&str>,
) -> BTreeMap<String, String> {
    let inherited = |name: &&str| Some((name.to_string(), env::var(name).ok()?));
    let mut variables: BTreeMap<String, String> =
        LOCALE.iter().chain(&CERTIFICATES).filter_map(inherited).collect();
    variables.entry("LANG".into()).or_insert_with(|| "C.UTF-8".into());
    variables.insert("HOME".into(), spec.data_dir.to_string_lossy().into());
    variables.insert("TMPDIR".into(), access.temp.to_string_lossy().into());
    variables.insert("PATH".into(), search_path(program, access, proxy.is_some()));
    match proxy {
        Some(proxy) => {
            variables.extend(
                PROXIES.iter().chain(&["CAPDECK_PROXY"]).map(|name| (name.to_string(), proxy.into())),
            );
            // Root's tar would try to restore owners, which a confined root may not.
            if rustix::process::geteuid().is_root() {
                variables.insert("TAR_OPTIONS".into(), "--no-same-owner".into());
            }
        }
        None => variables.extend(PROXIES.iter().chain(&PROXY_RULES).filter_map(inherited)),
    }
    variables.extend(spec.env.clone());
    variables.extend(program.env.clone());
    variables
}

/// Leaves out folders that cannot be read, where a shim would shadow a program that can.
fn search_path(program: &Program, access: &Access, confined: bool) -> String {
    let persons: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|dir| dir.is_absolute() && (!confined || access.can_read(dir)))
        .collect();
    let usual = USUAL_PATH.map(PathBuf::from).into_iter().filter(|dir| !persons.contains(dir));
    let dirs = program.search_path.iter().chain(&persons).cloned().chain(usual);
    dirs.map(|dir| dir.to_string_lossy().into_owned()).collect::<Vec<_>>().join(":")
}
