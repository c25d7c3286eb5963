// A turn's steps in order: the skills that matched, each request, each hook and each tool call.

import { ArrowUpRight, BookOpen, LoaderCircle, SquareSlash, TriangleAlert, Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChatStep, Triggered } from "../../api";
import { Badge, Button, CodeBlock, count, Dialog, DiffView, duration } from "../../components";
import { openCapability } from "../library/view";
import { CallDetail, CallState, RequestDetail, sizeOf, tasksOf } from "./details";

export function Trace({ steps }: { steps: ChatStep[] }) {
  const [opened, setOpened] = useState<number>();
  const isIdle = (step: ChatStep) => step.type === "hook" && step.changes.length === 0 && !step.error;
  const [showsIdle, setShowsIdle] = useState(false);
  const idle = steps.filter(isIdle).length;
  const step = opened === undefined ? undefined : steps[opened];
  const view = step && viewOf(step);
  return (
    <div className="try-trace">
      {steps.map((step, index) => {
        if (step.type === "skills" && step.task === null) {
          if (steps.slice(0, index).some((earlier) => earlier.type === "skills")) return null;
          if (step.skills.length > 0) return <SkillRows key={index} skills={step.skills} />;
          return (
            <Row
              key={index}
              icon={<BookOpen className="faint" />}
              title="No skill matched"
              hint="The message holds none of their triggers."
            />
          );
        }
        const row = (showsIdle || !isIdle(step)) && viewOf(step);
        return row && <Row key={index} {...row} task={step.task} onOpen={() => setOpened(index)} />;
      })}
      {idle > 0 && (
        <Button variant="ghost" onClick={() => setShowsIdle(!showsIdle)}>
          {showsIdle ? "Hide" : "Show"} {count(idle, "hook")} that changed nothing
        </Button>
      )}
      {view && (
        <Dialog size="large" title={view.title} description={view.hint} onClose={() => setOpened(undefined)}>
          {view.detail}
        </Dialog>
      )}
    </div>
  );
}

type View = {
  icon: ReactNode;
  title: string;
  hint: string;
  milliseconds?: number | null;
  detail?: ReactNode;
};

function viewOf(step: ChatStep): View | undefined {
  switch (step.type) {
    case "skills":
      if (step.skills.length === 0) return;
      return {
        icon: <BookOpen className="faint" />,
        title: count(step.skills.length, "skill"),
        hint: step.skills.map(({ name }) => name).join(", "),
        detail: (
          <div className="card">
            <SkillRows skills={step.skills} />
          </div>
        ),
      };
    case "request":
      return {
        icon:
          step.duration_ms === null ? (
            <LoaderCircle className="spin faint" />
          ) : (
            <ArrowUpRight className="faint" />
          ),
        title: "Request",
        hint: sizeOf(step),
        milliseconds: step.duration_ms,
        detail: <RequestDetail request={step} />,
      };
    case "tool":
      return {
        icon: <CallState call={step} />,
        title: step.name || "A call without a name",
        hint: [step.capability, tasksOf(step) ?? JSON.stringify(step.arguments).slice(0, 120)]
          .filter(Boolean)
          .join(" · "),
        milliseconds: step.outcome && step.duration_ms,
        detail: <CallDetail call={step} />,
      };
    case "hook": {
      const fields = [...new Set(step.changes.map(({ field }) => field))].join(", ");
      const effect = step.error ? "failed" : fields ? `changed ${fields}` : "changed nothing";
      return {
        icon: step.error ? <TriangleAlert className="warn" /> : <Webhook className="faint" />,
        title: step.stage,
        hint: `${step.plugin} ${effect}${step.runs > 1 ? ` · ${step.runs} runs` : ""}`,
        milliseconds: step.duration_ms,
        detail: (
          <>
            {step.error && <CodeBlock code={step.error} />}
            {(step.diff.length > 0 || !step.error) && <DiffView files={step.diff} unit="value" />}
          </>
        ),
      };
    }
    case "command":
      return {
        icon: <SquareSlash className="faint" />,
        title: "Command",
        hint: step.message ? "Its result joins the conversation." : "It sends nothing to the model.",
        detail: <CodeBlock code={step.message ?? step.output} />,
      };
    case "text":
    case "append":
      if (step.task === null) return;
      return {
        icon: <ArrowUpRight className="faint try-incoming" />,
        title: "Answer",
        hint: step.text.slice(0, 120),
        detail: <CodeBlock code={step.text} />,
      };
    case "notice":
      if (step.task === null) return;
      return { icon: <TriangleAlert className="warn" />, title: step.title, hint: step.body };
    default:
      return;
  }
}

function Row({
  icon,
  title,
  hint,
  milliseconds,
  task,
  onOpen,
}: View & { task?: string | null; onOpen?: () => void }) {
  return (
    <button
      type="button"
      className="try-row"
      data-task={task ?? undefined}
      disabled={!onOpen}
      onClick={onOpen}
    >
      {icon}
      <span className="grow">
        <span className="row">
          <span className="truncate try-name">{title}</span>
          {task != null && <Badge title="The subagent's task">{task.slice(0, 16)}</Badge>}
          <span className="grow" />
          {milliseconds != null && <span className="faint small try-time">{duration(milliseconds)}</span>}
        </span>
        <span className="soft small truncate" title={hint}>
          {hint}
        </span>
      </span>
    </button>
  );
}

export function SkillRows({ skills }: { skills: Triggered[] }) {
  return skills.map(({ name, path, always_on, matched }) => (
    <Row
      key={path}
      icon={<BookOpen className="try-skill" />}
      title={name}
      hint={always_on ? "Always on" : `Matched ${matched.map((trigger) => `“${trigger}”`).join(", ")}`}
      onOpen={() => openCapability(path)}
    />
  ));
}
