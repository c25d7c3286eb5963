// How a capability's kind, origin and state look, wherever one is listed.

import { BadgeCheck, BookOpenText, Box, FileCode, type LucideIcon, TriangleAlert, Zap } from "lucide-react";
import type { Kind, Summary } from "../../api";
import { Badge, Switch, Tile } from "../../components";
import { setEnabled } from "./actions";

export const kinds: Record<Kind, { label: string; icon: LucideIcon }> = {
  skill: { label: "Skill", icon: BookOpenText },
  cap: { label: "Cap", icon: Box },
  lua: { label: "Lua plugin", icon: FileCode },
};

export function lookOf({ kind, tools }: Summary) {
  return kind === "skill" && tools.length > 0 ? { label: "Skill with tools", icon: Zap } : kinds[kind];
}

export function CapabilityTile({ capability }: { capability: Summary }) {
  if (capability.problem !== null) return <Tile icon={TriangleAlert} tone="bad" label="Broken" />;
  return (
    <Tile {...lookOf(capability)} tone={capability.enabled && !capability.hidden_by ? "accent" : "neutral"} />
  );
}

export function CapabilityBadges({ capability }: { capability: Summary }) {
  return (
    <>
      {capability.origin === "official" ? (
        <Badge tone="accent" icon={BadgeCheck} title="Comes with Capdeck">
          Official
        </Badge>
      ) : (
        <Badge title="Added by you, not part of Capdeck">Unknown</Badge>
      )}
      {capability.hidden_by && <Badge tone="warn">Hidden</Badge>}
    </>
  );
}

export function EnableSwitch({ capability, tabIndex }: { capability: Summary; tabIndex?: number }) {
  return (
    <Switch
      label={`Enable ${capability.name}`}
      title={capability.built_in ? "Built in, so always on" : "Offer this to agents"}
      checked={capability.enabled}
      disabled={capability.built_in}
      tabIndex={tabIndex}
      onChange={(enabled) => setEnabled(capability, enabled)}
    />
  );
}
