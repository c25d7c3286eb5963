// How a proposal is worded and drawn, wherever one is named.

import {
  CalendarClock,
  CalendarX,
  CircleArrowUp,
  FilePenLine,
  FilePlus2,
  type LucideIcon,
  Trash2,
  Wrench,
} from "lucide-react";
import type { Proposal, ProposalAction, ProposalStatus } from "../../api";
import type { Tone } from "../../components";
import { callerName } from "../activity/callers";

const nouns = { skill: "skill", cap: "cap", lua: "Lua plugin" };

type Look = { label: string; icon: LucideIcon; tone: Tone };

export function lookOf({ action, origin, kind }: Proposal): Look {
  const noun = nouns[kind];
  if (origin.type === "auto_correct") return { label: "Fix for a failed job", icon: Wrench, tone: "accent" };
  if (origin.type === "update") return { label: `Update of a ${noun}`, icon: CircleArrowUp, tone: "accent" };
  const looks: Record<ProposalAction, Look> = {
    create: { label: `New ${noun}`, icon: FilePlus2, tone: "good" },
    change: { label: `Change to a ${noun}`, icon: FilePenLine, tone: "accent" },
    remove: { label: `Removal of a ${noun}`, icon: Trash2, tone: "bad" },
    schedule: { label: "New job", icon: CalendarClock, tone: "good" },
    unschedule: { label: "Removal of a job", icon: CalendarX, tone: "bad" },
  };
  return looks[action];
}

export const statuses: Record<ProposalStatus, { label: string; tone: Tone }> = {
  pending: { label: "Waiting", tone: "warn" },
  accepted: { label: "Accepted", tone: "good" },
  rejected: { label: "Rejected", tone: "neutral" },
};

export const proposerOf = ({ origin, proposer }: Proposal) => {
  if (origin.type === "update")
    return `${origin.source.replace(/^https:\/\//, "")} at ${origin.commit.slice(0, 7)}`;
  return origin.type === "auto_correct" ? "auto-correct" : callerName(proposer);
};

export const titleOf = ({ origin, name }: Proposal) => (origin.type === "job" ? origin.job.name : name);

export const idOf = (proposal: Proposal) => String(proposal.id);
