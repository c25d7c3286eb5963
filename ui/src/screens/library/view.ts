// What the Library screen shows. It outlives the screen, so coming back finds things as they were left.

import { create } from "zustand";
import type { Kind, Summary } from "../../api";
import { go } from "../../frame/navigation";
import { setMarks } from "../organise/marks";

export const states = {
  all: () => true,
  on: (capability: Summary) => capability.enabled,
  off: (capability: Summary) => !capability.enabled,
  broken: (capability: Summary) => capability.problem !== null,
};

type Filters = {
  query: string;
  state: keyof typeof states;
  kind: Kind | undefined;
  origin: Summary["origin"] | undefined;
  withTools: boolean;
  tag: string | undefined;
};

export const noFilters: Filters = {
  query: "",
  state: "all",
  kind: undefined,
  origin: undefined,
  withTools: false,
  tag: undefined,
};

export const useLibraryView = create<Filters & { inTrash: boolean; tab: string }>(() => ({
  ...noFilters,
  inTrash: false,
  tab: "overview",
}));

export function matching(
  capabilities: Summary[],
  { state, kind, origin, withTools }: Omit<Filters, "query" | "tag">,
) {
  return capabilities.filter(
    (capability) =>
      states[state](capability) &&
      (!kind || capability.kind === kind) &&
      (!origin || capability.origin === origin) &&
      (!withTools || capability.tools.length > 0),
  );
}

/** Opens a capability's page from anywhere, whatever the filters were. */
export function openCapability(path: string, tab = "overview") {
  useLibraryView.setState({ ...noFilters, inTrash: false, tab });
  setMarks([]);
  go("library", path);
}

export function openTrash() {
  useLibraryView.setState({ inTrash: true });
  go("library");
}
