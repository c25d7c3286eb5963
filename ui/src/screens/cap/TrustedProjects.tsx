// The projects whose own caps are read.

import { FolderGit2, X } from "lucide-react";
import { chooseFolder, useAction, useCommand } from "../../api";
import { Button, Card, CardRow, count, IconButton, notify, Section } from "../../components";

export function TrustedProjects() {
  const projects = useCommand("trusted_projects", {}, ["library"]).data ?? [];
  const trust = useAction("trust_project");
  const distrust = useAction("distrust_project");
  const choose = async () => {
    const path = await chooseFolder("Choose a project to trust");
    if (path)
      trust.mutate({ path }, { onSuccess: (caps) => notify(`Found ${count(caps.length, "cap")} there`) });
  };
  return (
    <Section
      title="Trusted projects"
      hint="Agents that work in one of these also get the caps in its .claude/caps folder."
      action={<Button onClick={choose}>Trust a project…</Button>}
    >
      {projects.length > 0 && (
        <Card>
          {projects.map((path) => (
            <CardRow key={path} icon={FolderGit2} title={<code>{path}</code>}>
              <IconButton
                label={`Stop trusting ${path}`}
                icon={X}
                onClick={() => distrust.mutate({ path })}
              />
            </CardRow>
          ))}
        </Card>
      )}
    </Section>
  );
}
