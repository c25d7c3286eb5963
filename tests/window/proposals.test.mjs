// Reviewing in the real window what real MCP clients propose.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectJsonAgent } from "./support/agent.mjs";
import { launch, until } from "./support/app.mjs";

async function withAgents(t) {
  const app = await launch(t);
  return [app, await connectJsonAgent(app, "author"), await connectJsonAgent(app, "other")];
}

const save = (agent, name, body, more = {}) =>
  agent("save_cap", { name, description: "Adds numbers.", scripts: [{ name, body }], ...more });

const statuses = async (app) =>
  Object.fromEntries((await app.cli("proposal", "list")).map(({ name, status }) => [name, status]));

test("a saved cap runs as a draft, is accepted from its diff, and then serves another client", async (t) => {
  const [app, author, other] = await withAgents(t);
  await save(author, "add", "({ a, b }) => a + b", { reason: "I keep adding by hand." });
  assert.equal(await author("add", { a: 2, b: 3 }), 5);
  await assert.rejects(other("add", { a: 2, b: 3 }), /add/);

  await app.sees("1", ".sidebar-count");
  await app.click("Proposals");
  await app.sees("({ a, b }) => a + b", ".diff-added");
  await app.sees(/Tested[^]*author \(agent\)[^]*I keep adding by hand/, ".detail-header");
  await app.sees(/Added\s+Argument\s+add\(b\)/, "[aria-label='What changes']");
  await app.click("Try it");
  await app.type("a", "20");
  await app.type("b", "22");
  await app.click("Run");
  await app.sees("42", "[aria-label=Result]");
  await app.sees(/this window[^]*author/, "[aria-label='Runs so far']");

  await app.click("Accept");
  await app.sees("All reviewed");
  await app.seesNo("1", ".sidebar-count");
  assert.equal(await other("add", { a: 4, b: 5 }), 9);
});

test("rejecting leaves the disk untouched, and the agent reads the note", async (t) => {
  const [app, author, other] = await withAgents(t);
  await app.click("Proposals");
  await app.sees("Nothing has been proposed");
  const { proposal_id: id } = await save(author, "add", "({ a, b }) => a + b");
  assert.equal(await author("add", { a: 2, b: 3 }), 5);
  await app.sees("a + b", ".diff-added");
  await app.type("Note", "Use a calculator.");
  await app.click("Reject");
  await app.sees("All reviewed");

  assert.deepEqual(readdirSync(join(app.deck, "caps")), []);
  const { status, note } = await author("proposal_status", { id });
  assert.deepEqual([status, note], ["rejected", "Use a calculator."]);
  for (const agent of [author, other]) await assert.rejects(agent("add", { a: 2, b: 3 }), /add/);
});

test("a proposal that changes on screen must be acknowledged, and hides no character", async (t) => {
  const [app, author] = await withAgents(t);
  await save(author, "add", "() => 'plain'");
  await app.click("Proposals");
  await app.sees("plain", ".diff-added");
  await save(author, "add", "() => 'a\u200bb\u202ec\u{e0041}'");
  await app.sees("It changed while you were looking");
  await app.sees("a‹U+200B›b‹U+202E›c‹U+E0041›", ".diff-added");
  await app.sees("It adds characters that cannot be seen");
  await app.press("Control", "Enter");
  assert.equal(await app.control("Accept"), null);

  await app.click("I have read this version");
  assert.deepEqual(await statuses(app), { add: "pending" });
  await app.press("Control", "Enter");
  await app.sees("All reviewed");
  assert.deepEqual(await statuses(app), { add: "accepted" });
});

test("the keyboard alone moves through proposals and decides them", async (t) => {
  const [app, author] = await withAgents(t);
  for (const name of ["first", "second", "third"]) await save(author, name, "() => 1");
  await app.press("Control", "2");
  await app.sees("first", "article h2");
  await app.press("j");
  await app.sees("second", "article h2");
  await app.press("Control", "Backspace");
  await app.sees("third", "article h2");
  await app.find("Accept");
  await app.press("Control", "Enter");
  await app.sees("first", "article h2");
  assert.deepEqual(await statuses(app), { first: "pending", second: "rejected", third: "accepted" });

  await app.find("Accept");
  await app.resize(560, 720);
  await app.find("first");
  await app.press("Control", "Enter");
  await app.click("first");
  await app.click("Reject");
  await app.sees("All reviewed");
  assert.equal((await statuses(app)).first, "rejected", "a key decides nothing that is out of view");
});

test("a stale proposal is compared again, its conflict settled, and the result accepted", async (t) => {
  const [app, author] = await withAgents(t);
  const file = join(app.deck, "caps/add/CAP.md");
  const text = (body) =>
    `---\nname: add\ndescription: Adds numbers.\n---\n## Scripts\n### add\n\`\`\`js\n${body}\n\`\`\`\n`;
  app.write(file, text("() => 1"));
  await save(author, "add", "() => 2");
  await app.click("Proposals");
  await app.find("Accept");
  app.write(file, text("() => 333"));
  await app.sees("Out of date");
  assert.equal(await app.control("Accept"), null);
  await app.click("Compare again");
  await app.click("Settle");
  await until("the editor", () => app.script(() => document.activeElement.matches(".code-editor")));
  await app.script((settled) => {
    const editor = document.activeElement.shadowRoot.querySelector(".cm-content");
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", settled);
    editor.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true }));
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, text("() => 335"));
  await app.click("Save");
  await app.click("Accept");
  await app.sees("All reviewed");
  assert.equal(readFileSync(file, "utf8"), text("() => 335"));
});

test("with review switched off in Settings, an agent's cap applies at once", async (t) => {
  const [app, author] = await withAgents(t);
  await app.click("Settings");
  await app.click("Review what agents change");
  await app.sees("They apply at once");
  assert.equal((await save(author, "add", "() => 1")).status, "accepted");
  assert.ok(existsSync(join(app.deck, "caps/add/CAP.md")));
});
