// Capsules: the notes that agents hand to each other, as a list, by run, or in the trash.

import { Pill, Plus } from "lucide-react";
import { useEffect } from "react";
import { type CapsuleFacets, type CapsuleSummary, useCommand } from "../../api";
import { Button, EmptyState, SplitView } from "../../components";
import { useNavigation, useSelection } from "../../frame/navigation";
import { CapsuleDetail } from "./CapsuleDetail";
import { CapsuleRows, Pager } from "./CapsuleRows";
import { ComposeDialog } from "./ComposeDialog";
import { newCapsule, useDrafts } from "./drafts";
import { Editor } from "./Editor";
import { ImportProblems } from "./ImportProblems";
import { Runs } from "./Runs";
import { ShelfPane } from "./ShelfPane";
import { compose, useCapsuleView } from "./view";
import "./capsules.css";

export function CapsulesScreen() {
  const shelf = useCapsuleView((view) => view.shelf);
  const composing = useCapsuleView((view) => view.composing);
  const facets = useCommand("capsule_facets", {}, ["capsules"]).data;
  return (
    <>
      {shelf === "runs" ? <Runs facets={facets} /> : <Capsules facets={facets} inTrash={shelf === "trash"} />}
      {composing && <ComposeDialog initial={composing} onClose={() => compose(undefined)} />}
      <ImportProblems />
    </>
  );
}

const idOf = (capsule: CapsuleSummary) => capsule.id;

function Capsules({ facets, inTrash }: { facets: CapsuleFacets | undefined; inTrash: boolean }) {
  const { query, workspace, tag, offset } = useCapsuleView();
  const args = { query, workspace, tag, offset, trash: inTrash, limit: query ? 50 : 500 };
  const page = useCommand("capsule_browse", args, ["capsules"], { keepPrevious: true });
  const { selected: listed, select } = useSelection("capsules", page.data?.items, idOf);

  // An editor stays open whatever happens to the list: its capsule may be filtered out, or deleted.
  const wanted = useNavigation((state) => state.selected.capsules) ?? "";
  const isEditing = useDrafts((drafts) => !inTrash && drafts.edits[wanted] !== undefined);
  const isFiltered = Boolean(query || workspace || tag || offset);
  const opened = useNavigation((state) => state.visit.item) === wanted && !inTrash && !isFiltered;
  const isBeyondPage = opened && page.data?.pagination.has_more === true;
  const selected = isEditing || isBeyondPage ? wanted : listed;

  // Otherwise each new capsule from an agent would take the place of the one being read.
  const isSettled = !page.isPlaceholderData && !page.isFetching;
  useEffect(() => {
    if (isSettled && selected && selected !== wanted && !opened) select(selected);
  }, [isSettled, selected, wanted, opened, select]);

  const list = (
    <ShelfPane
      facets={facets}
      count={page.data?.pagination.total}
      pager={page.data && <Pager {...page.data} />}
    >
      <CapsuleRows
        page={page}
        selected={selected}
        onSelect={select}
        inTrash={inTrash}
        isFiltered={isFiltered}
      />
    </ShelfPane>
  );
  const detail = isEditing ? (
    <Editor key={wanted} id={wanted} />
  ) : selected ? (
    <CapsuleDetail key={selected} id={selected} />
  ) : (
    facets?.active === 0 && !inTrash && <Welcome />
  );
  return <SplitView id="capsules" list={list} detail={detail} />;
}

function Welcome() {
  return (
    <EmptyState
      icon={Pill}
      tone="accent"
      title="Hand work to the next agent"
      action={
        <Button icon={Plus} onClick={newCapsule}>
          Write one yourself
        </Button>
      }
    >
      A capsule is a short note on where work stands: the goal, the decisions, what comes next. Ask a
      connected agent to “save a capsule”, and another to “pick up from the latest capsule”.
    </EmptyState>
  );
}
