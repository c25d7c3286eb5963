// One capability's page: its header, and a tab for each thing there is to know about it.

import { Copy, ExternalLink, FolderOpen, Package, Pencil, Tag, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Detail, openInEditor, showInFolder, type Summary, useCommand } from "../../api";
import { DetailHeader, IconButton, Loaded, Menu, revealed, type Tab, Tabs } from "../../components";
import { AccessTab } from "../access/AccessTab";
import { LinksTab } from "../agents/SkillAgents";
import { ScriptsTab } from "../cap/ScriptsTab";
import { TablesTab } from "../cap/TablesTab";
import { exportCapabilities, openDuplicate, openEditor } from "../editing/actions";
import { FactsTab } from "../editing/FileFacts";
import { JobsTab } from "../jobs/JobsScreen";
import { CommandTab } from "../lua/CommandTab";
import { openTags, TagChips } from "../organise/TagDialog";
import { remove } from "./actions";
import { FilesTab } from "./FilesTab";
import { HistoryTab } from "./HistoryTab";
import { CapabilityBadges, EnableSwitch } from "./looks";
import { OverviewTab } from "./OverviewTab";
import { ToolsTab } from "./ToolsTab";
import { useLibraryView } from "./view";

export function CapabilityDetail({ summary }: { summary: Summary }) {
  const detail = useCommand("show", { name: summary.path }, ["library"]);
  const isOwn = summary.origin !== "official";
  const menu = [
    [
      isOwn && { label: "Open in editor", icon: ExternalLink, run: () => openInEditor(summary.path) },
      { label: "Show in folder", icon: FolderOpen, run: () => showInFolder(summary.path) },
    ],
    [
      { label: "Tag…", icon: Tag, run: () => openTags([summary]) },
      { label: "Duplicate…", icon: Copy, run: () => openDuplicate(summary) },
      { label: "Export…", icon: Package, run: () => exportCapabilities([summary]) },
    ],
    [
      isOwn && {
        label: "Move to trash…",
        icon: Trash2,
        shortcut: "Del",
        run: () => remove(summary),
      },
    ],
  ];
  return (
    <article className="pane" aria-label={summary.name}>
      <DetailHeader
        title={summary.name}
        badges={
          <>
            <CapabilityBadges capability={summary} />
            <TagChips path={summary.path} />
          </>
        }
        actions={
          <>
            <EnableSwitch capability={summary} />
            {isOwn && <IconButton label="Edit" icon={Pencil} onClick={() => openEditor(summary)} />}
            <Menu label="More actions" groups={menu} />
          </>
        }
      >
        {summary.description && <Description text={revealed(summary.description)} />}
      </DetailHeader>
      <Loaded query={detail}>{(capability) => <DetailTabs capability={capability} />}</Loaded>
    </article>
  );
}

const LONG_DESCRIPTION = 200;

function Description({ text }: { text: string }) {
  const [isWhole, setIsWhole] = useState(false);
  if (text.length <= LONG_DESCRIPTION) return text;
  return (
    <>
      <p className={isWhole ? undefined : "clamped"}>{text}</p>
      <button type="button" className="disclose" aria-expanded={isWhole} onClick={() => setIsWhole(!isWhole)}>
        {isWhole ? "Less" : "More"}
      </button>
    </>
  );
}

function DetailTabs({ capability }: { capability: Detail }) {
  const tab = useLibraryView((view) => view.tab);
  const [file, setFile] = useState<string>();
  const openFile = (path: string) => {
    setFile(path);
    useLibraryView.setState({ tab: "files" });
  };
  const { schemas, files } = capability;
  const isCap = capability.kind === "cap" && (capability.problem === null || capability.serves_last_good);
  const hasCode = !capability.built_in && (schemas.length > 0 || capability.kind !== "skill");

  const tabs: (Tab | false)[] = [
    {
      id: "overview",
      label: "Overview",
      content: <OverviewTab capability={capability} onOpenFile={openFile} />,
    },
    Boolean(capability.lua?.command) && {
      id: "command",
      label: "Command",
      content: <CommandTab capability={capability} />,
    },
    isCap && { id: "tools", label: "Scripts", content: <ScriptsTab capability={capability} /> },
    isCap && { id: "tables", label: "Tables", content: <TablesTab {...capability} /> },
    isCap && { id: "jobs", label: "Jobs", content: <JobsTab path={capability.path} /> },
    !isCap &&
      schemas.length > 0 && {
        id: "tools",
        label: "Tools",
        count: schemas.length,
        content: <ToolsTab capability={capability} />,
      },
    hasCode && { id: "access", label: "Access", content: <AccessTab capability={capability} /> },
    capability.kind === "skill" && {
      id: "links",
      label: "Links",
      content: <LinksTab path={capability.path} />,
    },
    {
      id: "files",
      label: "Files",
      count: files.length,
      content: <FilesTab capability={capability} file={file} onSelect={setFile} />,
    },
    { id: "facts", label: "Facts", content: <FactsTab name={capability.path} onOpenFile={openFile} /> },
    { id: "history", label: "History", content: <HistoryTab capability={capability} /> },
  ];
  return (
    <Tabs
      label="Sections"
      tabs={tabs.filter((each) => each !== false)}
      value={tab}
      onChange={(id) => useLibraryView.setState({ tab: id })}
    />
  );
}
