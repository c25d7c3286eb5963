// The page's one way to the core: a command by name, typed from the core's own list.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { CommandError, Commands, Progress } from "./generated";

export type Command = keyof Commands;
export type Args<C extends Command> = Commands[C]["args"];
export type Output<C extends Command> = Commands[C]["output"];

export type CallOptions = {
  signal?: AbortSignal;
  onProgress?: (step: Progress) => void;
  /** The folder that counts as the caller's project. */
  project?: string;
};

/** Branch on `code`; show `message`. */
export class CoreError extends Error {
  readonly code: string;
  readonly details: unknown;

  constructor({ code, message, details }: CommandError) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

let calls = 0;

export async function rpc<C extends Command>(
  name: C,
  args: Args<C>,
  options: CallOptions = {},
): Promise<Output<C>> {
  const { signal, onProgress, project } = options;
  const call = ++calls;
  const cancel = () => invoke("cancel", { call });
  signal?.addEventListener("abort", cancel);
  try {
    return await invoke("rpc", { call, name, args, project, progress: new Channel(onProgress) });
  } catch (error) {
    throw new CoreError(
      typeof error === "string" ? { code: "INTERNAL", message: error } : (error as CommandError),
    );
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
