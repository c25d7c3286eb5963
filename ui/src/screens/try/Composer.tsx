// Where a message is written: it completes slash commands, and names the skills that a draft would trigger.

import { ArrowUp, BookOpen, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { type ChatTools, useCommand } from "../../api";
import { Badge, Button, Select } from "../../components";
import { usePreferences } from "../../frame/preferences";
import { send, setDraft, stop, useConversation, useToolOffer } from "./conversation";

const offers: Record<ChatTools, string> = {
  all: "All tools",
  triggered: "Triggered tools",
  none: "No tools",
};

export function Composer() {
  const draft = useConversation((state) => state.draft);
  const isRunning = useConversation((state) => state.running !== undefined);
  const tools = useToolOffer((offer) => offer.tools);
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const { items, active, isCurrent, move, dismiss } = useCompletions(draft);

  useEffect(() => {
    field.current?.focus();
    return useConversation.subscribe(({ exchanges }, before) => {
      if (exchanges.length !== before.exchanges.length) field.current?.focus();
    });
  }, []);
  useLayoutEffect(() => {
    field.current?.style.removeProperty("height");
    if (draft) field.current?.style.setProperty("height", `${field.current.scrollHeight}px`);
  }, [draft]);

  function onKeyDown(event: KeyboardEvent) {
    // Enter and the arrows belong to an input method while it composes.
    if (event.nativeEvent.isComposing || event.keyCode === 229 || event.shiftKey) return;
    const chosen = isCurrent ? items[event.key === "Tab" ? Math.max(active, 0) : active] : undefined;
    if (event.key === "Tab" && chosen) setDraft(chosen.line);
    else if (event.key === "Enter" && chosen && chosen.line.trim() !== draft.trim()) setDraft(chosen.line);
    else if (event.key === "Enter") send(draft);
    else if (event.key === "ArrowDown" && items.length > 0) move(1);
    else if (event.key === "ArrowUp" && items.length > 0) move(-1);
    else if (event.key === "ArrowUp" && !draft)
      setDraft(useConversation.getState().exchanges.at(-1)?.message ?? "");
    else if (event.key === "Escape") (items.length > 0 ? dismiss : stop)();
    else return;
    event.preventDefault();
  }

  return (
    <div className="try-composer">
      {items.length > 0 && (
        <div id={listId} className="menu menu-group try-completions" role="listbox" aria-label="Completions">
          {items.map(({ value, text, line }, index) => (
            <button
              key={index}
              ref={index === active ? (option) => option?.scrollIntoView({ block: "nearest" }) : undefined}
              id={`${listId}-${index}`}
              type="button"
              role="option"
              className="menu-item"
              tabIndex={-1}
              aria-label={value}
              aria-selected={index === active}
              data-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => setDraft(line)}
            >
              <span className="mono truncate">{value}</span>
              <span className="grow truncate faint">{text !== value && text}</span>
            </button>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={items.length > 0 ? listId : undefined}
        aria-activedescendant={items[active] && `${listId}-${active}`}
        placeholder="Write a message, or / for a command"
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <div className="try-offered">
          <span aria-hidden>{offers[tools]}</span>
          <Select
            aria-label="Tools to offer"
            title="A small model may have room only for the triggered skills' tools."
            value={tools}
            onChange={(event) => useToolOffer.setState({ tools: event.target.value as ChatTools })}
          >
            {Object.entries(offers).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </div>
        <Foresight draft={draft} />
        <Button
          variant={isRunning ? "secondary" : "primary"}
          icon={isRunning ? Square : ArrowUp}
          disabled={!isRunning && !draft.trim()}
          onClick={isRunning ? stop : () => send(draft)}
        >
          {isRunning ? "Stop" : "Send"}
        </Button>
      </div>
    </div>
  );
}

function useCompletions(line: string) {
  const project = usePreferences((preferences) => preferences.project);
  const [choice, setChoice] = useState<{ line: string; index: number | "dismissed" }>();
  const index = choice?.line === line ? choice.index : undefined;
  const enabled = line.startsWith("/") && !line.includes("\n") && index !== "dismissed";
  const query = useCommand("complete_command", { line }, ["library"], {
    enabled,
    keepPrevious: true,
    project,
  });
  const items = (enabled && query.data) || [];
  // Among arguments nothing is chosen at first, so that Enter sends the line as typed.
  const active = typeof index === "number" ? index : line.includes(" ") ? -1 : 0;
  return {
    items,
    active,
    isCurrent: !query.isPlaceholderData,
    move: (by: number) =>
      setChoice({ line, index: (Math.max(active + by, -1) + items.length) % items.length }),
    dismiss: () => setChoice({ line, index: "dismissed" }),
  };
}

const PAUSE_MS = 150;

function Foresight({ draft }: { draft: string }) {
  const project = usePreferences((preferences) => preferences.project);
  const [message, setMessage] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setMessage(draft), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  const enabled = draft.trim() !== "" && message.trim() !== "" && !draft.startsWith("/");
  const skills = useCommand("match_message", { message }, ["library"], {
    enabled,
    keepPrevious: true,
    project,
  }).data;
  const triggered = enabled ? skills?.filter((skill) => !skill.always_on) : undefined;
  return (
    <div className="row grow try-foresight" role="status" aria-label="Skills that this would trigger">
      {triggered?.map(({ name, path, matched }) => (
        <Badge key={path} tone="accent" icon={BookOpen} title={`Triggered by ${matched.join(", ")}`}>
          {name}
        </Badge>
      ))}
    </div>
  );
}
