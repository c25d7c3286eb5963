// The icon, colour and words for how an agent stands, and for how it sees a skill.

import {
  Bot,
  CircleAlert,
  Copy,
  Eye,
  Link2,
  type LucideIcon,
  Minus,
  PlugZap,
  Search,
  TriangleAlert,
} from "lucide-react";
import type { AgentStatus, Sight } from "../../api";
import type { Tone } from "../../components";

type Look = { icon: LucideIcon; tone: Tone; label: string };

export const sights: Record<Sight, Look> = {
  linked: { icon: Link2, tone: "accent", label: "Linked" },
  copied: { icon: Copy, tone: "accent", label: "Copied" },
  shared: { icon: Eye, tone: "neutral", label: "Seen through a shared folder" },
  blocked: { icon: TriangleAlert, tone: "warn", label: "Will not load" },
  search: { icon: Search, tone: "neutral", label: "Found by search" },
  none: { icon: Minus, tone: "neutral", label: "Not seen" },
};

export const isInUse = (agent: AgentStatus) => agent.detected || agent.connected || agent.linked > 0;

export function standing(agent: AgentStatus): Look {
  if (agent.problem) return { icon: CircleAlert, tone: "bad", label: "Needs attention" };
  if (agent.connected) return { icon: PlugZap, tone: "good", label: "Connected" };
  if (!isInUse(agent)) return { icon: Bot, tone: "neutral", label: "Not found" };
  return { icon: Bot, tone: "neutral", label: agent.config ? "Not connected" : "Takes linked skills" };
}
