// A capability's versions: what each changed, and going back to one.

import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Detail, rpc, useAction, useCommand, type Version } from "../../api";
import {
  Badge,
  Button,
  Card,
  CardRow,
  Dialog,
  DiffView,
  EmptyState,
  Loaded,
  notify,
  Page,
  Time,
} from "../../components";

const causes: Partial<Record<string, string>> = {
  import: "Imported",
  found: "Found in its folder",
  edit: "Edited on disk",
  remove: "Removed",
  restore: "Restored",
};

export function HistoryTab({ capability }: { capability: Detail }) {
  const history = useCommand("history", { name: capability.path }, ["library"]);
  const [compared, setCompared] = useState<Version>();
  return (
    <Loaded query={history}>
      {([latest, ...earlier]) =>
        latest ? (
          <Page>
            <Card>
              <VersionRow version={latest}>
                <Badge tone="accent">Current</Badge>
              </VersionRow>
              {earlier.map((version) => (
                <VersionRow key={version.version} version={version}>
                  <Button
                    aria-label={`Review version ${version.version}`}
                    onClick={() => setCompared(version)}
                  >
                    Review…
                  </Button>
                </VersionRow>
              ))}
            </Card>
            {earlier.length === 0 && (
              <p className="faint">Whenever this is edited or replaced, the version before is kept here.</p>
            )}
            {compared && (
              <Comparison
                capability={capability}
                from={latest.version}
                to={compared.version}
                onClose={() => setCompared(undefined)}
              />
            )}
          </Page>
        ) : (
          <EmptyState icon={History} title="No versions yet">
            Whenever this is edited or replaced, the version before is kept here.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function VersionRow({ version, children }: { version: Version; children: ReactNode }) {
  const hint = (
    <>
      {causes[version.cause] ?? version.cause} · <Time at={version.at * 1000} />
    </>
  );
  return (
    <CardRow title={`Version ${version.version}`} hint={hint}>
      {children}
    </CardRow>
  );
}

type ComparisonProps = { capability: Detail; from: number; to: number; onClose: () => void };

function Comparison({ capability, from, to, onClose }: ComparisonProps) {
  const name = capability.path;
  const changes = useCommand("compare_versions", { name, from, to }, ["library"]);
  const restore = useAction("restore");
  const onSuccess = () => {
    onClose();
    notify(`Restored version ${to} of ${capability.name}`, { undo: () => rpc("restore", { name }) });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        busy={restore.isPending}
        onClick={() => restore.mutate({ name, version: to }, { onSuccess })}
      >
        Restore
      </Button>
    </>
  );
  return (
    <Dialog
      size="large"
      title={`Go back to version ${to}?`}
      description="This is what would change. The current version stays in the history."
      footer={footer}
      onClose={onClose}
    >
      <Loaded query={changes}>{(files) => <DiffView files={files} />}</Loaded>
    </Dialog>
  );
}
