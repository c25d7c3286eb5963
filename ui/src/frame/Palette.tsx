// The command palette: go anywhere, do anything, or find a capability, by keyboard.

import * as Radix from "@radix-ui/react-dialog";
import { Command } from "cmdk";
import { useRef, useState } from "react";
import { lookOf } from "../screens/library/looks";
import { useSearch } from "../screens/library/useSearch";
import { openCapability } from "../screens/library/view";
import { type Action, actions, places } from "./actions";
import { written } from "./shortcuts";

export function Palette({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const [opener] = useState(document.activeElement as HTMLElement | null);
  const [highlighted, setHighlighted] = useState("");
  const chosen = useRef<Action>(undefined);
  const query = text.trim().toLowerCase();
  const { found } = useSearch(query, 8);

  const matches = ({ label }: Action) =>
    query.split(/\s+/).every((word) => label.toLowerCase().includes(word));
  const capabilities = ((query && found.data) || []).map((capability) => ({
    id: capability.path,
    label: capability.name,
    detail: capability.description,
    icon: lookOf(capability).icon,
    run: () => openCapability(capability.path),
  }));
  const groups: Record<string, (Action & { id?: string; detail?: string })[]> = {
    "Go to": places.filter(matches),
    Actions: actions.filter(matches),
    Capabilities: capabilities,
  };
  // Capabilities arrive after the typing, so the first entry is highlighted from here.
  const values = Object.values(groups).flatMap((entries) => entries.map(({ id, label }) => id ?? label));

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className="dialog palette"
          aria-describedby={undefined}
          // The action runs once the focus is back, because it may move the focus itself.
          onCloseAutoFocus={() => {
            opener?.focus();
            chosen.current?.run();
          }}
        >
          <Radix.Title className="visually-hidden">Commands</Radix.Title>
          <Command
            label="Command"
            shouldFilter={false}
            vimBindings={false}
            loop
            value={values.includes(highlighted) ? highlighted : values[0]}
            onValueChange={setHighlighted}
          >
            <Command.Input
              value={text}
              onValueChange={setText}
              placeholder="Type a command, or search the library"
            />
            <Command.List>
              {!found.isFetching && <Command.Empty>Nothing matches.</Command.Empty>}
              {Object.entries(groups)
                .filter(([, entries]) => entries.length > 0)
                .map(([heading, entries]) => (
                  <Command.Group key={heading} heading={heading}>
                    {entries.map((entry) => (
                      <Command.Item
                        key={entry.id ?? entry.label}
                        value={entry.id ?? entry.label}
                        className="menu-item"
                        onSelect={() => {
                          chosen.current = entry;
                          onClose();
                        }}
                      >
                        <entry.icon />
                        <span className="truncate">{entry.label}</span>
                        <span className="grow truncate faint">{entry.detail}</span>
                        {entry.shortcut && <kbd>{written(entry.shortcut)}</kbd>}
                      </Command.Item>
                    ))}
                  </Command.Group>
                ))}
            </Command.List>
          </Command>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
