// What the page may ask of the desktop: file choosers, the file manager, and the person's attention.

import { invoke } from "@tauri-apps/api/core";
import { type DialogFilter, open, save } from "@tauri-apps/plugin-dialog";
import { revealItemInDir } from "@tauri-apps/plugin-opener";
import { notifyFailure } from "../components/toast";

export const chooseFolder = (title: string) => open({ title, directory: true });

export const chooseFiles = async (title: string, filters?: DialogFilter[]) =>
  (await open({ title, filters, multiple: true })) ?? [];

export const chooseSavePath = (title: string, defaultPath: string) => save({ title, defaultPath });

export const showInFolder = (path: string) =>
  revealItemInDir(path).catch((cause) => notifyFailure(new Error(`Cannot show ${path}: ${cause}`)));

export const callAttention = (message: string) => invoke("call_attention", { message });

/** Opens a capability's defining file in the program that the system has for it. */
export const openInEditor = (name: string) =>
  invoke("open_in_editor", { name }).catch((cause: Error) => notifyFailure(new Error(cause.message)));
