// The Capsules screen, used while an agent works on the same capsules over MCP.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { launch, until } from "./support/app.mjs";

const TEXT = `## Objective
Ship sign-in.

## Status
Half done.

## Decisions
Use JWT.

## Next actions
- Write tests

## Key locations
src/auth.ts

## Open questions
(none)
`;

/** Gives a function that calls an agent's capsule tools in turn. */
async function capsuleTools(app) {
  const call = await connectAgent(app, "builder");
  return async (verb, args) => {
    const result = await call(`capsule_${verb}`, args);
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  };
}

async function start(t, ...capsules) {
  const app = await launch(t);
  const agent = await capsuleTools(app);
  await app.click("Capsules");
  await app.sees("No capsules yet");
  for (const capsule of capsules) await agent("store", { capsule_text: TEXT, ...capsule });
  return { app, agent };
}

const typed = async (app, name = "Capsule text") => app.script((field) => field.value, await app.find(name));

async function putCaretAfter(app, words) {
  const place = (field, text) => {
    const end = field.value.indexOf(text) + text.length;
    field.focus();
    field.setSelectionRange(end, end);
  };
  await app.script(place, await app.find("Capsule text"), words);
}

async function keepTyping(app, text) {
  for (const key of text) await app.press(key);
}

test("an edit and an agent's appends both survive", async (t) => {
  const { app, agent } = await start(t, { name: "auth" });
  const textOf = async () => (await agent("fetch", { name: "auth" })).capsule_text;
  await app.click("Edit");
  await putCaretAfter(app, "Use JWT.");
  await keepTyping(app, " mine");

  await agent("append", { name: "auth", section: "Decisions", content: "Rotate keys." });
  await agent("store", { name: "newer", capsule_text: TEXT });
  await app.sees("Appended to Decisions by builder");
  await app.find("newer");
  await keepTyping(app, " too");
  assert.equal(await typed(app), TEXT.replace("JWT.", "JWT. mine too"));

  await app.click("Library");
  await agent("append", { name: "auth", section: "Open questions", content: "Expiry?" });
  await agent("update", { name: "auth", tags: ["theirs"] });
  await app.click("Capsules");
  await app.click("Save");
  await app.sees("Expiry?", ".markdown");
  const both = TEXT.replace("JWT.", "JWT. mine too\n\nRotate keys.").replace("(none)", "Expiry?");
  assert.equal(await textOf(), both);
  await app.find("#theirs");

  // Rewriting the same line stops for a look; deleting the capsule leaves the text alone.
  await app.click("Edit");
  await putCaretAfter(app, "Half done.");
  await keepTyping(app, " mine");
  await agent("update", { name: "auth", capsule_text: both.replace("Half done.", "Finished.") });
  await app.click("Save");
  await app.sees("You both changed the same lines");
  const reviewed = both.replace("Half done.", "Half done. mine\nFinished.");
  await agent("delete", { name: "auth" });
  await app.sees("Moved to the trash by builder");
  await agent("purge", {});
  assert.equal(await typed(app), reviewed);
  await app.click("Save as a new capsule");
  await app.sees("Finished.", ".markdown");
  assert.equal(await textOf(), reviewed);
});

test("a capsule is written, appended to, rolled back, trashed and restored", async (t) => {
  const { app, agent } = await start(t);
  await app.click("New capsule");
  await app.sees("All six sections");
  await app.type("Name", "plan");
  await app.type("Capsule text", "Goal: <i>ship</i>");
  await app.sees(/17 \/ 12,?000/);
  await app.click("Add Decisions");
  await app.click("Save");
  await app.sees("Current status, Next actions, Key locations, Open questions", "[role=dialog]");
  await app.click("Save anyway");
  await app.sees("<i>ship</i>", ".markdown");

  await app.choose("Section", "Decisions");
  await app.type("Text to append", "Go slowly.");
  await app.click("Append");
  await app.sees("Go slowly.", ".markdown");
  await app.click("History");
  await app.sees("Go slowly.", ".diff-added");
  await app.click("Revision 1");
  await app.click("Restore this revision");
  await app.sees("Go slowly.", ".diff-removed");

  await app.click("More for this capsule");
  await app.click("Move to the trash");
  await app.sees("No capsules yet");
  await app.click("Trash");
  await app.click("Restore");
  await app.sees("The trash is empty");
  const { capsule_text, revision } = await agent("fetch", { name: "plan" });
  assert.deepEqual([capsule_text, revision], ["Goal: <i>ship</i>\n\n## Decisions\n", 5]);
});

test("search, filters, the run view and compose", async (t) => {
  const { app, agent } = await start(
    t,
    { name: "design", run_id: "job", phase: "plan", role: "architect", tags: ["api"] },
    { name: "check", run_id: "job", phase: "review", role: "tester" },
    { name: "note", workspace: "side", capsule_text: "我们使用认证 <b>", allow_thin: true },
  );
  await app.type("Search", "认证");
  assert.equal(await app.sees("认证", ".list mark"), "认证");
  await app.sees("<b>", ".list");
  await app.type("Search", "auth.t");
  await app.seesNo("note", ".list");
  await app.choose("Tag", "api (1)");
  await app.seesNo("check", ".list");
  await app.choose("Workspace", "side (1)");
  await app.click("Clear search and filters");

  await app.click("Runs");
  await app.sees(/plan\s+review/, "thead");
  await app.sees("design", "tbody tr:nth-child(1) td:nth-of-type(1)");
  await app.sees("check", "tbody tr:nth-child(2) td:nth-of-type(2)");
  await app.click("Compose this run");
  await app.click("Decisions");
  await until("the preview", async () => !(await typed(app, "Bundle")).includes("Objective"));
  await app.type("Store as", "briefing");
  await app.click("Store");
  await app.sees("briefing", ".detail-header");
  const { capsule_text } = await agent("fetch", { name: "briefing" });
  assert.match(capsule_text, /^## design\n\n## Decisions\nUse JWT.\s+---\s+## check\n/);
});

test("a Moss database is offered on first run, until it is adopted", async (t) => {
  const sql = `PRAGMA user_version = 1;
    CREATE TABLE capsules (id, workspace_raw, name_raw, title, capsule_text, tags_json, source, run_id, phase,
      role, created_at, updated_at, deleted_at);
    INSERT INTO capsules (id, workspace_raw, name_raw, capsule_text, created_at, updated_at)
      VALUES ('A', 'default', 'from moss', 'Kept.', 1, 2)`;
  const create = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  const prepare = (home) =>
    execFileSync("python3", ["-c", create, home.write("home/.moss/moss.db", ""), sql]);
  const app = await launch(t, { prepare });
  await app.sees("Moss has 1 capsule");
  await app.click("Adopt");
  await app.seesNo("Moss has");
  await app.click("Capsules");
  await app.sees("Kept.", ".markdown");
});
