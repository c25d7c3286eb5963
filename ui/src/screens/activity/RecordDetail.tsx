// One record in full. A denial offers what it lacked as an Allow button.

import {
  Check,
  CircleAlert,
  type LucideIcon,
  Megaphone,
  MessageCircleQuestionMark,
  ShieldCheck,
  ShieldX,
} from "lucide-react";
import { type ActivityRecord, type Grant, useCommand } from "../../api";
import {
  Badge,
  Button,
  Callout,
  CodeBlock,
  DetailHeader,
  duration,
  Facts,
  Page,
  Section,
  Time,
  type Tone,
} from "../../components";
import { type Holder, keyOf, setGrant } from "../access/grants";
import { openCapability } from "../library/view";
import { callerName } from "./callers";

export function verdictOf({ event, success }: ActivityRecord): {
  label: string;
  tone: Tone;
  icon: LucideIcon;
} {
  if (event === "denial") return { label: "Denied", tone: "warn", icon: ShieldX };
  if (event === "question") return { label: "Asked", tone: "accent", icon: MessageCircleQuestionMark };
  if (event === "broadcast") return { label: "Broadcast", tone: "accent", icon: Megaphone };
  return success
    ? { label: "Succeeded", tone: "good", icon: Check }
    : { label: "Failed", tone: "bad", icon: CircleAlert };
}

export const titleOf = (record: ActivityRecord) => record.tool || record.output;

export function RecordDetail({ record }: { record: ActivityRecord }) {
  const { tool, capability, path, caller, at, duration_ms, args, output, error, log, wanted } = record;
  const verdict = verdictOf(record);
  const isQuestion = record.event === "question";
  const texts = {
    Error: error,
    Arguments: args !== null && (typeof args === "string" ? args : JSON.stringify(args, null, 2)),
    [tool ? "Result" : isQuestion ? "Question and answer" : "Message"]: output,
    Printed: log,
  };
  return (
    <>
      <DetailHeader
        title={tool || (isQuestion ? "Question" : capability)}
        badges={<Badge tone={verdict.tone}>{verdict.label}</Badge>}
        actions={
          path && (
            <Button onClick={() => openCapability(path, wanted.length > 0 ? "access" : "tools")}>
              Open in the library
            </Button>
          )
        }
      />
      <Page>
        {path &&
          wanted.map((grant) => (
            <Wanted key={keyOf(grant)} holder={{ name: capability, path }} grant={grant} />
          ))}
        <Facts
          facts={{
            Capability: capability,
            "Called by": callerName(caller),
            When: <Time at={at * 1000} full />,
            Took: duration(duration_ms),
          }}
        />
        {Object.entries(texts).map(
          ([title, text]) =>
            text && (
              <Section key={title} title={title}>
                <CodeBlock code={text} language={title === "Arguments" ? "json" : undefined} />
              </Section>
            ),
        )}
      </Page>
    </>
  );
}

function Wanted({ holder, grant }: { holder: Holder; grant: Grant }) {
  const view = useCommand("view_grant", { name: holder.path, grant }, ["access", "library"]).data;
  if (!view) return null;
  if (view.held) {
    const revoke = <Button onClick={() => setGrant(holder, grant, false)}>Revoke</Button>;
    return (
      <Callout tone="good" icon={ShieldCheck} title={`${holder.name} can now ${view.text}`} action={revoke} />
    );
  }
  const allow = (
    <Button variant="primary" onClick={() => setGrant(holder, grant, true)}>
      Allow
    </Button>
  );
  return (
    <Callout
      tone="warn"
      icon={ShieldX}
      title={`${holder.name} was not allowed to ${view.text}`}
      action={allow}
    />
  );
}
