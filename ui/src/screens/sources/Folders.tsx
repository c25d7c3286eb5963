// Folders that are watched in place: the section in Settings, and the Library's notice when one is missing.

import { Folder as FolderIcon, FolderOpen, FolderPlus, FolderX, ScanSearch, X } from "lucide-react";
import { type Folder, rpc, showInFolder, useCommand } from "../../api";
import {
  Button,
  Callout,
  Card,
  CardRow,
  count,
  IconButton,
  Loaded,
  notify,
  notifyFailure,
  Section,
} from "../../components";
import { go } from "../../frame/navigation";
import { openAdoption, watchFolder } from "./actions";

export function FoldersSection() {
  const folders = useCommand("folders", {}, ["library"]);
  return (
    <Section
      title="Watched folders"
      hint="Their capabilities join the library where they are. Capdeck writes there only when you change one."
      action={
        <Button icon={FolderPlus} onClick={watchFolder}>
          Add folder…
        </Button>
      }
    >
      <Loaded query={folders}>
        {(all) => (
          <Card>
            {all.map((folder) => (
              <Watched key={folder.path} folder={folder} />
            ))}
            <CardRow
              icon={ScanSearch}
              title="From your other tools"
              hint="Agents' skill folders, Wolffish, YesMem and Capstan."
            >
              <Button onClick={openAdoption}>Look for them…</Button>
            </CardRow>
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

function Watched({ folder: { path, count: amount, problem } }: { folder: Folder }) {
  const stop = () =>
    rpc("remove_folder", { path }).then(
      () =>
        notify("No longer watching the folder", {
          detail: "Its files were left as they are.",
          undo: problem === null ? () => rpc("add_folder", { path }) : undefined,
        }),
      notifyFailure,
    );
  return (
    <CardRow
      icon={problem ? FolderX : FolderIcon}
      title={<code>{path}</code>}
      hint={problem ? <span className="warn">{problem}</span> : count(amount, "capability", "capabilities")}
    >
      {!problem && <IconButton label="Show in folder" icon={FolderOpen} onClick={() => showInFolder(path)} />}
      <IconButton label={`Stop watching ${path}`} icon={X} onClick={stop} />
    </CardRow>
  );
}

export function MissingFolders() {
  const missing = useCommand("missing_folders", {}, ["library"]).data;
  if (!missing?.length) return null;
  return (
    <Callout
      tone="warn"
      icon={FolderX}
      title={`${count(missing.length, "watched folder is", "watched folders are")} missing`}
      action={<Button onClick={() => go("settings")}>Show</Button>}
    >
      Nothing is forgotten.
    </Callout>
  );
}
