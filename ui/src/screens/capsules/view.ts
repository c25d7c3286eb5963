// What the Capsules screen is showing, and how a capsule is named on it.

import { create } from "zustand";
import type { CapsuleSummary } from "../../api";
import { go } from "../../frame/navigation";

export type Shelf = "capsules" | "runs" | "trash";

type View = {
  shelf: Shelf;
  query: string;
  workspace: string;
  tag: string;
  offset: number;
  tab: string;
  /** The capsules that the open Compose dialog starts with. */
  composing?: CapsuleSummary[];
};

export const noFilters = { query: "", workspace: "", tag: "", offset: 0 };

export const useCapsuleView = create<View>(() => ({ shelf: "capsules", tab: "read", ...noFilters }));

/** Changes what is listed, from its first page. */
export const narrow = (change: Partial<View>) => useCapsuleView.setState({ offset: 0, ...change });

export function openCapsule(id: string) {
  narrow({ shelf: "capsules", tab: "read" });
  go("capsules", id);
}

export function openRun(run: string) {
  narrow({ shelf: "runs", query: "" });
  go("capsules", run);
}

export const compose = (composing: CapsuleSummary[] | undefined) => useCapsuleView.setState({ composing });

export const titleOf = ({ title, name, id }: CapsuleSummary) =>
  title?.trim() || name || `Unnamed ${id.slice(-6)}`;

const callers: Record<string, string> = { window: "you", cli: "the command line" };

/** Who made a revision, to follow "by". */
export const authorOf = (author: string) => callers[author] ?? author.replace(/^\w+:/, "");

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
