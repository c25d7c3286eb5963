// The sidebar's count of proposals that wait. It is always there, so it also announces new ones.

import { useEffect, useRef } from "react";
import { callAttention, useCommand } from "../../api";
import { count } from "../../components";
import { SidebarCount } from "../../frame/SidebarCount";
import { lookOf, proposerOf } from "./looks";

export function WaitingCount() {
  const waiting = useCommand("proposals", { status: "pending" }, ["proposals"]).data;
  const known = useRef<Set<number>>(undefined);
  useEffect(() => {
    if (!waiting) return;
    const [first, ...more] = waiting.filter(({ id }) => known.current?.has(id) === false);
    known.current = new Set(waiting.map(({ id }) => id));
    if (!first) return;
    void callAttention(
      more.length > 0
        ? `${count(more.length + 1, "new proposal")} to review`
        : `${lookOf(first).label} to review: ${first.name}, from ${proposerOf(first)}`,
    );
  }, [waiting]);
  return <SidebarCount count={waiting?.length} />;
}
