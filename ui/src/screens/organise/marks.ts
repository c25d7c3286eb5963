// The rows that are marked in the Library, by path.

import { create } from "zustand";

export const useMarks = create<{ marked: ReadonlySet<string> }>(() => ({ marked: new Set() }));

export const setMarks = (marked: Iterable<string>) => useMarks.setState({ marked: new Set(marked) });
