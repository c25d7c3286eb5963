// What a Lua plugin adds: its command, its hooks and their stages, and the source that does it.

import { SquareSlash, Webhook } from "lucide-react";
import { type Detail, type HookScope, type LuaPlugin, useCommand } from "../../api";
import { Badge, Button, Card, CardRow, CodeBlock, Section } from "../../components";
import { capitalised } from "../access/grants";
import { openCapability } from "../library/view";

const scopes: Record<HookScope, string | undefined> = {
  orchestrator: "Main agent only",
  subagents: "Subagents only",
  all: undefined,
};
const USUAL_PRIORITY = 100;
const SOURCE_BYTES = 20_000;

export function LuaOverview({ capability: { path, lua } }: { capability: Detail }) {
  return (
    <>
      {lua && lua.hooks.length > 0 && <Hooks path={path} plugin={lua} />}
      {lua?.command && (
        <Card>
          <CardRow
            icon={SquareSlash}
            title={<code>{lua.command}</code>}
            hint="A slash command in Try, and a prompt in connected agents."
          >
            <Button onClick={() => openCapability(path, "command")}>Run…</Button>
          </CardRow>
        </Card>
      )}
      <Source path={path} />
    </>
  );
}

function Hooks({ path, plugin }: { path: string; plugin: LuaPlugin }) {
  const access = useCommand("access", { name: path }, ["access", "library"]).data;
  let hint = "They do not run until you allow them.";
  if (access?.grants.some(({ grant }) => grant.type === "hooks")) {
    hint = access.unreviewed
      ? "The version that you approved keeps running until you review the change, under Access."
      : "They run by themselves, lowest priority first.";
  }
  return (
    <Section title="Hooks" hint={hint}>
      <Card>
        {plugin.hooks.map(({ stage, position, reach, priority, scope }) => (
          <CardRow
            key={stage + position}
            icon={Webhook}
            title={capitalised(reach)}
            hint={<code>{stage}</code>}
          >
            {scopes[scope] && <Badge>{scopes[scope]}</Badge>}
            {priority !== USUAL_PRIORITY && <Badge>Priority {priority}</Badge>}
          </CardRow>
        ))}
      </Card>
    </Section>
  );
}

function Source({ path }: { path: string }) {
  const content = useCommand("read_file", { name: path, max_bytes: SOURCE_BYTES }, ["library"]).data;
  if (!content?.text) return null;
  const rest = <Button onClick={() => openCapability(path, "files")}>Show all</Button>;
  return (
    <Section title="Source" action={content.next_offset !== null && rest}>
      <CodeBlock code={content.text} language="lua" numbered />
    </Section>
  );
}
