// The repository that a capability came from.

import { GitBranch } from "lucide-react";
import { type Summary, useCommand } from "../../api";
import { Button, Card, CardRow, count } from "../../components";
import { checkUpdates } from "./actions";

const SHORT_COMMIT = 7;

export function SourceCard({ capability }: { capability: Summary }) {
  const source = useCommand("source", { name: capability.path }, ["library"]).data;
  if (!source) return null;
  const { url, reference, path, commit, edited } = source;
  const where = [path, reference !== commit && reference, commit?.slice(0, SHORT_COMMIT)].filter(Boolean);
  const hint = (
    <>
      <code>{where.join(" · ")}</code>
      {edited.length > 0 && (
        <span title={edited.join("\n")}> · you changed {count(edited.length, "file")}</span>
      )}
    </>
  );
  return (
    <Card>
      <CardRow icon={GitBranch} title={url.replace(/^https:\/\//, "")} hint={hint}>
        <Button onClick={() => checkUpdates(capability)}>Check for update</Button>
      </CardRow>
    </Card>
  );
}
