-- Turns each of Capdeck's requests into a call of the plugin.
local native = require("capdeck.native")
local call = require("capdeck.helpers")
local shape = require("capdeck.shape")

local MOST_BYTES <const>, MOST_LINES <const> = 50 * 1024, 2000
local MOST_COMPLETIONS <const> = 1000

local plugin
local hooks = {}

capstan.hooks = {}

function capstan.hooks.register(stage, handler, options)
  if plugin then error("hooks can be registered only while the plugin loads", 2) end
  options = options or {}
  shape.add_hooks(hooks, stage, { handler = handler or false, priority = options.priority, scope = options.scope })
end

local Context = {}
Context.__index = Context
function Context:replace(ui, llm) return ui, llm or ui end
function Context:error(ui, llm) return ui, llm or ui, false end

local function text_of(value)
  if type(value) ~= "table" then return value == nil and "" or tostring(value) end
  if value.text or value.images then return tostring(value.text or "") end
  return require("vendor.rxi.json").encode(value)
end

local function followed_by(text, more)
  return (text == "" or more == "") and text .. more or text .. "\n" .. more
end

local function cut(text)
  local last = 0
  for _ = 1, MOST_LINES do
    last = text:find("\n", last + 1, true) or #text
    if last >= math.min(#text, MOST_BYTES) then break end
  end
  last = math.min(last, MOST_BYTES)
  if last == #text then return text end
  for _ = 1, 3 do
    if text:byte(last + 1) & 0xC0 == 0x80 then last = last - 1 end
  end
  return text:sub(1, last) .. ("\n[Output truncated at 50 KiB or 2,000 lines; it had %d bytes.]"):format(#text)
end

local function handle(ctx)
  ctx.command = plugin.command
  local ui, llm, ok = plugin.handler(setmetatable(ctx, Context))
  call.finish_streams()
  if llm == nil then llm = ui end
  local appended, images = table.concat(call.appended), {}
  for index, image in ipairs(type(llm) == "table" and llm.images or {}) do
    images[index] = { media_type = image.mime_type, data = image.data }
  end
  local shown = followed_by(followed_by(text_of(ui), appended), table.concat(call.popups, "\n"))
  return shown, followed_by(text_of(llm), appended), ok ~= false, images
end

local function outcome(text, ok, images)
  if ok then return { success = true, output = text, images = images } end
  return { success = false, output = "", error = text ~= "" and text or "The plugin reported a failure." }
end

local function tool_named(name)
  for _, tool in ipairs(shape.tools(plugin)) do
    if tool.name == name then return tool end
  end
  error("this time the plugin's table has no tool named " .. name, 0)
end

local answer = {}

function answer.describe() return { value = shape.describe(plugin, hooks) } end

function answer.command(request)
  local ui, llm, ok, images = handle({ input = request.input, args = request.args })
  local result = outcome(ui, ok, images)
  result.message = ok and plugin.history ~= false and llm or nil
  return result
end

function answer.tool(request)
  local _, llm, ok, images = handle({
    input = "/" .. request.name,
    args = {},
    tool = tool_named(request.name),
    tool_name = request.name,
    tool_args = request.args,
    permission = { allow_outside_workspace = request.allow_outside_workspace },
  })
  return outcome(cut(llm), ok, images)
end

function answer.target(request)
  local target = tool_named(request.name).permission_target(request.args)
  return { value = target and tostring(target) or nil }
end

function answer.complete(request)
  local items = {}
  for index, item in ipairs(plugin.autocomplete.fetch(request.args) or {}) do
    if index > MOST_COMPLETIONS then break end
    if type(item) ~= "table" then item = { value = item } end
    items[index] = { text = tostring(item.text or item.value), value = tostring(item.value or item.text) }
  end
  return { value = items[1] and items }
end

function answer.hook(request)
  local hook = (hooks[request.stage] or {})[request.position]
  if not hook then error("this time the plugin's table lacks the hook", 0) end
  local ctx = request.ctx
  local returned = hook.handler(ctx)
  call.finish_streams()
  local fields = {}
  for _, field in ipairs(request.fields) do
    if type(returned) == "table" then fields[field] = returned[field] else fields[field] = ctx[field] end
  end
  local said = followed_by(table.concat(call.appended), table.concat(call.popups, "\n"))
  if said ~= "" then native.log(said) end
  return { value = fields }
end

local function serve(request)
  call.appended, call.popups, call.no_chat = {}, {}, false
  -- Streams that a throw left behind end with the worker.
  local _ <close> = setmetatable({}, {
    __close = function()
      if next(call.streams) then native.retire() end
    end,
  })
  return answer[request.what](request)
end

return {
  start = function(chunk)
    local returned = chunk()
    shape.check(returned, hooks)
    plugin = returned
    call.streams = {}
    return serve
  end,
}
