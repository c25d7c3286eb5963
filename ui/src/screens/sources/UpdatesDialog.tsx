// What a check for updates found. Each update is a proposal, so its diff is one click away.

import {
  CircleArrowUp,
  CloudOff,
  FileX,
  GitBranch,
  GitMerge,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import { rpc, type Update, type UpdateState } from "../../api";
import {
  Button,
  Card,
  CardRow,
  CodeBlock,
  count,
  Dialog,
  EmptyState,
  notify,
  notifyFailure,
  withProgress,
} from "../../components";
import { openImport } from "../import/flow";
import { closeSources, openProposal } from "./actions";
import "./sources.css";

const states: Partial<Record<UpdateState, { icon: LucideIcon; text: (update: Update) => string }>> = {
  available: { icon: CircleArrowUp, text: ({ detail }) => detail ?? "A newer version." },
  conflict: { icon: GitMerge, text: ({ detail }) => `Conflicts with your edits in ${detail}.` },
  gone: { icon: FileX, text: () => "No longer in its repository. Yours is kept." },
  broken: { icon: TriangleAlert, text: () => "Broken in its repository. Yours is kept." },
};

export function UpdatesDialog({ updates }: { updates: Update[] }) {
  if (updates.length === 0) return <NothingTracked />;
  const being = (state: string) => updates.filter((update) => update.state === state);
  const [clean, conflicts, failed, current] = [
    being("available"),
    being("conflict"),
    being("failed"),
    being("current"),
  ];
  const repositories = new Map(failed.map((update) => [`${update.source} ${update.detail}`, update]));
  const waiting = clean.length + conflicts.length;
  const tally = [
    waiting > 0 && "Nothing changes until you accept.",
    current.length > 0 && `${count(current.length, "other is", "others are")} up to date.`,
    failed.length > 0 && `${count(failed.length, "capability", "capabilities")} could not be checked.`,
  ];
  const footer = (
    <>
      <Button data-autofocus onClick={closeSources}>
        {waiting > 0 ? "Later" : "Done"}
      </Button>
      {clean.length > 0 && (
        <Button variant="primary" onClick={() => acceptAll(clean)}>
          {conflicts.length > 0 ? `Accept ${clean.length} without conflicts` : "Accept all"}
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={waiting > 0 ? count(waiting, "update") : "No updates"}
      description={tally.filter(Boolean).join(" ")}
      footer={footer}
      onClose={closeSources}
    >
      <Card>
        {Object.entries(states).flatMap(([state, { icon, text }]) =>
          being(state).map((update) => (
            <CardRow
              key={update.path}
              icon={icon}
              title={update.name}
              hint={
                <>
                  {text(update)} <span className="faint">{update.source}</span>
                  {update.grants.length > 0 && (
                    <div className="warn">The new version can {update.grants.join("; ")}.</div>
                  )}
                  {state === "broken" && update.detail && (
                    <div className="update-cause">
                      <CodeBlock code={update.detail} />
                    </div>
                  )}
                </>
              }
            >
              {update.proposal !== null && <Review name={update.name} id={update.proposal} />}
            </CardRow>
          )),
        )}
        {[...repositories].map(([key, { source, detail }]) => (
          <CardRow key={key} icon={CloudOff} title={source} hint={<CodeBlock code={detail ?? ""} />} />
        ))}
      </Card>
    </Dialog>
  );
}

function Review({ name, id }: { name: string; id: number }) {
  return (
    <Button aria-label={`Review ${name}`} onClick={() => openProposal(id)}>
      Review
    </Button>
  );
}

function acceptAll(updates: Update[]) {
  closeSources();
  const done: Update[] = [];
  const undo = async () => {
    for (const { path } of done) await rpc("restore", { name: path });
  };
  withProgress("Updating", async ({ signal, onProgress }) => {
    for (const update of updates) {
      if (signal.aborted || update.proposal === null) break;
      onProgress({ message: update.name, done: done.length, total: updates.length });
      await rpc("accept_proposal", { id: update.proposal }).then(() => done.push(update), notifyFailure);
    }
    if (done.length > 0) notify(`Updated ${count(done.length, "capability", "capabilities")}`, { undo });
  }).catch(notifyFailure);
}

function NothingTracked() {
  const action = (
    <Button
      variant="primary"
      data-autofocus
      onClick={() => {
        closeSources();
        openImport();
      }}
    >
      Import from git…
    </Button>
  );
  return (
    <Dialog size="small" title="Updates" onClose={closeSources}>
      <EmptyState icon={GitBranch} title="Nothing came from git yet" action={action}>
        What you import from a repository can be updated here, and your own edits are kept.
      </EmptyState>
    </Dialog>
  );
}
