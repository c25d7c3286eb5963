// What is done to many capabilities at once. Each action has one Undo.

import { rpc, type Summary } from "../../api";
import { confirm, count, notify, notifyFailure, withProgress } from "../../components";
import { restore } from "../library/actions";
import { setMarks } from "./marks";

export const nameOf = (capabilities: Pick<Summary, "name">[]) =>
  capabilities.length === 1
    ? (capabilities[0]?.name ?? "")
    : count(capabilities.length, "capability", "capabilities");

export const pathsOf = (capabilities: Summary[]) => capabilities.map((capability) => capability.path);

export function switchAll(capabilities: Summary[], enabled: boolean) {
  const names = pathsOf(capabilities);
  const verb = enabled ? "on" : "off";
  withProgress(`Turning ${verb}`, (options) => rpc("set_enabled", { names, enabled }, options)).then(
    () =>
      notify(`Turned ${verb} ${nameOf(capabilities)}`, {
        undo: () => rpc("set_enabled", { names, enabled: !enabled }),
      }),
    notifyFailure,
  );
}

export async function removeAll(capabilities: Summary[]) {
  const agreed = await confirm({
    title: `Remove ${nameOf(capabilities)}?`,
    description:
      "They move to the trash, where you can restore them. Agents lose them at once, and what you allowed them ends.",
    action: "Remove",
    danger: true,
  });
  if (!agreed) return;
  withProgress("Removing", (options) => rpc("remove", { names: pathsOf(capabilities) }, options)).then(
    (removed) => {
      setMarks([]);
      notify(`Removed ${nameOf(removed)}`, { undo: () => restore(removed) });
    },
    notifyFailure,
  );
}
