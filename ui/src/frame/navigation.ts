// Which screen is open, and what is selected on each.

import { useCallback } from "react";
import { create } from "zustand";

type Navigation = {
  /** A new object for every `go`, also to the same place. */
  visit: { screen: string; item?: string };
  selected: Record<string, string | undefined>;
};

export const useNavigation = create<Navigation>(() => ({ visit: { screen: "library" }, selected: {} }));

/** Opens a screen, and selects `item` on it if one is given. */
export function go(screen: string, item?: string) {
  useNavigation.setState(({ selected }) => ({
    visit: { screen, item },
    selected: item === undefined ? selected : { ...selected, [screen]: item },
  }));
}

/** The selected one of a screen's `items`, or the first while that one is not among them. */
export function useSelection<T>(screen: string, items: readonly T[] | undefined, keyOf: (item: T) => string) {
  const wanted = useNavigation((state) => state.selected[screen]);
  const item = items?.find((candidate) => keyOf(candidate) === wanted) ?? items?.[0];
  const select = useCallback(
    (key: string | undefined) =>
      useNavigation.setState(({ selected }) => ({ selected: { ...selected, [screen]: key } })),
    [screen],
  );
  return { item, selected: item === undefined ? undefined : keyOf(item), select };
}
