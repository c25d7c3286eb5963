// Links many skills into one agent's folder.

import { Bot } from "lucide-react";
import { create } from "zustand";
import { type AgentStatus, type Summary, useCommand } from "../../api";
import { Button, Card, CardRow, Dialog, EmptyState, Loaded } from "../../components";
import { link, OUTSIDE_SANDBOX } from "../agents/linking";
import { nameOf, pathsOf } from "./bulk";

export const useLinking = create<{ skills?: Summary[] }>(() => ({}));

export const openLink = (skills: Summary[]) => useLinking.setState({ skills });

const close = () => useLinking.setState({ skills: undefined });

const isInUse = (agent: AgentStatus) =>
  (agent.detected || agent.connected || agent.linked > 0) && agent.folders.length > 0;

function linkAll(skills: Summary[], agent: AgentStatus) {
  close();
  void link({ agent, names: pathsOf(skills) });
}

export function LinkDialog({ skills }: { skills: Summary[] }) {
  const agents = useCommand("agents", {}, []);
  return (
    <Dialog title={`Link ${nameOf(skills)}`} description={OUTSIDE_SANDBOX} onClose={close}>
      <Loaded query={agents}>
        {(all) =>
          all.some(isInUse) ? (
            <Card>
              {all.filter(isInUse).map((agent) => (
                <CardRow key={agent.id} icon={Bot} title={agent.name} hint={<code>{agent.folders[0]}</code>}>
                  <Button aria-label={`Link into ${agent.name}`} onClick={() => linkAll(skills, agent)}>
                    Link
                  </Button>
                </CardRow>
              ))}
            </Card>
          ) : (
            <EmptyState icon={Bot} title="No agent was found">
              Install one, or add your own on the Agents screen.
            </EmptyState>
          )
        }
      </Loaded>
    </Dialog>
  );
}
