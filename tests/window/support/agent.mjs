// An agent at work on a test's home, through `capdeck mcp`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binaries } from "./home.mjs";

/** Gives `call(tool, args)`, for one call at a time. The server ends before the home is removed. */
export async function connectAgent(home, name) {
  const options = { env: home.env, cwd: home.env.HOME, stdio: ["pipe", "pipe", "ignore"] };
  const server = spawn(join(binaries, "capdeck"), ["mcp"], options);
  const exited = once(server, "exit");
  home.beforeRemoval.push(() => (server.stdin.end(), exited));

  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.error) throw new Error(message.error.message);
      if (!message.method) return message.result;
    }
  }

  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name, version: "1" },
  });
  send({ method: "notifications/initialized" });
  const call = (tool, args = {}) => request("tools/call", { name: tool, arguments: args });
  return Object.assign(call, { kill: () => server.kill("SIGKILL") });
}

/** The same, but a call gives its result's JSON, and a failure rejects with its text. */
export async function connectJsonAgent(home, name) {
  const call = await connectAgent(home, name);
  return async (tool, args) => {
    const { content, isError } = await call(tool, args);
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  };
}
