// The official TypeScript client against `capdeck mcp`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { binaries, Home, repository, until } from "../window/support/home.mjs";

test("the official client lists and calls dice-roller, and hears when it is turned off", async (t) => {
  const home = new Home();
  const client = new Client({ name: "sdk-test", version: "1.0.0" });
  t.after(async () => {
    await client.close();
    await home.remove();
  });
  await home.cli("import", join(repository, "bundled/examples/dice-roller"));
  let changes = 0;
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => changes++);
  const server = { command: join(binaries, "capdeck"), args: ["mcp"], env: home.env, cwd: home.env.HOME };
  await client.connect(new StdioClientTransport(server));

  const dice = async () => (await client.listTools()).tools.find((tool) => tool.name === "dice_roll");
  assert.equal((await dice()).inputSchema.properties.sides.type, "integer");

  const rolled = await client.callTool({ name: "dice_roll", arguments: { count: 3, sides: 20 } });
  assert.ok(!rolled.isError, rolled.content[0].text);
  assert.match(rolled.content[0].text, /3d20/);

  const refused = await client.callTool({ name: "dice_roll", arguments: { sides: "many" } });
  assert.equal(refused.isError, true);
  assert.match(refused.content[0].text, /sides/);

  const before = changes;
  await home.cli("disable", "dice-roller");
  await until("a notice that the tools changed", () => changes > before);
  assert.equal(await dice(), undefined);
});
