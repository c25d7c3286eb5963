// The evidence, most consequential first: access, what changes in meaning, then the lines.

import { EyeOff, KeyRound } from "lucide-react";
import { useMemo } from "react";
import type { JobSpec, Review, Scheduled } from "../../api";
import {
  Callout,
  CodeBlock,
  count,
  DiffView,
  Facts,
  hidesSomething,
  Page,
  Section,
  spelledOut,
} from "../../components";
import { ChangeNotes } from "./ChangeNotes";

export function ChangesTab({ review }: { review: Review }) {
  const { origin, diff, changes, grants, warnings, note, scheduled } = review;
  const lines = useMemo(() => <DiffView files={diff} />, [diff]);
  const hidden = useMemo(
    () =>
      diff.flatMap(({ path, hunks }) => {
        const line = hunks.flat().find((each) => each.old === null && hidesSomething(each.text));
        return line ? [`${path}, from line ${line.new}`] : hidesSomething(path) ? [`the name ${path}`] : [];
      }),
    [diff],
  );
  return (
    <Page wide>
      {(note || hidden.length + grants.length + warnings.length > 0) && (
        <div className="stack">
          {note && <Callout title="The note on rejecting it">{note}</Callout>}
          {hidden.length > 0 && (
            <Callout tone="bad" icon={EyeOff} title="It adds characters that cannot be seen">
              They can hide or reorder text, so they are spelled out below: {spelledOut(hidden.join("; "))}.
            </Callout>
          )}
          {grants.length > 0 && (
            <Callout
              tone="warn"
              icon={KeyRound}
              title={
                scheduled
                  ? "The job would use the cap's access, unattended"
                  : "The new code would keep its access"
              }
            >
              It can {grants.join("; ")}.
            </Callout>
          )}
          {warnings.length > 0 && (
            <Callout title={count(warnings.length, "warning")}>
              <ul className="review-list">
                {warnings.map((warning, index) => (
                  <li key={index}>{spelledOut(warning)}</li>
                ))}
              </ul>
            </Callout>
          )}
        </div>
      )}
      {origin.type === "auto_correct" && (
        <Section title="The original error">
          <div className="review-output">
            <CodeBlock code={origin.error} />
          </div>
        </Section>
      )}
      <ChangeNotes changes={changes} />
      {origin.type === "job" && scheduled ? <JobFacts job={origin.job} scheduled={scheduled} /> : lines}
    </Page>
  );
}

function JobFacts({ job, scheduled }: { job: JobSpec; scheduled: Scheduled }) {
  const when = [scheduled.schedule, !job.recurring && "only once", !job.enabled && "paused"];
  return (
    <>
      <Facts
        facts={{
          Job: spelledOut(job.name),
          Runs: (
            <>
              <code>{job.script}</code> of {job.cap}
            </>
          ),
          When: when.filter(Boolean).join(", "),
          Cron: "cron" in job.timing && <code>{job.timing.cron}</code>,
          Project: job.project && <code>{job.project}</code>,
          Sandbox: job.sandbox,
          "Auto-correct": job.auto_correct ? "On: a failure goes to your model for a fix" : "Off",
        }}
      />
      {scheduled.body && (
        <Section title="The script">
          <CodeBlock code={spelledOut(scheduled.body)} language={scheduled.language} numbered />
        </Section>
      )}
    </>
  );
}
