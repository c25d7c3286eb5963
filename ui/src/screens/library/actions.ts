// What a person does to capabilities, from a row, a menu or the palette.

import { rpc, type Summary, type Trashed } from "../../api";
import { confirm, count, notify, notifyFailure, withProgress } from "../../components";
import { offerProject } from "../access/offerProject";
import { openCapability } from "./view";

export function resync() {
  withProgress("Reading the library again", (options) => rpc("resync", {}, options)).then((found) => {
    const broken = found.filter((capability) => capability.problem !== null).length;
    const total = count(found.length, "capability", "capabilities");
    notify("Library resynced", { detail: broken ? `${total}, ${broken} broken` : total });
  }, notifyFailure);
}

export function setEnabled(capability: Summary, enabled: boolean) {
  rpc("set_enabled", { names: [capability.path], enabled })
    .then(() => (enabled ? offerProject(capability) : undefined))
    .catch(notifyFailure);
}

export async function remove(capability: Summary) {
  if (capability.origin === "official") return;
  const agreed = await confirm({
    title: `Remove ${capability.name}?`,
    description:
      "It moves to the trash, where you can restore it. Agents lose it at once, and what you allowed it ends.",
    action: "Remove",
    danger: true,
  });
  if (!agreed) return;
  rpc("remove", { names: [capability.path] }).then(
    (removed) => notify(`Removed ${capability.name}`, { undo: async () => show(await restore(removed)) }),
    notifyFailure,
  );
}

export const restore = (items: Trashed[]) => rpc("restore_trashed", { ids: items.map((item) => item.id) });

function show([first]: Summary[]) {
  if (first) openCapability(first.path);
}
