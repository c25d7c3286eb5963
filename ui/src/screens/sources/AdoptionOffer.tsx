// On first run: what other tools on this machine already hold.

import { ScanSearch } from "lucide-react";
import { useCommand } from "../../api";
import { Button, Callout, count } from "../../components";
import { openAdoption } from "./actions";

export function AdoptionOffer({ className }: { className?: string }) {
  const found = useCommand("discover", {}, []).data;
  if (!found?.length) return null;
  const total = found.reduce((sum, one) => sum + one.names.length, 0);
  return (
    <div className={className}>
      <Callout
        tone="accent"
        icon={ScanSearch}
        title={`You already have ${count(total, "capability", "capabilities")}`}
        action={<Button onClick={openAdoption}>Review…</Button>}
      >
        In {count(found.length, "folder")} of your agents and other tools.
      </Callout>
    </div>
  );
}
