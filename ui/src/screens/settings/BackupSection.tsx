// Writes the whole home to one archive.

import { Archive } from "lucide-react";
import { chooseSavePath, rpc } from "../../api";
import { Button, bytes, Card, CardRow, notify, notifyFailure, Section, withProgress } from "../../components";

async function backUp(): Promise<void> {
  const path = await chooseSavePath(
    "Back up Capdeck",
    `capdeck-${new Date().toISOString().slice(0, 10)}.zip`,
  );
  if (!path) return;
  // The system's dialog has already asked about a file of that name.
  const done = await withProgress("Backing up", (options) => rpc("backup", { path, replace: true }, options));
  notify(`Backed up ${bytes(done.bytes)}`, { detail: done.note });
}

export function BackupSection() {
  return (
    <Section title="Backup">
      <Card>
        <CardRow
          icon={Archive}
          title="Everything in one archive"
          hint={
            <>
              Capabilities, their data, history, capsules, proposals and jobs. Restore it with{" "}
              <code>capdeck backup --restore</code>.
            </>
          }
        >
          <Button onClick={() => void backUp().catch(notifyFailure)}>Back up…</Button>
        </CardRow>
      </Card>
    </Section>
  );
}
