// Linking and unlinking, with what went wrong or needs saying as a toast.

import { type LinkReport, rpc } from "../../api";
import { count, notify, notifyFailure } from "../../components";

export const OUTSIDE_SANDBOX = "An agent runs a linked skill's scripts itself, outside Capdeck's sandbox.";

type Request = { agent: { id: string; name: string }; names: string[]; project?: string };

function tell({ done, refused }: LinkReport, summary: string, undo?: () => Promise<unknown>) {
  const [first] = refused;
  const more = refused.length > 1 ? ` ${count(refused.length - 1, "other")} also failed.` : "";
  if (first) notifyFailure(new Error(`${first.name}: ${first.cause}${more}`));
  const detail = done.flatMap(({ warnings }) => warnings)[0];
  if (done.length > 1 || detail) notify(summary, { detail: done.length > 1 ? undefined : detail, undo });
}

export async function link({ agent, names, project }: Request, copy = false) {
  await rpc("link_skills", { agent: agent.id, names, project, copy }).then((report) => {
    const added = report.done.filter((one) => one.is_new).map((one) => `skill:${one.name}`);
    const undo = () => rpc("unlink_skills", { agent: agent.id, names: added, project });
    tell(
      report,
      `Linked ${count(report.done.length, "skill")} for ${agent.name}`,
      added.length > 0 ? undo : undefined,
    );
  }, notifyFailure);
}

export async function unlink({ agent, names, project }: Request) {
  await rpc("unlink_skills", { agent: agent.id, names, project }).then(
    (report) => tell(report, `Unlinked ${count(report.done.length, "skill")} from ${agent.name}`),
    notifyFailure,
  );
}
