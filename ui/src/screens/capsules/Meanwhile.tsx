// Tells someone who is editing a capsule what others have done to it since they began.

import { GitMerge } from "lucide-react";
import { useState } from "react";
import { useCommand } from "../../api";
import { Button, Callout, count, Dialog, DiffView, Loaded } from "../../components";
import { restore } from "./actions";
import type { Draft } from "./drafts";
import { authorOf, sentence } from "./view";

type Props = { id: string; draft: Draft; onMerge: () => void; onSaveAsNew: () => void };

export function Meanwhile({ id, draft, onMerge, onSaveAsNew }: Props) {
  const history = useCommand("capsule_history", { id, limit: 1 }, ["capsules"]);
  const [isComparing, setIsComparing] = useState(false);
  const last = history.data?.items[0];

  if (history.error?.code === "NOT_FOUND") {
    const action = <Button onClick={onSaveAsNew}>Save as a new capsule</Button>;
    return <Callout tone="warn" title="This capsule was erased. Your text is still here." action={action} />;
  }
  if (last?.deleted_at !== undefined) {
    const title = `Moved to the trash by ${authorOf(last.author)}. Your text is still here.`;
    return (
      <Callout tone="warn" title={title} action={<Button onClick={() => restore(last)}>Restore</Button>} />
    );
  }
  if (draft.needsReview) {
    return (
      <Callout tone="warn" icon={GitMerge} title="You both changed the same lines">
        The text now has both versions, yours first. Keep what is right, then save.
      </Callout>
    );
  }
  if (!last || last.revision <= draft.revision) return null;

  const earlier = last.revision - draft.revision - 1;
  const andMore = earlier > 0 ? `, after ${count(earlier, "other change")}` : "";
  const close = () => setIsComparing(false);
  return (
    <div role="status">
      <Callout
        tone="accent"
        icon={GitMerge}
        title={`${sentence(last.change)} by ${authorOf(last.author)}${andMore}`}
        action={<Button onClick={() => setIsComparing(true)}>Show</Button>}
      >
        Keep typing. Saving keeps their changes and yours.
      </Callout>
      {isComparing && (
        <Dialog
          title="Changed while you were editing"
          size="large"
          onClose={close}
          footer={
            <Button variant="primary" icon={GitMerge} onClick={() => (close(), onMerge())}>
              Merge into my text now
            </Button>
          }
        >
          <Changes id={id} from={draft.revision} to={last.revision} />
        </Dialog>
      )}
    </div>
  );
}

function Changes(args: { id: string; from: number; to: number }) {
  const diff = useCommand("capsule_diff", args, [], { keepPrevious: true });
  return <Loaded query={diff}>{(parts) => <DiffView files={parts} unit="part" />}</Loaded>;
}
