// What agents and auto-correct want to change, beside the review of one of them.

import { CircleCheckBig, GitPullRequestArrow } from "lucide-react";
import { useState } from "react";
import { type Proposal, useCommand } from "../../api";
import {
  Badge,
  Button,
  EmptyState,
  ListItem,
  Loaded,
  NoMatch,
  Pane,
  revealed,
  SearchInput,
  Segmented,
  SplitView,
  Tile,
  Time,
  VirtualList,
} from "../../components";
import { go, useNavigation } from "../../frame/navigation";
import { shortcuts, written } from "../../frame/shortcuts";
import { useKey } from "./keys";
import { idOf, lookOf, proposerOf, statuses, titleOf } from "./looks";
import { ReviewPane } from "./ReviewPane";
import "./proposals.css";

const shelves = [
  { value: "waiting", label: "Waiting" },
  { value: "decided", label: "Decided" },
] as const;
type Shelf = (typeof shelves)[number]["value"];

const shelfOf = (proposal: Proposal | undefined): Shelf =>
  proposal && proposal.status !== "pending" ? "decided" : "waiting";

export function ProposalsScreen() {
  const proposals = useCommand("proposals", {}, ["proposals"]);
  if (proposals.data?.length) return <Proposals all={proposals.data} />;
  return (
    <Pane title="Proposals">
      <Loaded query={proposals}>
        {() => (
          <EmptyState
            icon={GitPullRequestArrow}
            title="Nothing has been proposed"
            action={<Button onClick={() => go("agents")}>Connect an agent</Button>}
          >
            When an agent writes a skill, a cap or a job, it waits here with its diff until you decide. Try
            telling one: “Save what we just did as a Capdeck cap.”
          </EmptyState>
        )}
      </Loaded>
    </Pane>
  );
}

/** Every visit starts at the proposal that it names, or else at the first that waits. */
function useChoice(all: Proposal[]) {
  const visit = useNavigation((state) => state.visit);
  const named = all.find((proposal) => idOf(proposal) === visit.item);
  const start = { visit, id: visit.item, shelf: shelfOf(named), query: "", byHand: true };
  const [choice, setChoice] = useState(start);
  if (choice.visit !== visit) setChoice(start);
  return [choice, (change: Partial<typeof start>) => setChoice((old) => ({ ...old, ...change }))] as const;
}

function Proposals({ all }: { all: Proposal[] }) {
  const [choice, choose] = useChoice(all);
  const { shelf, query } = choice;
  const matches = (proposal: Proposal) =>
    `${proposal.name} ${titleOf(proposal)} ${proposal.reason} ${proposerOf(proposal)}`
      .toLowerCase()
      .includes(query.trim().toLowerCase());
  const listed = all.filter((proposal) => shelfOf(proposal) === shelf && matches(proposal));
  const item = listed.find((proposal) => idOf(proposal) === choice.id) ?? listed[0];
  const selected = item && idOf(item);
  const neighbour = (step: number) => item && listed[listed.indexOf(item) + step];
  const select = (proposal: Proposal | undefined, byHand = true) =>
    proposal && choose({ id: idOf(proposal), byHand });
  useKey(shortcuts.nextProposal, () => select(neighbour(1)));
  useKey(shortcuts.previousProposal, () => select(neighbour(-1)));

  const [shown, setShown] = useState({ selected, slippedIn: false });
  if (shown.selected !== selected) {
    setShown({
      selected,
      slippedIn: shown.selected !== undefined && !(choice.byHand && choice.id === selected),
    });
  }

  const list = (
    <Pane
      title="Proposals"
      count={listed.length || undefined}
      toolbar={
        <>
          <SearchInput
            value={query}
            onChange={(text) => choose({ query: text })}
            placeholder="Search names and reasons"
          />
          <Segmented
            label="Show"
            value={shelf}
            options={shelves}
            onChange={(next) => choose({ shelf: next })}
          />
        </>
      }
      footer={shelf === "waiting" && listed.length > 0 && <Keys />}
    >
      {listed.length > 0 ? (
        <VirtualList
          label="Proposals"
          items={listed}
          keyOf={idOf}
          selected={selected}
          onSelect={(id) => choose({ id, byHand: true })}
        >
          {(proposal) => <Row proposal={proposal} />}
        </VirtualList>
      ) : query ? (
        <NoMatch onClear={() => choose({ query: "" })} />
      ) : (
        <p className="faint proposals-none">
          {shelf === "waiting" ? "Nothing waits." : "Nothing is decided yet."}
        </p>
      )}
    </Pane>
  );
  const detail = item ? (
    <ReviewPane
      key={item.id}
      id={item.id}
      slippedIn={shown.slippedIn}
      onDecided={() => select(neighbour(1) ?? neighbour(-1), false)}
    />
  ) : (
    shelf === "waiting" &&
    !query && (
      <EmptyState
        icon={CircleCheckBig}
        tone="good"
        title="All reviewed"
        action={<Button onClick={() => choose({ shelf: "decided" })}>See what you decided</Button>}
      >
        The next proposal appears here as soon as an agent makes it.
      </EmptyState>
    )
  );
  return <SplitView id="proposals" list={list} detail={detail} listWidth={300} />;
}

function Row({ proposal }: { proposal: Proposal }) {
  const { status, conflicts, updated_at } = proposal;
  const look = lookOf(proposal);
  const badge =
    status === "pending" ? (
      conflicts.length > 0 && <Badge tone="bad">Conflict</Badge>
    ) : (
      <Badge tone={statuses[status].tone}>{statuses[status].label}</Badge>
    );
  return (
    <ListItem
      lead={<Tile {...look} tone={status === "pending" ? look.tone : "neutral"} />}
      title={revealed(titleOf(proposal))}
      badges={badge}
      subtitle={look.label}
    >
      <Time at={updated_at * 1000} />
    </ListItem>
  );
}

function Keys() {
  const { nextProposal, previousProposal, readOn, readBack, accept } = shortcuts;
  const keys = { move: [nextProposal, previousProposal], scroll: [readOn, readBack], accept: [accept] };
  return (
    <span className="row faint small review-keys">
      {Object.entries(keys).map(([action, bound]) => (
        <span key={action}>
          {bound.map((key) => (
            <kbd key={key}>{written(key)}</kbd>
          ))}
          {action}
        </span>
      ))}
    </span>
  );
}
