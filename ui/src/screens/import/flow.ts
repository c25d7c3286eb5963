// An import from start to end: look first, ask where there is a choice, import, then report with Undo.

import { create } from "zustand";
import { type Imported, type ImportReport, type Refused, rpc } from "../../api";
import { count, notify, notifyFailure, withProgress } from "../../components";
import { openCapability } from "../library/view";

const MOST_AT_ONCE = 10;
const NAMES_IN_A_NOTICE = 3;

export type NewNames = Record<string, string | undefined>;

type Step =
  | { name: "choosing" }
  | { name: "picking"; sources: string[]; found: ImportReport }
  | { name: "reporting"; refused: Refused[]; imported: number };

export const useImport = create<{ step?: Step }>(() => ({}));

export const openImport = () => useImport.setState({ step: { name: "choosing" } });
export const closeImport = () => useImport.setState({ step: undefined });

export function importSources(sources: string[]) {
  if (sources.length === 0) return;
  closeImport();
  withProgress("Importing", async (options) => {
    const found = await rpc("import", { sources, dry_run: true, replace: true }, options);
    // What was dropped is at hand to read. What was fetched is seen here for the first time.
    const needsALook = (one: Imported) => one.replaces || one.from_git;
    if (found.imported.length > MOST_AT_ONCE || found.imported.some(needsALook)) {
      useImport.setState({ step: { name: "picking", sources, found } });
    } else {
      report(found.imported.length > 0 ? await rpc("import", { sources }, options) : found);
    }
  }).catch(notifyFailure);
}

/** `rename` holds, by source, the new names of those that are kept beside their namesakes. */
export function importPicked(sources: string[], picked: Imported[], rename: NewNames = {}) {
  closeImport();
  const args = {
    sources,
    only: picked.map((one) => one.source),
    replace: picked.some((one) => one.replaces && rename[one.source] === undefined),
    rename: rename as Record<string, string>,
  };
  withProgress("Importing", (options) => rpc("import", args, options)).then(report, notifyFailure);
}

/** Without names, the three that a first run offers. */
export function importExamples(names?: string[]) {
  closeImport();
  withProgress("Importing", (options) => rpc("import_examples", { names }, options)).then(
    report,
    notifyFailure,
  );
}

function report({ imported, refused }: ImportReport) {
  if (refused.length > 0)
    useImport.setState({ step: { name: "reporting", refused, imported: imported.length } });
  const [first] = imported;
  if (!first) return;
  openCapability(first.path);
  const names = imported.slice(0, NAMES_IN_A_NOTICE).map((one) => one.name);
  if (imported.length > names.length) names.push(`${imported.length - names.length} more`);
  const warned = imported.filter((one) => one.warnings.length > 0).length;
  const detail = [imported.length > 1 && names.join(", "), warned > 0 && `${warned} with warnings`];
  const what = imported.length > 1 ? count(imported.length, "capability", "capabilities") : first.name;
  notify(`Imported ${what}`, { detail: detail.filter(Boolean).join("\n"), undo: () => undo(imported) });
}

async function undo(imported: Imported[]) {
  const added = imported.filter((one) => !one.replaces).map((one) => one.path);
  if (added.length > 0) await rpc("remove", { names: added });
  for (const { path } of imported.filter((one) => one.replaces)) await rpc("restore", { name: path });
}
