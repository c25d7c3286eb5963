// axe finds nothing serious on any screen of the real window, empty or in use, in either theme.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectJsonAgent } from "./support/agent.mjs";
import { launch } from "./support/app.mjs";
import { repository } from "./support/home.mjs";
import { install } from "./support/skills.mjs";

const axeSource = readFileSync(join(repository, "ui/node_modules/axe-core/axe.min.js"), "utf8");

// Runs in the page. Only colours differ between the themes, so the second pass checks just those.
async function audit() {
  const findings = [];
  for (const [theme, runOnly] of [["dark"], ["light", ["color-contrast", "link-in-text-block"]]]) {
    document.documentElement.dataset.theme = theme;
    for (const animation of document.getAnimations()) animation.cancel();
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      findings.push(...nodes.map((node) => `${theme}, ${id}: ${node.html} ${node.failureSummary}`));
    }
  }
  return findings;
}

// A tab can have the name of a screen, so it is not clicked by name.
async function openTab(app, name) {
  await app.sees(name, "[role=tab]");
  await app.script((wanted) => {
    const tab = [...document.querySelectorAll("[role=tab]")].find((each) =>
      each.innerText.startsWith(wanted),
    );
    tab.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
  }, name);
  await app.sees(name, "[role=tab][aria-selected=true]");
}

const chores = `---
name: chores
description: Does chores.
---
## Purpose
${"A line of a page that scrolls.\n\n".repeat(40)}
## Scripts
### sweep
\`\`\`js
({ room }) => "Swept " + room
\`\`\`
`;

async function fill(app) {
  await app.cli("examples", "dice-roller");
  install(app, "broken", "---\nname: [\n---\n");
  app.write(join(app.deck, "caps/chores/CAP.md"), chores);
  const agent = await connectJsonAgent(app, "author");
  const scripts = [{ name: "add", body: "({ a, b }) => a + b" }];
  await agent("save_cap", { name: "add", description: "Adds numbers.", scripts });
  await agent("capsule_store", { name: "sign-in", capsule_text: "## Status\nHalf done.", allow_thin: true });
  await app.cli("run", "sweep");
}

test("no screen, tab or main dialog has a serious accessibility fault", async (t) => {
  const app = await launch(t);
  await app.script(`function () { ${axeSource} }`);
  const findings = new Map();
  async function check(place, open = () => app.click(place)) {
    await open();
    await app.seesNo("Loading…");
    for (const finding of await app.script(audit)) findings.set(finding, place);
  }

  const screens = (await app.names("nav button")).filter((name) => name !== "Commands");
  assert.ok(screens.includes("Settings"));
  for (const screen of screens) await check(screen);

  await fill(app);
  for (const screen of screens.toReversed()) await check(screen);

  const seen = new Set(["Overview"]);
  for (const capability of ["dice-roller", "chores", "broken"]) {
    await check(capability, async () => {
      await app.click(capability);
      await app.sees(capability, "article h2");
      await openTab(app, "Overview");
    });
    for (const tab of await app.names("[role=tab]")) {
      if (!seen.has(tab)) await check(tab, () => openTab(app, tab));
      seen.add(tab);
    }
  }
  assert.ok(seen.has("Access") && seen.has("Scripts"));

  for (const dialog of ["Commands", "Import", "New capability", "Edit"]) {
    await check(dialog);
    await app.press("Escape");
    await app.seesNo(/./, "[role=dialog]");
  }
  assert.ok(findings.size === 0, [...findings].map(([finding, place]) => `${place}, ${finding}`).join("\n"));
});
