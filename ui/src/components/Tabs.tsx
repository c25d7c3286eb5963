// Tabs under a detail header. Only the chosen tab's content exists.

import * as Radix from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import "./Tabs.css";

export type Tab = { id: string; label: string; count?: number; content: ReactNode };

type TabsProps = { label: string; tabs: Tab[]; value: string; onChange: (id: string) => void };

export function Tabs({ label, tabs, value, onChange }: TabsProps) {
  const current = tabs.find((tab) => tab.id === value) ?? tabs[0];
  if (!current) return null;
  return (
    <Radix.Root className="tabs" value={current.id} onValueChange={onChange}>
      <Radix.List className="tab-list" aria-label={label}>
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.id} className="tab" value={tab.id}>
            {tab.label}
            {tab.count !== undefined && <span className="tab-count">{tab.count.toLocaleString()}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content key={current.id} className="tab-panel" tabIndex={-1} value={current.id}>
        {current.content}
      </Radix.Content>
    </Radix.Root>
  );
}
