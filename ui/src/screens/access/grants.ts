// Giving and taking back one grant, from wherever it is offered.

import { type AccessOverview, type Grant, rpc } from "../../api";
import { confirm, notifyFailure } from "../../components";

export type Holder = { name: string; path: string };

export const keyOf = (grant: Grant) => Object.entries(grant).toSorted().join();

export const isProject = (grant: Grant) => "path" in grant && grant.path === "project";

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Completes "It can …"; empty where nothing was given. */
export function usesOf({ grants, secrets }: AccessOverview): string {
  return [...grants.map(({ text }) => text), ...secrets.map(({ key }) => `read the secret ${key}`)].join(
    "; ",
  );
}

export async function setGrant({ name, path }: Holder, grant: Grant, held: boolean) {
  if (held && grant.type === "unconfined" && !(await agreesToUnconfined(name))) return;
  await rpc(held ? "allow" : "revoke", { name: path, grants: [grant] }).catch(notifyFailure);
}

function agreesToUnconfined(name: string) {
  return confirm({
    title: `Run ${name} unconfined?`,
    description:
      "Its code could then do whatever you can: read and change all your files, use your keys and passwords, and reach any host. Any agent that calls it gets that power too.",
    action: "Run unconfined",
    danger: true,
  });
}
