// Every run, denial and question, live, from every process.

import { Activity } from "lucide-react";
import { useState } from "react";
import { type ActivityRecord, type Runs, useCommand } from "../../api";
import {
  Button,
  EmptyState,
  ListItem,
  Loaded,
  NoMatch,
  Pane,
  SearchInput,
  Segmented,
  SplitView,
  Tile,
  Time,
  VirtualList,
} from "../../components";
import { go, useSelection } from "../../frame/navigation";
import { callerName } from "./callers";
import { RecordDetail, titleOf, verdictOf } from "./RecordDetail";

const PAGE = 100;

const filters = {
  All: {},
  Runs: { event: "run" },
  Failed: { event: "run", success: false },
  Denied: { event: "denial" },
  Asked: { event: "question" },
} satisfies Record<string, Runs>;
type Filter = keyof typeof filters;

const options = (Object.keys(filters) as Filter[]).map((value) => ({ value, label: value }));
const idOf = (record: ActivityRecord) => String(record.id);

export function ActivityScreen() {
  const [query, setQuery] = useState("");
  const [filter, setFilter] = useState<Filter>("All");
  const [limit, setLimit] = useState(PAGE);
  const runs = useCommand("runs", { ...filters[filter], query: query.trim(), limit }, ["activity"], {
    keepPrevious: true,
  });
  const { item, selected, select } = useSelection("activity", runs.data, idOf);

  if (runs.data?.length === 0 && !runs.isPlaceholderData && !query && filter === "All") {
    return (
      <Pane title="Activity">
        <EmptyState
          icon={Activity}
          title="Nothing has run yet"
          action={<Button onClick={() => go("library")}>Open the library</Button>}
        >
          Every call to a tool appears here as it happens, with who made it and what was denied. Run one from
          a capability's Tools tab to see.
        </EmptyState>
      </Pane>
    );
  }

  function clear() {
    setQuery("");
    setFilter("All");
  }

  const list = (
    <Pane
      title="Activity"
      toolbar={
        <>
          <SearchInput value={query} onChange={setQuery} placeholder="Search tools, callers and results" />
          <Segmented label="Show" value={filter} options={options} onChange={setFilter} />
        </>
      }
      footer={
        runs.data?.length === limit && (
          <Button variant="ghost" onClick={() => setLimit(limit * 3)}>
            Show older
          </Button>
        )
      }
    >
      <Loaded query={runs}>
        {(records) =>
          records.length === 0 ? (
            <NoMatch onClear={clear} />
          ) : (
            <VirtualList label="Records" items={records} keyOf={idOf} selected={selected} onSelect={select}>
              {(record) => (
                <ListItem
                  lead={<Tile {...verdictOf(record)} />}
                  title={titleOf(record)}
                  subtitle={[verdictOf(record).label, record.capability, callerName(record.caller)]
                    .filter(Boolean)
                    .join(" · ")}
                >
                  <Time at={record.at * 1000} />
                </ListItem>
              )}
            </VirtualList>
          )
        }
      </Loaded>
    </Pane>
  );
  // Touching a record holds it, so that a newer one cannot slip under the Allow button.
  const detail = item && (
    <div className="pane" onPointerEnter={() => select(selected)} onFocus={() => select(selected)}>
      <RecordDetail key={item.id} record={item} />
    </div>
  );
  return <SplitView id="activity" list={list} detail={detail} listWidth={380} />;
}
