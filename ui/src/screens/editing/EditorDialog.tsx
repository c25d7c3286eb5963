// One file in the editor: checked as it is typed, previewed beside it, and never saved over a change on disk.

import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { type EditCheck, type OpenedFile, useAction, useCommand } from "../../api";
import {
  Button,
  Callout,
  CodeEditor,
  confirm,
  Dialog,
  extensionOf,
  Facts,
  Loaded,
  Markdown,
  notify,
  Page,
} from "../../components";
import { closeEditing } from "./actions";

const TYPING_PAUSE_MS = 200;

type EditorProps = { path: string; title: string; file?: string };

export function EditorDialog({ path, title, file }: EditorProps) {
  const onDisk = useCommand("open_file", { name: path, file }, ["library"]);
  // A later failure, such as a deleted folder, must not take the typed text with it.
  return onDisk.data ? (
    <Editor name={path} title={title} onDisk={onDisk.data} lookAgain={onDisk.refetch} />
  ) : (
    <Dialog size="large" title={title} onClose={closeEditing}>
      <Loaded query={onDisk}>{() => null}</Loaded>
    </Dialog>
  );
}

type OpenProps = { name: string; title: string; onDisk: OpenedFile; lookAgain: () => unknown };

function Editor({ name, title, onDisk, lookAgain }: OpenProps) {
  const [opened, setOpened] = useState(onDisk);
  const [text, setText] = useState(onDisk.text);
  const { file } = opened;
  const isDirty = text !== opened.text;
  const isOutdated = onDisk.version !== opened.version;
  const check = useCommand("check_edit", { name, file, text: usePaused(text) }, [], {
    keepPrevious: true,
  }).data;
  const [preview, setPreview] = useState<EditCheck>();
  if (check && !check.problem && check !== preview) setPreview(check);
  const saving = useAction("save_file", { inline: true });

  function reload() {
    setOpened(onDisk);
    setText(onDisk.text);
    saving.reset();
  }
  if (isOutdated && !isDirty) reload();

  function save(over = opened) {
    if (saving.isPending) return;
    saving.mutate(
      { name, file, text, opened: over.version },
      {
        onSuccess: () => {
          closeEditing();
          notify(`Saved ${file}`, { detail: "The earlier version is in its history." });
        },
        onError: lookAgain,
      },
    );
  }
  async function close() {
    const question = {
      title: "Discard your changes?",
      description: `${file} has not been saved.`,
      action: "Discard",
    };
    if (!isDirty || (await confirm({ ...question, danger: true }))) closeEditing();
  }

  const footer = (
    <>
      <Status check={check} />
      <Button onClick={close}>{isDirty ? "Cancel" : "Done"}</Button>
      <Button
        variant="primary"
        busy={saving.isPending}
        disabled={!isDirty || isOutdated || Boolean(check?.problem)}
        onClick={() => save()}
      >
        Save
      </Button>
    </>
  );
  const choices = (
    <div className="row wrap">
      <Button onClick={reload}>Load that, drop mine</Button>
      <Button onClick={() => save(onDisk)}>Save mine over it</Button>
    </div>
  );
  return (
    <Dialog size="large" title={`${title} / ${file}`} footer={footer} onClose={close}>
      <div className="editor">
        {isOutdated && (
          <Callout tone="warn" title="This file changed on disk while you were editing" action={choices}>
            If you save over it, that version stays in the history.
          </Callout>
        )}
        {saving.error && saving.error.code !== "CONFLICT" && (
          <Callout tone="bad" title={saving.error.message} />
        )}
        <div className="editor-panes">
          <CodeEditor
            key={opened.version}
            label={file}
            initial={opened.text}
            language={extensionOf(file)}
            problem={check?.problem}
            onChange={(typed) => {
              setText(typed);
              saving.reset();
            }}
            onSave={() => isDirty && save()}
          />
          {preview && preview.html !== null && <Preview check={preview} />}
        </div>
      </div>
    </Dialog>
  );
}

function usePaused(text: string): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return paused;
}

function Preview({ check: { description, tools, html } }: { check: EditCheck }) {
  return (
    <Page>
      {description !== null && (
        <Facts
          facts={{ Description: description, Tools: tools.length > 0 && <code>{tools.join(", ")}</code> }}
        />
      )}
      {html && <Markdown html={html} />}
    </Page>
  );
}

function Status({ check }: { check: EditCheck | undefined }) {
  const problem = check?.problem;
  const [warning] = check?.warnings ?? [];
  return (
    <div className="row grow editor-status" role="status">
      {problem ? (
        <>
          <CircleAlert className="bad" />
          <span>
            <strong>
              {problem.line !== null && `Line ${problem.line}: `}
              {problem.cause}
            </strong>
            <span className="soft small">{problem.fix}</span>
          </span>
        </>
      ) : warning ? (
        <>
          <TriangleAlert className="warn" />
          <span className="small">{warning}</span>
        </>
      ) : (
        check && (
          <>
            <CircleCheck className="good" />
            <span className="soft">No problems</span>
          </>
        )
      )}
    </div>
  );
}
