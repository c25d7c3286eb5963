// Shows what caps broadcast while the window is open, from any process.

import { useEffect, useRef } from "react";
import { callAttention, useCommand } from "../../api";
import { notify } from "../../components";

export function Broadcasts() {
  const latest = useCommand("runs", { event: "broadcast", limit: 5 }, ["activity"]).data;
  const shownUpTo = useRef<number>(undefined);
  useEffect(() => {
    if (!latest) return;
    const since = shownUpTo.current ?? Infinity;
    shownUpTo.current = latest[0]?.id ?? 0;
    for (const { capability, output } of latest.filter(({ id }) => id > since).reverse()) {
      const detail = output.slice(0, 300);
      notify(`${capability} says`, { detail });
      void callAttention(`${capability}: ${detail}`);
    }
  }, [latest]);
  return null;
}
