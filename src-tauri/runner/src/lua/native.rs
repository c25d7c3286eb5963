//! What Lua cannot do by itself. `helpers.lua` builds the plugin's globals from these.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use mlua::{BString, Error, FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value};

use super::data::Origins;
use crate::inside::{Link, Shell};

const DEFAULT_SHELL_SECONDS: f64 = 60.0;
/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;

pub fn module(lua: &Lua) -> Result<Table> {
    let native = lua.create_table()?;
    super::http::add_to(lua, &native)?;
    native.set("workdir", bytes(&std::env::current_dir()?))?;
    add(lua, &native, "shell", shell)?;
    add(lua, &native, "log", |lua, line: BString| link(lua).map(|link| link.log(&line.to_string())))?;
    add(lua, &native, "retire", |lua, ()| link(lua).map(|link| link.retire()))?;
    add(lua, &native, "ask", |lua, (method, params): (String, Value)| {
        let answer = link(lua)?.request(&method, Origins::plain().to_json(&params)?);
        Origins::plain().put_in(lua, &answer.map_err(Error::runtime)?)
    })?;
    add(lua, &native, "traceback", |lua, message: Option<String>| lua.traceback(message.as_deref(), 1))?;
    add(lua, &native, "base64", |_, data: BString| Ok(BASE64_STANDARD.encode(data)))?;
    add(lua, &native, "now_ms", |_, ()| {
        Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64)
    })?;
    add(lua, &native, "realpath", |_, name: BString| {
        Ok(or_cause(fs_err::canonicalize(path(&name)).map(|real| bytes(&real))))
    })?;
    add(lua, &native, "is_link", |_, name: BString| Ok(path(&name).is_symlink()))?;
    add(lua, &native, "make_folder", |_, name: BString| {
        Ok(or_cause(fs_err::create_dir_all(path(&name)).map(|()| true)))
    })?;
    add(lua, &native, "write_privately", |_, (name, content): (BString, BString)| {
        Ok(or_cause(write_privately(path(&name), &content).map(|()| true)))
    })?;
    Ok(native)
}

pub fn json(lua: &Lua) -> Result<Table> {
    let json = lua.create_table()?;
    add(lua, &json, "encode", |_, value: Value| Ok(Origins::plain().to_json(&value)?.to_string()))?;
    add(lua, &json, "decode", |lua, text: BString| {
        let value =
            serde_json::from_slice(&text).map_err(|error| Error::runtime(format!("not JSON: {error}")))?;
        Origins::plain().put_in(lua, &value)
    })?;
    Ok(json)
}

fn add<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    table: &Table,
    name: &str,
    function: impl Fn(&Lua, A) -> Result<R> + 'static,
) -> Result<()> {
    table.set(name, lua.create_function(function)?)
}

fn link(lua: &Lua) -> Result<Link> {
    lua.app_data_ref::<Link>().map(|link| link.clone()).ok_or_else(|| Error::runtime("no call is under way"))
}

fn shell(lua: &Lua, (command, seconds): (String, Option<f64>)) -> Result<Table> {
    let seconds = seconds.filter(|seconds| *seconds > 0.0).unwrap_or(DEFAULT_SHELL_SECONDS);
    let timeout = Duration::try_from_secs_f64(seconds).ok();
    let shell = Shell { source: &command, name: "bash", timeout, ..Shell::default() };
    let finished = shell.run().map_err(Error::runtime)?;
    if finished.exit_code.is_none() {
        // Only the worker's end stops all that the command started.
        link(lua)?.retire();
    }
    let result = lua.create_table_from([("stdout", finished.stdout), ("stderr", finished.stderr)])?;
    result.set("exit", finished.exit_code.unwrap_or(TIMED_OUT))?;
    result.set("timed_out", finished.exit_code.is_none())?;
    Ok(result)
}

fn write_privately(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs_err::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}

/// Lua's way to fail without throwing: nil and a message.
fn or_cause<T>(result: std::io::Result<T>) -> (Option<T>, Option<String>) {
    result.map_or_else(|error| (None, Some(error.to_string())), |value| (Some(value), None))
}

fn path(name: &BString) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

fn bytes(path: &Path) -> BString {
    path.as_os_str().as_bytes().into()
}
