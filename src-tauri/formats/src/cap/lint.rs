//! Warns of names that a script uses and its runtime lacks, each with what to use instead.

use std::collections::HashSet;

use super::javascript::Facts;
use super::{Cap, ScriptKind};

/// What the worker adds to the language.
const PROVIDED: &str = "sh cat rg rgf gl put gh REPO shQuote str log haiku llm store web file \
    Read Write Edit Bash console setTimeout clearTimeout";

/// What QuickJS itself defines.
const BUILT_IN: &str = "AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Boolean \
    DataView Date Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function \
    Infinity Int16Array Int32Array Int8Array Iterator JSON Map Math NaN Number Object Promise Proxy \
    RangeError ReferenceError Reflect RegExp Set SharedArrayBuffer String Symbol SyntaxError TypeError \
    URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet arguments atob \
    btoa decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN \
    parseFloat parseInt performance queueMicrotask undefined unescape AsyncDisposableStack \
    DisposableStack DOMException InternalError SuppressedError";

/// The services that scripts reach as `mcp__yesmem__<name>` and `mcp__capdeck__<name>`.
pub const SERVICES: [&str; 9] = [
    "cap_store",
    "cap_blob_put",
    "cap_blob_get",
    "broadcast",
    "get_caps",
    "activate_cap",
    "deactivate_cap",
    "register_caps",
    "execute_cap",
];

pub fn replacement(global: &str) -> Option<&'static str> {
    Some(match global {
        "process" => "read a variable with `(await sh('echo $NAME')).trim()`",
        "require" | "import" | "module" | "exports" => "use `sh`, `cat` and `put` directly",
        "fetch" | "axios" | "XMLHttpRequest" => {
            "use `await web({action: 'fetch', url})` or `sh('curl -s URL')`"
        }
        "fs" => "use `cat(path)` and `put(path, content)`",
        "Buffer" | "TextEncoder" | "TextDecoder" => "use `btoa` and `atob`, or `sh('base64 …')`",
        "URL" | "URLSearchParams" => "build the address with `encodeURIComponent`",
        "Bun" | "Deno" => "run programs with `sh`",
        _ => return None,
    })
}

pub fn warnings(cap: &Cap, facts: &[Facts]) -> Vec<String> {
    let tools = cap.scripts.iter().filter(|script| script.kind == ScriptKind::Tool);
    let known: HashSet<&str> =
        PROVIDED.split(' ').chain(BUILT_IN.split(' ')).chain(tools.map(|tool| tool.name.as_str())).collect();
    let mut warnings = Vec::new();
    for (script, facts) in cap.scripts.iter().zip(facts) {
        let script = &script.name;
        let mut reported = HashSet::new();
        for (name, line) in &facts.globals {
            let service = name.strip_prefix("mcp__yesmem__").or(name.strip_prefix("mcp__capdeck__"));
            let exists =
                known.contains(name.as_str()) || service.is_some_and(|name| SERVICES.contains(&name));
            if !exists && reported.insert(name) {
                let advice = replacement(name).unwrap_or("define it in the script, or check its spelling");
                warnings
                    .push(format!("Line {line}: `{script}` uses `{name}`, which caps do not have; {advice}"));
            }
        }
        for (name, line) in &facts.missing_awaits {
            warnings
                .push(format!("Line {line}: `{script}` uses a promise as a value; write `await {name}(…)`"));
        }
    }
    warnings
}
