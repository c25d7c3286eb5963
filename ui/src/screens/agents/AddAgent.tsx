// Describes an agent that Capdeck does not know.

import { type FormEvent, useId } from "react";
import { useAction } from "../../api";
import { Button, Callout, Dialog, Field, Input } from "../../components";
import { go } from "../../frame/navigation";

export function AddAgent({ onClose }: { onClose: () => void }) {
  const form = useId();
  const add = useAction("add_agent", { inline: true });

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    const text = (name: string) => String(fields.get(name)).trim();
    const agent = {
      name: text("name"),
      skills: text("skills"),
      project_skills: text("project") || undefined,
      mcp_file: text("mcp") || undefined,
    };
    add.mutate(agent, {
      onSuccess: ({ id }) => {
        go("agents", id);
        onClose();
      },
    });
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" busy={add.isPending}>
        Add
      </Button>
    </>
  );
  return (
    <Dialog size="small" title="Add an agent" footer={footer} onClose={onClose}>
      <form id={form} className="stack" onSubmit={submit}>
        <Field label="Name">
          <Input name="name" data-autofocus required />
        </Field>
        <Field label="Skill folder">
          <Input name="skills" required placeholder="~/.my-agent/skills" />
        </Field>
        <Field label="Skill folder in a project" hint="Optional.">
          <Input name="project" placeholder=".my-agent/skills" />
        </Field>
        <Field label="MCP settings file" hint="Optional. A JSON file with an mcpServers table.">
          <Input name="mcp" placeholder="~/.my-agent/mcp.json" />
        </Field>
      </form>
      {add.error && <Callout tone="bad" title={add.error.message} />}
    </Dialog>
  );
}
