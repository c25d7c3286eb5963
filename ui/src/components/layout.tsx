// The shapes that screens are made of: a list beside a detail pane, and what goes inside each.

import { ChevronLeft, type LucideIcon } from "lucide-react";
import {
  createContext,
  type ReactNode,
  useContext,
  useEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { useNavigation } from "../frame/navigation";
import { Button } from "./Button";
import "./layout.css";

const narrowWindow = matchMedia("(max-width: 760px)");

function onResize(changed: () => void) {
  narrowWindow.addEventListener("change", changed);
  return () => narrowWindow.removeEventListener("change", changed);
}

const SplitContext = createContext({ showDetail: () => {} });

/** In a narrow window, `showDetail` brings the detail pane forward. */
export const useSplit = () => useContext(SplitContext);

type SplitProps = { id: string; list: ReactNode; detail: ReactNode; listWidth?: number };

/** Resizable and remembered by `id`. A narrow window shows one pane at a time. */
export function SplitView({ id, list, detail, listWidth = 360 }: SplitProps) {
  const narrow = useSyncExternalStore(onResize, () => narrowWindow.matches);
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true });
  const visit = useNavigation((state) => state.visit);
  const [choice, setChoice] = useState({ visit, onDetail: visit.item !== undefined });
  const onDetail = choice.visit === visit ? choice.onDetail : visit.item !== undefined;
  const split = useMemo(() => ({ showDetail: () => setChoice({ visit, onDetail: true }) }), [visit]);

  // The pane that goes takes the keyboard's focus with it, so the one that comes is given it.
  const listSide = useRef<HTMLDivElement>(null);
  const back = useRef<HTMLButtonElement>(null);
  const wasOnDetail = useRef(onDetail);
  useEffect(() => {
    const target = onDetail ? back.current : listSide.current?.querySelector<HTMLElement>(".list");
    if (wasOnDetail.current !== onDetail && choice.visit === visit) target?.focus();
    wasOnDetail.current = onDetail;
  }, [onDetail, choice, visit]);

  return (
    <SplitContext value={split}>
      {narrow ? (
        <>
          <div ref={listSide} className="split-side" hidden={onDetail}>
            {list}
          </div>
          <div className="split-side" hidden={!onDetail}>
            <div className="split-back">
              <Button
                ref={back}
                variant="ghost"
                icon={ChevronLeft}
                onClick={() => setChoice({ visit, onDetail: false })}
              >
                Back
              </Button>
            </div>
            {detail}
          </div>
        </>
      ) : (
        <Group defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
          <Panel
            id="list"
            className="split-side"
            defaultSize={listWidth}
            minSize={290}
            groupResizeBehavior="preserve-pixel-size"
          >
            {list}
          </Panel>
          <Separator className="split-handle" aria-label="Resize the list" />
          <Panel id="detail" className="split-side" minSize={360}>
            {detail}
          </Panel>
        </Group>
      )}
    </SplitContext>
  );
}

type PaneProps = {
  title: string;
  count?: number;
  /** There are more than `count`, not loaded yet. */
  hasMore?: boolean;
  actions?: ReactNode;
  /** Search and filters, under the title. */
  toolbar?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
};

/** A titled column: the list side of a screen, or a whole screen around a `Page`. */
export function Pane({ title, count, hasMore, actions, toolbar, footer, children }: PaneProps) {
  return (
    <section className="pane" aria-label={title}>
      <header className="pane-header">
        <div className="row pane-title">
          <h1>{title}</h1>
          <span className="grow faint">
            {count?.toLocaleString()}
            {hasMore && "+"}
          </span>
          {actions}
        </div>
        {toolbar && <div className="pane-toolbar">{toolbar}</div>}
      </header>
      {children}
      {footer && <footer className="row pane-footer">{footer}</footer>}
    </section>
  );
}

/** A scrolling column of sections. `wide` lifts its reading width, for diffs and tables. */
export function Page({ wide, children }: { wide?: boolean; children: ReactNode }) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must reach what scrolls
    <div className="page" tabIndex={0}>
      <div className={wide ? "page-column page-wide" : "page-column"}>{children}</div>
    </div>
  );
}

type DetailHeaderProps = { title: string; badges?: ReactNode; actions?: ReactNode; children?: ReactNode };

export function DetailHeader({ title, badges, actions, children }: DetailHeaderProps) {
  return (
    <header className="detail-header">
      <div className="detail-title">
        <div className="row wrap grow">
          <h2>{title}</h2>
          {badges}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children && <div className="detail-summary">{children}</div>}
    </header>
  );
}

type SectionProps = { title: string; hint?: ReactNode; action?: ReactNode; children: ReactNode };

export function Section({ title, hint, action, children }: SectionProps) {
  return (
    <section className="section" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h3>{title}</h3>
          {hint && <p className="soft small">{hint}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

/** A bordered group; its children are separated by lines. */
export function Card({ children }: { children: ReactNode }) {
  return <div className="card">{children}</div>;
}

type CardRowProps = { icon?: LucideIcon; title: ReactNode; hint?: ReactNode; children?: ReactNode };

/** A setting or a fact in a `Card`, with its controls at the right. */
export function CardRow({ icon: Icon, title, hint, children }: CardRowProps) {
  return (
    <div className="card-row">
      {Icon && <Icon />}
      <div className="grow">
        <div className="card-row-title">{title}</div>
        {hint && <div className="soft small">{hint}</div>}
      </div>
      {children}
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
