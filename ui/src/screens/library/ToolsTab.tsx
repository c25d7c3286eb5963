// A capability's tools, each with a form made from its schema that runs it.

import { ChevronRight, CircleAlert, CircleCheck, Play } from "lucide-react";
import { type SubmitEvent, useEffect, useMemo, useRef, useState } from "react";
import { type CallOptions, type Detail, type OfferedTool, type Outcome, rpc, type Run } from "../../api";
import {
  argumentsOf,
  Button,
  Callout,
  Card,
  CodeBlock,
  duration,
  fieldsOf,
  Page,
  parseJson,
  SchemaFields,
  Segmented,
  TextArea,
} from "../../components";
import { usePreferences } from "../../frame/preferences";
import { ProjectPicker } from "../access/ProjectPicker";
import { TurnedOff } from "./OverviewTab";

export function ToolsTab({ capability }: { capability: Detail }) {
  return (
    <Page>
      <div className="stack">
        {!capability.enabled && <TurnedOff capability={capability} />}
        <ProjectPicker path={capability.path} />
        {capability.schemas.map((tool, index) => (
          <ToolCard key={tool.name} path={capability.path} tool={tool} startsOpen={index === 0} />
        ))}
      </div>
    </Page>
  );
}

function ToolCard({ path, tool, startsOpen }: { path: string; tool: OfferedTool; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <Card>
      <button type="button" className="row tool-heading" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span className="grow">
          <code>{tool.name}</code>
          <span className="soft">{tool.description}</span>
        </span>
      </button>
      {open && <ToolForm path={path} tool={tool} />}
    </Card>
  );
}

const inputs = [
  { value: "form", label: "Form" },
  { value: "json", label: "JSON" },
] as const;

/** Runs the tool of the capability at `path`, or of a proposal's draft. */
export function ToolForm({ path, proposal, tool }: { path: string; proposal?: number; tool: OfferedTool }) {
  const fields = useMemo(() => fieldsOf(tool.schema, tool.required), [tool]);
  const [typed, setTyped] = useState(new Map<string, string>());
  const [json, setJson] = useState<string>();
  const [mistake, setMistake] = useState<string>();
  const { running, result, run, cancel } = useRun();

  function withArguments(proceed: (args: Run["args"]) => void) {
    try {
      const args = json === undefined ? argumentsOf(fields, typed) : parseJson("The arguments", json);
      setMistake(undefined);
      proceed(args as Run["args"]);
    } catch (error) {
      setMistake((error as Error).message);
    }
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (!running)
      withArguments((args) =>
        run((options) =>
          rpc(
            proposal === undefined ? "run" : "try_proposal",
            proposal === undefined
              ? { capability: path, tool: tool.name, args }
              : { id: proposal, tool: tool.name, args },
            options,
          ),
        ),
      );
  }

  return (
    <>
      <form className="stack tool-form" onSubmit={submit}>
        {tool.offered_as && (
          <Callout
            title={
              <>
                Agents call this tool <code>{tool.offered_as}</code>
              </>
            }
          >
            Its own name is taken, or is one that some agents refuse.
          </Callout>
        )}
        {json === undefined ? (
          <SchemaFields fields={fields} typed={typed} onChange={setTyped} />
        ) : (
          <TextArea
            aria-label="Arguments"
            className="mono"
            rows={6}
            value={json}
            onChange={(event) => setJson(event.target.value)}
          />
        )}
        {mistake && <Callout tone="bad" title={mistake} />}
        <div className="row">
          <Button type="submit" variant="primary" icon={Play} busy={running !== undefined}>
            Run
          </Button>
          {running && <Button onClick={cancel}>Cancel</Button>}
          <span className="grow truncate faint" role="status">
            {running}
          </span>
          <Segmented
            label="Enter arguments as"
            value={json === undefined ? "form" : "json"}
            options={inputs}
            onChange={(input) =>
              input === "form"
                ? setJson(undefined)
                : withArguments((args) => setJson(JSON.stringify(args, null, 2)))
            }
          />
        </div>
      </form>
      {result && <Result {...result} />}
    </>
  );
}

type Finished = { outcome: Outcome; milliseconds: number };

export function useRun() {
  const [running, setRunning] = useState<string>();
  const [result, setResult] = useState<Finished>();
  const controller = useRef<AbortController>(undefined);

  async function run(start: (options: CallOptions) => Promise<Outcome>) {
    const started = performance.now();
    controller.current = new AbortController();
    setRunning("Running…");
    setResult(undefined);
    const outcome = await start({
      signal: controller.current.signal,
      project: usePreferences.getState().project,
      onProgress: ({ message }) => setRunning((now) => now && message),
    }).catch((error: Error) => ({ success: false, output: "", error: error.message }));
    setResult({ outcome, milliseconds: performance.now() - started });
    setRunning(undefined);
  }

  return { running, result, run, cancel: () => controller.current?.abort() };
}

export function Result({ outcome: { success, output, error, images, exit_code }, milliseconds }: Finished) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={element} className="stack tool-result" role="status" aria-label="Result">
      <div className="row small">
        {success ? <CircleCheck className="good" /> : <CircleAlert className="bad" />}
        <strong>{success ? "Succeeded" : "Failed"}</strong>
        <span className="faint">
          {duration(milliseconds)}
          {exit_code ? `, exit code ${exit_code}` : ""}
        </span>
      </div>
      {error && <CodeBlock code={error} />}
      {output && <CodeBlock code={output} language={/^\s*[[{]/.test(output) ? "json" : undefined} />}
      {images?.map(({ media_type, data }, index) => (
        <img key={index} src={`data:${media_type};base64,${data}`} alt={`Result ${index + 1}`} />
      ))}
    </div>
  );
}
