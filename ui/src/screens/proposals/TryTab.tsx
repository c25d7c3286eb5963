// Running a proposal as a draft, and the runs that anyone made of it so far.

import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { ActivityRecord, Review } from "../../api";
import { Badge, Card, CodeBlock, duration, Page, Section, Select, Time } from "../../components";
import { callerName } from "../activity/callers";
import { verdictOf } from "../activity/RecordDetail";
import { ToolForm } from "../library/ToolsTab";

export function TryTab({ review, canTry }: { review: Review; canTry: boolean }) {
  const { id, origin, runs } = review;
  const handlers = review.handlers.map((name) => ({ name, description: "", schema: {}, required: [] }));
  const tools = [...review.tools, ...handlers];
  const concerned =
    origin.type === "auto_correct" ? origin.script : origin.type === "job" ? origin.job.script : "";
  const [chosen, setChosen] = useState(concerned);
  const tool = tools.find(({ name }) => name === chosen) ?? tools[0];
  return (
    <Page wide>
      {canTry && tool && (
        <Section
          title="Try it"
          hint="It runs confined, with scratch data and none of the capability's grants or secrets."
          action={
            <Select aria-label="Tool" value={tool.name} onChange={(event) => setChosen(event.target.value)}>
              {tools.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          }
        >
          <Card>
            <ToolForm key={tool.name} path="" proposal={id} tool={{ ...tool, offered_as: null }} />
          </Card>
        </Section>
      )}
      <Section title="Runs so far">
        {runs.length === 0 && <p className="soft">Nobody has run this draft.</p>}
        <Card>
          {runs.map((run) => (
            <DraftRun key={run.id} run={run} isCurrent={run.draft?.tree === review.tree} />
          ))}
        </Card>
      </Section>
    </Page>
  );
}

function DraftRun({ run, isCurrent }: { run: ActivityRecord; isCurrent: boolean }) {
  const [open, setOpen] = useState(false);
  const { label, tone } = verdictOf(run);
  const texts = {
    Arguments: JSON.stringify(run.args, null, 2),
    Error: run.error,
    Result: run.output,
    Printed: run.log,
  };
  return (
    <div>
      <button type="button" className="row tool-heading" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span className="grow">
          <code>{run.tool}</code>
          <span className="soft small">
            {callerName(run.caller)}, <Time at={run.at * 1000} />, {duration(run.duration_ms)}
          </span>
        </span>
        {!isCurrent && <Badge>Earlier version</Badge>}
        <Badge tone={tone}>{label}</Badge>
      </button>
      {open && (
        <div className="stack tool-result review-run">
          {Object.entries(texts).map(
            ([title, text]) =>
              text && (
                <Section key={title} title={title}>
                  <CodeBlock code={text} />
                </Section>
              ),
          )}
        </div>
      )}
    </div>
  );
}
