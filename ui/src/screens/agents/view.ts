// What the Agents screen shows. It outlives the screen, so coming back finds things as they were left.

import { create } from "zustand";
import { type MatrixRow, useCommand } from "../../api";

export const rowFilters = {
  All: () => true,
  Linked: (row: MatrixRow) => row.cells.some(({ sight }) => sight !== "none" && sight !== "search"),
  "Not loading": (row: MatrixRow) => row.cells.some(({ sight }) => sight === "blocked"),
  "Never used": (row: MatrixRow) => row.uses === 0,
};
export type RowFilter = keyof typeof rowFilters;

type View = {
  page: "connections" | "matrix";
  filter: RowFilter;
  /** Where links go; the agents' user folders without one. */
  project?: string;
};

export const useAgentsView = create<View>(() => ({ page: "connections", filter: "All" }));

export const openMatrix = (filter: RowFilter) => useAgentsView.setState({ page: "matrix", filter });

/** The whole library's, or one capability's. */
export function useMatrix(args: { name?: string; project?: string }) {
  return useCommand("agent_matrix", args, ["agents", "library", "settings"], { keepPrevious: true });
}
