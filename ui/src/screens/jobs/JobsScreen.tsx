// Jobs: all of them as a screen, or one cap's as a tab.

import { CalendarClock, Plus, SquareTerminal } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { type Job, useCommand } from "../../api";
import { Button, Callout, CopyButton, EmptyState, Loaded, Page, Pane } from "../../components";
import { AddJobDialog } from "./AddJobDialog";
import { JobCard } from "./JobCard";
import "./jobs.css";

/** A scheduler that is killed announces nothing. */
const STATUS_EVERY_MS = 5000;

export function JobsScreen() {
  const [isAdding, setIsAdding] = useState(false);
  const add = <AddButton onClick={() => setIsAdding(true)} />;
  return (
    <Pane title="Jobs" actions={add}>
      <Jobs add={add} />
      {isAdding && <AddJobDialog onClose={() => setIsAdding(false)} />}
    </Pane>
  );
}

export function JobsTab({ path }: { path: string }) {
  const [isAdding, setIsAdding] = useState(false);
  return (
    <>
      <Jobs cap={path} add={<AddButton onClick={() => setIsAdding(true)} />} />
      {isAdding && <AddJobDialog cap={path} onClose={() => setIsAdding(false)} />}
    </>
  );
}

function AddButton({ onClick }: { onClick: () => void }) {
  return (
    <Button icon={Plus} onClick={onClick}>
      Add a job
    </Button>
  );
}

function Jobs({ cap, add }: { cap?: string; add: ReactNode }) {
  const jobs = useCommand("jobs", { cap }, ["jobs", "library"]);
  const show = (all: Job[]) =>
    all.length === 0 ? (
      <EmptyState icon={CalendarClock} title="No jobs yet" action={add}>
        A job runs one of a cap's scripts on a timetable. If it fails, your model can propose a fix.
      </EmptyState>
    ) : (
      <Page>
        <div className="stack">
          {all.some((job) => job.enabled) && <WhoRunsThem />}
          {all.map((job) => (
            <JobCard key={job.id} job={job} namesCap={cap === undefined} />
          ))}
          {cap && <div>{add}</div>}
        </div>
      </Page>
    );
  return <Loaded query={jobs}>{show}</Loaded>;
}

function WhoRunsThem() {
  const { data: status, refetch } = useCommand("scheduler_status", {}, ["jobs"]);
  useEffect(() => {
    const timer = setInterval(() => void refetch(), STATUS_EVERY_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  if (!status) return null;
  if (status.background)
    return <Callout tone="good" title="A scheduler keeps these running after you close this window" />;
  return (
    <Callout
      tone={status.window ? "neutral" : "bad"}
      icon={SquareTerminal}
      title={status.window ? "Nothing will run these once you close this window" : "Nothing is running these"}
      action={<CopyButton text="capdeck scheduler" label="Copy the command" />}
    >
      To keep them going, leave <code>capdeck scheduler</code> running.
    </Callout>
  );
}
