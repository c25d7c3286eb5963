// The setting that lets agents write Lua plugins.

import { FileCode } from "lucide-react";
import { useAction, useCommand } from "../../api";
import { Card, CardRow, Loaded, Section, Switch } from "../../components";

export function SelfImprovement() {
  const setting = useCommand("self_improvement", {}, ["settings"]);
  const set = useAction("set_self_improvement");
  return (
    <Section title="Self-improvement">
      <Loaded query={setting}>
        {({ enabled }) => (
          <Card>
            <CardRow
              icon={FileCode}
              title="Let agents write Lua plugins"
              hint="They learn how, and can propose commands, tools and hooks. A new plugin has no access until you give it some."
            >
              <Switch
                label="Let agents write Lua plugins"
                checked={enabled}
                onChange={(wanted) => set.mutate({ enabled: wanted })}
              />
            </CardRow>
          </Card>
        )}
      </Loaded>
    </Section>
  );
}
