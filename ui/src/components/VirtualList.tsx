// A list that draws only the rows in view, and that arrows, Home, End and the page keys move through.

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef } from "react";
import { useSplit } from "./layout";
import "./VirtualList.css";

type ListProps<T> = {
  label: string;
  items: readonly T[];
  keyOf: (item: T) => string;
  selected: string | undefined;
  onSelect: (key: string) => void;
  /** Keys that act on the selected row, by `KeyboardEvent.key`. */
  rowKeys?: Record<string, (item: T) => void>;
  /** Lets Ctrl, Shift and Ctrl+A mark many rows, and Escape none. */
  marks?: { keys: ReadonlySet<string>; set: (keys: string[]) => void };
  rowHeight?: number;
  /** Called when the last rows come into view, for a list that loads in parts. */
  onNearEnd?: () => void;
  children: (item: T, isSelected: boolean) => ReactNode;
};

export function VirtualList<T>(props: ListProps<T>) {
  const {
    label,
    items,
    keyOf,
    selected,
    onSelect,
    rowKeys,
    marks,
    rowHeight = 54,
    onNearEnd,
    children,
  } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { showDetail } = useSplit();
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    paddingStart: 6,
    paddingEnd: 6,
    scrollPaddingStart: 6,
    scrollPaddingEnd: 6,
  });
  const index = useMemo(() => items.findIndex((item) => keyOf(item) === selected), [items, keyOf, selected]);
  const isListed = index >= 0;

  // Follows the selection, but not its position: rows that arrive above must not move the view.
  const position = useRef(index);
  useEffect(() => {
    position.current = index;
  });
  useEffect(() => {
    if (selected !== undefined && isListed) rows.scrollToIndex(position.current);
  }, [rows, selected, isListed]);

  const isNearEnd = rows.getVirtualItems().at(-1)?.index === items.length - 1;
  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, onNearEnd]);

  const anchor = useRef<string>(undefined);

  /** Selects a row, and marks as the held keys ask. */
  function choose(to: number, { shiftKey, toggles }: { shiftKey: boolean; toggles?: boolean }) {
    const key = keyOf(items[to] as T);
    if (marks && shiftKey) {
      if (marks.keys.size === 0) anchor.current = selected;
      const at = items.findIndex((item) => keyOf(item) === anchor.current);
      const from = at < 0 ? Math.max(0, index) : at;
      anchor.current = keyOf(items[from] as T);
      marks.set(items.slice(Math.min(from, to), Math.max(from, to) + 1).map(keyOf));
    } else if (marks && toggles) {
      const next = new Set(
        marks.keys.size === 0 && selected !== undefined && selected !== key ? [selected] : marks.keys,
      );
      if (!next.delete(key)) next.add(key);
      anchor.current = key;
      marks.set([...next]);
    } else if (marks?.keys.size) {
      marks.set([]);
    }
    onSelect(key);
  }

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -items.length,
      End: items.length,
    };
    const step = steps[event.key];
    const to = Math.max(0, Math.min(items.length - 1, index + (step ?? 0)));
    const item = items[to];
    const action = event.key === "Enter" ? showDetail : rowKeys?.[event.key];
    if (item === undefined) return;
    if (step !== undefined) {
      choose(to, event);
      scroller.current?.focus();
    } else if (marks && event.key === "a" && (event.ctrlKey || event.metaKey)) {
      marks.set(items.map(keyOf));
    } else if (marks?.keys.size && event.key === "Escape") {
      marks.set([]);
    } else if (action && event.target === event.currentTarget) {
      action(item);
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      className="list"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-multiselectable={marks && true}
      aria-rowcount={items.length}
      aria-activedescendant={isListed ? `${id}-${index}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map((row) => {
          const item = items[row.index] as T;
          return (
            // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the grid holds the focus and the keys
            <div
              key={keyOf(item)}
              id={`${id}-${row.index}`}
              className="list-row"
              role="row"
              aria-rowindex={row.index + 1}
              aria-selected={marks?.keys.size ? marks.keys.has(keyOf(item)) : row.index === index}
              style={{ top: row.start, height: rowHeight }}
              onClick={(event) => {
                if ((event.target as Element).closest("button, input")) return;
                const toggles = event.ctrlKey || event.metaKey;
                choose(row.index, { shiftKey: event.shiftKey, toggles });
                if (!marks || !(toggles || event.shiftKey)) showDetail();
              }}
            >
              <div role="gridcell" className="list-cell">
                {children(item, row.index === index)}
              </div>
            </div>
          );
        })}
      </div>
    </div>
  );
}

type ListItemProps = {
  /** Stands at the left: usually a `Tile`. */
  lead?: ReactNode;
  title: string;
  badges?: ReactNode;
  subtitle?: ReactNode;
  dimmed?: boolean;
  /** Stands at the right: a time, or controls. */
  children?: ReactNode;
};

/** The usual two-line row. */
export function ListItem({ lead, title, badges, subtitle, dimmed, children }: ListItemProps) {
  return (
    <>
      {lead}
      <div className={clsx("grow", dimmed && "faint")}>
        <div className="row list-title">
          <span className="truncate" title={title}>
            {title}
          </span>
          {badges}
        </div>
        {subtitle && <div className="truncate faint small">{subtitle}</div>}
      </div>
      {children && <div className="row list-trail">{children}</div>}
    </>
  );
}
