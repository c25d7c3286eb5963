// What can be done to capsules from more than one place, with its notice and its undo.

import { type CapsuleSummary, chooseSavePath, CoreError, rpc } from "../../api";
import { confirm, count, notify, notifyFailure, withProgress } from "../../components";
import { titleOf, useCapsuleView } from "./view";

export function remove(capsule: CapsuleSummary) {
  const { id } = capsule;
  const undo = () => rpc("capsule_restore", { id });
  rpc("capsule_delete", { id }).then(
    () => notify(`Moved ${titleOf(capsule)} to the trash`, { undo }),
    notifyFailure,
  );
}

export async function restore(capsule: CapsuleSummary) {
  const { id, name } = capsule;
  const restored = () => notify(`Restored ${titleOf(capsule)}`);
  try {
    await rpc("capsule_restore", { id }).then(restored);
  } catch (error) {
    const isTaken = error instanceof CoreError && error.code === "NAME_ALREADY_EXISTS";
    if (!isTaken) return notifyFailure(error as Error);
    const new_name = `${name}-${id.slice(-4).toLowerCase()}`;
    const description = `Another capsule is now named ${name}. This one can come back as ${new_name}.`;
    if (await confirm({ title: "The name is taken", description, action: "Restore and rename" })) {
      await rpc("capsule_restore", { id, new_name }).then(restored, notifyFailure);
    }
  }
}

/** Erases one deleted capsule, or all of them. */
export async function purge(capsule?: CapsuleSummary) {
  const agreed = await confirm({
    title: capsule ? `Erase ${titleOf(capsule)}?` : "Empty the trash?",
    description: capsule
      ? "It and all its revisions are erased. This cannot be undone."
      : "Every deleted capsule, in every workspace, is erased with all its revisions. This cannot be undone.",
    action: "Erase",
    danger: true,
  });
  if (agreed) rpc("capsule_purge", { id: capsule?.id }).then((done) => notify(done.message), notifyFailure);
}

export function copyText(text: string) {
  navigator.clipboard.writeText(text).then(() => notify("Copied, ready to paste into a chat"), notifyFailure);
}

export async function exportCapsules() {
  const workspace = useCapsuleView.getState().workspace || undefined;
  const path = await chooseSavePath("Export capsules", "capsules.jsonl");
  if (!path) return;
  const args = { path, workspace, include_deleted: true };
  withProgress("Exporting", (options) => rpc("capsule_export", args, options)).then(
    (done) => notify(`Exported ${count(done.count, "capsule")}`, { detail: done.path }),
    notifyFailure,
  );
}

export function adoptMoss() {
  return withProgress("Adopting Moss's capsules", (options) => rpc("capsule_adopt_moss", {}, options)).then(
    (done) => notify(done.message),
    notifyFailure,
  );
}
