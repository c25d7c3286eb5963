// Importing through the real window: by drop, by browsing and from the first-run screen.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";
import { repository } from "./support/home.mjs";
import { install, skillText } from "./support/skills.mjs";

const EXAMPLES = ["coin-flip", "color-mixer", "dice-roller"];

const installed = (app) => {
  const library = join(app.deck, "cerebellum");
  return existsSync(library) ? readdirSync(library).toSorted() : [];
};

test("a dropped zip of three skills lists them as Unknown, and dice-roller rolls from its form", async (t) => {
  const app = await launch(t);
  const zip = join(app.root, "trois compétences.zip");
  execFileSync("zip", ["-qr", zip, ...EXAMPLES], { cwd: join(repository, "bundled/examples") });

  await app.drop(zip);
  for (const name of EXAMPLES) await app.sees(new RegExp(`${name}\\s+Unknown`), ".list");
  await app.sees("Imported 3 capabilities", ".toast");

  await app.click("dice-roller");
  await app.sees("dice-roller", "article h2");
  await app.click("Tools");
  await app.type("count", "3");
  await app.type("sides", "20");
  await app.click("Run");
  const result = await app.sees("Rolled 3d20", ".tool-result");
  const [first, second, third, total] = result
    .match(/(\d+), (\d+), (\d+) \(total (\d+)\)/)
    .slice(1)
    .map(Number);
  assert.equal(first + second + third, total);
});

test("a bad drop shows its file, cause and fix, and leaves nothing", async (t) => {
  const app = await launch(t);
  await app.drop(app.write("nameless.md", "---\ndescription: It has no name.\n---\nBody.\n"));
  const refusal = await app.sees("nameless.md", "[role=dialog] pre");
  assert.match(refusal, /\bname\b.*\nFix: /);
  assert.deepEqual(installed(app), []);
});

test("the first run imports the examples in one click, and Undo takes them out", async (t) => {
  const app = await launch(t);
  await app.click("Import the examples");
  await app.sees("dice-roller", ".list");
  assert.deepEqual(installed(app), EXAMPLES);
  await app.click("Undo");
  await app.find("Import the examples");
  assert.deepEqual(installed(app), []);
});

test("the system's chooser imports a file", async (t) => {
  const app = await launch(t);
  await app.click("Import");
  await app.click("Choose files…");
  await app.browse("Choose files to import", app.write("notes.md", skillText("notes")));
  await app.sees("notes", "article h2");
});

test("more than ten are picked from first", async (t) => {
  const app = await launch(t);
  for (const letter of "abcdefghijkl") app.write(`bundle/${letter}/SKILL.md`, skillText(`skill-${letter}`));
  app.write("bundle/torn/SKILL.md", "No frontmatter here.");

  await app.drop(join(app.root, "bundle"));
  await app.sees("Found 12 new, 1 refused");
  await app.sees("frontmatter", "[role=dialog] pre");
  assert.deepEqual(installed(app), []);

  await app.click("Select all");
  await app.click("Import skill-b");
  await app.click("Import skill-d");
  await app.click("Import");
  await app.sees("Imported 2 capabilities", ".toast");
  assert.deepEqual(installed(app), ["skill-b", "skill-d"]);
});

test("a taken name shows a diff before it replaces, and Undo goes back", async (t) => {
  const old = skillText("notes", "Old words.");
  const app = await launch(t, { prepare: (home) => install(home, "notes", old) });
  const current = () => readFileSync(join(app.deck, "cerebellum/notes/SKILL.md"), "utf8");

  await app.drop(dirname(app.write("notes/SKILL.md", skillText("notes", "New words."))));
  await app.sees("Old words.", ".diff-removed");
  await app.sees("New words.", ".diff-added");
  assert.equal(current(), old);

  await app.click("Replace");
  await app.sees("New words.", ".markdown");
  await app.click("Undo");
  await until("the old version", () => current() === old);
});
