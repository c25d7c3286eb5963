// The folder that stands in for an agent's project when a tool is run from the window.

import { FolderGit2, X } from "lucide-react";
import { chooseFolder, useCommand } from "../../api";
import { Button, Card, CardRow, IconButton } from "../../components";
import { usePreferences } from "../../frame/preferences";

async function choose() {
  const project = await chooseFolder("Choose the project folder");
  if (project) usePreferences.setState({ project });
}

/** Shows only for a capability that was given a folder. */
export function ProjectPicker({ path }: { path: string }) {
  const grants = useCommand("access", { name: path }, ["access"]).data?.grants;
  const chosen = usePreferences((preferences) => preferences.project);
  const accepted = useCommand("current_project", {}, [], { project: chosen }).data;
  if (!grants?.some(({ grant }) => "path" in grant || grant.type === "unconfined")) return null;

  let hint = <>None, so runs from here start in its data folder.</>;
  if (chosen) hint = <code>{chosen}</code>;
  if (chosen && accepted === null) {
    hint = (
      <span className="bad">
        {chosen} is not used: it is gone, or would expose your home folder or Capdeck's.
      </span>
    );
  }
  return (
    <Card>
      <CardRow icon={FolderGit2} title="Project folder" hint={hint}>
        {chosen && (
          <IconButton
            label="Use no project"
            icon={X}
            onClick={() => usePreferences.setState({ project: undefined })}
          />
        )}
        <Button aria-label="Choose the project folder" onClick={choose}>
          Choose…
        </Button>
      </CardRow>
    </Card>
  );
}
