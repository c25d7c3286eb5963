// Makes the whole window a drop target, and shows whichever step an import is at.

import { getCurrentWebview } from "@tauri-apps/api/webview";
import { Download } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, count, Dialog, EmptyState } from "../../components";
import { Chooser } from "./Chooser";
import { closeImport, importSources, useImport } from "./flow";
import { Picker } from "./Picker";
import { Refusals } from "./Refusals";
import "./import.css";

export function Importer() {
  const { step } = useImport();
  const isDragging = useFileDrop();
  return (
    <>
      {step?.name === "choosing" && <Chooser />}
      {step?.name === "picking" && <Picker sources={step.sources} found={step.found} />}
      {step?.name === "reporting" && (
        <Dialog
          title={
            step.imported
              ? `${count(step.refused.length, "capability was", "capabilities were")} refused`
              : "Nothing was imported"
          }
          description={`${step.imported ? `${count(step.imported, "other")} came in. ` : ""}What is refused leaves nothing behind. Fix it and try again.`}
          footer={
            <Button variant="primary" data-autofocus onClick={closeImport}>
              Done
            </Button>
          }
          onClose={closeImport}
        >
          <Refusals refused={step.refused} />
        </Dialog>
      )}
      {isDragging && (
        <div className="drop-overlay">
          <EmptyState icon={Download} tone="accent" title="Drop to import">
            Everything is checked before anything is written.
          </EmptyState>
        </div>
      )}
    </>
  );
}

function useFileDrop(): boolean {
  const [isDragging, setIsDragging] = useState(false);
  useEffect(() => {
    const listening = getCurrentWebview().onDragDropEvent(({ payload }) => {
      if (payload.type !== "over") setIsDragging(payload.type === "enter" && payload.paths.length > 0);
      if (payload.type === "drop") importSources(payload.paths);
    });
    return () => void listening.then((stop) => stop());
  }, []);
  return isDragging;
}
