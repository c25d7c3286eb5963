// How each agent sees one skill, with a switch to link it and a fix for what stands in the way.

import { Bot, Copy, Link2 } from "lucide-react";
import { type MatrixAgent, type MatrixCell, type MatrixRow, rpc } from "../../api";
import {
  Button,
  Card,
  CardRow,
  confirm,
  count,
  DiffView,
  EmptyState,
  Loaded,
  Menu,
  notify,
  notifyFailure,
  Page,
  Section,
  Switch,
  Time,
} from "../../components";
import { go } from "../../frame/navigation";
import { link, OUTSIDE_SANDBOX, unlink } from "./linking";
import { sights } from "./looks";
import { ScopePicker } from "./ScopePicker";
import { useAgentsView, useMatrix } from "./view";
import "./agents.css";

export function LinksTab({ path }: { path: string }) {
  return (
    <Page>
      <SkillAgents path={path} />
    </Page>
  );
}

export function SkillAgents({ path }: { path: string }) {
  const project = useAgentsView((view) => view.project);
  return (
    <Loaded query={useMatrix({ name: path, project })}>
      {({ agents, rows: [row] }) =>
        !row || agents.length === 0 ? (
          <EmptyState
            icon={Bot}
            title="No agent was found here"
            action={<Button onClick={() => go("agents")}>Open Agents</Button>}
          >
            Once one is installed or connected, you can link this skill into its folder.
          </EmptyState>
        ) : (
          <Section title="Link to an agent" hint={OUTSIDE_SANDBOX} action={<ScopePicker />}>
            <Card>
              {agents.map((agent, column) => (
                <AgentRow key={agent.id} agent={agent} row={row} cell={row.cells[column] as MatrixCell} />
              ))}
            </Card>
            <p className="faint small">
              {row.last_used === null ? (
                "Never read or run through Capdeck."
              ) : (
                <>
                  Read or run {count(row.uses, "time")} through Capdeck, last{" "}
                  <Time at={row.last_used * 1000} />.
                </>
              )}
            </p>
          </Section>
        )
      }
    </Loaded>
  );
}

export function canLink(agent: MatrixAgent, row: MatrixRow, project: string | undefined): boolean {
  return row.kind === "skill" && (project ? agent.project_folders : agent.folders).length > 0;
}

function AgentRow({ agent, row, cell }: { agent: MatrixAgent; row: MatrixRow; cell: MatrixCell }) {
  const project = useAgentsView((view) => view.project);
  const request = { agent, names: [row.path], project };
  const { icon, label } = sights[cell.sight];
  const remedies = {
    rewrite: { label: "Fix…", run: () => rewrite(row).catch(notifyFailure) },
    link: { label: "Link again", run: () => link(request) },
    enable: {
      label: "Enable",
      run: () => rpc("set_enabled", { names: [row.path], enabled: true }).catch(notifyFailure),
    },
  };
  const remedy = cell.remedy && remedies[cell.remedy];
  const forms = [
    { label: "As a link", icon: Link2, checked: cell.sight === "linked", run: () => link(request) },
    {
      label: "As a copy, kept up to date",
      icon: Copy,
      checked: cell.sight === "copied",
      run: () => link(request, true),
    },
  ];
  const hint = (
    <span className={cell.sight === "blocked" ? "agents-warning" : undefined}>{cell.reason ?? label}</span>
  );
  return (
    <CardRow icon={icon} title={agent.name} hint={hint}>
      {remedy && <Button onClick={remedy.run}>{remedy.label}</Button>}
      {canLink(agent, row, project) && (
        <>
          <Switch
            label={`Link to ${agent.name}`}
            checked={cell.wanted === true}
            onChange={(on) => (on ? link(request) : unlink(request))}
          />
          <Menu label={`How to link to ${agent.name}`} groups={[forms]} />
        </>
      )}
    </CardRow>
  );
}

async function rewrite({ name, path }: MatrixRow) {
  const diff = await rpc("fix_skill", { name: path, dry_run: true });
  const description = "No word is lost, and the version before this stays in its history.";
  if (
    await confirm({ title: `Fix ${name}?`, description, action: "Fix", detail: <DiffView files={diff} /> })
  ) {
    await rpc("fix_skill", { name: path });
    notify(`Fixed ${name}`, { undo: () => rpc("restore", { name: path }) });
  }
}
