// How state is shown: badges, callouts, and the empty, no-match, loading and failed views.

import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  type LucideIcon,
  SearchX,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import "./status.css";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

type BadgeProps = { tone?: Tone; icon?: LucideIcon; title?: string; children: ReactNode };

export function Badge({ tone = "neutral", icon: Icon, title, children }: BadgeProps) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

const toneIcons = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

type CalloutProps = {
  tone?: Tone;
  icon?: LucideIcon;
  title: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
};

export function Callout({
  tone = "neutral",
  icon: Icon = toneIcons[tone],
  title,
  action,
  children,
}: CalloutProps) {
  return (
    <div className={`callout tone-${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <Icon />
      <div className="callout-text">
        <strong>{title}</strong>
        {children && <div className="callout-body">{children}</div>}
      </div>
      {action}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; tone?: Tone; action?: ReactNode; children?: ReactNode };

/** Says what belongs here, and offers the next step. */
export function EmptyState({ icon: Icon, title, tone = "neutral", action, children }: EmptyProps) {
  return (
    <div className="empty">
      <span className={`empty-icon tone-${tone}`}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p className="soft">{children}</p>}
      {action && <div className="row wrap">{action}</div>}
    </div>
  );
}

export function NoMatch({ onClear }: { onClear: () => void }) {
  return (
    <EmptyState
      icon={SearchX}
      title="No match"
      action={<Button onClick={onClear}>Clear search and filters</Button>}
    >
      Try fewer words, or another filter.
    </EmptyState>
  );
}

export function Loading() {
  return (
    <div className="empty loading" role="status">
      <LoaderCircle className="spin" />
      Loading…
    </div>
  );
}

export function Failed({ error, onRetry }: { error: Error; onRetry: () => void }) {
  return (
    <EmptyState
      icon={CircleAlert}
      tone="bad"
      title="This did not load"
      action={<Button onClick={onRetry}>Try again</Button>}
    >
      {error.message}
    </EmptyState>
  );
}

type LoadedProps<T> = {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
};

/** Shows a query's data, or its loading or failed state. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.error) return <Failed error={query.error} onRetry={() => query.refetch()} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

/** An icon on a tinted square, at the head of a row. */
export function Tile({
  icon: Icon,
  tone = "neutral",
  label,
}: {
  icon: LucideIcon;
  tone?: Tone;
  label: string;
}) {
  return (
    <span className={`tile tone-${tone}`} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  );
}
