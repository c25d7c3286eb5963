-- require("agent.workspace"): paths and text files, relative to the working folder.
local native = require("capdeck.native")

local BOM <const> = "\u{FEFF}"
local workspace = {}

function workspace.resolve_path(path)
  path = tostring(path or "")
  if path == "~" or path:sub(1, 2) == "~/" then path = os.getenv("HOME") .. path:sub(2) end
  if path:sub(1, 1) ~= "/" then path = native.workdir .. "/" .. path end
  local parts = {}
  for part in path:gmatch("[^/]+") do
    if part == ".." then
      table.remove(parts)
    elseif part ~= "." then
      table.insert(parts, part)
    end
  end
  return "/" .. table.concat(parts, "/")
end

function workspace.dirname(path)
  local folder = path:gsub("(.)/+$", "%1"):match("^(.*)/")
  return folder == "" and "/" or folder or "."
end

function workspace.shell_quote(text) return "'" .. tostring(text):gsub("'", [['\'']]) .. "'" end

function workspace.read_all(path)
  local file <close>, err = io.open(path, "rb")
  if not file then return nil, err end
  return file:read("a")
end

function workspace.line_count(text)
  if not text or text == "" then return 0 end
  return select(2, text:gsub("\n", "")) + 1
end

function workspace.utf8_bom() return BOM end

function workspace.split_utf8_bom(text)
  if text:sub(1, #BOM) == BOM then return true, text:sub(#BOM + 1) end
  return false, text
end

function workspace.is_sensitive_path(path)
  local name = tostring(path or ""):lower():match("([^/]*)/*$")
  for _, pattern in ipairs({ "^%.env$", "^%.env%.", "secret", "token", "credential" }) do
    if name:find(pattern) then return true end
  end
  return false
end

-- A path that does not exist yet is judged by the nearest folder above it that does.
function workspace.model_path_allowed(path, _, options)
  if options and options.allow_outside_workspace then return true end
  local existing = workspace.resolve_path(path)
  while not native.realpath(existing) and not native.is_link(existing) and existing ~= "/" do
    existing = workspace.dirname(existing)
  end
  local real = native.realpath(existing)
  if real and (real .. "/"):sub(1, #native.workdir + 1) == native.workdir .. "/" then return true end
  return false, "the path is outside the workspace"
end

return workspace
