// Names for a capability that is kept beside its namesake.

import type { Kind } from "../../api";

type Named = { kind: Kind; name: string };

export const isTaken = (installed: Named[], { kind, name }: Named) =>
  installed.some((one) => one.kind === kind && one.name.toLowerCase() === name.trim().toLowerCase());

export function freeName({ kind, name }: Named, installed: Named[] = []): string {
  for (let number = 2; ; number++) {
    const numbered = `${name}${kind === "cap" ? "_" : "-"}${number}`;
    if (!isTaken(installed, { kind, name: numbered })) return numbered;
  }
}
