// The Library screen of the real window.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";
import { serve } from "./support/server.mjs";
import { install, skillText } from "./support/skills.mjs";

const listed = async (app, name) => (await app.cli("list")).find((capability) => capability.name === name);

test("hand edits appear unasked, and a broken file shows its cause and line", async (t) => {
  const app = await launch(t);
  await app.sees("Official", ".list");

  install(app, "notes", skillText("notes", "First draft."));
  await app.click("notes");
  await app.sees("First draft.");
  install(app, "notes", skillText("notes", "Second draft."));
  await app.sees("Second draft.");

  install(app, "notes", "---\nname: notes\ntriggers: [unclosed\n---\nThird draft.\n");
  const alert = await app.sees("last good version", "[role=alert]");
  assert.match(alert, /SKILL\.md, line \d+: .*YAML/);
  await app.sees("Second draft.");
  await app.click("Broken 1");
  await app.seesNo("Official", ".list");
  await app.click("Fix…");
  await app.sees("notes / SKILL.md", "[role=dialog]");
});

test("Resync reads the library again", async (t) => {
  const app = await launch(t, { prepare: (home) => install(home, "notes") });
  await app.click("Resync");
  await app.sees(`Library resynced\n${(await app.cli("list")).length} capabilities`, ".toast");
});

test("the trash icon asks and removes, Undo restores, and the trash restores and empties", async (t) => {
  const app = await launch(t, { prepare: (home) => install(home, "notes") });
  const file = join(app.deck, "cerebellum/notes/SKILL.md");
  const remove = async () => {
    await app.click("Remove notes");
    await app.click("Remove");
    await app.seesNo("notes", ".list");
    assert.ok(!existsSync(file));
  };

  await app.click("Remove notes");
  await app.click("Cancel");
  assert.ok(existsSync(file));
  await app.find("Enable capdeck-files");
  assert.equal(await app.control("Remove capdeck-files"), null, "official ones have no trash icon");

  await remove();
  await app.click("Undo");
  await app.sees("notes", ".list");
  assert.equal(readFileSync(file, "utf8"), skillText("notes"));

  await remove();
  await app.click("Trash");
  await app.click("Restore notes");
  await app.sees("The trash is empty");
  await app.click("Back to the library");

  await remove();
  await app.click("Trash");
  await app.click("Empty trash");
  await app.click("Delete");
  await app.sees("The trash is empty");
  assert.equal(await listed(app, "notes"), undefined);
});

test("markup in a name, a description or a body never runs", async (t) => {
  const { host, requests } = await serve(t);
  const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`;
  const body = `${markup}\n\n[press](javascript:window.ran=1) ![chart](http://${host}/chart.png)`;
  const fields = `description: ${JSON.stringify(markup)}\ntriggers: [${JSON.stringify(markup)}]`;
  const app = await launch(t, { prepare: (home) => install(home, "odd", skillText(markup, body, fields)) });

  await app.sees(markup, ".list");
  await app.sees(markup, ".markdown");
  await app.click("press");
  await app.click("Files");
  await app.sees(markup, ".files-viewer");
  await app.click("Overview");
  await app.click(`Remove ${markup}`);
  await app.sees(`Remove ${markup}?`, "[role=dialog]");

  assert.equal(
    await app.script(() => document.querySelectorAll("main img, main script, [role=dialog] img").length),
    0,
  );
  assert.equal(await app.script(() => window.ran), null);
  assert.deepEqual(requests, []);
});

test("characters that hide or reorder text are spelled out", async (t) => {
  const body = "Be kind.\u{e0041}\n\n```sh\nls # \u202e mr\n```";
  const app = await launch(t, { prepare: (home) => install(home, "sly", skillText("sly", body)) });
  await app.sees("Be kind.‹U+E0041›", ".markdown");
  await app.sees("ls # ‹U+202E› mr", ".markdown pre");
});

test("web links open in the browser, and links to files open the file", async (t) => {
  const { host } = await serve(t);
  const app = await launch(t, {
    prepare(home) {
      home.write("bin/xdg-open", `#!/bin/sh\necho "$1" > "$HOME/opened"\n`, 0o755);
      home.write(join(home.deck, "cerebellum/guide/more/fine print.md"), "The small letters.");
      install(
        home,
        "guide",
        skillText("guide", `[site](http://${host}/a?b=c) and [details](./more/fine%20print.md)`),
      );
    },
  });
  await app.click("guide");
  await app.click("site");
  const opened = await until("the browser", () => readFileSync(join(app.env.HOME, "opened"), "utf8"));
  assert.equal(opened, `http://${host}/a?b=c\n`);
  await app.click("details");
  await app.sees("The small letters.", ".files-viewer");
});

test("a long list draws few rows, and works by keyboard alone", async (t) => {
  const name = (number) => `task-${String(number).padStart(3, "0")}`;
  const app = await launch(t, {
    prepare(home) {
      for (let number = 0; number < 400; number++) install(home, name(number));
      install(home, "birds", skillText("birds", "Look for the kingfisher."));
    },
  });
  await app.sees(name(0), ".list");
  assert.ok((await app.script(() => document.querySelectorAll("[role=row]").length)) < 40);

  await app.click("Filter");
  await app.click("Unknown");
  await app.seesNo("With tools");
  await app.press("Control", "f");
  await app.press("ArrowDown");
  await app.press("End");
  await app.sees(name(399), "[role=row][aria-selected=true]");
  await app.press("ArrowUp");
  await app.sees(name(398), "article h2");
  await app.press(" ");
  await until("it to be off", async () => (await listed(app, name(398))).enabled === false);

  await app.type("Search", "task");
  await app.sees("100+", ".pane-title");
  await app.press("ArrowDown");
  await app.press("End");
  await app.sees("400", ".pane-title");
  await app.press("End");
  await app.type("Search", "test skill");
  await app.sees(/\S/, "[aria-rowindex='1'][aria-selected=true]");

  await app.type("Search", "kingfisher");
  await app.sees("birds", "article h2");
  await app.seesNo("task-", ".list");
  await app.type("Search", "zzzz");
  await app.sees("No match");

  await app.press("Control", "k");
  await app.type("Command", "birds");
  await app.sees("birds", "[role=option][aria-selected=true]");
  await app.press("Enter");
  await app.sees("Look for the kingfisher.");
});

test("history shows what an edit changed, and goes back", async (t) => {
  const app = await launch(t, {
    prepare: (home) => install(home, "notes", skillText("notes", "Old words.")),
  });
  await app.click("notes");
  await app.sees("Old words.");
  const file = install(app, "notes", skillText("notes", "New words."));
  await app.sees("New words.");
  await app.click("History");
  await app.click("Review version 1");
  await app.sees("New words.", ".diff-removed");
  await app.sees("Old words.", ".diff-added");
  await app.click("Restore");
  await until("the old file", () => readFileSync(file, "utf8").includes("Old words."));
});

test("a narrow window shows one pane at a time", async (t) => {
  const app = await launch(t, { prepare: (home) => install(home, "notes") });
  await app.resize(560, 700);
  await app.seesNo("Do it well.");
  await app.click("notes");
  await app.sees("Do it well.");
  assert.equal(await app.control("Search"), null);
  await app.click("Back");
  await app.find("Search");

  await app.press("Enter");
  await app.sees("Do it well.");
  await app.press("Enter");
  await app.find("Search");
});
