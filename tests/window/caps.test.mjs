// A cap's page and the model's settings, in the real window.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { launch, until } from "./support/app.mjs";

const guestBook = `---
name: guest_book
description: Keeps who came by.
---
## Purpose
Sign it on the way **in**.
## Scripts
### sign
\`\`\`js
async ({ visitor }) => {
  await mcp__capdeck__broadcast({ content: visitor + " came by" });
  return store({ action: "upsert", table: "visits", data: { visitor } });
}
\`\`\`
### crowd
kind: handler
\`\`\`js
async () => {
  await store({ action: "upsert", table: "config", data: { key: "door_key", value: "open-sesame" } });
  for (let n = 1; n <= 120; n++) await store({ action: "upsert", table: "visits", data: { visitor: "=guest " + n } });
}
\`\`\`
## Database
\`\`\`sql
CREATE TABLE cap_guest_book__visits (visitor TEXT);
CREATE TABLE cap_guest_book__config (key TEXT UNIQUE, value TEXT);
\`\`\`
## Actions
### Setup
Give it the key of the door.
`;

const install = (home) => home.write(join(home.deck, "caps/guest_book/CAP.md"), guestBook);

test("a dropped cap runs from its form, and its row shows", async (t) => {
  const app = await launch(t);
  await app.drop(app.write("Downloads/CAP.md", guestBook));
  await app.sees("Sign it on the way in.");

  await app.click("Scripts");
  await app.sees("async", ".script-code span");
  await app.type("visitor", "<b>Zoë</b>");
  await app.click("Run");
  await app.sees('"status":"ok"', "[aria-label=Result]");
  await app.sees("guest_book says\n<b>Zoë</b> came by", ".toast");

  await app.click("Tables");
  await app.sees("<b>Zoë</b>", ".grid td");
  await app.cli("run", "sign", '{"visitor": "from the terminal"}');
  await app.sees("from the terminal", ".grid td");
});

test("the table browser pages, sorts, filters, queries and exports", async (t) => {
  const app = await launch(t, { prepare: install });
  const firstRow = ".grid tbody tr:first-child";
  await app.click("guest_book");
  await app.click("Scripts");
  await app.click("sign");
  await app.click("crowd");
  await app.click("Run");
  await app.sees("Succeeded");
  await app.click("Tables");
  await app.sees("[secret]", ".grid");

  await app.choose("Table", "visits · 120 rows");
  await app.sees("=guest 120", firstRow);
  await app.click("Next page");
  await app.sees("101–120 of 120");
  await app.click("Sort by id");
  await app.sees(/=guest 1\b/, firstRow);
  await app.type("Filter rows", "GUEST 11");
  await app.sees("1–11 of 11");

  const file = join(app.root, "visits.csv");
  await app.click("Export CSV");
  // The chooser replaces the suggested name and keeps its ending.
  await app.browse("Export as CSV", file.replace(/\.csv$/, ""));
  await app.sees("Exported 11 rows", ".toast");
  const lines = readFileSync(file, "utf8").trimEnd().split("\r\n");
  assert.equal(lines.length, 12);
  assert.match(lines[1], /^'=guest 11,/);

  await app.click("SQL");
  await app.type("Query", "DELETE FROM cap_guest_book__visits");
  await app.click("Run query");
  await app.sees("read-only", "[role=alert]");
  await app.type("Query", "SELECT count(*), value FROM cap_guest_book__visits, cap_guest_book__config");
  await app.click("Run query");
  await app.sees(/120\s+\[secret\]/, firstRow);
});

test("the auto-active switch holds, and leaves the file alone", async (t) => {
  const app = await launch(t, { prepare: install });
  await app.click("guest_book");
  await app.click("Auto-active");
  await app.sees("in every agent's tool list");
  assert.equal(readFileSync(join(app.deck, "caps/guest_book/CAP.md"), "utf8"), guestBook);
  await app.click("Auto-active");
  await app.sees("Agents find it by searching");
});

test("the person does the setup, and it is no longer shown", async (t) => {
  const app = await launch(t, { prepare: install });
  await app.click("guest_book");
  await app.sees("Give it the key of the door.");
  await app.click("Set a value…");
  await app.type("Key", "door_key");
  await app.type("Value", "open-sesame");
  await app.click("Save");
  await app.click("Mark as done");
  await app.seesNo("Give it the key of the door.");
  const { rows } = await app.cli("query", "SELECT key, value FROM cap_guest_book__config ORDER BY id");
  assert.deepEqual(rows[0], ["door_key", "open-sesame"]);
});

test("Settings saves and tests the model, and its key goes to that server alone", async (t) => {
  const start = async () => {
    const keys = [];
    const server = createServer((request, response) => {
      keys.push(request.headers.authorization);
      response.end(JSON.stringify({ choices: [{ message: { content: "Hello there" } }], data: [] }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}/v1`, keys };
  };
  const [first, second] = [await start(), await start()];
  const app = await launch(t, { env: { CAPDECK_KEYCHAIN: "off" } });
  await app.click("Settings");
  await app.type("Server address", first.url);
  await app.type("Key", "sk-first");
  await app.type("Model name", "small");
  await app.click("Save and test");
  await app.sees("Hello there");
  assert.equal(first.keys.at(-1), "Bearer sk-first");
  assert.doesNotMatch(readFileSync(join(app.deck, "config.toml"), "utf8"), /sk-first/);

  await app.type("Server address", second.url);
  await app.click("Save and test");
  await until("the second server to be asked", () => second.keys.length > 0);
  assert.deepEqual(second.keys, [undefined]);
});
