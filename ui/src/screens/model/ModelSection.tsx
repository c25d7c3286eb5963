// The model that caps may ask, once the person allows each of them.

import { KeyRound, Server, Sparkles } from "lucide-react";
import { type SubmitEvent, useId, useState } from "react";
import { type ModelSettings, useAction, useCommand } from "../../api";
import { Button, Callout, Card, CardRow, Input, Loaded, Section } from "../../components";
import "./model.css";

export function ModelSection() {
  const settings = useCommand("model_settings", {}, ["settings", "access"]);
  return (
    <Section
      title="Model"
      hint="Any OpenAI-compatible server, on this machine or elsewhere. A capability uses it only after you allow that."
    >
      <Loaded query={settings}>{(saved) => <ModelForm saved={saved} />}</Loaded>
    </Section>
  );
}

const keyHints = {
  none: "Local servers usually need none.",
  stored: "A key is stored for this server. Type to replace it.",
  environment: "CAPDECK_MODEL_KEY is set, and is used instead.",
};

function ModelForm({ saved }: { saved: ModelSettings }) {
  const [edits, setEdits] = useState<{ url?: string; name?: string; key?: string }>({});
  const { url, name, key } = { url: saved.url, name: saved.name, ...edits };
  const save = useAction("set_model", { inline: true });
  const test = useAction("test_model", { inline: true });
  const offered = useAction("list_models", { inline: true });
  const listId = useId();

  const edit = (field: keyof typeof edits) => (event: { target: { value: string } }) => {
    setEdits({ ...edits, [field]: event.target.value });
    save.reset();
    test.reset();
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    test.reset();
    const onSuccess = () => {
      setEdits({ url, name });
      if (name.trim()) test.mutate({});
    };
    save.mutate({ url, name, key: key || undefined }, { onSuccess });
  };
  const error = save.error ?? test.error;

  return (
    <form className="stack model-form" onSubmit={submit}>
      <Card>
        <CardRow icon={Server} title="Server address" hint="It usually ends in /v1.">
          <Input className="mono" aria-label="Server address" value={url} onChange={edit("url")} />
        </CardRow>
        <CardRow icon={KeyRound} title="Key" hint={keyHints[saved.key]}>
          <Input type="password" aria-label="Key" value={key ?? ""} onChange={edit("key")} />
        </CardRow>
        <CardRow icon={Sparkles} title="Model name" hint="Leave it empty to use no model.">
          <Input
            className="mono"
            aria-label="Model name"
            list={listId}
            value={name}
            onChange={edit("name")}
            onFocus={() => offered.mutate({ url, name, key: key || undefined })}
          />
        </CardRow>
      </Card>
      <datalist id={listId}>
        {offered.data?.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </datalist>
      <div className="row">
        <Button type="submit" variant="primary" busy={save.isPending || test.isPending}>
          Save and test
        </Button>
        {saved.key === "stored" && (
          <Button onClick={() => save.mutate({ url: saved.url, name: saved.name, key: "" })}>
            Forget key
          </Button>
        )}
      </div>
      {error && (
        <Callout tone="bad" title={save.error ? "Not saved" : "Saved, but the test failed"}>
          {error.message}
        </Callout>
      )}
      {test.isSuccess && (
        <Callout tone="good" title={`${name} answers`}>
          {test.data}
        </Callout>
      )}
      {save.isSuccess && !name.trim() && <Callout title="Saved. No model is set." />}
    </form>
  );
}
