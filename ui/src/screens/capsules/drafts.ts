// What the person has typed and not saved. It outlives a change of screen and a restart, and only they drop it.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { type CapsuleSummary, rpc } from "../../api";
import { notifyFailure } from "../../components";
import { openCapsule, useCapsuleView } from "./view";

/** The key of a capsule that is not stored yet. */
export const NEW = "new capsule";

export type Fields = Record<
  "text" | "workspace" | "name" | "title" | "tags" | "source" | "run_id" | "phase" | "role",
  string
>;

export type Draft = {
  fields: Fields;
  /** As they were when editing began. Only what differs is saved, so others' changes to the rest stay. */
  original: Fields;
  /** The revision that the text builds on; 0 for a new capsule. */
  revision: number;
  /** A merge put two versions of some lines into the text. */
  needsReview?: boolean;
};

type Drafts = {
  edits: Record<string, Draft | undefined>;
  /** Text waiting in a capsule's append box. */
  additions: Record<string, string | undefined>;
};

export const useDrafts = create<Drafts>()(
  persist((): Drafts => ({ edits: {}, additions: {} }), { name: "capsule-drafts" }),
);

function withEntry<T>(entries: Record<string, T | undefined>, key: string, value: T | undefined) {
  return Object.fromEntries(Object.entries({ ...entries, [key]: value }).filter(([, entry]) => entry));
}

export const setDraft = (id: string, draft: Draft | undefined) =>
  useDrafts.setState(({ edits }) => ({ edits: withEntry(edits, id, draft) }));

export const setAddition = (id: string, text: string) =>
  useDrafts.setState(({ additions }) => ({ additions: withEntry(additions, id, text) }));

export const changedFields = ({ fields, original }: Draft) =>
  (Object.keys(fields) as (keyof Fields)[]).filter((key) => fields[key] !== original[key]);

function fieldsOf(capsule: Partial<CapsuleSummary>): Fields {
  const { capsule_text: text = "", workspace = "", name = "", title = "", tags = [] } = capsule;
  const { source = "", run_id = "", phase = "", role = "" } = capsule;
  const ownTitle = title === name ? "" : title;
  return { text, workspace, name, title: ownTitle, tags: tags.join(", "), source, run_id, phase, role };
}

function begin(id: string, capsule: Partial<CapsuleSummary>) {
  const fields = fieldsOf(capsule);
  if (!useDrafts.getState().edits[id]) {
    setDraft(id, { fields, original: fields, revision: capsule.revision ?? 0 });
  }
  openCapsule(id);
}

export const edit = (capsule: CapsuleSummary) => begin(capsule.id, capsule);

export function newCapsule() {
  const { workspace } = useCapsuleView.getState();
  rpc("capsule_template", {}).then((text) => begin(NEW, { capsule_text: text, workspace }), notifyFailure);
}
