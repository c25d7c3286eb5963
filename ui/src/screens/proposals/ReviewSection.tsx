// Whether agents' changes wait for the person, in Settings.

import { GitPullRequestArrow } from "lucide-react";
import { useAction, useCommand } from "../../api";
import { Card, CardRow, Loaded, Section, Switch } from "../../components";

const LABEL = "Review what agents change";

export function ReviewSection() {
  const setting = useCommand("review_setting", {}, ["settings"]);
  const set = useAction("set_review_setting");
  return (
    <Section title="Proposals">
      <Loaded query={setting}>
        {({ review_agent_changes: isOn }) => (
          <Card>
            <CardRow
              icon={GitPullRequestArrow}
              title={LABEL}
              hint={
                isOn
                  ? "An agent's skills, caps and jobs wait as proposals until you accept them."
                  : "They apply at once and are kept in history. Changed code still asks before it uses a grant."
              }
            >
              <Switch
                label={LABEL}
                checked={isOn}
                onChange={(review_agent_changes) => set.mutate({ review_agent_changes })}
              />
            </CardRow>
          </Card>
        )}
      </Loaded>
    </Section>
  );
}
