// A cap's scripts: for each, how it is confined, a form that runs it, and its code.

import { ChevronRight, Clock, Globe, Lock, ShieldOff, Sparkles } from "lucide-react";
import { useMemo, useState } from "react";
import { type Detail, type OfferedTool, type ScriptDetail, useCommand } from "../../api";
import { Badge, Card, CodeBlock, Loaded, Page } from "../../components";
import { ProjectPicker } from "../access/ProjectPicker";
import { TurnedOff } from "../library/OverviewTab";
import { ToolForm } from "../library/ToolsTab";
import "./scripts.css";

export function ScriptsTab({ capability }: { capability: Detail }) {
  const cap = useCommand("cap_detail", { name: capability.path }, ["library"]);
  return (
    <Loaded query={cap}>
      {({ scripts }) => (
        <Page>
          <div className="stack">
            {!capability.enabled && <TurnedOff capability={capability} />}
            <ProjectPicker path={capability.path} />
            {scripts.map((script, index) => (
              <ScriptCard
                key={script.name}
                capability={capability}
                script={script}
                startsOpen={index === 0}
              />
            ))}
          </div>
        </Page>
      )}
    </Loaded>
  );
}

type CardProps = { capability: Detail; script: ScriptDetail; startsOpen: boolean };

function ScriptCard({ capability, script, startsOpen }: CardProps) {
  const [open, setOpen] = useState(startsOpen);
  const { name } = script;
  const tool = useMemo<OfferedTool>(() => {
    const handler = { name, description: "", schema: {}, required: [], offered_as: null };
    return capability.schemas.find((tool) => tool.name === name) ?? handler;
  }, [capability.schemas, name]);
  // A tool's description starts with its cap's, which the page already shows.
  const prose = tool.description.slice(capability.description.length).trim();

  return (
    <Card>
      <button type="button" className="row tool-heading" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span className="grow">
          <code>{name}</code>
          {prose && <span className="soft">{prose}</span>}
        </span>
        <Traits script={script} />
      </button>
      {open && (
        <>
          <ToolForm path={capability.path} tool={tool} />
          <div className="script-code">
            <CodeBlock
              code={script.body}
              language={script.runtime === "bash" ? "bash" : "javascript"}
              numbered
              firstLine={script.line}
            />
          </div>
        </>
      )}
    </Card>
  );
}

function Traits({ script }: { script: ScriptDetail }) {
  const { kind, runtime, sandbox, timeout_seconds, allowed_hosts, calls_model } = script;
  return (
    <span className="row wrap script-traits">
      {kind === "handler" && <Badge title="Not offered to agents as a tool">Handler</Badge>}
      {sandbox === "none" && (
        <Badge tone="warn" icon={ShieldOff} title="Runs only once you allow it to run unconfined">
          No sandbox
        </Badge>
      )}
      {sandbox === "strict" && (
        <Badge icon={Lock} title="None of the cap's grants apply">
          Strict
        </Badge>
      )}
      {allowed_hosts.length > 0 && (
        <Badge icon={Globe} title={`Connects only to ${allowed_hosts.join(", ")}`}>
          {allowed_hosts.length === 1 ? allowed_hosts[0] : `${allowed_hosts.length} hosts`}
        </Badge>
      )}
      {calls_model && <Badge icon={Sparkles}>Model</Badge>}
      {timeout_seconds !== null && (
        <Badge icon={Clock} title="Its time limit">
          {timeout_seconds} s
        </Badge>
      )}
      <Badge>{runtime === "bash" ? "Bash" : "JavaScript"}</Badge>
    </span>
  );
}
