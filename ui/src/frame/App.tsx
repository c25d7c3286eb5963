// The frame: the sidebar, the open screen, and what can appear over any of them.

import { Command } from "lucide-react";
import { Component, type ReactNode, useCallback, useState } from "react";
import { Confirmations, Failed, Toasts } from "../components";
import { Broadcasts } from "../screens/cap/Broadcasts";
import { Importer } from "../screens/import/Importer";
import { LibraryDialogs } from "../screens/library/LibraryDialogs";
import { Questions } from "../screens/questions/Questions";
import { useShortcuts } from "./actions";
import { Logo } from "./Logo";
import { go, useNavigation } from "./navigation";
import { Palette } from "./Palette";
import { screens } from "./screens";
import { shortcuts, written } from "./shortcuts";
import "./frame.css";

export function App() {
  const current = useNavigation((state) => state.visit.screen);
  const [paletteIsOpen, setPaletteIsOpen] = useState(false);
  const openPalette = useCallback(() => setPaletteIsOpen(true), []);
  useShortcuts(openPalette);
  const View = screens.find((screen) => screen.id === current)?.View;

  return (
    <div className="frame">
      <nav className="sidebar" aria-label="Screens">
        <div className="row sidebar-brand">
          <Logo size={22} />
          <span className="sidebar-label">Capdeck</span>
        </div>
        {screens.map(({ id, label, icon: Icon, Count }) => (
          <button
            key={id}
            type="button"
            className={`sidebar-entry sidebar-${id}`}
            title={label}
            aria-current={id === current ? "page" : undefined}
            onClick={() => go(id)}
          >
            <Icon />
            <span className="grow sidebar-label">{label}</span>
            {Count && <Count />}
          </button>
        ))}
        <button type="button" className="sidebar-entry" title="Commands" onClick={openPalette}>
          <Command />
          <span className="grow sidebar-label">Commands</span>
          <kbd className="sidebar-label">{written(shortcuts.palette)}</kbd>
        </button>
      </nav>
      <main>
        <Contained key={current}>{View && <View />}</Contained>
      </main>
      {paletteIsOpen && <Palette onClose={() => setPaletteIsOpen(false)} />}
      <Importer />
      <LibraryDialogs />
      <Confirmations />
      <Questions />
      <Broadcasts />
      <Toasts />
    </div>
  );
}

/** Keeps a screen that fails to draw from taking the window with it. */
class Contained extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? (
      <Failed error={error} onRetry={() => this.setState({ error: undefined })} />
    ) : (
      this.props.children
    );
  }
}
