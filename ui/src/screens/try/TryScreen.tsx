// Try: a chat that shows whether a capability works, with the trace of a turn beside it.

import { MessagesSquare, Route, SquarePen } from "lucide-react";
import { useLayoutEffect, useRef, useSyncExternalStore } from "react";
import { useCommand } from "../../api";
import { Button, EmptyState, Pane } from "../../components";
import { go } from "../../frame/navigation";
import { ExamplesButton } from "../library/FirstRun";
import { Composer } from "./Composer";
import { type Exchange, send, startAgain, useConversation } from "./conversation";
import { ExchangeView } from "./ExchangeView";
import { ModelOffer } from "./ModelOffer";
import { Trace } from "./Trace";
import "./try.css";

const wideWindow = matchMedia("(min-width: 1040px)");

function onResize(changed: () => void) {
  wideWindow.addEventListener("change", changed);
  return () => wideWindow.removeEventListener("change", changed);
}

export function TryScreen() {
  const exchanges = useConversation((state) => state.exchanges);
  const inspected = useConversation((state) => state.inspected);
  const isRunning = useConversation((state) => state.running !== undefined);
  const model = useCommand("model_settings", {}, ["settings"]).data;
  const isWide = useSyncExternalStore(onResize, () => wideWindow.matches);
  const traced = exchanges.find(({ id }) => id === inspected) ?? (isWide ? exchanges.at(-1) : undefined);

  const actions = (
    <>
      {model?.name && (
        <Button
          variant="ghost"
          className="try-model"
          title={`${model.url}. Change it in Settings.`}
          onClick={() => go("settings")}
        >
          <span className="mono truncate">{model.name}</span>
        </Button>
      )}
      <Button icon={SquarePen} disabled={isRunning || exchanges.length === 0} onClick={startAgain}>
        New chat
      </Button>
    </>
  );
  return (
    <div className="try">
      <Pane title="Try" actions={actions}>
        {exchanges.length === 0 ? (
          <Welcome />
        ) : (
          <Log exchanges={exchanges} traced={traced?.id} isWide={isWide} hasModel={Boolean(model?.name)} />
        )}
        <div className="try-column try-dock">
          {model && !model.name && <ModelOffer />}
          <Composer />
        </div>
      </Pane>
      {isWide && (
        <aside className="try-aside">
          <Pane title="Trace">
            {traced ? (
              <div className="try-aside-body">
                <p className="truncate soft">{traced.message}</p>
                <Trace key={traced.id} steps={traced.steps} />
              </div>
            ) : (
              <EmptyState icon={Route} title="Nothing sent yet">
                Each turn's matched skills, exact requests, hook changes and tool calls show here.
              </EmptyState>
            )}
          </Pane>
        </aside>
      )}
    </div>
  );
}

const openers = {
  "dice-roller": "Roll 2d20",
  "coin-flip": "Flip a coin three times",
  "color-mixer": "Mix the colors #ff0000 and #0000ff",
};

function Welcome() {
  const skills = useCommand("list", { kind: "skill" }, ["library"]).data;
  const offered = Object.entries(openers)
    .filter(([name]) => skills?.some((skill) => skill.name === name && skill.enabled))
    .map(([name, message]) => (
      <Button key={name} onClick={() => send(message)}>
        {message}
      </Button>
    ));
  const hasNone = skills?.every((skill) => skill.origin === "official");
  return (
    <EmptyState
      icon={MessagesSquare}
      tone="accent"
      title="See a capability at work"
      action={hasNone ? <ExamplesButton variant="primary" /> : offered}
    >
      Write what you would ask an agent. Its triggers, hooks and tools run just as they would there, confined.
    </EmptyState>
  );
}

type LogProps = { exchanges: Exchange[]; traced: number | undefined; isWide: boolean; hasModel: boolean };

/** Follows the answer, unless the person has scrolled up to read. */
function Log({ exchanges, traced, isWide, hasModel }: LogProps) {
  const element = useRef<HTMLDivElement>(null);
  const following = useRef({ on: true, top: 0, count: 0 });
  useLayoutEffect(() => {
    const [log, state] = [element.current, following.current];
    if (exchanges.length !== state.count) Object.assign(state, { on: true, count: exchanges.length });
    if (log && state.on) log.scrollTop = log.scrollHeight;
  }, [exchanges]);
  useLayoutEffect(() => {
    const log = element.current;
    const resized = new ResizeObserver(() => following.current.on && log?.scrollTo(0, log.scrollHeight));
    if (log) resized.observe(log);
    return () => resized.disconnect();
  }, []);
  return (
    <div
      ref={element}
      className="page"
      role="log"
      aria-label="Conversation"
      aria-busy={!exchanges.at(-1)?.end}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const state = following.current;
        state.on = scrollHeight - scrollTop - clientHeight < 24 || (state.on && scrollTop >= state.top);
        state.top = scrollTop;
      }}
    >
      <div className="try-column try-log">
        {exchanges.map((exchange) => (
          <ExchangeView
            key={exchange.id}
            exchange={exchange}
            isLast={exchange === exchanges.at(-1)}
            isTraced={exchange.id === traced}
            isWide={isWide}
            hasModel={hasModel}
          />
        ))}
      </div>
    </div>
  );
}
