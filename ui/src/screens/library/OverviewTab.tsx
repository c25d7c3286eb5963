// What a capability tells an agent, and what the person should know about it first.

import { Ban, EyeOff, Hand, PowerOff, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Detail, Level } from "../../api";
import {
  asText,
  Badge,
  Button,
  Callout,
  Card,
  CardRow,
  CodeBlock,
  Facts,
  Markdown,
  Page,
  Section,
} from "../../components";
import { Requests } from "../access/GrantRows";
import { CapOverview } from "../cap/CapOverview";
import { openEditor } from "../editing/actions";
import { LuaOverview } from "../lua/LuaOverview";
import { SourceCard } from "../sources/SourceCard";
import { setEnabled } from "./actions";
import { openCapability } from "./view";

const levels: Record<Level, ReactNode> = {
  block: (
    <Badge tone="bad" icon={Ban}>
      Blocks
    </Badge>
  ),
  confirm: (
    <Badge tone="warn" icon={Hand}>
      Asks first
    </Badge>
  ),
  warn: <Badge icon={TriangleAlert}>Warns</Badge>,
};

export function OverviewTab({
  capability,
  onOpenFile,
}: {
  capability: Detail;
  onOpenFile: (path: string) => void;
}) {
  const { html, triggers, patterns, requires, notes, path } = capability;
  const noted = Object.entries(notes).map(([name, value]) => [name, asText(value)]);
  return (
    <Page>
      <Notices capability={capability} />
      <SourceCard capability={capability} />
      {(capability.tools.length > 0 || capability.lua) && <Requests holder={capability} />}
      {triggers.length + requires.length > 0 && (
        <Facts
          facts={{
            Triggers: chips(triggers.map((trigger) => (trigger === "*" ? "every message" : trigger))),
            Requires: chips(requires),
          }}
        />
      )}
      {html && <Markdown html={html} onOpenFile={(file) => onOpenFile(file.replace(/^\.\//, ""))} />}
      {capability.kind === "cap" && <CapOverview capability={capability} />}
      {capability.kind === "lua" && <LuaOverview capability={capability} />}
      {patterns.length > 0 && (
        <Section
          title="Safety patterns"
          hint="Matched against each call's tool and arguments before it runs."
        >
          <Card>
            {patterns.map(({ pattern, level, reason }, index) => (
              <CardRow
                key={index}
                title={reason ?? <code>{pattern}</code>}
                hint={reason && <code className="faint">{pattern}</code>}
              >
                {levels[level]}
              </CardRow>
            ))}
          </Card>
        </Section>
      )}
      <div className="capability-facts">
        <Facts
          facts={{
            ...Object.fromEntries(noted),
            Location: capability.origin !== "official" && <code>{path}</code>,
          }}
        />
      </div>
    </Page>
  );
}

function chips(texts: string[]) {
  if (texts.length === 0) return null;
  return (
    <div className="row wrap">
      {texts.map((text, index) => (
        <span key={index} className="chip">
          {text}
        </span>
      ))}
    </div>
  );
}

function Notices({ capability }: { capability: Detail }) {
  const { problem, serves_last_good, hidden_by, enabled, warnings } = capability;
  if (problem === null && !hidden_by && enabled && warnings.length === 0) return null;
  return (
    <div className="stack">
      {problem !== null && (
        <Callout
          tone="bad"
          title="This capability is broken"
          action={
            capability.origin !== "official" && <Button onClick={() => openEditor(capability)}>Fix…</Button>
          }
        >
          {serves_last_good
            ? "Agents keep getting its last good version, shown below, until the file is fixed."
            : "Agents do not get it until the file is fixed."}
          <CodeBlock code={problem.replace(`${capability.path}/`, "")} />
        </Callout>
      )}
      {hidden_by && (
        <Callout
          tone="warn"
          icon={EyeOff}
          title="Another capability has this name"
          action={<Button onClick={() => openCapability(hidden_by)}>Show that one</Button>}
        >
          Agents get that one instead.
        </Callout>
      )}
      {!enabled && <TurnedOff capability={capability} />}
      {warnings.map((warning, index) => (
        <Callout key={index} tone="warn" title={warning} />
      ))}
    </div>
  );
}

export function TurnedOff({ capability }: { capability: Detail }) {
  return (
    <Callout
      icon={PowerOff}
      title="Turned off"
      action={<Button onClick={() => setEnabled(capability, true)}>Turn on</Button>}
    >
      Agents do not see it, and nothing of it runs.
    </Callout>
  );
}
