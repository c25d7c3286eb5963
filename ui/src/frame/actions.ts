// What can be done from anywhere: the palette lists these, and their shortcuts run them.

import {
  CircleArrowUp,
  Download,
  FolderPlus,
  type LucideIcon,
  Monitor,
  Moon,
  Pill,
  Plus,
  RefreshCw,
  ScanSearch,
  Search,
  Sparkles,
  Sun,
  Trash2,
  Undo2,
} from "lucide-react";
import { useEffect } from "react";
import { tinykeys } from "tinykeys";
import { undoLast } from "../components";
import { newCapsule } from "../screens/capsules/drafts";
import { openNew } from "../screens/editing/actions";
import { importExamples, openImport } from "../screens/import/flow";
import { resync } from "../screens/library/actions";
import { openTrash } from "../screens/library/view";
import { checkUpdates, openAdoption, watchFolder } from "../screens/sources/actions";
import { go } from "./navigation";
import { type Theme, usePreferences } from "./preferences";
import { screens } from "./screens";
import { shortcuts } from "./shortcuts";

export type Action = { label: string; icon: LucideIcon; run: () => void; shortcut?: string };

const setTheme = (theme: Theme) => () => usePreferences.setState({ theme });

export const places: Action[] = screens.map(({ id, label, icon }, index) => ({
  label,
  icon,
  run: () => go(id),
  shortcut: id === "settings" ? shortcuts.settings : shortcuts.screen(index + 1),
}));

export const actions: Action[] = [
  { label: "Import…", icon: Download, run: openImport, shortcut: shortcuts.import },
  { label: "New capability…", icon: Plus, run: openNew, shortcut: shortcuts.create },
  { label: "Import the examples", icon: Sparkles, run: () => importExamples() },
  { label: "Check for updates", icon: CircleArrowUp, run: () => checkUpdates() },
  { label: "Watch a folder…", icon: FolderPlus, run: watchFolder },
  { label: "Adopt from other tools…", icon: ScanSearch, run: openAdoption },
  { label: "Resync the library", icon: RefreshCw, run: resync, shortcut: shortcuts.resync },
  { label: "Search this screen", icon: Search, run: focusSearch, shortcut: shortcuts.search },
  { label: "Undo the last change", icon: Undo2, run: undoLast, shortcut: shortcuts.undo },
  { label: "New capsule", icon: Pill, run: newCapsule },
  { label: "Open the trash", icon: Trash2, run: openTrash },
  { label: "Use the light theme", icon: Sun, run: setTheme("light") },
  { label: "Use the dark theme", icon: Moon, run: setTheme("dark") },
  { label: "Follow the system's theme", icon: Monitor, run: setTheme("system") },
];

function focusSearch() {
  const search = document.querySelector<HTMLInputElement>("main input[type=search]");
  search?.focus();
  search?.select();
}

export function useShortcuts(openPalette: () => void) {
  useEffect(() => {
    const all = [...places, ...actions, { shortcut: shortcuts.palette, run: openPalette }];
    const bindings = all.flatMap(({ shortcut, run }) => {
      const handle = (event: KeyboardEvent) => {
        const undoesTyping =
          shortcut === shortcuts.undo && (event.target as Element).matches("input, textarea");
        if (undoesTyping || document.querySelector("[role=dialog]")) return;
        event.preventDefault();
        run();
      };
      return shortcut ? [[shortcut, handle] as const] : [];
    });
    return tinykeys(window, Object.fromEntries(bindings));
  }, [openPalette]);
}
