// Importing an export file, and what stood in its way.

import { create } from "zustand";
import { type BadLine, type CapsuleImportMode, chooseFiles, rpc } from "../../api";
import { Button, Card, CardRow, count, Dialog, notify, notifyFailure, withProgress } from "../../components";
import { sentence } from "./view";

const SHOWN = 200;

const useRefused = create<{ refused?: { path: string; errors: BadLine[] } }>(() => ({}));

const close = () => useRefused.setState({ refused: undefined });

function importFile(path: string, mode: CapsuleImportMode) {
  close();
  withProgress("Importing capsules", (options) => rpc("capsule_import", { path, mode }, options)).then(
    ({ errors, imported, kept_deleted }) => {
      if (errors.length > 0) return useRefused.setState({ refused: { path, errors } });
      const detail =
        kept_deleted > 0 ? `${kept_deleted.toLocaleString()} of them into the trash.` : undefined;
      notify(`Imported ${count(imported, "capsule")}`, { detail });
    },
    notifyFailure,
  );
}

export async function importCapsules() {
  const [path] = await chooseFiles("Import capsules", [{ name: "Capsule exports", extensions: ["jsonl"] }]);
  if (path) importFile(path, "error");
}

export function ImportProblems() {
  const { refused } = useRefused();
  if (!refused) return null;
  const { path, errors } = refused;
  const onlyTaken = errors.every(({ code }) => code === "ID_COLLISION" || code === "NAME_COLLISION");
  const footer = onlyTaken && (
    <>
      <Button onClick={() => importFile(path, "rename")}>Keep both</Button>
      <Button variant="primary" onClick={() => importFile(path, "replace")}>
        Replace
      </Button>
    </>
  );
  const description = onlyTaken
    ? `You already have ${count(errors.length, "capsule")} from this file. Replacing keeps yours in their history.`
    : `Fix ${count(errors.length, "line")} of ${path}, then import it again.`;
  return (
    <Dialog title="Nothing was imported" description={description} footer={footer} onClose={close}>
      <Card>
        {errors.slice(0, SHOWN).map(({ line, name, id, message }) => (
          <CardRow key={line} title={onlyTaken ? (name ?? id) : sentence(message)} hint={`Line ${line}`} />
        ))}
        {errors.length > SHOWN && (
          <CardRow
            title={`And ${count(errors.length - SHOWN, "more line")}`}
            hint="capdeck capsule import lists them all."
          />
        )}
      </Card>
    </Dialog>
  );
}
