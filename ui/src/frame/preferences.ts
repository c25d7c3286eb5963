// How this window looks and where its runs start. These belong to the window, not to the home.

import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

type Preferences = {
  theme: Theme;
  diffLayout: "split" | "unified";
  /** The folder that runs from the window take as their project. */
  project?: string;
};

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", diffLayout: "split" }), { name: "preferences" }),
);

function applyTheme({ theme }: Preferences) {
  document.documentElement.dataset.theme = theme;
}

// This runs before the window is first shown, so the wrong theme is never seen.
applyTheme(usePreferences.getState());
usePreferences.subscribe(applyTheme);
