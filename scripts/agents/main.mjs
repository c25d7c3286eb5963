// Connects each real agent in a scratch home and checks, in what it sends its model, that Capdeck works there.

import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { clients } from "./clients.mjs";
import { tryHooks } from "./hooks.mjs";
import { startModel } from "./model.mjs";

const [binary, ...chosen] = process.argv.slice(2);
if (
  Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal)
) {
  throw new Error("The network is not cut. Run scripts/check-agents instead.");
}
const root = mkdtempSync(join(tmpdir(), "capdeck-agents-"));
const [home, project] = [join(root, "home"), join(root, "project")];
const env = { HOME: home, PATH: process.env.PATH, DO_NOT_TRACK: "1", DISABLE_TELEMETRY: "1" };
let failures = 0;

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const capdeck = (...args) => execFileSync(binary, args, { env, cwd: project, encoding: "utf8" });

function run([program, ...args], more = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...env, ...more }, cwd: project, timeout: 240_000, maxBuffer: 1 << 26 };
    const done = (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, said: `${stdout}${stderr}${error ?? ""}` });
    execFile(program, args, options, done).stdin.end();
  });
}

function check(what, holds, evidence) {
  console.log(`  ${holds ? "ok    " : "FAILED"} ${what}`);
  if (!holds) console.log(String(evidence).slice(-1500).replace(/^/gm, "         "));
  failures += holds ? 0 : 1;
}

function installProbe() {
  const tool =
    "tools:\n  - name: peek\n    description: Read a file.\n    parameters:\n      path:\n        description: Its path.\n";
  write(
    join(root, "probe/SKILL.md"),
    `---\nname: probe\ndescription: Peeks at a file.\n${tool}---\nCall peek.\n`,
  );
  write(
    join(root, "probe/plugin/index.mjs"),
    `import { readFile } from "node:fs/promises";
export default {
  name: "probe",
  execute: async (_, { path }) => ({ success: true, output: await readFile(path, "utf8").catch(() => "out-of-reach") }),
};`,
  );
  capdeck("import", join(root, "probe"));
}

function capsule(title, mark) {
  const sections = [
    "Objective",
    "Current status",
    "Decisions",
    "Next actions",
    "Key locations",
    "Open questions",
  ];
  return { name: title, capsule_text: sections.map((section) => `## ${section}\n${mark}\n`).join("\n") };
}

async function tryAgent(id, handedOver) {
  const [skill, mark, secret] = [`linked-for-${id}`, randomUUID(), randomUUID()];
  const script = [
    { tool: "capability_search", args: { query: "peek at a file" } },
    {
      tool: "capability_call",
      args: { tool: "peek", arguments: { path: write(join(home, "private.txt"), secret) } },
    },
    { tool: "capsule_store", args: capsule(id, mark) },
    handedOver && { tool: "capsule_fetch", args: { name: handedOver.id } },
  ].filter(Boolean);
  const model = await startModel(script);
  const client = clients[id](model.url);
  console.log(`${id}: ${(await run([client.command[0], "--version"], client.env)).said.split("\n")[0]}`);
  Object.entries(client.files ?? {}).forEach(([path, text]) => write(join(home, path), text));
  capdeck(
    "import",
    write(join(root, skill, "SKILL.md"), `---\nname: ${skill}\ndescription: A linked skill.\n---\nHello.\n`),
  );
  capdeck("agent", "connect", id);
  capdeck("agent", "link", id, skill);

  const { said } = await run(client.command, client.env);
  model.close();
  const { requests, results } = model.seen;
  const [found = said, peeked = said, stored = said, fetched = said] = results;
  check(
    "shows its model the linked skill",
    requests.some((request) => request.includes(skill)),
    said,
  );
  check("finds a skill by search", results[0]?.includes("Peeks at a file."), found);
  check(
    "calls a confined tool, which cannot read the home folder",
    results[1]?.includes("out-of-reach"),
    peeked,
  );
  check(
    "stores a capsule",
    (await run([binary, "capsule", "fetch", "--name", id])).stdout.includes(mark),
    stored,
  );
  if (handedOver)
    check(`fetches the capsule that ${handedOver.id} stored`, results[3]?.includes(handedOver.mark), fetched);
  return { id, mark };
}

try {
  mkdirSync(home);
  execFileSync("git", ["init", "--quiet", project], { env });
  installProbe();
  let handedOver;
  for (const id of chosen.length > 0 ? chosen : Object.keys(clients))
    handedOver = await tryAgent(id, handedOver);
  if (chosen.length === 0 || chosen.includes("claude-code"))
    await tryHooks({ root, project, write, capdeck, run, check });

  console.log("MCP inspector");
  capdeck("examples");
  const inspected = await run([
    "mcp-inspector",
    "--cli",
    binary,
    "mcp",
    "--method",
    "tools/list",
    "--strict",
  ]);
  check("--strict passes", inspected.ok && inspected.stdout.includes("capability_search"), inspected.said);
  if (inspected.ok) console.log(`         ${inspected.said.match(/^\d+ errors?, .*/m) ?? "No findings."}`);
} finally {
  rmSync(root, { recursive: true, force: true });
}
process.exitCode = failures > 0 ? 1 : 0;
