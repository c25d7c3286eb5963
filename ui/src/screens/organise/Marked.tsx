// The marked rows of the Library: their checkboxes, and what can be done to all of them.

import { clsx } from "clsx";
import { Link, ListChecks, Package, Power, PowerOff, Tag, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Summary } from "../../api";
import { Button, EmptyState, IconButton, Menu, type MenuItem } from "../../components";
import { exportCapabilities } from "../editing/actions";
import { removeAll, switchAll } from "./bulk";
import { openLink } from "./LinkDialog";
import { setMarks, useMarks } from "./marks";
import { openTags } from "./TagDialog";
import "./organise.css";

/** Turns the tile of a row into its checkbox. */
export function Mark({ capability: { path, name }, children }: { capability: Summary; children: ReactNode }) {
  const { marked } = useMarks();
  const toggle = () =>
    setMarks(marked.has(path) ? [...marked].filter((other) => other !== path) : [...marked, path]);
  return (
    <span className={clsx("mark", marked.size > 0 && "marking")}>
      {children}
      <input
        type="checkbox"
        tabIndex={-1}
        aria-label={`Select ${name}`}
        checked={marked.has(path)}
        onChange={toggle}
      />
    </span>
  );
}

/** Only those that would change something. */
function actionsFor(marked: Summary[]): MenuItem[] {
  const off = marked.filter((one) => !one.enabled);
  const on = marked.filter((one) => one.enabled && !one.built_in);
  const own = marked.filter((one) => one.origin !== "official");
  const skills = marked.filter((one) => one.kind === "skill");
  const actions = [
    off.length > 0 && { label: "Turn on", icon: Power, run: () => switchAll(off, true) },
    on.length > 0 && { label: "Turn off", icon: PowerOff, run: () => switchAll(on, false) },
    skills.length > 0 && { label: "Link…", icon: Link, run: () => openLink(skills) },
    { label: "Tag…", icon: Tag, run: () => openTags(marked) },
    { label: "Export…", icon: Package, run: () => exportCapabilities(marked) },
    own.length > 0 && { label: "Remove…", icon: Trash2, run: () => removeAll(own) },
  ];
  return actions.filter((action) => action !== false);
}

const NAMES_SHOWN = 6;

export function MarkedDetail({ marked }: { marked: Summary[] }) {
  const names = marked.slice(0, NAMES_SHOWN).map((one) => one.name);
  const rest = marked.length - names.length;
  const buttons = actionsFor(marked).map(({ label, icon, run }) => (
    <Button key={label} icon={icon} onClick={run}>
      {label}
    </Button>
  ));
  return (
    <div className="pane bulk">
      <EmptyState
        icon={ListChecks}
        tone="accent"
        title={`${marked.length.toLocaleString()} selected`}
        action={buttons}
      >
        {names.join(", ")}
        {rest > 0 && ` and ${rest.toLocaleString()} more`}
      </EmptyState>
    </div>
  );
}

/** Takes the place of the list's footer. */
export function MarkedBar({ marked, shown }: { marked: Summary[]; shown: Summary[] }) {
  return (
    <>
      <IconButton label="Clear the selection" icon={X} onClick={() => setMarks([])} />
      <span className="grow soft">{marked.length.toLocaleString()} selected</span>
      {marked.length < shown.length && (
        <Button variant="ghost" onClick={() => setMarks(shown.map((one) => one.path))}>
          Select all
        </Button>
      )}
      <Menu label="Actions for the selection" groups={[actionsFor(marked)]} />
    </>
  );
}
