// The Agents screen of the real window, and a skill's Links tab.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";
import { install, skillText } from "./support/skills.mjs";

test("connecting shows the change first, Test starts the server, and disconnecting undoes it", async (t) => {
  const original = '// Mine.\n{ "mcpServers": {} }\n';
  const app = await launch(t, { prepare: (home) => home.write("home/.cursor/mcp.json", original) });
  const config = () => readFileSync(join(app.env.HOME, ".cursor/mcp.json"), "utf8");
  await app.click("Agents");
  await app.click("Cursor");
  await app.click("Connect…");
  await app.sees('"capdeck"', "[role=dialog]");
  assert.equal(config(), original);

  await app.click("Connect");
  await app.click("Test");
  await app.sees(/listed \d+ tools/);
  await app.sees(/\d+ tools from Capdeck/);

  await app.click("Disconnect…");
  await app.click("Disconnect");
  await app.find("Connect…");
  assert.equal(config(), original);
});

test("the matrix links a skill, says why Copilot refuses it, and fixes it", async (t) => {
  const prepare = (home) => {
    install(home, "notes", skillText("notes", "Body.", "description: Use when: asked"));
    home.write("home/.copilot/config.json", "{}");
  };
  const app = await launch(t, { prepare });
  await app.click("Agents");
  await app.click("Who sees what");
  await app.sees("outside Capdeck's sandbox");
  await app.click("notes in GitHub Copilot: Not seen");
  await app.click("notes in GitHub Copilot: Will not load");
  await app.sees("unquoted colon", "[role=dialog]");
  await app.click("Fix…");
  await app.click("Fix");
  await app.sees("GitHub Copilot\nLinked", "[role=dialog]");
  assert.match(
    readFileSync(join(app.env.HOME, ".copilot/skills/notes/SKILL.md"), "utf8"),
    /"Use when: asked"/,
  );
});

test("an added agent can be linked and unlinked from a skill's page", async (t) => {
  const app = await launch(t, { prepare: (home) => install(home, "notes") });
  const link = join(app.env.HOME, "bot/skills/notes/SKILL.md");
  await app.click("Agents");
  await app.click("Add an agent");
  await app.type("Name", "Bot");
  await app.type("Skill folder", "~/bot/skills\n");
  await app.find("Remove Bot");

  await app.click("Library");
  await app.click("notes");
  await app.click("Links");
  await app.click("Link to Bot");
  await app.sees("Bot\nLinked");
  assert.ok(existsSync(link));
  await app.click("Link to Bot");
  await until("the link to go", () => !existsSync(link));
});
