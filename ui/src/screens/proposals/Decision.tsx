// Accept and Reject, always in view, under whatever stands in the way of accepting.

import { Check, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type Review, useAction } from "../../api";
import { Button, Input, notify } from "../../components";
import { shortcuts, written } from "../../frame/shortcuts";
import { useKey } from "./keys";

/** Longer than a double click, whose second half must not decide the proposal that comes next. */
const GUARD_MS = 700;

type DecisionProps = { review: Review; obstacle: ReactNode; slippedIn: boolean; onDecided: () => void };

export function Decision({ review, obstacle, slippedIn, onDecided }: DecisionProps) {
  const { id, name, fingerprint, origin } = review;
  const accept = useAction("accept_proposal");
  const reject = useAction("reject_proposal");
  const [note, setNote] = useState("");
  const noteField = useRef<HTMLInputElement>(null);
  const [isSettled, setIsSettled] = useState(!slippedIn);
  useEffect(() => {
    const timer = setTimeout(() => setIsSettled(true), GUARD_MS);
    return () => clearTimeout(timer);
  }, []);

  const canReject = isSettled && [accept, reject].every((action) => action.isIdle || action.isError);
  const canAccept = canReject && !obstacle;
  // The list may drop this pane before the answer arrives, and `mutate` would then call nothing back.
  const report = (verb: string, decision: Promise<unknown>) =>
    decision.then(
      () => (notify(`${verb} ${name}`), onDecided()),
      () => {},
    );
  const onAccept = () => canAccept && report("Accepted", accept.mutateAsync({ id, seen: fingerprint }));
  const onReject = () => canReject && report("Rejected", reject.mutateAsync({ id, note }));
  // A narrow window may show the list alone.
  const isInView = () => noteField.current?.offsetParent;
  useKey(shortcuts.accept, () => isInView() && onAccept());
  useKey(shortcuts.reject, () => isInView() && onReject());
  useKey(shortcuts.rejectWithNote, () => noteField.current?.focus());

  const reader = origin.type === "agent" || origin.type === "job" ? " to the agent" : "";
  return (
    <footer className="stack decision">
      {obstacle}
      <div className="row">
        <Input
          ref={noteField}
          className="grow"
          aria-label="Note"
          placeholder={`If you reject: a note${reader} (${written(shortcuts.rejectWithNote)})`}
          value={note}
          onChange={(event) => setNote(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Escape") event.currentTarget.blur();
            if (event.key === "Enter" && note.trim() && !event.nativeEvent.isComposing) void onReject();
          }}
        />
        <Button
          aria-label="Reject"
          icon={X}
          title={written(shortcuts.reject)}
          busy={reject.isPending}
          disabled={!canReject}
          onClick={onReject}
        >
          Reject
        </Button>
        <Button
          aria-label="Accept"
          variant="primary"
          icon={Check}
          title={written(shortcuts.accept)}
          busy={accept.isPending}
          disabled={!canAccept}
          onClick={onAccept}
        >
          Accept
        </Button>
      </div>
    </footer>
  );
}
