// Chooses where links go: the agents' user folders, or one project's.

import { FolderGit2, X } from "lucide-react";
import { chooseFolder } from "../../api";
import { Button, IconButton } from "../../components";
import { useAgentsView } from "./view";

async function choose() {
  const project = await chooseFolder("Choose the project folder");
  if (project) useAgentsView.setState({ project });
}

export function ScopePicker() {
  const project = useAgentsView((view) => view.project);
  return (
    <div className="row agents-scope">
      <Button icon={FolderGit2} title={project ?? "Link within one project instead"} onClick={choose}>
        <span className="truncate">{project ? `In ${project.split("/").at(-1)}` : "In every project"}</span>
      </Button>
      {project && (
        <IconButton
          label="Back to every project"
          icon={X}
          onClick={() => useAgentsView.setState({ project: undefined })}
        />
      )}
    </div>
  );
}
