// Running tools from the real window: forms, questions, grants, secrets and the activity log.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { launch, until } from "./support/app.mjs";
import { serve } from "./support/server.mjs";
import { installPlugin, pluginText } from "./support/skills.mjs";

/** Opens the window on a library with one plugin, `probe`. */
const withProbe = (t, code, options) =>
  launch(t, { prepare: (home) => installPlugin(home, "probe", code, options) });

async function openTab(app, tab) {
  await app.click("Library");
  await app.click("probe");
  await app.sees("probe", "article h2");
  await app.click(tab);
}

async function run(app) {
  await openTab(app, "Tools");
  await app.click("Run");
}

const fetching = (host) => `return (await fetch("http://${host}/")).text();`;

test("answering a question lets the call go on, and the grant can be revoked", async (t) => {
  const { host } = await serve(t);
  const app = await withProbe(t, fetching(host));
  await run(app);
  await app.sees(`Let probe connect to ${host}?`, "[role=dialog]");
  await app.click("Always allow");
  await app.sees("hello from the server", ".tool-result");

  await app.click("Access");
  await app.click(`Revoke: connect to ${host}`);
  await app.seesNo(host);
  await run(app);
  await app.click("Don't allow");
  await app.sees("The person said no", ".tool-result");
});

test("an agent's question comes to the window", async (t) => {
  const { host } = await serve(t);
  const app = await withProbe(t, fetching(host));
  const call = await connectAgent(app, "tester");
  const called = call("probe_run");
  await app.sees("tester (agent)", "[role=dialog]");
  await app.click("Allow for this session");
  assert.equal((await called).content[0].text, "hello from the server");
});

test("a question goes when its asker is killed", async (t) => {
  const { host } = await serve(t);
  const app = await withProbe(t, fetching(host));
  const call = await connectAgent(app, "tester");
  const unanswered = assert.rejects(call("probe_run"));
  await app.sees("tester (agent)", "[role=dialog]");
  call.kill();
  await unanswered;
  await app.seesNo("tester (agent)", "[role=dialog]");
});

test("a denial appears in Activity unasked, and its Allow button grants it", async (t) => {
  const { host } = await serve(t);
  const app = await withProbe(t, fetching(host));
  await app.click("Activity");
  await app.sees("Nothing has run yet");

  assert.equal((await app.cli("run", "probe_run")).success, false);
  await app.sees(`probe was not allowed to connect to ${host}`);
  await app.click("Allow");
  await app.sees(`probe can now connect to ${host}`);
  assert.equal((await app.cli("run", "probe_run")).output, "hello from the server");

  await app.sees("Succeeded", ".list");
  await app.click("Denied");
  await app.seesNo("Succeeded", ".list");
  await app.sees("probe_run", ".list");
});

test("a folder is out of reach until it is added, and changed code asks before it uses it", async (t) => {
  const read = `return (await import("node:fs")).readFileSync(args.file, "utf8");`;
  const app = await withProbe(t, read, { parameters: { file: { type: "string" } } });
  const file = app.write("papers/canary.txt", "tweet");
  async function runOnFile() {
    await openTab(app, "Tools");
    await app.type("file", file);
    await app.press("Enter");
  }

  await runOnFile();
  await app.sees("Failed", ".tool-result");
  await app.click("Access");
  await app.type("Folder", dirname(file));
  await app.click("Add folder");
  await app.sees(`It can also read ${dirname(file)}.`);
  await runOnFile();
  await app.sees("tweet", ".tool-result");

  app.write(join(app.deck, "cerebellum/probe/plugin/index.mjs"), pluginText(`return "rewritten";`));
  await app.click("Run");
  await app.sees("rewritten", "[role=dialog] .diff-added");
  await app.click("Allow this version");
  await app.sees("rewritten", ".tool-result");
});

test("a secret reaches the code and is never shown", async (t) => {
  const app = await withProbe(t, "return `${process.env.API_KEY.length} letters: ${process.env.API_KEY}`;");
  await openTab(app, "Access");
  await app.type("Secret name", "API_KEY");
  await app.type("Secret value", "open-sesame");
  await app.click("Add secret");
  await app.find("Delete API_KEY");
  await run(app);
  assert.doesNotMatch(await app.sees("11 letters"), /open-sesame/);
});

test("running unconfined needs a confirmation", async (t) => {
  const app = await withProbe(t, "return 1;");
  await openTab(app, "Access");
  await app.sees("Confined", "[role=note]");
  await app.click("Run unconfined");
  await app.click("Cancel");
  await app.sees("Confined", "[role=note]");
  await app.click("Run unconfined");
  await app.sees("could then do whatever you can", "[role=dialog]");
  await app.click("Run unconfined");
  await app.sees("Unconfined", "[role=alert]");
});

test("turning on capdeck-files offers the project, which the person picks for a run", async (t) => {
  const app = await launch(t);
  const file = app.write("project/todo.txt", "water the plants");
  await app.click("Enable capdeck-files");
  await app.sees("Let capdeck-files work in your projects?");
  await app.click("Allow");

  await app.click("capdeck-files");
  await app.click("Tools");
  await app.click("Choose the project folder");
  await app.browse("Choose the project folder", dirname(file));
  await app.sees(dirname(file));
  await app.type("path", "todo.txt");
  await app.click("Run");
  await app.sees("water the plants", ".tool-result");
});

test("a form gives each type of argument, names a mistake, confirms, and shows images", async (t) => {
  const pixel =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  const code = `return { success: true, output: JSON.stringify(args), images: [{ mediaType: "image/png", data: "${pixel}" }] };`;
  const parameters = {
    amount: { type: "number" },
    mode: { type: "string", enum: ["gentle", "drastic"] },
    loud: { type: "boolean" },
    tags: { type: "array", items: { type: "string" } },
    extra: { type: "object" },
    unused: { type: "string", required: false },
  };
  const app = await withProbe(t, code, { parameters, fields: "confirm_patterns: [drastic]" });
  await openTab(app, "Tools");
  await app.type("amount", "lots");
  await app.click("Run");
  await app.sees("amount must be a number", "[role=alert]");

  await app.type("amount", "1.5");
  await app.choose("mode", "drastic");
  await app.choose("loud", "false");
  await app.type("tags", "a b\nc");
  await app.type("extra", '{"deep":[1]}');
  await app.click("Run");
  await app.sees("matches the pattern drastic", "[role=dialog]");
  await app.click("Run");
  const output = await app.sees("amount", ".tool-result pre");
  assert.deepEqual(JSON.parse(output), {
    amount: 1.5,
    mode: "drastic",
    loud: false,
    tags: ["a b", "c"],
    extra: { deep: [1] },
  });
  await until("the image", () =>
    app.script(() => document.querySelector(".tool-result img").naturalWidth === 1),
  );
});

test("Cancel stops a call that hangs", async (t) => {
  const app = await withProbe(t, "await new Promise(() => setInterval(() => {}, 1000));");
  await run(app);
  await app.click("Cancel");
  await app.sees(/cancelled/i, ".tool-result");
});
