// Runs a plugin's slash command, with the plugin's own suggestions for its words.

import { Play } from "lucide-react";
import { type KeyboardEvent, type SubmitEvent, useId, useState } from "react";
import { type CommandCompletion, type Detail, rpc, type SlashCommand, useCommand } from "../../api";
import { Button, Card, CodeBlock, Input, Page, Section } from "../../components";
import { usePreferences } from "../../frame/preferences";
import { ProjectPicker } from "../access/ProjectPicker";
import { TurnedOff } from "../library/OverviewTab";
import { Result, useRun } from "../library/ToolsTab";
import "./lua.css";

export function CommandTab({ capability }: { capability: Detail }) {
  const commands = useCommand("slash_commands", {}, ["library"]).data;
  const offered = commands?.find(({ path }) => path === capability.path);
  return (
    <Page>
      <div className="stack">
        {!capability.enabled && <TurnedOff capability={capability} />}
        <ProjectPicker path={capability.path} />
        {offered && <CommandForm offered={offered} />}
      </div>
    </Page>
  );
}

function CommandForm({ offered }: { offered: SlashCommand }) {
  const { command, autocomplete } = offered;
  const [words, setWords] = useState("");
  const [isSuggesting, setIsSuggesting] = useState(true);
  const [highlighted, setHighlighted] = useState(-1);
  const { running, result, run, cancel } = useRun();
  const suggestions = useSuggestions(offered, words, isSuggesting);
  const listId = useId();

  function change(text: string, suggest: boolean) {
    setWords(text);
    setIsSuggesting(suggest);
    setHighlighted(-1);
  }

  function choose({ line, value }: CommandCompletion) {
    // A folder leads further in; anything else completes a word.
    const isFolder = value.endsWith("/");
    const isRepeated = autocomplete?.multi === true && !isFolder;
    change(line.slice(command.length + 1) + (isRepeated ? " " : ""), isFolder || isRepeated);
  }

  function onKeyDown(event: KeyboardEvent) {
    const chosen = suggestions[highlighted];
    if (suggestions.length === 0) return;
    if (event.key === "ArrowDown") setHighlighted((highlighted + 1) % suggestions.length);
    else if (event.key === "ArrowUp") setHighlighted(Math.max(highlighted - 1, -1));
    else if (event.key === "Escape") change(words, false);
    else if (chosen && (event.key === "Enter" || event.key === "Tab")) choose(chosen);
    else return;
    event.preventDefault();
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    change(words, false);
    if (!running) run((options) => rpc("run_command", { line: `${command} ${words}`.trimEnd() }, options));
  }

  const message = result?.outcome.success ? result.outcome.message : undefined;
  return (
    <>
      <Card>
        <form className="stack tool-form" onSubmit={submit}>
          <div className="row">
            <code className="command-name">{command}</code>
            <Input
              className="grow mono"
              role="combobox"
              aria-label="Words"
              aria-expanded={suggestions.length > 0}
              aria-controls={listId}
              aria-activedescendant={highlighted < 0 ? undefined : listId + highlighted}
              placeholder={'words, or "several as one"'}
              value={words}
              onChange={(event) => change(event.target.value, true)}
              onKeyDown={onKeyDown}
            />
            <Button type="submit" variant="primary" icon={Play} busy={running !== undefined}>
              Run
            </Button>
            {running && <Button onClick={cancel}>Cancel</Button>}
          </div>
          {suggestions.length > 0 && (
            <div id={listId} role="listbox" aria-label={autocomplete?.title}>
              <div className="command-suggestions faint small">{autocomplete?.title}</div>
              {suggestions.map((suggestion, index) => (
                // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the field holds the focus and the keys
                <div
                  key={index}
                  id={listId + index}
                  role="option"
                  className="menu-item command-suggestion"
                  aria-selected={index === highlighted}
                  data-selected={index === highlighted}
                  tabIndex={-1}
                  onMouseDown={(event) => {
                    // The field keeps the focus.
                    event.preventDefault();
                    choose(suggestion);
                  }}
                >
                  <span className="truncate">{suggestion.text}</span>
                  {suggestion.value !== suggestion.text && (
                    <code className="grow truncate faint">{suggestion.value}</code>
                  )}
                </div>
              ))}
            </div>
          )}
        </form>
        {result && <Result {...result} />}
      </Card>
      {message && message !== result?.outcome.output && (
        <Section title="What a model would get">
          <CodeBlock code={message} />
        </Section>
      )}
    </>
  );
}

function useSuggestions({ command, autocomplete }: SlashCommand, words: string, isWanted: boolean) {
  const project = usePreferences((preferences) => preferences.project);
  const enabled = isWanted && autocomplete !== null;
  const line = `${command} ${words}`;
  const query = useCommand("complete_command", { line }, ["library", "access"], {
    enabled,
    project,
    keepPrevious: true,
  });
  const all = (enabled && query.data) || [];
  // Many plugins give their whole list, whatever was typed.
  const typed = /[^\s"]*$/.exec(words.toLowerCase())?.[0] ?? "";
  const matching = all.filter(({ text, value }) => `${text} ${value}`.toLowerCase().includes(typed));
  return (matching.length > 0 ? matching : all).slice(0, autocomplete?.limit);
}
