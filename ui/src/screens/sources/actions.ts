// Checking for updates, watching a folder, and opening the dialog that adopts other tools' folders.

import { create } from "zustand";
import { chooseFolder, rpc, type Summary, type Update } from "../../api";
import { count, notify, notifyFailure, withProgress } from "../../components";
import { go } from "../../frame/navigation";

type Open = { name: "updates"; updates: Update[] } | { name: "adoption" };

export const useSources = create<{ open?: Open }>(() => ({}));

export const closeSources = () => useSources.setState({ open: undefined });
export const openAdoption = () => useSources.setState({ open: { name: "adoption" } });

export function openProposal(id: number) {
  closeSources();
  go("proposals", String(id));
}

/** Without a capability, all that came from git. */
export function checkUpdates(capability?: Summary) {
  const names = capability ? [capability.path] : [];
  withProgress("Checking for updates", (options) => rpc("check_updates", { names }, options)).then(
    (updates) => {
      const [first] = updates;
      if (capability && first?.proposal) {
        openProposal(first.proposal);
      } else if (first && updates.every((update) => update.state === "current")) {
        const detail = capability
          ? undefined
          : `Checked ${count(updates.length, "capability", "capabilities")} from git.`;
        notify(`${capability?.name ?? "Everything"} is up to date`, { detail });
      } else {
        useSources.setState({ open: { name: "updates", updates } });
      }
    },
    notifyFailure,
  );
}

export async function watchFolder() {
  const path = await chooseFolder("Choose a folder to watch");
  if (!path) return;
  withProgress("Reading the folder", (options) => rpc("add_folder", { path }, options)).then(
    (added) =>
      notify(`Watching ${count(added.count, "capability", "capabilities")}`, {
        detail: [added.path, ...added.notes].join("\n"),
      }),
    notifyFailure,
  );
}
