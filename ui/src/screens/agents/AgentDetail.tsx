// One agent: its connection, its linked skills, and what they cost it.

import { FolderSymlink, PlugZap, Trash2, Webhook } from "lucide-react";
import { useState } from "react";
import { type AgentStatus, type ContextCost, useAction } from "../../api";
import {
  Badge,
  Button,
  Callout,
  Card,
  CardRow,
  confirm,
  count,
  DetailHeader,
  duration,
  IconButton,
  Page,
  Section,
  Switch,
} from "../../components";
import { ConnectDialog, type Intent } from "./ConnectDialog";
import { OUTSIDE_SANDBOX } from "./linking";
import { standing } from "./looks";
import { openMatrix, useMatrix } from "./view";

export function AgentDetail({ agent }: { agent: AgentStatus }) {
  const [intent, setIntent] = useState<Intent>();
  const remove = useAction("remove_agent");
  const matrix = useMatrix({}).data;
  const column = matrix?.agents.findIndex(({ id }) => id === agent.id) ?? -1;
  const cost = matrix?.agents[column]?.cost;
  const blocked = matrix?.rows.filter((row) => row.cells[column]?.sight === "blocked").length ?? 0;
  const { tone, label } = standing(agent);
  const [folder, ...shared] = agent.folders;

  async function forget() {
    const description = "Capdeck disconnects it and takes its links back. Its other files stay.";
    if (await confirm({ title: `Remove ${agent.name}?`, description, action: "Remove", danger: true })) {
      remove.mutate({ agent: agent.id });
    }
  }

  const actions = (
    <>
      {agent.config && (
        <Button
          variant={agent.connected ? "secondary" : "primary"}
          onClick={() => setIntent(agent.connected ? "disconnect" : "connect")}
        >
          {agent.connected ? "Disconnect…" : "Connect…"}
        </Button>
      )}
      {agent.custom && <IconButton label={`Remove ${agent.name}`} icon={Trash2} onClick={forget} />}
    </>
  );
  return (
    <article className="pane" aria-label={agent.name}>
      <DetailHeader title={agent.name} badges={<Badge tone={tone}>{label}</Badge>} actions={actions}>
        {summaryOf(agent)}
      </DetailHeader>
      <Page>
        {agent.problem && (
          <Callout
            tone="bad"
            title={agent.connected ? "The connection is out of date" : "Its settings cannot be read"}
            action={agent.connected && <Button onClick={() => setIntent("connect")}>Repair…</Button>}
          >
            {agent.problem}
          </Callout>
        )}
        {agent.config && <Connection agent={agent} onIntent={setIntent} />}
        {folder && (
          <Section
            title="Linked skills"
            hint={`Link the few that it should always know of. ${OUTSIDE_SANDBOX}`}
          >
            <Card>
              <CardRow
                icon={FolderSymlink}
                title={agent.linked > 0 ? `${count(agent.linked, "skill")} linked` : "None linked"}
                hint={
                  <>
                    <code>{folder}</code>
                    {shared.length > 0 && <div className="faint">It also reads {shared.join(", ")}</div>}
                  </>
                }
              >
                {column >= 0 && <Button onClick={() => openMatrix("All")}>Choose skills</Button>}
              </CardRow>
            </Card>
            {blocked > 0 && (
              <Callout
                tone="warn"
                title={`${agent.name} will not load ${count(blocked, "skill")}`}
                action={<Button onClick={() => openMatrix("Not loading")}>See why</Button>}
              />
            )}
          </Section>
        )}
        {cost && (cost.skills > 0 || cost.tools > 0) && <Cost name={agent.name} cost={cost} />}
      </Page>
      {intent && <ConnectDialog agent={agent} intent={intent} onClose={() => setIntent(undefined)} />}
    </article>
  );
}

function summaryOf({ config, connected, problem }: AgentStatus): string {
  if (!config)
    return "Capdeck can link skills into its folder. For search and tools, add “capdeck mcp” to its MCP servers.";
  if (problem) return "It cannot reach your library until this is put right.";
  if (connected) return "It searches your whole library, and runs its tools confined.";
  return "Connect it, and it can search your whole library and run its tools confined.";
}

function Connection({ agent, onIntent }: { agent: AgentStatus; onIntent: (intent: Intent) => void }) {
  const test = useAction("test_agent", { inline: true });
  const limit = agent.tool_groups.length > 0 ? ` · lists only ${agent.tool_groups.join(", ")}` : "";
  return (
    <Section title="Connection">
      <Card>
        <CardRow
          icon={PlugZap}
          title="MCP server"
          hint={
            <>
              <code>{agent.config}</code>
              {limit}
            </>
          }
        >
          {agent.connected && (
            <Button busy={test.isPending} onClick={() => test.mutate({ agent: agent.id })}>
              Test
            </Button>
          )}
        </CardRow>
        {agent.hooks !== null && (
          <CardRow
            icon={Webhook}
            title="Hooks"
            hint="Adds the skills that a prompt triggers, and runs the Lua hooks that you granted."
          >
            <Switch
              label="Hooks"
              checked={agent.hooks}
              onChange={(on) => onIntent(on ? "addHooks" : "removeHooks")}
            />
          </CardRow>
        )}
      </Card>
      {agent.connected && test.data && (
        <Callout tone="good" title="It works">
          The server started and listed {count(test.data.tools.length, "tool")} in{" "}
          {duration(test.data.duration_ms)}.
        </Callout>
      )}
      {agent.connected && test.error && (
        <Callout tone="bad" title="The test failed">
          {test.error.message}
        </Callout>
      )}
    </Section>
  );
}

function Cost({ name, cost }: { name: string; cost: ContextCost }) {
  const tokens = (amount: number) => <span className="agents-number">{count(amount, "token")}</span>;
  return (
    <Section
      title="Context cost"
      hint="About what goes to the model with every request, at four characters a token."
    >
      <Card>
        <CardRow title={`${count(cost.skills, "skill")} in its folders`} hint={shortfall(name, cost)}>
          {tokens(cost.skill_tokens)}
        </CardRow>
        {cost.tools > 0 && (
          <CardRow
            title={`${count(cost.tools, "tool")} from Capdeck`}
            hint="With these, it reaches everything that is not linked."
          >
            {tokens(cost.tool_tokens)}
          </CardRow>
        )}
      </Card>
    </Section>
  );
}

function shortfall(name: string, { skills, named, described }: ContextCost): string {
  if (described === skills) return "Each one's name and description, whoever put it there.";
  const names = named < skills ? `about ${count(named, "name")}` : "every name";
  const descriptions = described === 0 ? "no descriptions" : `only about ${count(described, "description")}`;
  return `${name} tells its model ${names}, and ${descriptions}.`;
}
