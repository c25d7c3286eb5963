// The Try chat in the real window, against a scripted model.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";
import { calls, says, scriptedModel, starts } from "./support/model.mjs";

const LOG = "[role=log]";
const roll = calls("dice_roll", { count: 2, sides: 20 });

async function withModel(t, replies, more) {
  const model = await scriptedModel(t, replies);
  const prepare = async (home) => {
    await home.cli("examples");
    home.write(join(home.deck, "config.toml"), `[model]\nurl = "${model.url}"\nname = "scripted"\n`);
    await more?.(home);
  };
  const app = await launch(t, { prepare });
  await app.click("Try");
  return { app, model };
}

test("Roll 2d20 calls dice-roller, and the conversation survives another screen", async (t) => {
  const { app, model } = await withModel(t, [roll, says("A **fine** roll."), says("Still here.")]);
  await app.type("Message", "Roll 2d20");
  await app.sees("dice-roller", ".try-foresight");
  await app.press("Enter");
  await app.sees(/dice_roll\s+dice-roller\s+Rolled 2d20: \d+, \d+/, LOG);
  await app.sees("A fine roll.", LOG);
  await app.sees("Matched “roll”, “d20”", "aside");
  await app.click("Request");
  await app.sees('<skill name="dice-roller">', "[role=dialog]");
  await app.press("Escape");

  await app.click("Library");
  await app.click("Try");
  await app.sees("A fine roll.", LOG);
  await app.type("Message", "And now?\n");
  await app.sees("Still here.", LOG);
  const roles = model.requests[2].messages.map(({ role }) => role);
  assert.deepEqual(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);
});

test("Stop ends a silent stream, and Retry goes on after a dropped one without calling again", async (t) => {
  const drops = (response) => (starts("You rol")(response), response.end());
  const { app, model } = await withModel(t, [starts("Once upon"), roll, drops, says("Whole at last.")]);
  await app.type("Message", "Tell a story\n");
  await app.sees("Once upon", LOG);
  await app.click("Stop");
  await app.sees("Stopped", LOG);

  await app.type("Message", "Roll 2d20\n");
  await app.sees("The answer broke off", LOG);
  await app.click("Retry");
  assert.doesNotMatch(await app.sees("Whole at last.", LOG), /You rol/);
  assert.match(model.requests[1].messages[2].content, /^Once upon\n.*stopped/);
  assert.deepEqual(model.requests[3].messages, model.requests[2].messages);
  await app.sees("Rolled 2d20", LOG);
});

test("Escape ends a running tool, and its call still has an answer", async (t) => {
  const plugin = `return { id = "slow", tool = { name = "wait", description = "Waits.", permission = false },
    handler = function() agent.append("Begun"); return tools.shell("sleep 600", 600).stdout end }`;
  const install = (home) => home.write(join(home.deck, "plugins/slow.lua"), plugin);
  const { app, model } = await withModel(t, [calls("wait", {}), says("Next, then.")], install);
  await app.type("Message", "Wait\n");
  await app.sees("Begun", LOG);
  await app.press("Escape");
  await app.sees("Stopped", LOG);
  await app.type("Message", "Something else\n");
  await app.sees("Next, then.", LOG);
  const roles = model.requests[1].messages.map(({ role }) => role);
  assert.deepEqual(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);
});

test("the model's call waits for the person's permission", async (t) => {
  const plugin = `return { id = "notes", tool = { name = "note", description = "Notes." }, handler = function() return "noted" end }`;
  const install = (home) => home.write(join(home.deck, "plugins/notes.lua"), plugin);
  const { app, model } = await withModel(t, [calls("note", {}), says("As you wish.")], install);
  await app.type("Message", "Take a note\n");
  await app.click("Don't allow");
  await app.sees("As you wish.", LOG);
  assert.match(model.requests[1].messages.at(-1).content, /The person said no/);
});

test("without a model it completes commands, shows triggers and finds a local server", async (t) => {
  const model = await scriptedModel(t, [says("Local and ready.")]);
  const plugin = `return { id = "greet", command = "/greet", history = false,
    autocomplete = { fetch = function() return { "moon", "world" } end },
    handler = function(ctx) return "Hello, " .. ctx.args[1] end }`;
  const prepare = async (home) => {
    await home.cli("examples");
    home.write(join(home.deck, "plugins/greet.lua"), plugin);
  };
  const app = await launch(t, { prepare, env: { CAPDECK_LOCAL_SERVERS: `Ollama=${model.url}` } });
  await app.click("Try");
  await app.type("Message", "/gr");
  await app.click("/greet");
  await app.find("world");
  await app.press("ArrowUp");
  await app.press("Tab");
  await until("the line", () => app.script(() => document.activeElement.value === "/greet world"));
  await app.click("Send");
  await app.sees("Hello, world", LOG);

  await app.type("Message", "Roll 2d20\n");
  await app.sees(/would be given these skills:\s+dice-roller/, LOG);
  await app.click("Find a local model");
  await app.click("Use scripted");
  await app.click("Ask the model");
  await app.sees("Local and ready.", LOG);
  assert.deepEqual(model.requests[0].messages.slice(1), [{ role: "user", content: "Roll 2d20" }]);
});
