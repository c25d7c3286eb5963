// Grants as rows: a switch for what is on offer, and Revoke for whatever else is held.

import { Folder, FolderPen, Globe, KeyRound, type LucideIcon, Webhook } from "lucide-react";
import { type AccessOverview, type Grant, type GrantView, useCommand } from "../../api";
import { Badge, Button, Card, CardRow, Section, Switch } from "../../components";
import { capitalised, type Holder, isProject, keyOf, setGrant } from "./grants";

const icons: Partial<Record<Grant["type"], LucideIcon>> = {
  host: Globe,
  read: Folder,
  write: FolderPen,
  hooks: Webhook,
};

type RowsProps = { holder: Holder; access: AccessOverview; only: (grant: Grant) => boolean };

export function GrantRows({ holder, access, only }: RowsProps) {
  const offered = new Set(access.offers.map(({ grant }) => keyOf(grant)));
  const views = [...access.offers, ...access.grants.filter(({ grant }) => !offered.has(keyOf(grant)))];
  return views
    .filter(({ grant }) => only(grant))
    .map((view) => (
      <GrantRow
        key={keyOf(view.grant)}
        holder={holder}
        view={view}
        isOffer={offered.has(keyOf(view.grant))}
      />
    ));
}

function GrantRow({ holder, view, isOffer }: { holder: Holder; view: GrantView; isOffer: boolean }) {
  const { grant, text, held, this_session_only } = view;
  return (
    <CardRow icon={icons[grant.type] ?? KeyRound} title={capitalised(text)}>
      {this_session_only && <Badge>Until the window closes</Badge>}
      {isOffer ? (
        <Switch
          label={capitalised(text)}
          checked={held}
          onChange={(wanted) => setGrant(holder, grant, wanted)}
        />
      ) : (
        <Button variant="ghost" aria-label={`Revoke: ${text}`} onClick={() => setGrant(holder, grant, false)}>
          Revoke
        </Button>
      )}
    </CardRow>
  );
}

/** What a capability declares that it needs, for the first page that the person sees of it. */
export function Requests({ holder }: { holder: Holder }) {
  const access = useCommand("access", { name: holder.path }, ["access", "library"]).data;
  const requests = access?.offers.filter(({ grant }) => !isProject(grant));
  if (!requests?.length) return null;
  return (
    <Section title="It asks to">
      <Card>
        {requests.map((view) => (
          <GrantRow key={keyOf(view.grant)} holder={holder} view={view} isOffer />
        ))}
      </Card>
    </Section>
  );
}
