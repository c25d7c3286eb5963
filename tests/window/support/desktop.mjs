// A private X display with a WebDriver on it, and a mouse that really drags.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { until } from "./home.mjs";

// Each program has its own process group, so an interrupted run must end them itself.
const running = new Set();
process.on("exit", () => running.forEach(endGroup));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function endGroup(child) {
  running.delete(child);
  try {
    process.kill(-child.pid);
  } catch {
    // It has ended already.
  }
}

export class Desktop {
  #children = [];

  async start(env) {
    const options = ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"];
    const display = await this.#startAndRead("Xvfb", options, env);
    this.env = { ...env, DISPLAY: `:${display}`, NO_AT_BRIDGE: "1" };

    const port = await freePort();
    this.#spawn("WebKitWebDriver", [`--port=${port}`], { ...this.env, TAURI_WEBVIEW_AUTOMATION: "true" });
    this.driver = `http://127.0.0.1:${port}`;
    await until("WebKitWebDriver", async () => (await fetch(`${this.driver}/status`)).ok);
  }

  async webDriver(method, path, body) {
    const response = await fetch(this.driver + path, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }

  async xdotool(...args) {
    const { stdout } = await promisify(execFile)("xdotool", args.map(String), { env: this.env });
    return stdout.trim();
  }

  /** Drags files from another program to the window, and lets go once `isOver` says that it has noticed. */
  async drag(paths, isOver) {
    const source = fileURLToPath(new URL("drag_source.py", import.meta.url));
    await this.#startAndRead("/usr/bin/python3", [source, ...paths], this.env);
    await this.xdotool("mousemove", 1550, 50, "mousedown", 1, "mousemove", 1520, 80);
    let step = 0;
    await until("the window to notice the drag", async () => {
      await this.xdotool("mousemove", 300 + (step++ % 20), 300);
      return isOver();
    });
    await this.xdotool("mousemove", 330, 310, "mouseup", 1);
  }

  async stop() {
    for (const { child, closed } of this.#children.toReversed()) {
      endGroup(child);
      await closed;
    }
  }

  #spawn(program, args, env) {
    const errors = process.env.CAPDECK_TEST_VERBOSE ? "inherit" : "ignore";
    const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", errors] });
    const closed = once(child, "exit");
    this.#children.push({ child, closed });
    running.add(child);
    child.stdout.resume();
    return { child, closed };
  }

  /** Gives the first thing that the program prints. */
  async #startAndRead(program, args, env) {
    const { child, closed } = this.#spawn(program, args, env);
    const [printed] = await Promise.race([once(child.stdout, "data"), closed.then(() => [])]);
    if (!printed) throw new Error(`${program} did not start. CAPDECK_TEST_VERBOSE=1 shows why.`);
    return String(printed).trim();
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
