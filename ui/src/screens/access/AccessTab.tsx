// What a capability can touch now, in plain words, and the controls that change it.

import { KeyRound, PencilLine, ShieldCheck, ShieldOff, Trash2 } from "lucide-react";
import { useState } from "react";
import {
  type AccessOverview,
  type Detail,
  type Grant,
  rpc,
  type Secret,
  type Unreviewed,
  useAction,
  useCommand,
} from "../../api";
import {
  Button,
  Callout,
  Card,
  CardRow,
  confirm,
  Dialog,
  DiffView,
  IconButton,
  Loaded,
  notifyFailure,
  Page,
  Section,
  Switch,
} from "../../components";
import { go } from "../../frame/navigation";
import { AdoptedVariables } from "../sources/AdoptedVariables";
import { AddFolder, AddHost, AddSecret } from "./forms";
import { GrantRows } from "./GrantRows";
import { type Holder, setGrant, usesOf } from "./grants";
import "./access.css";

const isHost = (grant: Grant) => grant.type === "host";
const isFolder = (grant: Grant) => grant.type === "read" || grant.type === "write";
const isOther = (grant: Grant) =>
  !isHost(grant) && !isFolder(grant) && grant.type !== "edits" && grant.type !== "unconfined";
const holds = (access: AccessOverview, type: Grant["type"]) =>
  access.grants.some(({ grant }) => grant.type === type);

export function AccessTab({ capability: holder }: { capability: Detail }) {
  const name = holder.path;
  const query = useCommand("access", { name }, ["access", "library"]);
  return (
    <Loaded query={query}>
      {(access) => (
        <Page>
          <div className="stack">
            {access.unreviewed && (
              <ChangedCode holder={holder} access={access} unreviewed={access.unreviewed} />
            )}
            <Standing access={access} />
          </div>
          <Section title="Network" hint="When it reaches for any other host, you are asked.">
            <Card>
              <GrantRows holder={holder} access={access} only={isHost} />
              <AddHost name={name} />
            </Card>
          </Section>
          <Section
            title="Folders"
            hint="The project is the folder that the calling agent works in, and never your home folder."
          >
            <Card>
              <GrantRows holder={holder} access={access} only={isFolder} />
              <AddFolder name={name} />
            </Card>
          </Section>
          <Section
            title="Secrets"
            hint="Given to its code as environment variables, and masked in results and activity."
          >
            <Card>
              {access.secrets.map((secret) => (
                <SecretRow key={secret.key} name={name} secret={secret} />
              ))}
              <AddSecret name={name} />
            </Card>
          </Section>
          <AdoptedVariables name={name} secrets={access.secrets} />
          <Section title="Trust">
            <Card>
              <GrantRows holder={holder} access={access} only={isOther} />
              <CardRow
                icon={PencilLine}
                title="I edit this one"
                hint="Code that changes on disk keeps its access, without showing you the change first."
              >
                <Switch
                  label="I edit this one"
                  checked={holds(access, "edits")}
                  onChange={(held) => setGrant(holder, { type: "edits" }, held)}
                />
              </CardRow>
              <CardRow
                icon={ShieldOff}
                title="Run unconfined"
                hint="No sandbox: its code can do whatever you can."
              >
                <Switch
                  label="Run unconfined"
                  checked={holds(access, "unconfined")}
                  onChange={(held) => setGrant(holder, { type: "unconfined" }, held)}
                />
              </CardRow>
            </Card>
          </Section>
        </Page>
      )}
    </Loaded>
  );
}

function Standing({ access }: { access: AccessOverview }) {
  const enforcement = useCommand("enforcement", {}, []).data;
  if (holds(access, "unconfined")) {
    return (
      <Callout tone="bad" icon={ShieldOff} title="Unconfined">
        It can read and change all your files and reach any host. The limits below do not apply.
      </Callout>
    );
  }
  if (!enforcement) return null;
  const details = <Button onClick={() => go("settings")}>What is enforced</Button>;
  if (!enforcement.confined) {
    return (
      <Callout tone="warn" title="It cannot run here" action={details}>
        {enforcement.summary}
      </Callout>
    );
  }
  const uses = usesOf(access);
  return (
    <Callout tone="good" icon={ShieldCheck} title="Confined" action={details}>
      It can read its own files and the system's, and write its own data folder.{" "}
      {uses ? `It can also ${uses}.` : "Your files, the network and other programs are out of its reach."}
    </Callout>
  );
}

function ChangedCode({
  holder,
  access,
  unreviewed,
}: {
  holder: Holder;
  access: AccessOverview;
  unreviewed: Unreviewed;
}) {
  // The dialog keeps the version that it opened with, so that nothing unseen is approved.
  const [shown, setShown] = useState<Unreviewed>();
  const allow = useAction("allow");
  const close = () => setShown(undefined);
  const footer = (
    <>
      <Button onClick={close}>Not now</Button>
      <Button
        variant="primary"
        busy={allow.isPending}
        onClick={() =>
          allow.mutate({ name: holder.path, grants: [], reviewed: shown?.version }, { onSettled: close })
        }
      >
        Allow this version
      </Button>
    </>
  );
  return (
    <>
      <Callout
        tone="warn"
        title="Its code changed since you gave it access"
        action={<Button onClick={() => setShown(unreviewed)}>Review…</Button>}
      >
        It will not run again until you have seen the change.
      </Callout>
      {shown && (
        <Dialog
          size="large"
          title={`Let the new code of ${holder.name} keep its access?`}
          description={`It can ${usesOf(access)}.`}
          footer={footer}
          onClose={close}
        >
          <DiffView files={shown.diff} />
        </Dialog>
      )}
    </>
  );
}

function SecretRow({ name, secret: { key, in_keychain } }: { name: string; secret: Secret }) {
  async function remove() {
    const agreed = await confirm({
      title: `Delete ${key}?`,
      description: "Its value cannot be brought back.",
      action: "Delete",
      danger: true,
    });
    if (agreed) rpc("remove_secret", { name, key }).catch(notifyFailure);
  }
  return (
    <CardRow
      icon={KeyRound}
      title={<code>{key}</code>}
      hint={in_keychain ? "In the system keychain" : "In a file that only you can read"}
    >
      <IconButton label={`Delete ${key}`} icon={Trash2} onClick={remove} />
    </CardRow>
  );
}
