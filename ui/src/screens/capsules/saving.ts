// Saves a draft without undoing what others wrote while it was open.

import { CoreError, rpc } from "../../api";
import { changedFields, type Draft, type Fields, setDraft } from "./drafts";

const ATTEMPTS = 10;

function labelsOf({ title, name, tags, source, run_id, phase, role }: Fields) {
  const list = tags.split(",").map((tag) => tag.trim());
  return { title: title || name, tags: list.filter(Boolean), source, run_id, phase, role };
}

/** Gives the new capsule's id. */
export async function saveAsNew({ fields }: Draft): Promise<string> {
  const { text: capsule_text, workspace, name } = fields;
  const given = Object.entries({ ...labelsOf(fields), name: name.trim() }).filter(([, value]) => value);
  const args = { ...Object.fromEntries(given), capsule_text, workspace, allow_thin: true };
  return (await rpc("capsule_store", args)).id;
}

/** Brings others' changes to the text into the draft. */
export async function merge(id: string, draft: Draft): Promise<Draft> {
  const merged = await rpc("capsule_merge", { id, base_revision: draft.revision, text: draft.fields.text });
  const fields = { ...draft.fields, text: merged.text };
  const next = { ...draft, fields, revision: merged.revision, needsReview: merged.needs_review };
  setDraft(id, next);
  return next;
}

/** Gives the id, or nothing when the person must first look at a merge. */
export async function saveChanges(id: string, start: Draft): Promise<string | undefined> {
  let draft = start;
  const changed: string[] = changedFields(draft);
  const { name, workspace } = draft.fields;
  const new_name = changed.includes("name") ? name : undefined;
  const new_workspace = changed.includes("workspace") ? workspace : undefined;
  if (new_name !== undefined || new_workspace !== undefined) {
    await rpc("capsule_rename", { id, new_name, new_workspace });
    draft = { ...draft, original: { ...draft.original, name, workspace } };
    setDraft(id, draft);
  }

  const labels = Object.entries(labelsOf(draft.fields)).filter(([key]) => changed.includes(key));
  const update = { id, ...Object.fromEntries(labels) };
  if (!changed.includes("text")) return labels.length ? (await rpc("capsule_update", update)).id : id;

  for (let attempt = 1; ; attempt++) {
    // oxlint-disable-next-line no-await-in-loop -- each attempt builds on the last
    draft = await merge(id, draft);
    if (draft.needsReview) return undefined;
    const text = { capsule_text: draft.fields.text, allow_thin: true, expected_revision: draft.revision };
    try {
      // oxlint-disable-next-line no-await-in-loop -- as above
      return (await rpc("capsule_update", { ...update, ...text })).id;
    } catch (error) {
      if (!(error instanceof CoreError && error.code === "CONFLICT") || attempt === ATTEMPTS) throw error;
    }
  }
}
