-- Checks the table that a plugin returns, and brings its several spellings into one.
local shape = {}

local function expect(value, kind, name)
  if value ~= nil and type(value) ~= kind then
    error(("`%s` must be a %s, not a %s"):format(name, kind, type(value)), 0)
  end
  return value
end

-- Adds a function, a {handler, priority, scope}, or a list of those, to `hooks[stage]`.
function shape.add_hooks(hooks, stage, entry)
  local name = "hooks." .. tostring(stage)
  if type(entry) == "function" then entry = { handler = entry } end
  if type(entry) ~= "table" then error(("`%s` must be a function or a table"):format(name), 0) end
  if entry.handler == nil and (entry[1] ~= nil or next(entry) == nil) then
    for _, each in ipairs(entry) do shape.add_hooks(hooks, stage, each) end
    return
  end
  hooks[stage] = hooks[stage] or {}
  table.insert(hooks[stage], {
    handler = expect(entry.handler, "function", name .. ".handler") or error(("`%s` has no handler"):format(name), 0),
    priority = expect(entry.priority, "number", name .. ".priority"),
    scope = expect(entry.scope, "string", name .. ".scope"),
  })
end

function shape.tools(plugin)
  return expect(plugin.tools, "table", "tools") or { expect(plugin.tool, "table", "tool") }
end

local function describe_tool(tool)
  expect(tool, "table", "tools[]")
  return {
    name = expect(tool.name, "string", "tool.name") or "",
    description = expect(tool.description, "string", "tool.description"),
    parameters = expect(tool.parameters, "table", "tool.parameters"),
    unchecked = tool.permission == false,
    permission = expect(tool.permission or nil, "string", "tool.permission"),
    has_target = expect(tool.permission_target, "function", "tool.permission_target") ~= nil,
  }
end

function shape.describe(plugin, hooks)
  local about = { tools = {}, hooks = {}, history = plugin.history ~= false }
  for _, key in ipairs({ "id", "name", "description", "command" }) do
    about[key] = expect(plugin[key], "string", key)
  end
  about.has_handler = expect(plugin.handler, "function", "handler") ~= nil
  for index, tool in ipairs(shape.tools(plugin)) do about.tools[index] = describe_tool(tool) end

  local completion = expect(plugin.autocomplete, "table", "autocomplete")
  if completion and expect(completion.fetch, "function", "autocomplete.fetch") then
    about.autocomplete = {
      title = expect(completion.title, "string", "autocomplete.title"),
      limit = expect(completion.limit, "number", "autocomplete.limit"),
      multi = completion.multi ~= false,
    }
  end

  local scope = expect(plugin.hooks_scope or plugin.hook_scope, "string", "hooks_scope")
  for stage, entries in pairs(hooks) do
    for position, entry in ipairs(entries) do
      local hook = { stage = tostring(stage), position = position, priority = entry.priority }
      hook.scope = entry.scope or scope
      table.insert(about.hooks, hook)
    end
  end
  return about
end

function shape.check(plugin, hooks)
  if type(plugin) ~= "table" then
    error(("it must return the plugin's table, but returns %s"):format(plugin and "a " .. type(plugin) or "nothing"), 0)
  end
  for stage, entry in pairs(expect(plugin.hooks, "table", "hooks") or {}) do shape.add_hooks(hooks, stage, entry) end
end

return shape
