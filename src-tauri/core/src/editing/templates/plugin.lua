-- One handler serves both the slash command and the tool.
return {
  id = "template",
  description = "Say what this does and when to use it.",
  command = "/template",
  tool = {
    name = "template_greet",
    description = "Greet someone by name.",
    parameters = {
      type = "object",
      properties = { name = { type = "string", description = "Whom to greet." } },
      required = { "name" },
    },
    permission = false,
  },
  handler = function(ctx)
    local name = ctx.tool_args and ctx.tool_args.name or ctx.args[1] or "world"
    return "Hello, " .. name .. "!"
  end,
}
