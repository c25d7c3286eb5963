// Claude Code's own tools under a Lua plugin's hooks.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { clients } from "./clients.mjs";
import { startModel } from "./model.mjs";

const guard = `return { id = "guard", hooks = {
  before_messages = function(ctx) table.insert(ctx.messages, { role = "system", content = "added-by-a-hook" }) end,
  before_tool_call = function(ctx)
    if tostring(ctx.args.command):find("forbidden") then error("that file is off limits", 0) end
  end,
  after_tool_call = function(ctx) ctx.result = ctx.result:gsub("plain%-text", "redacted-by-a-hook") end,
} }`;

export async function tryHooks({ root, project, write, capdeck, run, check }) {
  console.log("claude-code with Lua hooks");
  capdeck("import", write(join(root, "guard.lua"), guard));
  const skill =
    "---\nname: baking\ndescription: Bakes.\ntriggers: [sourdough]\n---\nbody-of-a-triggered-skill\n";
  capdeck("import", write(join(root, "baking/SKILL.md"), skill));
  capdeck("allow", "guard", "--hooks");
  capdeck("agent", "connect", "claude-code", "--hooks");

  const commands = ["touch forbidden", "touch allowed && echo plain-text"];
  const model = await startModel(commands.map((command) => ({ tool: "Bash", args: { command } })));
  const { env } = clients["claude-code"](model.url);
  const { said } = await run(["claude", "-p", "sourdough", "--allowedTools", "Bash"], env);
  model.close();
  capdeck("revoke", "guard", "--hooks");

  const { requests, results } = model.seen;
  const wasSent = (text) => requests.some((request) => request.includes(text));
  const exists = (name) => existsSync(join(project, name));
  check(
    "a hook blocks one call and lets the next run",
    !exists("forbidden") && exists("allowed"),
    said + results,
  );
  check("the model is told why", results[0]?.includes("guard: that file is off limits"), results[0] ?? said);
  check("a hook changes a result", results[1]?.includes("redacted-by-a-hook"), results[1] ?? said);
  check("a hook adds to the prompt", wasSent("added-by-a-hook"), said);
  check("the prompt brings the skill that it triggers", wasSent("body-of-a-triggered-skill"), said);
}
