// Changing one file of a proposal before deciding, or settling its conflict.

import { useState } from "react";
import { type Review, useAction, useCommand } from "../../api";
import { Button, Callout, CodeEditor, Dialog, extensionOf, Loaded, Select } from "../../components";

type EditProps = { review: Review; first: string; onSaved: (review: Review) => void; onClose: () => void };

export function EditDialog({ review, first, onSaved, onClose }: EditProps) {
  const { id, name, files, conflicts } = review;
  // Saving is refused if the proposal is no longer the one that the edit began with.
  const [seen] = useState(review.fingerprint);
  const [file, setFile] = useState(first);
  const [typed, setTyped] = useState<string>();
  const [isLeaving, setIsLeaving] = useState(false);
  const stored = useCommand("proposal_file", { id, file }, []);
  const edit = useAction("edit_proposal", { inline: true });
  const original = { ...stored, data: stored.isFetchedAfterMount ? stored.data : undefined };
  const isDirty = typed !== undefined && typed !== original.data;

  function save(content: string | null | undefined) {
    if (content === undefined) return;
    edit.mutate({ id, seen, file, content }, { onSuccess: (saved) => (onSaved(saved), onClose()) });
  }
  const saveText = () => save(typed ?? original.data);

  const footer = isLeaving ? (
    <>
      <span className="grow soft">Your edit is not saved.</span>
      <Button onClick={() => setIsLeaving(false)}>Keep editing</Button>
      <Button variant="danger" onClick={onClose}>
        Discard
      </Button>
    </>
  ) : (
    <>
      <Select
        aria-label="File"
        value={file}
        disabled={isDirty}
        onChange={(event) => (setFile(event.target.value), setTyped(undefined))}
      >
        {[...new Set([...files, ...conflicts])].map((path) => (
          <option key={path}>{path}</option>
        ))}
      </Select>
      {conflicts.includes(file) && (
        <Button variant="ghost" onClick={() => save(null)}>
          Leave this file out
        </Button>
      )}
      <span className="grow" />
      <Button onClick={() => (isDirty ? setIsLeaving(true) : onClose())}>Cancel</Button>
      <Button variant="primary" busy={edit.isPending} onClick={saveText}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      size="large"
      title={`Edit the proposal for ${name}`}
      description={
        conflicts.includes(file)
          ? "Keep what you want between the <<<<<<< and >>>>>>> lines, and delete those markers."
          : "Nothing in your library changes until you accept."
      }
      footer={footer}
      onClose={() => (isDirty ? setIsLeaving(true) : onClose())}
    >
      {edit.error && (
        <Callout tone="bad" title="Not saved">
          <span className="review-reason">{edit.error.message}</span>
        </Callout>
      )}
      <div className="review-editor">
        <Loaded query={original}>
          {(text) => (
            <CodeEditor
              key={file}
              label={file}
              initial={text}
              language={extensionOf(file)}
              onChange={setTyped}
              onSave={saveText}
            />
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
