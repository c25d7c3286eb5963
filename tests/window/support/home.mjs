// A throwaway user: their own HOME, no session bus or keychain, and the real command line.

import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));

const metadata = ["metadata", "--no-deps", "--format-version=1"];
export const binaries =
  process.env.CAPDECK_BINARIES ??
  join(JSON.parse(execFileSync("cargo", metadata, { cwd: repository })).target_directory, "debug");

export class Home {
  /** Scratch space that holds everything else. */
  root = realpathSync(mkdtempSync(join(tmpdir(), "capdeck-")));
  /** `CAPDECK_HOME`. */
  deck = join(this.root, "home/.capdeck");
  env = {
    HOME: join(this.root, "home"),
    PATH: `${join(this.root, "bin")}:${process.env.PATH}`,
    LANG: "C.UTF-8",
    CAPDECK_HOME: this.deck,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(this.root, "no-bus")}`,
  };

  /** Ends whatever still works in this home. */
  beforeRemoval = [];

  constructor(env = {}) {
    Object.assign(this.env, env);
    mkdirSync(this.env.HOME, { recursive: true });
  }

  /** Writes a file under `root`, or at an absolute path, and gives its full path. */
  write(path, text, mode) {
    const file = resolve(this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  /** Runs `capdeck … --json` and gives what it printed, whatever its exit status. */
  cli(...args) {
    const options = { env: this.env, cwd: this.env.HOME, maxBuffer: 1 << 28 };
    return new Promise((done, fail) => {
      const child = execFile(
        join(binaries, "capdeck"),
        [...args, "--json"],
        options,
        (error, stdout, stderr) =>
          stdout ? done(JSON.parse(stdout)) : fail(error ?? new Error(`nothing printed: ${stderr}`)),
      );
      child.stdin.end();
    });
  }

  async remove() {
    for (const end of this.beforeRemoval) await end();
    // Runnable copies are read-only, and a process that is just ending may still write.
    await until("the home to be removed", () => {
      execFileSync("chmod", ["-R", "u+w", this.root]);
      rmSync(this.root, { recursive: true });
      return true;
    });
  }
}

const PATIENCE_MS = 45_000;

/** Repeats `attempt` until it gives something truthy without throwing. */
export async function until(what, attempt) {
  const deadline = Date.now() + Number(process.env.CAPDECK_TEST_PATIENCE_MS ?? PATIENCE_MS);
  for (;;) {
    let cause;
    try {
      const value = await attempt();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}. ${cause?.message ?? ""}`);
    await new Promise((resume) => setTimeout(resume, 50));
  }
}
