// One message and what came of it: the model's words, its tool calls, and how the turn ended.

import { Brain, ChevronRight, CircleStop, LoaderCircle, RotateCw, Route, Webhook } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { ChatStep, ChatToolCall } from "../../api";
import { Badge, Button, Callout, CodeBlock, CopyButton, count, duration, Markdown } from "../../components";
import { type Exchange, retry, useConversation, useToolOffer } from "./conversation";
import { CallDetail, CallState, tasksOf } from "./details";
import { SkillRows, Trace } from "./Trace";

type Props = { exchange: Exchange; isLast: boolean; isTraced: boolean; isWide: boolean; hasModel: boolean };

export const ExchangeView = memo(({ exchange, isLast, isTraced, isWide, hasModel }: Props) => {
  const { id, message, steps, status, end } = exchange;
  const answer = steps.findLast((step) => step.type === "text" && step.task === null);
  const failedHooks = steps.filter((step) => step.type === "hook" && step.error).length;
  const inspect = () => useConversation.setState({ inspected: isTraced && !isWide ? undefined : id });
  return (
    <article className="stack" aria-label={message.slice(0, 80)}>
      <p className="try-message">{message}</p>
      {steps.map((step, index) => step.task === null && <StepView key={index} step={step} />)}
      {end ? (
        <Ending exchange={exchange} canRetry={isLast} hasModel={hasModel} />
      ) : (
        <p className="row faint small try-status">
          <LoaderCircle className="spin" />
          {status ?? doing(steps)}
        </p>
      )}
      {steps.length > 0 && (end || !isWide) && (
        <div className="row try-footer">
          <Button
            variant="ghost"
            icon={Route}
            title="Show the trace"
            aria-pressed={isTraced}
            onClick={inspect}
          >
            {summary(exchange)}
          </Button>
          {failedHooks > 0 && (
            <Badge tone="warn" icon={Webhook}>
              {count(failedHooks, "hook")} failed
            </Badge>
          )}
          {answer?.type === "text" && <CopyButton text={answer.text} label="Copy the answer" />}
        </div>
      )}
      {isTraced && !isWide && (
        <div ref={bringIntoView}>
          <Trace steps={steps} />
        </div>
      )}
    </article>
  );
});

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

function doing(steps: ChatStep[]): string {
  const call = steps.find((step) => step.type === "tool" && !step.outcome);
  if (call?.type === "tool") return `Running ${call.name}…`;
  const last = steps.findLast((step) => step.type !== "hook");
  return last?.type === "text"
    ? "Answering…"
    : last?.type === "request"
      ? "Waiting for the model…"
      : "Working…";
}

function summary({ steps, end }: Exchange): string {
  const skills = steps.find((step) => step.type === "skills")?.skills.length;
  const calls = steps.filter((step) => step.type === "tool").length;
  const changes = steps.filter((step) => step.type === "hook" && step.changes.length > 0).length;
  const parts = [
    steps.some((step) => step.type === "command") && "Command",
    skills && count(skills, "skill"),
    calls && count(calls, "tool call"),
    changes && count(changes, "hook change"),
    end && duration(end.milliseconds),
  ];
  return parts.filter(Boolean).join(" · ") || "Trace";
}

const StepView = memo(({ step }: { step: ChatStep }) => {
  switch (step.type) {
    case "text":
      return <Markdown html={step.html} />;
    case "reasoning":
      return (
        <Fold
          head={
            <>
              <Brain className="faint" />
              <span className="grow soft">Reasoning</span>
            </>
          }
        >
          <p className="soft try-words">{step.text.trim()}</p>
        </Fold>
      );
    case "tool":
      return <CallView call={step} />;
    case "command":
      return step.output ? <CodeBlock code={step.output} /> : <p className="faint">Done, with no output.</p>;
    case "append":
      return (
        <div>
          <p className="faint small">From {step.plugin}</p>
          <p className="try-words">{step.text.trim()}</p>
        </div>
      );
    case "notice":
      return (
        <Callout
          tone={step.is_error ? "bad" : "neutral"}
          title={step.plugin ? `${step.plugin}: ${step.title}` : step.title}
        >
          {step.body}
        </Callout>
      );
    default:
      return null;
  }
});

function CallView({ call }: { call: ChatToolCall }) {
  const { name, capability, outcome } = call;
  const head = (
    <>
      <CallState call={call} />
      <span className="mono truncate try-name">{name}</span>
      {capability && <Badge>{capability}</Badge>}
      <span className="grow truncate soft">
        {outcome?.error?.slice(0, 200) ?? tasksOf(call) ?? outcome?.output.slice(0, 200)}
      </span>
    </>
  );
  return (
    <Fold head={head}>
      <CallDetail call={call} />
    </Fold>
  );
}

function Fold({ head, children }: { head: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <div className="card try-fold">
      <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        {head}
        <ChevronRight className="faint try-chevron" />
      </button>
      {open && <div className="stack">{children}</div>}
    </div>
  );
}

const titles: Record<string, string> = {
  MODEL_FAILED: "The model did not answer",
  MODEL_STREAM_DROPPED: "The answer broke off",
  COMMAND_FAILED: "The command failed",
  DENIED: "Not sent",
};

function Ending({
  exchange,
  canRetry,
  hasModel,
}: {
  exchange: Exchange;
  canRetry: boolean;
  hasModel: boolean;
}) {
  const error = exchange.end?.error;
  const offersAll = useToolOffer((offer) => offer.tools === "all");
  if (!error) return null;
  if (error.code === "CANCELLED") {
    return (
      <p className="row faint small">
        <CircleStop />
        Stopped
      </p>
    );
  }
  if (error.code === "MODEL_NOT_SET") {
    const skills = exchange.steps.find((step) => step.type === "skills")?.skills ?? [];
    return (
      <>
        <div className="row">
          <p className="grow soft">
            {skills.length > 0 ? "A model would be given these skills:" : "This message triggers no skill."}
          </p>
          {canRetry && hasModel && <Button onClick={retry}>Ask the model</Button>}
        </div>
        <div className="card">
          <SkillRows skills={skills} />
        </div>
      </>
    );
  }
  const status = (error.details as { status?: number } | undefined)?.status ?? 0;
  return (
    <Callout
      tone="bad"
      title={status === 429 ? "The rate limit is reached" : (titles[error.code] ?? "The turn failed")}
      action={
        canRetry && (
          <Button icon={RotateCw} onClick={retry}>
            Retry
          </Button>
        )
      }
    >
      {error.message}
      {offersAll &&
        [400, 413].includes(status) &&
        "\nA small model may have no room for all tools. Offer fewer, below."}
    </Callout>
  );
}
