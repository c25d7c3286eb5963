// Variables that came from Wolffish, offered to one capability as secrets.

import { KeyRound } from "lucide-react";
import { type Detail, useAction, useCommand } from "../../api";
import { Button, Card, CardRow, Section } from "../../components";

export function AdoptedVariables({ name, secrets }: { name: string; secrets: Detail["secrets"] }) {
  const keys = useCommand("variables", {}, ["access"]).data;
  const assign = useAction("assign_variable");
  const offered = keys?.filter((key) => !secrets.some((secret) => secret.key === key));
  if (!offered?.length) return null;
  return (
    <Section title="Variables from Wolffish" hint="It can read one only after you assign it.">
      <Card>
        {offered.map((key) => (
          <CardRow key={key} icon={KeyRound} title={<code>{key}</code>}>
            <Button aria-label={`Assign ${key}`} onClick={() => assign.mutate({ name, key })}>
              Assign
            </Button>
          </CardRow>
        ))}
      </Card>
    </Section>
  );
}
