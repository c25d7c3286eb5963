// A new capability, from a template or as a copy.

import { type LucideIcon, Zap } from "lucide-react";
import { type FormEvent, useState } from "react";
import { type Kind, type Summary, useAction } from "../../api";
import { Button, Callout, Dialog, Field, Input, TextArea, Tile } from "../../components";
import { freeName } from "../import/names";
import { kinds } from "../library/looks";
import { openCapability } from "../library/view";
import { closeEditing, openEditor } from "./actions";

type Template = {
  kind: Kind;
  with_tool?: boolean;
  label: string;
  icon: LucideIcon;
  hint: string;
  example: string;
};

const plainSkill: Template = {
  ...kinds.skill,
  kind: "skill",
  hint: "Instructions for an agent to follow",
  example: "release-notes",
};

const templates: Template[] = [
  plainSkill,
  {
    ...plainSkill,
    with_tool: true,
    label: "Skill with a tool",
    icon: Zap,
    hint: "Instructions, and code for Node",
  },
  { ...kinds.cap, kind: "cap", hint: "Scripts with their own tables", example: "reading_list" },
  { ...kinds.lua, kind: "lua", hint: "Commands, tools and hooks", example: "standup" },
];

export function NewDialog({ from }: { from?: Summary }) {
  const [template, setTemplate] = useState(plainSkill);
  const [name, setName] = useState(from ? freeName(from) : "");
  const [description, setDescription] = useState("");
  const create = useAction("create", { inline: true });
  const kind = from?.kind ?? template.kind;

  function submit(event: FormEvent) {
    event.preventDefault();
    create.mutate(
      { kind, name, description, with_tool: template.with_tool, from: from?.path },
      {
        onSuccess: (made) => {
          openCapability(made.path);
          openEditor(made);
        },
      },
    );
  }
  const footer = (
    <>
      <Button onClick={closeEditing}>Cancel</Button>
      <Button
        variant="primary"
        type="submit"
        form="new-capability"
        busy={create.isPending}
        disabled={!name.trim()}
      >
        Create
      </Button>
    </>
  );
  return (
    <Dialog
      title={from ? `Duplicate ${from.name}` : "New capability"}
      description={from && "The copy gets its files, but not its access, secrets or data."}
      footer={footer}
      onClose={closeEditing}
    >
      <form id="new-capability" className="stack" onSubmit={submit} onChange={() => create.reset()}>
        {!from && (
          <div className="templates" role="radiogroup" aria-label="Template">
            {templates.map((each) => (
              <label key={each.label} className="row template">
                <input
                  type="radio"
                  name="template"
                  aria-label={each.label}
                  checked={each === template}
                  onChange={() => setTemplate(each)}
                />
                <Tile icon={each.icon} label={each.label} tone={each === template ? "accent" : "neutral"} />
                <span className="grow">
                  <strong>{each.label}</strong>
                  <span className="soft small">{each.hint}</span>
                </span>
              </label>
            ))}
          </div>
        )}
        <Field label="Name" hint={kind === "cap" && "Lower-case letters, digits and underscores."}>
          <Input
            data-autofocus
            placeholder={template.example}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        {!from && (
          <Field label="Description" hint="What it does and when to use it. Agents choose by this.">
            <TextArea rows={2} value={description} onChange={(event) => setDescription(event.target.value)} />
          </Field>
        )}
        {create.error && <Callout tone="bad" title={create.error.message} />}
      </form>
    </Dialog>
  );
}
