// Skills by agents: who sees each, who will not, and how often each was used.

import { Bot, ListChecks } from "lucide-react";
import { type CSSProperties, useEffect, useMemo, useState } from "react";
import type { Matrix, MatrixAgent, MatrixCell, MatrixRow } from "../../api";
import {
  Badge,
  Button,
  count,
  Dialog,
  EmptyState,
  Loaded,
  Menu,
  NoMatch,
  SearchInput,
  Segmented,
  VirtualList,
} from "../../components";
import { useSearch } from "../library/useSearch";
import { openCapability } from "../library/view";
import { link, OUTSIDE_SANDBOX, unlink } from "./linking";
import { sights } from "./looks";
import { ScopePicker } from "./ScopePicker";
import { canLink, SkillAgents } from "./SkillAgents";
import { type RowFilter, rowFilters, useAgentsView, useMatrix } from "./view";

const pathOf = (row: MatrixRow) => row.path;
const TYPING_PAUSE_MS = 500;
const compact = new Intl.NumberFormat(undefined, { notation: "compact" });

export function MatrixPage() {
  const project = useAgentsView((view) => view.project);
  const back = (
    <Button onClick={() => useAgentsView.setState({ page: "connections" })}>Connect an agent</Button>
  );
  return (
    <Loaded query={useMatrix({ project })}>
      {(matrix) =>
        matrix.agents.length > 0 ? (
          <Grid {...matrix} />
        ) : (
          <EmptyState icon={Bot} title="No agent to show yet" action={back}>
            This table shows which skills each agent sees, and why it would refuse one.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function Grid({ agents, rows }: Matrix) {
  const { filter, project } = useAgentsView();
  const [query, setQuery] = useState("");
  const [selected, setSelected] = useState<string>();
  const [opened, setOpened] = useState<MatrixRow>();
  const search = useSearch(query.trim());
  const found = search.found.data;
  // The counts and the menu speak of every match, so the rest follows once the typing pauses.
  const { loadMore } = search;
  useEffect(() => {
    const timer = loadMore && setTimeout(loadMore, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [loadMore]);
  const matching = useMemo(() => {
    if (!query.trim() || !found) return rows;
    const byPath = new Map(rows.map((row) => [row.path, row]));
    return found.flatMap(({ path }) => byPath.get(path) ?? []);
  }, [rows, query, found]);
  const shown = matching.filter(rowFilters[filter]);

  const open = (row: MatrixRow) => (row.kind === "skill" ? setOpened(row) : openCapability(row.path));
  const filters = (Object.keys(rowFilters) as RowFilter[]).map((value) => ({
    value,
    label: `${value} ${matching.filter(rowFilters[value]).length.toLocaleString()}`,
  }));
  const forAll = (isLinked: boolean) =>
    agents.map((agent, column) => {
      const names = shown
        .filter((row) => canLink(agent, row, project) && (row.cells[column]?.wanted === true) === isLinked)
        .map(pathOf);
      const skills = count(names.length, "skill");
      const label = isLinked ? `Unlink ${skills} from ${agent.name}` : `Link ${skills} to ${agent.name}`;
      return names.length > 0 && { label, run: () => (isLinked ? unlink : link)({ agent, names, project }) };
    });

  function clear() {
    setQuery("");
    useAgentsView.setState({ filter: "All" });
  }

  return (
    <div className="pane">
      <div className="row wrap matrix-toolbar">
        <SearchInput value={query} onChange={setQuery} placeholder="Search the library" />
        <Segmented
          label="Show"
          value={filter}
          options={filters}
          onChange={(to) => useAgentsView.setState({ filter: to })}
        />
        <span className="grow" />
        <ScopePicker />
        <Menu
          label="Link or unlink all that are shown"
          icon={ListChecks}
          groups={[forAll(false), forAll(true)].filter((group) => group.some(Boolean))}
        />
      </div>
      {shown.length === 0 ? (
        <NoMatch onClear={clear} />
      ) : (
        <div className="matrix" style={{ "--columns": agents.length } as CSSProperties}>
          <div className="matrix-row matrix-head">
            <span>Capability</span>
            {agents.map((agent) => (
              <Heading key={agent.id} agent={agent} />
            ))}
            <span title="Reads and runs through Capdeck. An agent reads a linked skill by itself, unseen.">
              Used
            </span>
          </div>
          <VirtualList
            label="Capabilities by agent"
            items={shown}
            keyOf={pathOf}
            selected={selected}
            onSelect={setSelected}
            rowKeys={{ " ": open }}
            rowHeight={36}
          >
            {(row) => (
              <div className="matrix-row grow">
                <div className="row">
                  <button
                    type="button"
                    tabIndex={-1}
                    className="matrix-name truncate"
                    title={row.name}
                    onClick={() => open(row)}
                  >
                    {row.name}
                  </button>
                  {row.kind !== "skill" && <Badge>{row.kind}</Badge>}
                  {!row.enabled && <Badge>Off</Badge>}
                </div>
                {agents.map((agent, column) => (
                  <Cell
                    key={agent.id}
                    agent={agent}
                    row={row}
                    cell={row.cells[column] as MatrixCell}
                    onExplain={() => open(row)}
                  />
                ))}
                <span className={row.uses > 0 ? "agents-number" : "faint small"}>
                  {row.uses > 0 ? row.uses.toLocaleString() : "never"}
                </span>
              </div>
            )}
          </VirtualList>
        </div>
      )}
      <footer className="row wrap matrix-legend faint small">
        {(["linked", "shared", "search", "blocked"] as const).map((sight) => {
          const { icon: Icon, label } = sights[sight];
          return (
            <span key={sight} className="row">
              <Icon className={`sight-${sight}`} />
              {label}
            </span>
          );
        })}
        <span>{OUTSIDE_SANDBOX}</span>
      </footer>
      {opened && (
        <Dialog
          title={opened.name}
          footer={<Button onClick={() => openCapability(opened.path)}>Open in the library</Button>}
          onClose={() => setOpened(undefined)}
        >
          <SkillAgents path={opened.path} />
        </Dialog>
      )}
    </div>
  );
}

function Heading({ agent }: { agent: MatrixAgent }) {
  const tokens = (agent.cost?.skill_tokens ?? 0) + (agent.cost?.tool_tokens ?? 0);
  return (
    <div title={`${agent.name}: about ${count(tokens, "token")} with every request`}>
      <div className="truncate">{agent.name}</div>
      <div className="matrix-cost">{compact.format(tokens)} tokens</div>
    </div>
  );
}

type CellProps = { agent: MatrixAgent; row: MatrixRow; cell: MatrixCell; onExplain: () => void };

/** For the pointer. The keyboard opens the row, which has the same switches. */
function Cell({ agent, row, cell, onExplain }: CellProps) {
  const project = useAgentsView((view) => view.project);
  const { icon: Icon, label } = sights[cell.sight];
  const request = { agent, names: [row.path], project };
  const explains = cell.sight === "blocked" || !canLink(agent, row, project);
  const next = explains ? "" : `\nClick to ${cell.wanted ? "unlink" : "link"}.`;
  return (
    <button
      type="button"
      tabIndex={-1}
      className={`matrix-cell sight-${cell.sight}`}
      aria-label={`${row.name} in ${agent.name}: ${label}`}
      title={`${cell.reason ?? label}${next}`}
      onClick={explains ? onExplain : () => (cell.wanted ? unlink(request) : link(request))}
    >
      <Icon />
    </button>
  );
}
