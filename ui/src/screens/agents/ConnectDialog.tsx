// Shows what connecting or disconnecting would write, and writes it.

import { type AgentChange, type AgentStatus, useAction, useCommand } from "../../api";
import { Button, Callout, Dialog, DiffView, Loading, notify } from "../../components";

const intents = {
  connect: { title: "Connect", action: "Connect", done: "is connected" },
  disconnect: { title: "Disconnect", action: "Disconnect", done: "is disconnected" },
  addHooks: { title: "Add hooks to", action: "Add hooks", done: "has Capdeck's hooks" },
  removeHooks: { title: "Remove hooks from", action: "Remove hooks", done: "is without Capdeck's hooks" },
};
export type Intent = keyof typeof intents;

type Props = { agent: AgentStatus; intent: Intent; onClose: () => void };

export function ConnectDialog({ agent, intent, onClose }: Props) {
  const { title, action, done } = intents[intent];
  const adds = intent === "connect" || intent === "addHooks";
  const command = adds ? "connect_agent" : "disconnect_agent";
  const args = adds
    ? { agent: agent.id, hooks: intent === "addHooks" || agent.hooks === true }
    : { agent: agent.id, only_hooks: intent === "removeHooks" };
  const preview = useCommand(command, { ...args, dry_run: true }, []);
  const write = useAction(command, { inline: true });
  const error = write.error ?? preview.error;

  function onSuccess({ notes }: AgentChange) {
    const news = notes.filter((note) => !preview.data?.notes.includes(note));
    notify(`${agent.name} ${done}`, { detail: ["Restart it if it is running.", ...news].join(" ") });
    onClose();
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        data-autofocus
        variant="primary"
        disabled={preview.error !== null}
        busy={write.isPending}
        onClick={() => write.mutate(args, { onSuccess })}
      >
        {action}
      </Button>
    </>
  );
  const description = `Only Capdeck's own entry changes, and a backup is kept.${intent === "disconnect" ? " The skills that you linked stay." : ""}`;
  return (
    <Dialog
      size="large"
      title={`${title} ${agent.name}`}
      description={description}
      footer={footer}
      onClose={onClose}
    >
      {error && (
        <Callout tone="bad" title="Nothing was written">
          {error.message}
        </Callout>
      )}
      {preview.isFetching ? (
        <Loading />
      ) : (
        preview.data && (
          <>
            <DiffView files={preview.data.diff} />
            {preview.data.notes.map((note) => (
              <p key={note} className="soft small">
                {note}
              </p>
            ))}
          </>
        )
      )}
    </Dialog>
  );
}
