// The last row of each Access card: add a host, a folder or a secret.

import { FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { chooseFolder, useAction } from "../../api";
import { Button, IconButton, Input, Select } from "../../components";

type AddFormProps = {
  label: string;
  ready: boolean;
  action: { isPending: boolean; error: Error | null };
  onSubmit: () => void;
  children: ReactNode;
};

function AddForm({ label, ready, action, onSubmit, children }: AddFormProps) {
  return (
    <form
      className="field add-form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <div className="row">
        {children}
        <Button type="submit" aria-label={label} disabled={!ready} busy={action.isPending}>
          Add
        </Button>
      </div>
      {action.error && (
        <p className="bad small" role="alert">
          {action.error.message}
        </p>
      )}
    </form>
  );
}

export function AddHost({ name }: { name: string }) {
  const [host, setHost] = useState("");
  const allow = useAction("allow", { inline: true });
  const submit = () =>
    allow.mutate({ name, grants: [{ type: "host", host: host.trim() }] }, { onSuccess: () => setHost("") });
  return (
    <AddForm label="Add host" ready={host.trim() !== ""} action={allow} onSubmit={submit}>
      <Input
        aria-label="Host"
        placeholder="api.example.com, *.example.com or localhost:8080"
        value={host}
        onChange={(event) => setHost(event.target.value)}
      />
    </AddForm>
  );
}

export function AddFolder({ name }: { name: string }) {
  const [path, setPath] = useState("");
  const [type, setType] = useState<"read" | "write">("read");
  const allow = useAction("allow", { inline: true });
  const submit = () => allow.mutate({ name, grants: [{ type, path }] }, { onSuccess: () => setPath("") });
  const browse = async () => setPath((await chooseFolder("Choose a folder to allow")) ?? path);
  return (
    <AddForm label="Add folder" ready={path.trim() !== ""} action={allow} onSubmit={submit}>
      <Input
        aria-label="Folder"
        placeholder="~/Documents/notes"
        value={path}
        onChange={(event) => setPath(event.target.value)}
      />
      <IconButton label="Browse" icon={FolderOpen} onClick={browse} />
      <Select
        aria-label="It may"
        value={type}
        onChange={(event) => setType(event.target.value as typeof type)}
      >
        <option value="read">Read</option>
        <option value="write">Read and change</option>
      </Select>
    </AddForm>
  );
}

export function AddSecret({ name }: { name: string }) {
  const empty = { key: "", value: "" };
  const [secret, setSecret] = useState(empty);
  const save = useAction("set_secret", { inline: true });
  const submit = () => save.mutate({ name, ...secret }, { onSuccess: () => setSecret(empty) });
  return (
    <AddForm label="Add secret" ready={Boolean(secret.key && secret.value)} action={save} onSubmit={submit}>
      <Input
        aria-label="Secret name"
        className="mono"
        placeholder="API_KEY"
        value={secret.key}
        onChange={(event) => setSecret({ ...secret, key: event.target.value })}
      />
      <Input
        aria-label="Secret value"
        type="password"
        placeholder="Value"
        value={secret.value}
        onChange={(event) => setSecret({ ...secret, value: event.target.value })}
      />
    </AddForm>
  );
}
