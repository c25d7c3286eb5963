// Creating, editing and organising through the real window.

import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";

const editorIsReady = (app) =>
  until("the editor", () => app.script(() => document.activeElement.shadowRoot?.activeElement !== undefined));

async function typeKeys(app, text) {
  for (const key of text) await app.press(key);
}

test("a new skill opens in the editor, which checks it live and never saves over a change on disk", async (t) => {
  const app = await launch(t);
  const file = join(app.deck, "cerebellum/notes/SKILL.md");
  await app.click("New capability");
  await app.type("Name", "notes\n");
  await editorIsReady(app);
  await app.sees("No problems");

  await typeKeys(app, "x");
  await app.sees("Line 1: the frontmatter is missing");
  assert.equal(await app.control("Save"), null);
  await app.press("Backspace");
  await app.press("Control", "End");
  await typeKeys(app, "mine");
  await app.sees("mine", ".editor .page");

  appendFileSync(file, "elsewhere\n");
  await app.sees("changed on disk while you were editing");
  await app.press("Control", "s");
  await app.press("Escape");
  await app.sees("Discard your changes?");
  await app.click("Cancel");
  assert.match(readFileSync(file, "utf8"), /elsewhere\n$/);
  await app.click("Save mine over it");
  await app.sees("Saved SKILL.md", ".toast");
  assert.match(readFileSync(file, "utf8"), /result\.\nmine$/);
});

async function threeSkills(app) {
  for (const name of ["a", "b", "c"]) await app.cli("new", "skill", name);
  await app.cli("disable", "b");
  app.write("home/.claude/settings.json", "{}");
}

test("marked rows are switched, tagged, linked and removed together, each under one Undo", async (t) => {
  const app = await launch(t, { prepare: threeSkills });
  const own = async (...filter) =>
    (await app.cli("list", ...filter)).filter((one) => one.origin !== "official");
  const enabled = async () => (await own()).flatMap((one) => (one.enabled ? one.name : [])).join("");
  await app.click("a");
  await app.press("Shift", "ArrowDown");
  await app.sees("2 selected");

  await app.click("Turn off");
  await until("a to be off", async () => (await enabled()) === "c");
  await app.click("Undo");
  await until("only a to be on again", async () => (await enabled()) === "ac");

  await app.click("Tag…");
  await app.type("New tag", "work\n");
  await app.find("work");
  await app.click("Done");
  assert.equal((await own("--tag", "work")).length, 2);

  const link = join(app.env.HOME, ".claude/skills/a");
  await app.click("Link…");
  await app.click("Link into Claude Code");
  await app.sees("Linked 2 skills", ".toast");
  assert.ok(existsSync(link));
  await app.click("Undo");
  await until("the link to go", () => !existsSync(link));

  await app.click("Remove…");
  await app.click("Remove");
  await app.sees("Removed 2 capabilities", ".toast");
  assert.equal((await own()).length, 1);
  await app.click("Undo");
  await until("both to return", async () => (await own("--tag", "work")).length === 2);
});

test("Open in editor hands the file to the desktop", async (t) => {
  const app = await launch(t, { prepare: threeSkills });
  const opened = join(app.root, "opened");
  app.write("bin/xdg-open", `#!/bin/sh\nprintf %s "$1" > '${opened}'\n`, 0o755);
  await app.click("More actions");
  await app.click("Open in editor");
  await until("the file", () => readFileSync(opened, "utf8") === join(app.deck, "cerebellum/a/SKILL.md"));
});
