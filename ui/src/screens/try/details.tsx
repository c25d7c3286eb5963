// A tool call and a request, in brief and in full.

import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { useState } from "react";
import type { ChatStep, ChatToolCall } from "../../api";
import { Button, CodeBlock, count, Section, Segmented } from "../../components";
import { openCapability } from "../library/view";

type Request = Extract<ChatStep, { type: "request" }>;

const pretty = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** What a `subagents` call is about, in place of its JSON. */
export function tasksOf({ name, arguments: args }: ChatToolCall): string | undefined {
  const tasks = (args as { tasks?: unknown } | null)?.tasks;
  if (name !== "subagents" || !Array.isArray(tasks)) return undefined;
  return `${count(tasks.length, "task")}: ${tasks.map((task) => task?.id).join(", ")}`;
}

export function CallState({ call: { outcome } }: { call: ChatToolCall }) {
  if (!outcome) return <LoaderCircle className="spin faint" aria-label="Running" />;
  return outcome.success ? (
    <CircleCheck className="good" aria-label="Succeeded" />
  ) : (
    <CircleAlert className="bad" aria-label="Failed" />
  );
}

export function CallDetail({ call }: { call: ChatToolCall }) {
  const { outcome, capability, path } = call;
  return (
    <>
      <Section title="Arguments">
        <CodeBlock code={pretty(call.arguments)} language="json" />
      </Section>
      {outcome && (
        <Section title={outcome.success ? "Result" : "Failure"}>
          {outcome.error && <CodeBlock code={outcome.error} />}
          {outcome.output && (
            <CodeBlock
              code={outcome.output}
              language={/^\s*[[{]/.test(outcome.output) ? "json" : undefined}
            />
          )}
          {outcome.images?.map(({ media_type, data }, index) => (
            <img
              key={index}
              className="try-image"
              src={`data:${media_type};base64,${data}`}
              alt={`Result ${index + 1}`}
            />
          ))}
          {!outcome.error && !outcome.output && !outcome.images && <p className="faint">No output.</p>}
        </Section>
      )}
      {path && (
        <div className="row">
          <Button onClick={() => openCapability(path)}>Open {capability}</Button>
        </div>
      )}
    </>
  );
}

type Message = { role?: unknown; content?: unknown; tool_calls?: unknown };

/** A hook may have put anything in their place. */
function partsOf({ body }: Request) {
  const { messages, tools } = body as Record<string, unknown>;
  return {
    messages: (Array.isArray(messages) ? messages : []) as (Message | null)[],
    tools: Array.isArray(tools) ? tools : [],
  };
}

export function sizeOf(request: Request): string {
  const { messages, tools } = partsOf(request);
  const tokens = (request.usage as { prompt_tokens?: unknown } | null)?.prompt_tokens;
  const parts = [
    count(messages.length, "message"),
    count(tools.length, "tool"),
    typeof tokens === "number" && count(tokens, "token"),
  ];
  return parts.filter(Boolean).join(" · ");
}

const requestViews = [
  { value: "messages", label: "Messages" },
  { value: "json", label: "Exact JSON" },
] as const;

export function RequestDetail({ request }: { request: Request }) {
  const [view, setView] = useState<"messages" | "json">("messages");
  const head = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
  return (
    <>
      <CodeBlock code={[`POST ${request.endpoint}`, ...head].join("\n")} />
      <div className="row">
        <Segmented label="Request view" value={view} options={requestViews} onChange={setView} />
      </div>
      {view === "json" ? (
        <CodeBlock code={pretty(request.body)} language="json" />
      ) : (
        partsOf(request).messages.map((message, index) => (
          <Section key={index} title={String(message?.role)}>
            {Boolean(message?.content) && <CodeBlock code={pretty(message?.content)} />}
            {Boolean(message?.tool_calls) && <CodeBlock code={pretty(message?.tool_calls)} language="json" />}
          </Section>
        ))
      )}
    </>
  );
}
