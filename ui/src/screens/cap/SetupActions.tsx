// Lets the person follow a cap's setup themselves, so that its tokens never pass through an agent.

import { type SubmitEvent, useId, useState } from "react";
import { useAction } from "../../api";
import { Button, Callout, Dialog, Field, Input, notify } from "../../components";

export function SetupActions({ path }: { path: string }) {
  const [isSetting, setIsSetting] = useState(false);
  const markDone = useAction("set_cap_config");
  return (
    <>
      <Button onClick={() => setIsSetting(true)}>Set a value…</Button>
      <Button onClick={() => markDone.mutate({ name: path, key: "_setup_complete", value: "true" })}>
        Mark as done
      </Button>
      {isSetting && <ConfigDialog path={path} onClose={() => setIsSetting(false)} />}
    </>
  );
}

export function ConfigDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const [key, setKey] = useState("");
  const [value, setValue] = useState("");
  const save = useAction("set_cap_config", { inline: true });
  const form = useId();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const onSuccess = () => {
      notify(`Set ${key}`);
      onClose();
    };
    save.mutate({ name: path, key, value }, { onSuccess });
  };
  return (
    <Dialog
      title="Set a value"
      description="It goes into the cap's config table. If its key names a token, key, secret or password, it is masked wherever it would show."
      size="small"
      onClose={onClose}
      footer={
        <Button type="submit" form={form} variant="primary" busy={save.isPending} disabled={!key.trim()}>
          Save
        </Button>
      }
    >
      <form id={form} className="stack" onSubmit={submit}>
        <Field label="Key">
          <Input
            className="mono"
            data-autofocus
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </Field>
        <Field label="Value">
          <Input className="mono" value={value} onChange={(event) => setValue(event.target.value)} />
        </Field>
        {save.error && <Callout tone="bad" title={save.error.message} />}
      </form>
    </Dialog>
  );
}
