// Writes or edits a capsule. Others' changes are announced here, and reach the text only by a merge.

import { useMutation } from "@tanstack/react-query";
import { CircleCheck, Plus, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { type CapsuleCheck, useCommand } from "../../api";
import { Button, Callout, confirm, DetailHeader, Field, Input, notify, TextArea } from "../../components";
import { changedFields, type Draft, type Fields, NEW, setDraft, useDrafts } from "./drafts";
import { Meanwhile } from "./Meanwhile";
import { merge, saveAsNew, saveChanges } from "./saving";
import { narrow, noFilters, openCapsule, sentence } from "./view";

export function Editor({ id }: { id: string }) {
  const draft = useDrafts((drafts) => drafts.edits[id]);
  return draft && <Form id={id} draft={draft} />;
}

function Form({ id, draft }: { id: string; draft: Draft }) {
  const { fields } = draft;
  const [showsAll, setShowsAll] = useState(false);
  const check = useCommand("capsule_check", { text: fields.text }, ["settings"], { keepPrevious: true }).data;
  const before = useCommand("capsule_check", { text: draft.original.text }, []).data;
  const work = useMutation({ mutationFn: (step: () => Promise<unknown>) => step() });
  const set = (change: Partial<Fields>) => setDraft(id, { ...draft, fields: { ...fields, ...change } });

  async function save(asNew: boolean) {
    const lost = check?.missing_sections.filter((name) => !before?.missing_sections.includes(name)) ?? [];
    const description = `The next agent will not find: ${lost.join(", ")}.`;
    const question = { title: "Save without all six sections?", description, action: "Save anyway" };
    if (lost.length > 0 && !(await confirm(question))) return;
    const saved = await (asNew ? saveAsNew(draft) : saveChanges(id, draft));
    if (saved === undefined) return;
    if (asNew) narrow(noFilters);
    openCapsule(saved);
    setDraft(id, undefined);
    notify("Saved");
  }

  function discard() {
    setDraft(id, undefined);
    const undo = async () => (setDraft(id, draft), openCapsule(id));
    if (changedFields(draft).length > 0) notify("Discarded your changes", { undo });
  }

  const submit = () => !work.isPending && work.mutate(() => save(id === NEW));
  const input = (key: keyof Fields, label: string, placeholder?: string) => (
    <Field label={label}>
      <Input
        value={fields[key]}
        placeholder={placeholder}
        readOnly={work.isPending}
        onChange={(event) => set({ [key]: event.target.value })}
      />
    </Field>
  );

  return (
    <div
      className="capsule-editor"
      role="presentation"
      onKeyDown={(event) => {
        if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
        event.preventDefault();
        submit();
      }}
    >
      <DetailHeader
        title={id === NEW ? "New capsule" : draft.original.title || draft.original.name || "Unnamed capsule"}
        actions={
          <>
            <Button disabled={work.isPending} onClick={discard}>
              Discard
            </Button>
            <Button variant="primary" busy={work.isPending} onClick={submit}>
              Save
            </Button>
          </>
        }
      />
      <div className="capsule-form">
        <div className="capsule-fields">
          {input("name", "Name", "Optional")}
          {input("workspace", "Workspace", "default")}
          {input("title", "Title", fields.name || "Optional")}
          {input("tags", "Tags", "Separated by commas")}
          {showsAll && (
            <>
              {input("run_id", "Run id")}
              {input("phase", "Phase")}
              {input("role", "Role")}
              {input("source", "Source")}
            </>
          )}
        </div>
        <TextArea
          className="mono capsule-source"
          aria-label="Capsule text"
          // oxlint-disable-next-line jsx-a11y/no-autofocus -- the person has just asked to write here
          autoFocus
          value={fields.text}
          readOnly={work.isPending}
          onChange={(event) => set({ text: event.target.value })}
        />
        {/* Notices stand below the text, so that none moves it under the caret. */}
        {id !== NEW && (
          <Meanwhile
            id={id}
            draft={draft}
            onMerge={() => work.mutate(() => merge(id, draft))}
            onSaveAsNew={() => work.mutate(() => save(true))}
          />
        )}
        {work.error && (
          <Callout tone="bad" title="Not saved. Your text is still here.">
            {sentence(work.error.message)}
          </Callout>
        )}
      </div>
      <div className="capsule-bar row wrap">
        {check && <Status {...check} onAdd={(name) => set({ text: withSection(fields.text, name) })} />}
        <Button
          variant="ghost"
          icon={SlidersHorizontal}
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          Run and source
        </Button>
      </div>
    </div>
  );
}

const withSection = (text: string, name: string) => `${text.trimEnd()}\n\n## ${name}\n`.trimStart();

function Status({
  chars,
  max_chars,
  missing_sections,
  onAdd,
}: CapsuleCheck & { onAdd: (name: string) => void }) {
  const over = chars - max_chars;
  return (
    <>
      <div className="row wrap grow small">
        {missing_sections.length === 0 ? (
          <span className="row good">
            <CircleCheck /> All six sections
          </span>
        ) : (
          <span className="warn">Missing</span>
        )}
        {missing_sections.map((name) => (
          <button
            key={name}
            type="button"
            className="capsule-chip"
            aria-label={`Add ${name}`}
            onClick={() => onAdd(name)}
          >
            <Plus /> {name}
          </button>
        ))}
      </div>
      <span className={`small capsule-count ${over > 0 ? "bad" : "faint"}`}>
        {chars.toLocaleString()} / {max_chars.toLocaleString()}
        {over > 0 && `, ${over.toLocaleString()} too many`}
      </span>
    </>
  );
}
