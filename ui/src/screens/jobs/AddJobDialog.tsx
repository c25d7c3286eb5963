// Choosing a script and a timetable, with the next runs shown before anything is saved.

import { FolderGit2, Wrench, X } from "lucide-react";
import { type SubmitEvent, useId, useState } from "react";
import { chooseFolder, type Timing, useAction, useCommand } from "../../api";
import {
  Button,
  Callout,
  Card,
  CardRow,
  Dialog,
  Field,
  IconButton,
  Input,
  Select,
  Switch,
} from "../../components";
import { upcoming } from "./when";

const units = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };
type Unit = keyof typeof units;
const LONGEST_INTERVAL = 2 ** 32 - 1;

export function AddJobDialog({ cap: given, onClose }: { cap?: string; onClose: () => void }) {
  const form = useId();
  const caps = useCommand("list", { kind: "cap" }, ["library"]).data?.filter(
    (cap) => !cap.hidden_by && !cap.problem,
  );
  const [picked, setPicked] = useState<{ cap?: string; script?: string }>({ cap: given });
  const cap = picked.cap ?? (caps?.find(({ origin }) => origin !== "official") ?? caps?.[0])?.path ?? "";
  const scripts = useCommand("cap_detail", { name: cap }, ["library"], { enabled: cap !== "" }).data?.scripts;
  const script =
    picked.script ?? (scripts?.find(({ kind }) => kind === "handler") ?? scripts?.[0])?.name ?? "";

  const [when, setWhen] = useState({
    isCron: false,
    amount: "1",
    unit: "hours" as Unit,
    cron: "0 9 * * 1-5",
  });
  const seconds = Math.min(
    Math.max(Math.round(Number(when.amount) * units[when.unit]) || 0, 0),
    LONGEST_INTERVAL,
  );
  const timing: Timing = when.isCron ? { cron: when.cron } : { interval_seconds: seconds };
  const preview = useCommand("preview_timing", timing, [], { keepPrevious: true });
  const [autoCorrect, setAutoCorrect] = useState(true);
  const [project, setProject] = useState<string>();
  const add = useAction("add_job", { inline: true });

  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (!add.isPending)
      add.mutate({ cap, script, timing, auto_correct: autoCorrect, project }, { onSuccess: onClose });
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        type="submit"
        form={form}
        variant="primary"
        busy={add.isPending}
        disabled={!script || preview.isError}
      >
        Add job
      </Button>
    </>
  );
  const runs = preview.data?.runs.map((at, index) =>
    index === 0 && !when.isCron ? "at once" : upcoming(at),
  );
  return (
    <Dialog title="Add a job" footer={footer} onClose={onClose}>
      <form id={form} className="stack" onSubmit={submit}>
        <div className="job-fields">
          {given === undefined && (
            <Field label="Cap">
              <Select value={cap} onChange={(event) => setPicked({ cap: event.target.value })}>
                {caps?.map(({ path, name }) => (
                  <option key={path} value={path}>
                    {name}
                  </option>
                ))}
              </Select>
            </Field>
          )}
          <Field label="Script">
            <Select value={script} onChange={(event) => setPicked({ cap, script: event.target.value })}>
              {scripts?.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        </div>
        <div className="job-fields">
          <Field label="Repeat">
            <Select
              value={when.isCron ? "cron" : "interval"}
              onChange={(event) => setWhen({ ...when, isCron: event.target.value === "cron" })}
            >
              <option value="interval">At an interval</option>
              <option value="cron">At set times</option>
            </Select>
          </Field>
          {when.isCron ? (
            <Field label="Minute, hour, day, month, weekday">
              <Input
                className="mono"
                value={when.cron}
                onChange={(event) => setWhen({ ...when, cron: event.target.value })}
              />
            </Field>
          ) : (
            <div className="job-fields">
              <Field label="Every">
                <Input
                  type="number"
                  min={1}
                  value={when.amount}
                  onChange={(event) => setWhen({ ...when, amount: event.target.value })}
                />
              </Field>
              <Field label="Unit">
                <Select
                  value={when.unit}
                  onChange={(event) => setWhen({ ...when, unit: event.target.value as Unit })}
                >
                  {Object.keys(units).map((unit) => (
                    <option key={unit}>{unit}</option>
                  ))}
                </Select>
              </Field>
            </div>
          )}
        </div>
        <p className={preview.error ? "small bad" : "small soft"} role="status">
          {preview.error?.message ?? (preview.data && `${preview.data.schedule}: ${runs?.join(" · ")} · …`)}
        </p>
        <Card>
          <CardRow
            icon={Wrench}
            title="Auto-correct"
            hint="A failure goes to your model, and its fix comes to you as a proposal."
          >
            <Switch label="Auto-correct" checked={autoCorrect} onChange={setAutoCorrect} />
          </CardRow>
          <CardRow
            icon={FolderGit2}
            title="Project folder"
            hint={project ?? "Only for a cap that you let into your projects."}
          >
            {project && <IconButton label="Use no project" icon={X} onClick={() => setProject(undefined)} />}
            <Button
              onClick={async () => setProject((await chooseFolder("Choose the project folder")) ?? project)}
            >
              Choose…
            </Button>
          </CardRow>
        </Card>
        {add.error && <Callout tone="bad" title={add.error.message} />}
      </form>
    </Dialog>
  );
}
