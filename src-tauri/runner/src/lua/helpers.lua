-- The globals that a plugin finds: http, tools, agent, popup and capstan.
local native = require("capdeck.native")

local LOG_BYTES <const> = 1 << 20
local home = os.getenv("HOME")

-- What belongs to the call under way.
local call = { streams = {}, appended = {}, popups = {} }

-- A native function throws an object, where plugins expect text with their own line in it.
local function rethrow(ok, ...)
  if ok then return ... end
  error((tostring((...)):gsub("^runtime error: ", ""):gsub("\nstack traceback:.*", "")), 2)
end

for _, module in ipairs({ native, require("vendor.rxi.json") }) do
  for name, raw in pairs(module) do
    if type(raw) == "function" and name ~= "traceback" then
      module[name] = function(...) return rethrow(pcall(raw, ...)) end
    end
  end
end

io.stdout:setvbuf("line")
debug = { traceback = function(message) return native.traceback(message and tostring(message)) end }

function print(...)
  local parts = table.pack(...)
  for index = 1, parts.n do parts[index] = tostring(parts[index]) end
  native.log(table.concat(parts, "\t"))
end

package.searchers = {
  function(name)
    return package.preload[name] or "Capdeck has only vendor.rxi.json, agent.workspace and agent.images"
  end,
}

http = {}

function http.get(url, headers, timeout)
  local status, body = native.fetch({ url = url, headers = headers, timeout = timeout })
  return status, body
end

function http.post_response(url, body, headers, timeout)
  local status, text, fields = native.fetch({ url = url, body = body or "", headers = headers, timeout = timeout })
  return { status = status, body = text, headers = fields }
end

function http.post(url, body, headers, timeout)
  local response = http.post_response(url, body, headers, timeout)
  return response.status, response.body
end

local last_stream = 0

function http.post_stream(url, body, headers, callback, timeout)
  if type(callback) ~= "function" then error("http.post_stream needs a function as its fourth argument", 2) end
  last_stream = last_stream + 1
  native.begin_stream(last_stream, { url = url, body = body or "", headers = headers, timeout = timeout })
  call.streams[last_stream] = callback
  return last_stream
end

function call.finish_streams()
  while next(call.streams) do
    local id, chunk, err, body = native.next_event()
    local callback = call.streams[id]
    if callback and chunk then
      callback(chunk, false)
    elseif callback then
      call.streams[id] = nil
      callback(nil, true, err, body)
    end
  end
end

tools = { shell = native.shell }

-- A chat shows these as they come. Where there is none, they join the call's result.
local function reaches_chat(method, message)
  call.no_chat = call.no_chat or not native.ask(method, message)
  return not call.no_chat
end

agent = {}

function agent.append(text, role)
  text = tostring(text or "")
  if not reaches_chat("lua.append", { text = text, role = role }) then table.insert(call.appended, text) end
end

local function popup_of(is_error)
  return function(title, body)
    title, body = tostring(title or ""), tostring(body or "")
    if not reaches_chat("lua.popup", { title = title, body = body, is_error = is_error }) then
      table.insert(call.popups, title .. ": " .. body)
    end
  end
end

popup = { info = popup_of(false), error = popup_of(true) }

capstan = {
  workdir = native.workdir,
  now_ms = native.now_ms,
  realpath = native.realpath,
  secure_write_file = native.write_privately,
}

function capstan.path_join(first, second)
  if second == "" or first == "" then return first .. second end
  return first:gsub("/+$", "") .. "/" .. second:gsub("^/+", "")
end

local function own_folder(name)
  return function()
    native.make_folder(home .. "/" .. name)
    return home .. "/" .. name
  end
end

capstan.state_dir, capstan.config_dir = own_folder("state"), own_folder("config")

function capstan.state_ensure_dir() return native.make_folder(capstan.state_dir()) end
function capstan.state_path(name) return capstan.path_join(capstan.state_dir(), name or "state.lua") end
function capstan.config_path(name) return capstan.path_join(capstan.config_dir(), name or "config.lua") end
function capstan.log_path() return capstan.state_path("plugin.log") end

function capstan.log(category, message, level)
  local line = ("%s [%s] %s"):format(level or "info", category, message or "")
  native.log(line)
  local file <close> = io.open(capstan.log_path(), "a")
  if not file then return end
  file:write(os.date("%Y-%m-%d %H:%M:%S "), line, "\n")
  if file:seek("end") > LOG_BYTES then os.rename(capstan.log_path(), capstan.log_path() .. ".old") end
end

local function table_in(path, key)
  local file <close> = io.open(path)
  local value = file and assert(load(file:read("a"), "@" .. path, "t"))()
  capstan[key] = type(value) == "table" and value or {}
  return capstan[key]
end

-- These cost a file or a question to Capdeck, and few plugins read them.
setmetatable(capstan, {
  __index = function(_, key)
    if key == "state" then return table_in(capstan.state_path(), key) end
    if key == "config" then return table_in(capstan.config_path(), key) end
    if key == "skills_summary" then return native.ask("lua.skills_summary") or "" end
    if key == "skill_roots" then return native.ask("lua.skill_roots") or {} end
  end,
})

return call
