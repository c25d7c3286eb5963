// One job: when it runs next, how it last went, and its controls.

import { CalendarClock, Check, CircleAlert, LibraryBig, Pause, Play, Trash2, Wrench } from "lucide-react";
import { useState } from "react";
import { type Job, type JobRun, useAction } from "../../api";
import {
  Badge,
  Button,
  Callout,
  Card,
  CodeBlock,
  confirm,
  duration,
  Menu,
  revealed,
  Tile,
  Time,
} from "../../components";
import { go } from "../../frame/navigation";
import { openCapability } from "../library/view";
import { upcoming } from "./when";

export function JobCard({ job, namesCap }: { job: Job; namesCap: boolean }) {
  const { id, script, cap, schedule, enabled, next_run, last_run, running, problem } = job;
  const name = revealed(job.name);
  const run = useAction("run_job");
  const pause = useAction("pause_job");
  const remove = useAction("remove_job");
  async function confirmRemoval() {
    const description = `The cap ${cap} and its data stay.`;
    if (await confirm({ title: `Remove the job ${name}?`, description, action: "Remove", danger: true }))
      remove.mutate({ id });
  }
  const facts = [
    schedule,
    !job.recurring && "once",
    next_run !== null && `next ${upcoming(next_run)}`,
    job.project && `in ${job.project}`,
  ];
  const menu = [
    [namesCap && { label: "Open its cap", icon: LibraryBig, run: () => openCapability(job.path, "jobs") }],
    [{ label: "Remove…", icon: Trash2, run: confirmRemoval }],
  ];
  return (
    <Card>
      <div className="card-row job-heading">
        <Tile icon={enabled ? CalendarClock : Pause} tone={enabled ? "accent" : "neutral"} label="Job" />
        <div className="grow">
          <div className="row wrap">
            <span className="card-row-title">{name}</span>
            <code className="faint small">
              {[namesCap && cap, name !== script && script].filter(Boolean).join(" / ")}
            </code>
            {!enabled && <Badge>Paused</Badge>}
            {running && <Badge tone="accent">Running</Badge>}
          </div>
          <div className="soft small">{facts.filter(Boolean).join(" · ")}</div>
        </div>
        <div className="row">
          <Button
            aria-label={`Run now: ${name}`}
            icon={Play}
            busy={running || run.isPending}
            onClick={() => run.mutate({ id })}
          >
            Run now
          </Button>
          <Button
            className="job-pause"
            aria-label={`${enabled ? "Pause" : "Resume"} ${name}`}
            onClick={() => pause.mutate({ id, paused: enabled })}
          >
            {enabled ? "Pause" : "Resume"}
          </Button>
          <Menu label={`More for ${name}`} groups={menu} />
        </div>
      </div>
      {problem ? (
        <div className="job-result">
          <Callout tone="warn" title="It cannot run">
            {problem}
          </Callout>
        </div>
      ) : (
        last_run && <LastRun run={last_run} />
      )}
    </Card>
  );
}

function LastRun({ run: { at, success, duration_ms, output, error, correction } }: { run: JobRun }) {
  const [showsOutput, setShowsOutput] = useState(false);
  const proposal = correction?.proposal;
  return (
    <div className="stack job-result" role="group" aria-label="Last result">
      <div className="row small">
        {success ? <Check className="good" /> : <CircleAlert className="bad" />}
        <span>{success ? "Succeeded" : "Failed"}</span>
        <span className="grow faint">
          <Time at={at * 1000} />, in {duration(duration_ms)}
        </span>
        {output.trim() && (
          <button
            type="button"
            className="disclose"
            aria-expanded={showsOutput}
            onClick={() => setShowsOutput(!showsOutput)}
          >
            {showsOutput ? "Hide output" : "Show output"}
          </button>
        )}
      </div>
      {showsOutput && output.trim() && <CodeBlock code={output} />}
      {error && <CodeBlock code={error} />}
      {correction && (
        <Callout
          tone={proposal ? "accent" : "neutral"}
          icon={Wrench}
          title={proposal ? "Auto-correct proposed a fix" : "Auto-correct made no fix"}
          action={
            proposal && <Button onClick={() => go("proposals", String(proposal))}>Review the fix</Button>
          }
        >
          {!proposal && correction.message}
        </Callout>
      )}
    </div>
  );
}
