// Jobs in the real window, which runs them itself.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connectJsonAgent } from "./support/agent.mjs";
import { launch } from "./support/app.mjs";
import { serve } from "./support/server.mjs";

const withCap = (body) => (home) =>
  home.write(
    join(home.deck, "caps/chores/CAP.md"),
    `---\nname: chores\ndescription: Does chores.\n---\n## Scripts\n### work\nkind: handler\n\`\`\`bash\n${body}\n\`\`\`\n`,
  );

test("a job added in the window fires, runs again on demand, pauses and goes", async (t) => {
  const app = await launch(t, { prepare: withCap("echo >> ~/runs; echo run $(wc -l < ~/runs)") });
  await app.click("Jobs");
  await app.click("Add a job");
  await app.choose("Repeat", "At set times");
  await app.type("Minute, hour, day, month, weekday", "0 0 30 2 *");
  await app.sees("never comes");
  await app.choose("Repeat", "At an interval");
  await app.sees("Every hour: at once");
  await app.click("Add job");
  await app.click("Show output");
  await app.sees("run 1");
  await app.sees("Nothing will run these once you close this window");
  await app.click("Run now: work");
  await app.sees("run 2");
  await app.click("Pause work");
  await app.sees("Paused");
  assert.equal((await app.cli("job", "list"))[0].next_run, null);
  await app.click("More for work");
  await app.click("Remove…");
  await app.click("Remove");
  await app.sees("No jobs yet");
});

test("an agent's job is accepted, fails, and is mended from its proposal", async (t) => {
  const answer = JSON.stringify({ choices: [{ message: { content: "echo mended" } }] });
  const model = await serve(t, answer);
  const app = await launch(t, { prepare: withCap("ehco mended") });
  app.write(join(app.deck, "config.toml"), `[model]\nurl = "http://${model.host}/v1"\nname = "mock"\n`);
  const agent = await connectJsonAgent(app, "author");
  await agent("schedule", { action: "create", cap_name: "chores", interval_seconds: 3600 });

  await app.click("Proposals");
  await app.sees(/Every hour[^]*ehco mended/, "article");
  await app.click("Accept");
  await app.click("Jobs");
  await app.click("Review the fix");
  await app.sees("ehco: command not found", "[aria-label='The original error']");
  await app.sees("echo mended", ".diff-added");
  await app.click("Accept");
  await app.sees("All reviewed");
  await app.click("Jobs");
  await app.click("Run now: work");
  await app.sees("Succeeded");
});
