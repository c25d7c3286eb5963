// One proposal: who wants what and why, the evidence, and the decision.

import { Pencil, Play, RefreshCw } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { type Review, useAction, useCommand } from "../../api";
import {
  Badge,
  Button,
  Callout,
  DetailHeader,
  Loaded,
  revealed,
  spelledOut,
  type Tab,
  Tabs,
  Time,
} from "../../components";
import { shortcuts, written } from "../../frame/shortcuts";
import { ChangesTab } from "./ChangesTab";
import { Decision } from "./Decision";
import { EditDialog } from "./EditDialog";
import { useKey } from "./keys";
import { lookOf, proposerOf, statuses, titleOf } from "./looks";
import { TryTab } from "./TryTab";

type PaneProps = {
  id: number;
  /** It took another proposal's place without the person choosing it. */
  slippedIn: boolean;
  onDecided: () => void;
};

export function ReviewPane({ id, ...rest }: PaneProps) {
  const review = useCommand("proposal", { id }, ["proposals", "library", "access", "activity"]);
  // An answer kept from an earlier look is not what the person should start reading.
  const fresh = { ...review, data: review.isFetchedAfterMount ? review.data : undefined };
  return <Loaded query={fresh}>{(data) => <Reviewing review={data} {...rest} />}</Loaded>;
}

function Reviewing({ review, slippedIn, onDecided }: Omit<PaneProps, "id"> & { review: Review }) {
  const { id, status, reason, fingerprint, stale, conflicts, files, scheduled, runs } = review;
  const isPending = status === "pending";
  // The versions that the person opened, made or acknowledged. Only those can be accepted.
  const [seen, setSeen] = useState([fingerprint]);
  const see = (version: Review) => setSeen([fingerprint, version.fingerprint]);
  const hasChanged = !seen.includes(fingerprint);
  const [tab, setTab] = useState("changes");
  const [editing, setEditing] = useState<string>();
  const refresh = useAction("refresh_proposal");

  const canEdit = isPending && !scheduled && files.length > 0;
  const canTry = isPending && conflicts.length === 0 && review.tools.length + review.handlers.length > 0;
  const edit = () =>
    canEdit &&
    setEditing(conflicts[0] ?? review.diff.find((file) => file.status !== "removed")?.path ?? files[0]);
  useKey(shortcuts.editProposal, edit);
  useKey(shortcuts.tryProposal, () => setTab(tab === "try" ? "changes" : "try"));

  const pane = useRef<HTMLElement>(null);
  const scroll = (pages: number) => {
    const page = pane.current?.querySelector(".page");
    page?.scrollBy({ top: page.clientHeight * pages });
  };
  useKey(shortcuts.readOn, () => scroll(0.8));
  useKey(shortcuts.readBack, () => scroll(-0.8));

  let obstacle: ReactNode;
  if (hasChanged) {
    obstacle = (
      <Callout
        tone="warn"
        title="It changed while you were looking"
        action={<Button onClick={() => see(review)}>I have read this version</Button>}
      >
        What you see now is the new version. Read it again before you accept.
      </Callout>
    );
  } else if (stale) {
    const action = review.action !== "unschedule" && (
      <Button
        icon={RefreshCw}
        busy={refresh.isPending}
        onClick={() => refresh.mutate({ id }, { onSuccess: see })}
      >
        Compare again
      </Button>
    );
    obstacle = (
      <Callout tone="warn" title="Out of date" action={action}>
        {revealed(stale)}
      </Callout>
    );
  } else if (conflicts.length > 0) {
    obstacle = (
      <Callout
        tone="bad"
        title={`Conflict in ${spelledOut(conflicts.join(", "))}`}
        action={
          <Button icon={Pencil} onClick={edit}>
            Settle
          </Button>
        }
      >
        The proposal and the files on disk changed the same lines. Choose what to keep.
      </Callout>
    );
  }

  const look = lookOf(review);
  const tabs: Tab[] = [{ id: "changes", label: "Changes", content: <ChangesTab review={review} /> }];
  if (canTry || runs.length > 0) {
    const content = <TryTab review={review} canTry={canTry} />;
    tabs.push({ id: "try", label: "Test runs", count: runs.length || undefined, content });
  }
  return (
    <article ref={pane} className="pane" aria-label={`Proposal ${id}`}>
      <DetailHeader
        title={spelledOut(titleOf(review))}
        badges={
          <>
            <Badge tone={isPending ? look.tone : "neutral"}>{look.label}</Badge>
            {!isPending && <Badge tone={statuses[status].tone}>{statuses[status].label}</Badge>}
            {canTry && !scheduled && <Tested review={review} />}
          </>
        }
        actions={
          <>
            {canTry && (
              <Button
                variant="ghost"
                icon={Play}
                title={written(shortcuts.tryProposal)}
                onClick={() => setTab("try")}
              >
                Try it
              </Button>
            )}
            {canEdit && (
              <Button variant="ghost" icon={Pencil} title={written(shortcuts.editProposal)} onClick={edit}>
                Edit
              </Button>
            )}
          </>
        }
      >
        <p className="faint small" title={review.project ?? undefined}>
          #{id} from {spelledOut(proposerOf(review))}
          {review.project && ` in ${review.project.split("/").at(-1)}`},{" "}
          <Time at={review.created_at * 1000} />
        </p>
        {reason && <p className="review-reason review-why">{spelledOut(reason)}</p>}
      </DetailHeader>
      <Tabs label="Review" tabs={tabs} value={tab} onChange={setTab} />
      {isPending && (
        <Decision review={review} obstacle={obstacle} slippedIn={slippedIn} onDecided={onDecided} />
      )}
      {editing !== undefined && (
        <EditDialog review={review} first={editing} onSaved={see} onClose={() => setEditing(undefined)} />
      )}
    </article>
  );
}

function Tested({ review }: { review: Review }) {
  return review.tested ? (
    <Badge tone="good" title="A run succeeded with exactly these files">
      Tested
    </Badge>
  ) : (
    <Badge title="No run has succeeded with exactly these files">Untested</Badge>
  );
}
