// The official shell and file tools are of no use without a folder, so turning one on offers the project.

import { rpc, type Summary } from "../../api";
import { confirm } from "../../components";
import { isProject } from "./grants";

export async function offerProject({ name, path, origin }: Summary) {
  if (origin !== "official") return;
  const offers = (await rpc("access", { name: path })).offers.filter(({ grant }) => isProject(grant));
  const offer = offers.at(-1);
  if (!offer || offers.some(({ held }) => held)) return;
  const agreed = await confirm({
    title: `Let ${name} work in your projects?`,
    description: `It could then ${offer.text}: the folder that the calling agent works in, and never your home folder. Without this it has only its own data folder.`,
    action: "Allow",
  });
  if (agreed) await rpc("allow", { name: path, grants: [offer.grant] });
}
