// Opens the dialogs for creating and editing, and hands files to other programs.

import { create } from "zustand";
import { chooseSavePath, rpc, type Summary } from "../../api";
import { count, notify, notifyFailure, withProgress } from "../../components";

type Open = { name: "new"; from?: Summary } | { name: "edit"; path: string; title: string; file?: string };

export const useEditing = create<{ open?: Open }>(() => ({}));

export const closeEditing = () => useEditing.setState({ open: undefined });
export const openNew = () => useEditing.setState({ open: { name: "new" } });
export const openDuplicate = (from: Summary) => useEditing.setState({ open: { name: "new", from } });

/** Without a file, the one that defines it. */
export function openEditor({ path, name }: Pick<Summary, "path" | "name">, file?: string) {
  useEditing.setState({ open: { name: "edit", path, title: name, file } });
}

const NOTES_IN_A_NOTICE = 3;

export async function exportCapabilities(capabilities: Summary[]) {
  const [first, second] = capabilities;
  if (!first) return;
  const stem = second ? "capabilities" : first.name.replaceAll(/[\\/:]/g, "-");
  const output = await chooseSavePath("Export as a zip", `${stem}.zip`);
  if (!output) return;
  const names = capabilities.map((capability) => capability.path);
  withProgress("Exporting", (options) => rpc("export", { names, output }, options)).then(({ left_out }) => {
    const notes = left_out.slice(0, NOTES_IN_A_NOTICE).map((what) => `Left out ${what}`);
    if (left_out.length > notes.length) notes.push(`Left out ${left_out.length - notes.length} more.`);
    const what = second ? count(names.length, "capability", "capabilities") : first.name;
    notify(`Exported ${what}`, { detail: notes.join("\n") || "It holds no secrets and no data." });
  }, notifyFailure);
}
