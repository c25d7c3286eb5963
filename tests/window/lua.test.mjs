// A Lua plugin's page and its setting, in the real window.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";

const tickets = `local titles = { ["OPS-1"] = "Renew the certificate", ["OPS-2"] = "Move the backups" }

local plugin = { id = "tickets", description = "Looks up tickets.", command = "/ticket" }

plugin.autocomplete = {
  title = "Open tickets",
  multi = false,
  fetch = function()
    return { { text = titles["OPS-1"], value = "OPS-1" }, { text = titles["OPS-2"], value = "OPS-2" } }
  end,
}

function plugin.handler(ctx)
  return ctx:replace("Found " .. ctx.args[1], "Work on: " .. titles[ctx.args[1]])
end

plugin.hooks = {
  before_tool_call = { priority = 10, handler = function() error("not today", 0) end },
  after_agent_turn = function() end,
}

return plugin
`;

test("a dropped plugin shows its stages, and its switch starts its hooks", async (t) => {
  const app = await launch(t);
  await app.drop(app.write("Downloads/tickets.lua", tickets));
  await app.sees("Read, change and block every tool call");
  await app.sees("They do not run until you allow them.");
  await app.sees("function plugin.handler(ctx)");
  await app.click("Run its hooks, which see and change your conversations");
  await app.sees("They run by themselves");
  assert.equal((await app.cli("show", "tickets")).grants[0].grant.type, "hooks");

  app.write(join(app.deck, "plugins/tickets.lua"), tickets.replace("local plugin", "local local"));
  await app.sees("tickets.lua, line 3");
  await app.sees("Agents keep getting its last good version");
});

test("its command runs with a suggested word", async (t) => {
  const app = await launch(t);
  await app.drop(app.write("Downloads/tickets.lua", tickets));
  await app.click("Run…");
  await app.sees("Renew the certificate", "[role=listbox][aria-label='Open tickets']");
  await app.type("Words", "back");
  await app.seesNo("Renew the certificate");
  await app.press("ArrowDown");
  await app.press("Enter");
  await app.seesNo("Open tickets");
  await app.press("Enter");
  await app.sees("Found OPS-2");
  await app.sees("Work on: Move the backups");
});

test("the switch in Settings reveals the skill for writing plugins", async (t) => {
  const app = await launch(t);
  const isListed = async () => (await app.cli("list")).some(({ name }) => name === "capdeck-lua");
  assert.equal(await isListed(), false);
  await app.click("Settings");
  await app.click("Let agents write Lua plugins");
  await until("the skill to be listed", isListed);
});
