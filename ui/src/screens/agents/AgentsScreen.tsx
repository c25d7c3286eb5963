// The person's agents: connecting each, and which skills each one sees.

import { Bot, Plus } from "lucide-react";
import { useState } from "react";
import { type AgentStatus, useCommand } from "../../api";
import {
  Button,
  EmptyState,
  IconButton,
  ListItem,
  Loaded,
  NoMatch,
  Pane,
  SearchInput,
  Segmented,
  SplitView,
  Tile,
  VirtualList,
} from "../../components";
import { useSelection } from "../../frame/navigation";
import { AddAgent } from "./AddAgent";
import { AgentDetail } from "./AgentDetail";
import { isInUse, standing } from "./looks";
import { MatrixPage } from "./MatrixPage";
import { useAgentsView } from "./view";
import "./agents.css";

const pages = [
  { value: "connections", label: "Connections" },
  { value: "matrix", label: "Who sees what" },
] as const;

const idOf = (agent: AgentStatus) => agent.id;

export function AgentsScreen() {
  const page = useAgentsView((view) => view.page);
  const agents = useCommand("agents", {}, ["agents", "library", "settings"]);
  const [isAdding, setIsAdding] = useState(false);
  const actions = (
    <>
      <Segmented
        label="Page"
        value={page}
        options={[...pages]}
        onChange={(to) => useAgentsView.setState({ page: to })}
      />
      <IconButton label="Add an agent" icon={Plus} onClick={() => setIsAdding(true)} />
    </>
  );
  return (
    <Pane title="Agents" actions={actions}>
      <div className="agents-body">
        {page === "matrix" ? (
          <MatrixPage />
        ) : (
          <Loaded query={agents}>{(all) => <Connections all={all} onAdd={() => setIsAdding(true)} />}</Loaded>
        )}
      </div>
      {isAdding && <AddAgent onClose={() => setIsAdding(false)} />}
    </Pane>
  );
}

function Connections({ all, onAdd }: { all: AgentStatus[]; onAdd: () => void }) {
  const [query, setQuery] = useState("");
  const [scope, setScope] = useState<"here" | "all">("here");
  const here = all.filter(isInUse);
  const words = query.trim().toLowerCase();
  const shown = words
    ? all.filter((agent) => `${agent.name} ${agent.id}`.toLowerCase().includes(words))
    : scope === "all"
      ? all
      : here;
  const { item, selected, select } = useSelection("agents", shown, idOf);

  if (here.length === 0 && scope === "here") {
    const actions = (
      <>
        <Button variant="primary" onClick={() => setScope("all")}>
          Show all {all.length} agents
        </Button>
        <Button onClick={onAdd}>Add your own…</Button>
      </>
    );
    return (
      <EmptyState icon={Bot} title="No agent was found here" action={actions}>
        Claude Code, Codex, Gemini CLI, Cursor and others appear here once installed. Connect one, and it can
        search and use your whole library.
      </EmptyState>
    );
  }

  const scopes = [
    { value: "here" as const, label: `On this machine ${here.length}` },
    { value: "all" as const, label: `All ${all.length}` },
  ];
  const list = (
    <div className="pane">
      <div className="pane-header pane-toolbar agents-toolbar">
        <SearchInput value={query} onChange={setQuery} placeholder="Search all agents" />
        <Segmented label="Show" value={scope} options={scopes} onChange={setScope} />
      </div>
      {shown.length === 0 ? (
        <NoMatch onClear={() => setQuery("")} />
      ) : (
        <VirtualList label="Agents" items={shown} keyOf={idOf} selected={selected} onSelect={select}>
          {(agent) => (
            <ListItem
              lead={<Tile {...standing(agent)} />}
              title={agent.name}
              subtitle={standing(agent).label}
              dimmed={!isInUse(agent)}
            >
              {agent.linked > 0 && `${agent.linked.toLocaleString()} linked`}
            </ListItem>
          )}
        </VirtualList>
      )}
    </div>
  );
  return (
    <SplitView
      id="agents"
      list={list}
      detail={item && <AgentDetail key={item.id} agent={item} />}
      listWidth={300}
    />
  );
}
