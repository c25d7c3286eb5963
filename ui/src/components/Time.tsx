// A moment, kept current: how long ago it was, with the exact time on hover.

import { create } from "zustand";

const useNow = create(() => ({ now: Date.now() }));
setInterval(() => useNow.setState({ now: Date.now() }), 20_000);

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** `at` is an ISO time or milliseconds since 1970. */
export function Time({ at, full }: { at: string | number; full?: boolean }) {
  const { now } = useNow();
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span>{at}</span>;
  return (
    <time dateTime={date.toISOString()} title={exact.format(date)}>
      {full ? exact.format(date) : ago(date, now)}
    </time>
  );
}

function ago(date: Date, now: number): string {
  const minutes = Math.floor((now - date.getTime()) / 60_000);
  if (minutes < -1) return exact.format(date);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return minutes < 7 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))} d ago` : day.format(date);
}
