// Runs: the capsules of one job, laid out with a column per phase and a row per role.

import { Layers, Workflow } from "lucide-react";
import { type CapsuleFacet, type CapsuleFacets, type CapsuleSummary, useCommand } from "../../api";
import {
  Button,
  count,
  DetailHeader,
  EmptyState,
  ListItem,
  Loaded,
  Loading,
  NoMatch,
  Page,
  SplitView,
  Tile,
  Time,
  VirtualList,
} from "../../components";
import { useSelection } from "../../frame/navigation";
import { ShelfPane } from "./ShelfPane";
import { compose, narrow, noFilters, openCapsule, titleOf, useCapsuleView } from "./view";

const nameOf = (run: CapsuleFacet) => run.name;

export function Runs({ facets }: { facets: CapsuleFacets | undefined }) {
  const query = useCapsuleView((view) => view.query.trim().toLowerCase());
  const runs = facets?.runs.filter((run) => run.name.toLowerCase().includes(query));
  const { selected, select } = useSelection("capsules", runs, nameOf);
  const list = (
    <ShelfPane facets={facets} count={runs?.length}>
      {!runs ? (
        <Loading />
      ) : runs.length > 0 ? (
        <VirtualList label="Runs" items={runs} keyOf={nameOf} selected={selected} onSelect={select}>
          {(run) => (
            <ListItem
              lead={<Tile icon={Workflow} label="Run" />}
              title={run.name}
              subtitle={count(run.count, "capsule")}
            />
          )}
        </VirtualList>
      ) : query ? (
        <NoMatch onClear={() => narrow(noFilters)} />
      ) : (
        <EmptyState icon={Workflow} title="No runs yet">
          Ask the agents on one job to store their capsules with the same run_id, and a phase and role each.
        </EmptyState>
      )}
    </ShelfPane>
  );
  return <SplitView id="capsules" list={list} detail={selected && <Board key={selected} run={selected} />} />;
}

function Board({ run }: { run: string }) {
  const page = useCommand("capsule_inventory", { run_id: run, limit: 500 }, ["capsules"]);
  return (
    <Loaded query={page}>
      {({ items, pagination }) => {
        // Phases and roles stand in the order in which they first appeared.
        const capsules = items.toSorted((a, b) => a.created_at - b.created_at || (a.id < b.id ? -1 : 1));
        const phases = [...new Set(capsules.map((capsule) => capsule.phase ?? ""))];
        const roles = [...new Set(capsules.map((capsule) => capsule.role ?? ""))];
        const cell = (phase: string, role: string) =>
          capsules.filter((capsule) => (capsule.phase ?? "") === phase && (capsule.role ?? "") === role);
        const action = (
          <Button icon={Layers} onClick={() => compose(capsules)}>
            Compose this run
          </Button>
        );
        return (
          <>
            <DetailHeader title={run} actions={action}>
              {count(pagination.total, "capsule")} in {count(phases.length, "phase")}
              {pagination.has_more && `; the newest ${items.length} are shown`}
            </DetailHeader>
            <Page wide>
              <div className="card capsule-board">
                <table aria-label={`Run ${run}`}>
                  <thead>
                    <tr>
                      <th scope="col">
                        <span className="visually-hidden">Role</span>
                      </th>
                      {phases.map((phase) => (
                        <th key={phase} scope="col">
                          {phase || "No phase"}
                        </th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {roles.map((role) => (
                      <tr key={role}>
                        <th scope="row">{role || "No role"}</th>
                        {phases.map((phase) => (
                          <td key={phase}>
                            {cell(phase, role).map((capsule) => (
                              <BoardCard key={capsule.id} capsule={capsule} />
                            ))}
                          </td>
                        ))}
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
            </Page>
          </>
        );
      }}
    </Loaded>
  );
}

function BoardCard({ capsule }: { capsule: CapsuleSummary }) {
  return (
    <button type="button" onClick={() => (narrow(noFilters), openCapsule(capsule.id))}>
      <span className="capsule-board-title" title={titleOf(capsule)}>
        {titleOf(capsule)}
      </span>
      <span className="faint small">
        <Time at={capsule.updated_at * 1000} />
      </span>
    </button>
  );
}
