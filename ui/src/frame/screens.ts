// The sidebar, one line per screen. The palette and the shortcuts follow from it.

import {
  Activity,
  Bot,
  CalendarClock,
  GitPullRequestArrow,
  LibraryBig,
  type LucideIcon,
  MessagesSquare,
  Pill,
  Settings,
} from "lucide-react";
import type { ComponentType } from "react";
import { ActivityScreen } from "../screens/activity/ActivityScreen";
import { AgentsScreen } from "../screens/agents/AgentsScreen";
import { CapsulesScreen } from "../screens/capsules/CapsulesScreen";
import { JobsScreen } from "../screens/jobs/JobsScreen";
import { LibraryScreen } from "../screens/library/LibraryScreen";
import { ProposalsScreen } from "../screens/proposals/ProposalsScreen";
import { WaitingCount } from "../screens/proposals/Waiting";
import { SettingsScreen } from "../screens/settings/SettingsScreen";
import { TryScreen } from "../screens/try/TryScreen";

export type Screen = {
  id: string;
  label: string;
  icon: LucideIcon;
  View: ComponentType;
  /** How many things wait there. It renders a `SidebarCount`. */
  Count?: ComponentType;
};

export const screens: Screen[] = [
  { id: "library", label: "Library", icon: LibraryBig, View: LibraryScreen },
  {
    id: "proposals",
    label: "Proposals",
    icon: GitPullRequestArrow,
    View: ProposalsScreen,
    Count: WaitingCount,
  },
  { id: "capsules", label: "Capsules", icon: Pill, View: CapsulesScreen },
  { id: "activity", label: "Activity", icon: Activity, View: ActivityScreen },
  { id: "jobs", label: "Jobs", icon: CalendarClock, View: JobsScreen },
  { id: "agents", label: "Agents", icon: Bot, View: AgentsScreen },
  { id: "try", label: "Try", icon: MessagesSquare, View: TryScreen },
  { id: "settings", label: "Settings", icon: Settings, View: SettingsScreen },
];
