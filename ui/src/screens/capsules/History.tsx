// A capsule's revisions: what each changed, any two compared, and rolling back.

import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { type CapsuleRevision, type CapsuleSummary, rpc, useAction, useCommand } from "../../api";
import { Button, DiffView, Loaded, notify, Page, Section, Select, Time } from "../../components";
import { authorOf, sentence } from "./view";

const PAGE = 100;

export function History({ capsule }: { capsule: CapsuleSummary }) {
  const { id, revision: current } = capsule;
  const [offset, setOffset] = useState(0);
  const history = useCommand("capsule_history", { id, limit: PAGE, offset }, ["capsules"], {
    keepPrevious: true,
  });
  const [{ to = current, from = to - 1 }, setPair] = useState<{ from?: number; to?: number }>({});
  const diff = useCommand("capsule_diff", { id, from, to }, [], { keepPrevious: true });
  const restore = useAction("capsule_restore");

  function rollBack() {
    const undo = (expected_revision: number) => () =>
      rpc("capsule_restore", { id, revision: current, expected_revision });
    restore.mutate(
      { id, revision: to, expected_revision: current },
      {
        onSuccess: ({ revision }) => {
          setPair({});
          notify(`Restored revision ${to}`, { undo: undo(revision) });
        },
      },
    );
  }

  return (
    <Loaded query={history}>
      {({ items, pagination }) => (
        <Page wide>
          <div className="card capsule-revisions" role="group" aria-label="Revisions">
            {offset > 0 && <More label="Show newer" onClick={() => setOffset(offset - PAGE)} />}
            {items.map((item) => (
              <Revision
                key={item.revision}
                item={item}
                isShown={item.revision === to}
                onShow={() => setPair({ to: item.revision })}
              />
            ))}
            {pagination.has_more && <More label="Show older" onClick={() => setOffset(offset + PAGE)} />}
          </div>
          <Section
            title={`Revision ${to}`}
            action={
              <div className="row wrap">
                <Select
                  aria-label="Compare with"
                  value={from}
                  onChange={(event) => setPair({ to, from: Number(event.target.value) })}
                >
                  {[...new Set([...items.map((item) => item.revision), from, to - 1, 0])]
                    .filter((revision) => revision !== to)
                    .map((revision) => (
                      <option key={revision} value={revision}>
                        {revision ? `Against revision ${revision}` : "In full"}
                      </option>
                    ))}
                </Select>
                {to !== current && (
                  <Button icon={RotateCcw} busy={restore.isPending} onClick={rollBack}>
                    Restore this revision
                  </Button>
                )}
              </div>
            }
          >
            <Loaded query={diff}>{(parts) => <DiffView files={parts} unit="part" />}</Loaded>
          </Section>
        </Page>
      )}
    </Loaded>
  );
}

function Revision({
  item,
  isShown,
  onShow,
}: {
  item: CapsuleRevision;
  isShown: boolean;
  onShow: () => void;
}) {
  return (
    <button
      type="button"
      className="row"
      aria-label={`Revision ${item.revision}`}
      aria-pressed={isShown}
      onClick={onShow}
    >
      <span className="faint capsule-number">{item.revision}</span>
      <span className="grow truncate">
        {sentence(item.change)} <span className="faint">by {authorOf(item.author)}</span>
      </span>
      <span className="faint small">
        <Time at={item.updated_at * 1000} />
      </span>
    </button>
  );
}

function More({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <button type="button" className="row soft" onClick={onClick}>
      {label}
    </button>
  );
}
